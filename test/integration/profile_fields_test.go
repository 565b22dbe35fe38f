package integration

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("A unique param", func() {
	withVIP := func(unique bool) func(*tenancyv1.TenantProfileSpec) {
		return func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "vip", Type: tenancyv1.ParamTypeString, Pattern: "[0-9.]+", Unique: unique}}
		}
	}
	vip := func(value string) func(*tenancyv1.TenantClusterSpec) {
		return func(spec *tenancyv1.TenantClusterSpec) { spec.Params = tenancyv1.Params{"vip": *fixtures.Value(value)} }
	}

	It("is built for one of the clusters that race for its value, and passes on when that one is deleted", func(ctx context.Context) {
		// Before their profile, admission lets them all in. Its arrival then wakes them at once.
		s := &scene{ctx: ctx, namespace: newNamespace(ctx), profile: fixtures.Profile().With(withVIP(true)).Build()}
		s.enter(management)
		for i := range 6 {
			s.create(s.tenant(fmt.Sprint("shop-", i)).With(vip("192.0.2.1")).Build())
		}
		s.create(s.profile)
		tenants := &tenancyv1.TenantClusterList{}
		expectOneBuilt := func(stalled int) {
			GinkgoHelper()
			Eventually(func(g Gomega) {
				g.Expect(admin.List(ctx, tenants, client.InNamespace(s.namespace))).To(Succeed())
				reasons := map[string]int{}
				for _, tenant := range tenants.Items {
					reasons[cmp.Or(meta.FindStatusCondition(tenant.Status.Conditions, tenancyv1.ReadyCondition), &metav1.Condition{}).Reason]++
				}
				g.Expect(reasons).To(Equal(map[string]int{tenancyv1.ReasonAsDeclared: 1, tenancyv1.ReasonValueTaken: stalled}))
			}).Should(Succeed())
			Eventually(s.built).Should(HaveLen(4), "one Cluster, with its infrastructure, control plane and machine template")
		}
		expectOneBuilt(5)
		winner := slices.IndexFunc(tenants.Items, func(t tenancyv1.TenantCluster) bool {
			return meta.IsStatusConditionTrue(t.Status.Conditions, tenancyv1.ReadyCondition)
		})
		Expect(admin.Delete(ctx, &tenants.Items[winner])).To(Succeed())
		expectOneBuilt(4)
	})

	It("is refused where it is set, and cannot be declared over clusters that share a value", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withVIP(false)))
		s.running(s.tenant("a").With(vip("192.0.2.1")))
		second := s.running(s.tenant("b").With(vip("192.0.2.1")))
		Expect(s.editProfile(withVIP(true))).To(beRefusedSaying("spec.params[vip]", "would share a value"))
		Expect(s.edit(second, vip("192.0.2.2"))).To(Succeed())
		s.revise(withVIP(true))
		Expect(s.edit(second, vip("192.0.2.1"))).To(beRefusedSaying("spec.params[vip]", "another cluster"))
		Expect(admin.Create(ctx, s.tenant("c").With(vip("192.0.2.2")).Build())).To(beRefusedSaying("spec.params[vip]", "another cluster"))
		Eventually(s.live(second)).Should(And(fixtures.BeReady(), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))
	})
})

var _ = Describe("initialReplicas", func() {
	It("is where a control plane starts, is neither kept nor repaired, and gives way to the tenant's number", func(ctx context.Context) {
		initial := func(n int32) func(*tenancyv1.TenantProfileSpec) {
			return func(spec *tenancyv1.TenantProfileSpec) { spec.ControlPlane.InitialReplicas = &n }
		}
		s := newScene(ctx, fixtures.Profile().Limit(5).With(initial(3)))
		tenant, own := s.running(s.tenant("shop")), s.running(s.tenant("own").ControlPlane(1))
		Expect(s.controlPlane(own)()).To(fixtures.HaveReplicas(1))
		Eventually(s.controlPlane(tenant)).Should(And(fixtures.HaveReplicas(3), Not(Satisfy(fixtures.DeclaresReplicas))))

		Expect(fixtures.Scale(ctx, admin, &controlplanev1.KubeadmControlPlane{ObjectMeta: s.named("shop")}, 1)).To(Succeed())
		revision := s.revise(initial(5))
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision)))
		Expect(s.controlPlane(tenant)()).To(fixtures.HaveReplicas(1))
		Expect(admin.Create(ctx, s.tenant("large").Pool("web", 1).Build())).To(beRefusedSaying("would need 6 nodes"))
	})
})

var _ = Describe("A patch that fails for one cluster's values", func() {
	It("is refused at that cluster's admission, and as a profile's edit warns and passes it over", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "shares", Type: tenancyv1.ParamTypeInteger, Default: fixtures.Value(1)}}
		}))
		none := func(spec *tenancyv1.TenantClusterSpec) { spec.Params = tenancyv1.Params{"shares": *fixtures.Value(0)} }
		broken, sound := s.running(s.tenant("a").Pool("web", 1).With(none)), s.running(s.tenant("b").Pool("web", 1))
		s.warnings.Take()
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			Expect(yaml.UnmarshalStrict([]byte(`[{name: divide, definitions: [{target: Bootstrap, jsonPatches: [
  {op: add, path: /spec/template/spec/verbosity, valueFrom: {template: "{{ div 4 .shares }}"}}]}]}]`), &spec.Patches)).To(Succeed())
		})
		Expect(s.warnings.Take()).To(ContainElement(And(ContainSubstring("will be passed over"), ContainSubstring(s.namespace+"/a"))))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 2, UpToDate: 1, PassedOver: 1})
		Expect(s.live(broken)()).To(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("divide"))))
		Expect(s.edit(sound, none)).To(beRefusedSaying("spec.params[shares]", "divide"))
	})
})

var _ = Describe("A template that the installed schema would refuse", func() {
	It("is warned of at the profile's admission and at a cluster's", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.MachineTypes[1].Template.Spec.Raw = []byte(`{"template":{"spec":{"imgae":"a"}}}`)
		}))
		Expect(s.warnings.Take()).To(ConsistOf(And(ContainSubstring("DevMachineTemplate"), ContainSubstring("imgae"))))
		s.create(s.tenant("small").Pool("web", 1).Build())
		Expect(s.warnings.Take()).To(BeEmpty())
		s.create(s.tenant("large").Workers(tenancyv1.Pool{Name: "web", MachineType: "large"}).Build())
		Expect(s.warnings.Take()).To(ConsistOf(ContainSubstring("imgae")))
	})
})
