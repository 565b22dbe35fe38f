package tracking_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenantry-io/tenantry/internal/provider/tracking"
)

func appliedBy(manager, label string) *metav1.ObjectMeta {
	return &metav1.ObjectMeta{Labels: map[string]string{label: "fleet", "team": "a"}, ManagedFields: []metav1.ManagedFieldsEntry{{Manager: manager}}}
}

func TestToolTracksOnlyWhatItCouldPrune(t *testing.T) {
	g := NewWithT(t)
	const label = "kustomize.toolkit.fluxcd.io/name"
	g.Expect(tracking.ToolsOf(appliedBy("capi-topology", label))).To(BeEmpty(), "the label was copied from a template")

	object := appliedBy("kustomize-controller", label)
	metav1.SetMetaDataAnnotation(object, "kustomize.toolkit.fluxcd.io/prune", "disabled")
	g.Expect(tracking.ToolsOf(object)).To(ConsistOf(HaveField("Name", "Flux")), "it would still revert the object")
	metav1.SetMetaDataAnnotation(object, "kustomize.toolkit.fluxcd.io/reconcile", "disabled")
	g.Expect(tracking.ToolsOf(object)).To(BeEmpty())
}

func TestReleaseKeepsTheUsersLabels(t *testing.T) {
	g := NewWithT(t)
	for manager, label := range map[string]string{"kustomize-controller": "kustomize.toolkit.fluxcd.io/name", "argocd-controller": "app.kubernetes.io/instance"} {
		object := appliedBy(manager, label)
		g.Expect(tracking.ToolsOf(object)).To(HaveLen(1))
		tracking.Release(object)
		g.Expect(tracking.ToolsOf(object)).To(BeEmpty())
		g.Expect(object.Labels).To(Equal(map[string]string{"team": "a"}))
	}
}

func TestReleaseKeepsAChartsLabel(t *testing.T) {
	object := appliedBy("argocd-controller", "app.kubernetes.io/instance")
	metav1.SetMetaDataAnnotation(object, "argocd.argoproj.io/tracking-id", "fleet")
	tracking.Release(object)
	NewWithT(t).Expect(object).To(And(HaveField("Labels", HaveKey("app.kubernetes.io/instance")), HaveField("Annotations", BeEmpty())))
}
