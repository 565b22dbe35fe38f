package classspecs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// Profile says which profile a TenantCluster is built from.
type Profile int

// The ways to import a profile.
const (
	// FromFiles and FromServer are shared by the class's clusters.
	FromFiles Profile = iota
	FromServer
	// OwnProfile comes with the TenantCluster.
	OwnProfile
)

// Outcome is what came of building a Cluster both ways.
type Outcome string

// The outcomes that are no failure.
const (
	// Same means that both built the cluster, and that the objects are equal.
	Same Outcome = "equal"
	// AddsKeys means that Tenantry refused a string that would add a key or an item through a patch.
	AddsKeys Outcome = "refused by Tenantry as adding keys"
	// LeavesText means that Tenantry refused a string that a patch's YAML, cloud-init or kubeadm would not read as that text.
	LeavesText Outcome = "refused by Tenantry as not staying text"
	// BothRefuse means that neither built the cluster.
	BothRefuse Outcome = "refused by both"
)

var (
	addsKeys   = regexp.MustCompile(`would add or change keys or list items`)
	leavesText = regexp.MustCompile(`would read it as other text|the profile puts it into`)
	// topologyFailure is a patch that fails, or an object that is refused.
	topologyFailure = regexp.MustCompile(`failed to apply patches|failed to create`)
)

// Compare builds a Cluster both ways, and fails the spec unless the outcome is one of those above.
func (c *Class) Compare(ctx context.Context, from *clusterv1.Cluster, profile Profile) Outcome {
	GinkgoHelper()
	cluster := c.member(from, "tenant")
	input, err := yaml.Marshal(cluster.Spec.Topology)
	Expect(err).NotTo(HaveOccurred())
	tenant, refusal := c.createTenant(ctx, cluster, profile)

	cluster.Name = fixtures.UniqueName("classy")
	want, failure := c.buildWithTopology(ctx, cluster, func(g Gomega) {
		if refusal == "" {
			// Only the provider's schema or webhook can tell.
			g.Expect(fixtures.Live(ctx, c.management.Client, tenant)()).To(fixtures.BeStalled(tenancyv1.ReasonApplyRefused), "Cluster API does not build\n%s", input)
		}
	})
	switch {
	case failure != "":
		GinkgoWriter.Printf("Cluster API: %s\nTenantry: %s\n", failure, cmp.Or(refusal, tenancyv1.ReasonApplyRefused))
		return BothRefuse
	case addsKeys.MatchString(refusal):
		GinkgoWriter.Println(refusal)
		return AddsKeys
	case leavesText.MatchString(refusal):
		GinkgoWriter.Println(refusal)
		return LeavesText
	}
	Expect(refusal).To(BeEmpty(), "Cluster API builds\n%s", input)

	var got built
	Eventually(func(g Gomega) {
		got, err = c.read(ctx, tenant.Name, tenant.Spec.Profile, cluster)
		g.Expect(err).NotTo(HaveOccurred(), func() string {
			live, _ := fixtures.Live(ctx, c.management.Client, tenant)()
			return fmt.Sprint(live.Status.Conditions)
		})
		g.Expect(slices.Collect(maps.Keys(got))).To(ContainElements(slices.Collect(maps.Keys(want))))
	}).Should(Succeed(), "Cluster API builds\n%s", input)
	Expect(got).To(BeComparableTo(want), "- is Tenantry's and + is the topology controller's, for\n%s", input)
	return Same
}

// createTenant imports a Cluster and applies the result. It returns admission's refusal, if there is one.
func (c *Class) createTenant(ctx context.Context, cluster *clusterv1.Cluster, profile Profile) (*tenancyv1.TenantCluster, string) {
	GinkgoHelper()
	args := []string{"import", "cluster", "-f", "-", "-o", "json"}
	if profile != OwnProfile {
		args = append(args, "--profile", c.profiles[profile])
	}
	ran := fixtures.Tenantry(ctx, append(slices.Clone(c.objects), cluster), args...)
	printed, err := ran.Objects()
	Expect(err).NotTo(HaveOccurred(), ran.Err)

	tenant := &tenancyv1.TenantCluster{}
	for _, object := range printed {
		if object.GetKind() == "TenantProfile" {
			Expect(c.management.Client.Create(ctx, &object, client.FieldValidation("Strict"))).To(Succeed())
		} else {
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, tenant, true)).To(Succeed())
		}
	}
	// Admission checks nothing against a profile that the manager has not seen.
	Eventually(fixtures.Live(ctx, c.management.Client, &tenancyv1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: tenant.Spec.Profile}})).
		Should(HaveField("Status.Revision", Not(BeEmpty())))
	refusal := c.create(ctx, tenant)
	importRefuses, admissionRefuses := len(errorLines(ran)) > 0, refusal != ""
	Expect(importRefuses).To(Equal(admissionRefuses), "the import says %q, and admission %q", ran.Err, refusal)
	return tenant, refusal
}

// buildWithTopology returns what the topology controller builds, or why it builds nothing. A failure may pass, so it
// counts only once Tenantry fails too.
func (c *Class) buildWithTopology(ctx context.Context, from *clusterv1.Cluster, tenantryFails func(Gomega)) (objects built, failure string) {
	GinkgoHelper()
	cluster := from.DeepCopy()
	watch(cluster)
	if refusal := c.create(ctx, cluster); refusal != "" {
		Eventually(tenantryFails).Should(Succeed(), refusal)
		return nil, refusal
	}

	Eventually(func(g Gomega) {
		live, err := fixtures.Live(ctx, c.management.Client, cluster)()
		g.Expect(err).NotTo(HaveOccurred())
		condition := meta.FindStatusCondition(live.Status.Conditions, clusterv1.ClusterTopologyReconciledCondition)
		g.Expect(condition).NotTo(BeNil())
		if topologyFailure.MatchString(condition.Message) {
			tenantryFails(g)
			failure = condition.Message
			return
		}
		objects, err = c.read(ctx, cluster.Name, c.Name, from)
		if err != nil && live.Spec.ControlPlaneRef.IsDefined() {
			g.Expect(c.provisionControlPlane(ctx, live)).To(Succeed())
		}
		g.Expect(err).NotTo(HaveOccurred(), condition.Message)
		g.Expect(condition.Status).To(Equal(metav1.ConditionTrue), condition.Message)
	}).Should(Succeed())
	return objects, failure
}

// provisionControlPlane writes status.version, as the control plane's controller would. The topology controller creates
// MachineDeployments in its first pass or, if that fails halfway, not until then.
func (c *Class) provisionControlPlane(ctx context.Context, cluster *clusterv1.Cluster) error {
	controlPlane, err := c.get(ctx, cluster.Spec.ControlPlaneRef)
	if err != nil {
		return err
	}
	status := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":{"version":%q}}`, cluster.Spec.Topology.Version))
	// Under a filter, only an event of the Cluster itself wakes the controller.
	wake := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, wakeAnnotation, fixtures.UniqueName("at")))
	return errors.Join(c.management.Client.Status().Patch(ctx, controlPlane, status), c.management.Client.Patch(ctx, cluster, wake))
}

// create returns admission's refusal, or "". What it creates is deleted after the spec, since the retries of a cluster
// that cannot come up would slow the others.
func (c *Class) create(ctx context.Context, object client.Object) string {
	GinkgoHelper()
	err := c.management.Client.Create(ctx, object)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
		return err.Error()
	}
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func(ctx context.Context) {
		Expect(client.IgnoreNotFound(c.management.Client.Delete(ctx, object))).To(Succeed())
	})
	return ""
}
