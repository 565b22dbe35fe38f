package plan_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var _ = Describe("a plan", func() {
	It("builds a new cluster so that no step needs a later one, and then has nothing to do", func() {
		w := built(web(``))
		clear(w.objects)
		var done []snapshot.Key
		for _, step := range w.plan().Steps {
			Expect(slices.DeleteFunc(step.Needs, func(key snapshot.Key) bool { return slices.Contains(done, key) })).To(BeEmpty(), "%s", step.Key())
			done = append(done, step.Key())
		}
		Expect(w.run()).To(HaveExactElements("Create CloudCluster", "Create KubeadmControlPlane", "Create Cluster",
			"Create CloudMachineTemplate", "Create CloudMachineTemplate", "Create KubeadmConfigTemplate", "Create web"))
		Expect(w.plan()).To(Equal(&plan.Plan{}))
	})

	DescribeTable("says whether machines are replaced",
		func(tenant string, want bool) {
			steps := built(web(``)).wants(tenant).plan().Steps
			Expect(steps).NotTo(BeEmpty())
			Expect(slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Effect == impact.Replaces })).To(Equal(want))
		},
		Entry("for a version", `{version: v1.36.0, `+web(``)+`}`, true),
		Entry("for a machine type", web(`machineType: large`), true),
		Entry("for a control plane's arg", `{controlPlane: {apiServer: {args: [{name: v, value: "2"}]}}, `+web(``)+`}`, true),
		Entry("not for a control plane's label and count", `{controlPlane: {replicas: 3, labels: {a: b}}, `+web(``)+`}`, false),
		Entry("not for a pool's count and pacing", web(`replicas: 3, rollout: {maxSurge: 2}, deletion: {nodeDrainTimeoutSeconds: 1}`), false),
	)

	It("puts a changed field back, and names who changed it", func() {
		w := built(``)
		w.edit(w.find("CloudCluster"), "us", "spec", "region")
		Expect(w.plan().Steps).To(ConsistOf(HaveField("Repair", &plan.Repair{Fields: []string{"spec.region"}, Managers: []string{"kubectl-edit"}})))
	})

	It("tells a label with an empty value from none", func() {
		const role = "node-role.kubernetes.io/web"
		w, path := built(web(``)).wants(web(`labels: {`+role+`: ""}`)), "spec.template.metadata.labels."+role
		Expect(w.plan().Steps[0].Changes()).To(ContainElement(plan.FieldChange{Path: path, To: ""}))

		w.run()
		labels, _, _ := unstructured.NestedMap(w.pool("web").Object, "spec", "template", "metadata", "labels")
		delete(labels, role)
		w.edit(w.pool("web"), labels, "spec", "template", "metadata", "labels")
		Expect(w.plan().Steps[0].Repair.Fields).To(ConsistOf(path))
	})

	It("names a field that someone added, and says nothing of a provider's default", func() {
		w := built(``)
		w.edit(w.find("CloudCluster"), true, "spec", "bastion")
		set(w.find("CloudMachineTemplate"), "ssd", "spec", "template", "spec", "disk")
		Expect(w.plan()).To(Equal(&plan.Plan{UnmanagedFields: []string{"spec.bastion of CloudCluster shop, set by kubectl-edit"}}))
	})

	DescribeTable("tells a person's tool from a controller",
		func(manager string, writesStatus, named bool) {
			w := built(``)
			object := w.find("CloudCluster")
			w.editAs(manager, object, true, "spec", "bastion")
			if writesStatus {
				object.SetManagedFields(append(object.GetManagedFields(), metav1.ManagedFieldsEntry{Manager: manager, Subresource: "status"}))
			}
			Expect(slices.Contains(w.plan().UnmanagedFields, "spec.bastion of CloudCluster shop, set by "+manager)).To(Equal(named))
		},
		Entry(nil, "helm", false, true),
		Entry(nil, "argocd-controller", false, true),
		Entry(nil, "k9s", false, true),
		Entry(nil, "kubectl-patch", true, true),
		Entry(nil, "cluster-api-provider-cloud", true, false),
		Entry(nil, "manager", false, false),
	)

	It("names an object that the API server has emptied", func() {
		w := built(web(``))
		set(w.find("KubeadmConfigTemplate"), map[string]any{}, "spec", "template", "spec")
		Expect(w.plan()).To(Equal(&plan.Plan{PrunedBySchema: []string{"spec.template.spec of " + snapshot.KeyOf(w.find("KubeadmConfigTemplate")).String()}}))
	})

	It("leaves an object alone while it is being deleted", func() {
		w := built(web(`replicas: 1`)).wants(web(`replicas: 2`))
		w.pool("web").SetDeletionTimestamp(new(metav1.Now()))
		Expect(w.plan()).To(Equal(&plan.Plan{Terminating: []snapshot.Key{snapshot.KeyOf(w.pool("web"))}}))
	})

	DescribeTable("writes nothing at all",
		func(kind string) {
			w := built(``)
			root := w.find(kind)
			root.SetLabels(nil)
			root.SetManagedFields(nil)
			Expect(w.try()).Error().To(HaveField("Reason", v1.ReasonNameConflict), "if the name is taken")

			delete(w.objects, snapshot.KeyOf(root))
			w.tenant.Annotations = map[string]string{v1.InitializedAnnotation: "true"}
			Expect(w.try()).Error().To(And(HaveField("Reason", v1.ReasonRebuildRefused), MatchError(ContainSubstring(v1.InitializedAnnotation))))
			w.tenant.Annotations = nil
			Expect(w.run()).To(ContainElement("Create " + kind))
		},
		Entry("without its own Cluster", "Cluster"),
		Entry("without its own infrastructure cluster", "CloudCluster"),
		Entry("without its own control plane", "KubeadmControlPlane"),
	)
})
