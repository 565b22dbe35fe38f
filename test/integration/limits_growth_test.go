package integration

import (
	"context"
	"fmt"
	"math"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/reservations"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/store"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Node limits: every way to grow", func() {
	var l *limited
	pastTheLimit := func() OmegaMatcher { return beRefusedSaying("TenantProfile " + l.profile.Name + " allows 5") }
	// The control plane and the pool take two nodes, which leaves room for three.
	BeforeEach(func(ctx context.Context) { l = newLimited(ctx, 5, tenancyv1.Pool{Name: "a"}) })

	It("stops a pool at the limit, by every verb", func(ctx context.Context) {
		md := l.pools["a"]
		patch := func(kind types.PatchType, body string, options ...client.PatchOption) func(int32) error {
			return func(n int32) error {
				return admin.Patch(ctx, md.DeepCopy(), client.RawPatch(kind, fmt.Appendf(nil, body, n)), options...)
			}
		}
		for verb, grow := range map[string]func(int32) error{
			"update": func(n int32) error {
				return fixtures.Edit(ctx, admin, md, func(md *clusterv1.MachineDeployment) { md.Spec.Replicas = &n })
			},
			"merge patch": patch(types.MergePatchType, `{"spec":{"replicas":%d}}`),
			"JSON patch":  patch(types.JSONPatchType, `[{"op":"replace","path":"/spec/replicas","value":%d}]`),
			"apply": patch(types.ApplyPatchType, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, metadata: {name: `+md.Name+`}, spec: {replicas: %d}}`,
				client.FieldOwner("me"), client.ForceOwnership),
			"patch of /scale": func(n int32) error { return fixtures.Scale(ctx, admin, md, n) },
			"update of /scale, on any version": func(n int32) error {
				scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Namespace: md.Namespace, Name: md.Name}, Spec: autoscalingv1.ScaleSpec{Replicas: n}}
				return admin.SubResource("scale").Update(ctx, md, client.WithSubResourceBody(scale))
			},
		} {
			Expect(grow(5)).To(pastTheLimit(), verb)
			Expect(grow(4)).To(Succeed(), verb)
			Expect(grow(0)).To(Succeed(), verb)
		}
	})

	It("tells kubectl scale the limit, its source, the count and the room", func(ctx context.Context) {
		_, err := management.Kubectl(ctx, "scale", "-n", l.tenant.Namespace, "machinedeployment", l.pools["a"].Name, "--replicas=7")
		Expect(err).To(And(pastTheLimit(), beRefusedSaying("8 nodes", "room for 3")))
	})

	It("stops growth through Cluster API's older version", func(ctx context.Context) {
		older := []string{"-n", l.tenant.Namespace, "machinedeployments.v1beta1.cluster.x-k8s.io", l.pools["a"].Name}
		for _, command := range [][]string{{"scale", "--replicas=5"}, {"patch", "--type=merge", `--patch={"spec":{"replicas":5}}`}} {
			_, err := management.Kubectl(ctx, append(command, older...)...)
			Expect(err).To(pastTheLimit())
		}
	})

	It("counts the MachineDeployments, MachinePools, MachineSets and Machines that Tenantry did not build", func(ctx context.Context) {
		hand := l.byHand()
		for _, made := range []func(*int32) client.Object{
			func(n *int32) client.Object { return hand.deployment(n) },
			func(n *int32) client.Object { return hand.pool(n) },
			func(n *int32) client.Object { return hand.set(n) },
		} {
			Expect(admin.Create(ctx, made(new(int32(4))))).To(pastTheLimit())
			object := create(ctx, made(new(int32(2))))
			Expect(fixtures.Scale(ctx, admin, object, 4)).To(pastTheLimit(), "%T", object)
			Expect(fixtures.Scale(ctx, admin, object, 3)).To(Succeed(), "%T", object)
			Expect(fixtures.Scale(ctx, admin, l.pools["a"], 2)).To(pastTheLimit(), "%T", object)
			Expect(admin.Delete(ctx, object)).To(Succeed())
		}
		for range 3 {
			create(ctx, hand.machine())
		}
		Expect(admin.Create(ctx, hand.machine())).To(pastTheLimit())
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 2)).To(pastTheLimit())
		l.awaitNodes(ctx, 5, 5)
	})

	It("goes by spec.clusterName, whatever the label says", func(ctx context.Context) {
		mine := l.byHand().deployment(new(int32(3)))
		mine.Labels = map[string]string{clusterv1.ClusterNameLabel: "other"}
		create(ctx, mine)
		Expect(fixtures.Edit(ctx, admin, mine, func(md *clusterv1.MachineDeployment) { md.Labels = nil })).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 2)).To(pastTheLimit())
	})

	It("counts the control plane", func(ctx context.Context) {
		to := func(n int32) error {
			return fixtures.Edit(ctx, admin, l.controlPlane(), func(cp *controlplanev1.KubeadmControlPlane) { cp.Spec.Replicas = &n })
		}
		Expect(to(5)).To(pastTheLimit())
		Expect(to(3)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, l.controlPlane(), 5)).To(pastTheLimit())
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 3)).To(pastTheLimit())

		By("whatever its label says")
		Expect(fixtures.Edit(ctx, admin, l.controlPlane(), func(cp *controlplanev1.KubeadmControlPlane) {
			cp.Labels[clusterv1.ClusterNameLabel], cp.Spec.Replicas = "other", new(int32(5))
		})).To(pastTheLimit())
	})

	It("counts what Cluster API fills in by default", func(ctx context.Context) {
		autoscaled := l.byHand().deployment(nil)
		autoscaled.Annotations = map[string]string{clusterv1.AutoscalerMinSizeAnnotation: "4", clusterv1.AutoscalerMaxSizeAnnotation: "9"}
		Expect(admin.Create(ctx, autoscaled)).To(pastTheLimit())

		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 4)).To(Succeed())
		Expect(admin.Create(ctx, l.byHand().deployment(nil))).To(pastTheLimit())
		Expect(admin.Create(ctx, l.byHand().pool(nil))).To(pastTheLimit())
		empty := create(ctx, l.byHand().deployment(new(int32(0))))
		Expect(fixtures.Edit(ctx, admin, empty, func(md *clusterv1.MachineDeployment) { md.Spec.Replicas = nil })).To(pastTheLimit())
	})

	It("can leave counts below zero, which would make room, to the API server", func(ctx context.Context) {
		hand, below := l.byHand(), new(int32(-10))
		for _, object := range []client.Object{hand.deployment(below), hand.pool(below), hand.set(below)} {
			Expect(admin.Create(ctx, object)).To(beRefusedSaying("replicas", "non-negative"))
		}
	})

	It("adds past 32 bits", func(ctx context.Context) {
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], math.MaxInt32)).To(pastTheLimit())
		Expect(fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) {
			t.Spec.Workers = []tenancyv1.Pool{{Name: "a", Replicas: new(int32(math.MaxInt32))}, {Name: "b", Replicas: new(int32(math.MaxInt32))}, {Name: "c"}}
		})).To(And(pastTheLimit(), beRefusedSaying("4294967296 nodes")))
	})

	It("keeps Machines and MachineSets to the holders of manage-machines", func(ctx context.Context) {
		user, hand := clientWithAllOf(ctx, l.tenant.Namespace, clusterv1.GroupVersion.Group), l.byHand()
		set := create(ctx, controlledBy("MachineDeployment", l.pools["a"], hand.set(new(int32(1)))))
		for _, err := range []error{
			user.Create(ctx, hand.machine()),
			user.Create(ctx, controlledBy("MachineSet", set, hand.machine())),
			user.Create(ctx, hand.set(new(int32(0)))),
			user.Create(ctx, controlledBy("MachineDeployment", l.pools["a"], hand.set(new(int32(1))))),
			fixtures.Scale(ctx, user, set, 2),
			fixtures.Edit(ctx, user, set, func(s *clusterv1.MachineSet) { s.Spec.Replicas = new(int32(2)) }),
		} {
			Expect(err).To(beRefusedSaying("manage-machines"))
		}
		Expect(fixtures.Scale(ctx, user, set, 0)).To(Succeed())
	})

	It("lets only those holders create anything under a paused Cluster", func(ctx context.Context) {
		user := clientWithAllOf(ctx, l.tenant.Namespace, clusterv1.GroupVersion.Group)
		Expect(fixtures.Edit(ctx, user, l.cluster(), func(c *clusterv1.Cluster) { c.Spec.Paused = new(true) })).To(Succeed())
		Eventually(func() error { return admin.Create(ctx, l.byHand().deployment(new(int32(9))), client.DryRunAll) }).Should(Succeed())
		Expect(user.Create(ctx, l.byHand().deployment(new(int32(9))))).To(pastTheLimit())
		Expect(fixtures.Scale(ctx, user, l.pools["a"], 9)).To(pastTheLimit())
	})

	It("gives no room for a paused MachineDeployment whose machines stay", func(ctx context.Context) {
		mine := create(ctx, l.byHand().deployment(new(int32(3))))
		set := controlledBy("MachineDeployment", mine, l.byHand().set(new(int32(3))))
		set.Labels = map[string]string{clusterv1.MachineDeploymentNameLabel: mine.Name}
		create(ctx, set)
		Expect(fixtures.Edit(ctx, admin, mine, func(md *clusterv1.MachineDeployment) { md.Spec.Paused, md.Spec.Replicas = new(true), new(int32(0)) })).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 2)).To(pastTheLimit())

		By("nor where the cache has seen the pause, and not yet the MachineSet")
		observed, err := observe.ReadMachines(ctx, admin, l.tenant.Namespace, l.tenant.Name)
		Expect(err).NotTo(HaveOccurred())
		lagging := slices.DeleteFunc(observed.Scalables(), func(s limits.Scalable) bool { return s.Kind == limits.KindMachineSet })
		limit := limits.Limit{Nodes: l.profile.Spec.Limits.MaxNodesTotal}
		for _, dryRun := range []bool{true, false} {
			Expect(reservations.NewStore(admin, &store.Store{}, l.tenant.Namespace, clock.RealClock{}).Reserve(ctx, reservations.Request{
				Cluster: client.ObjectKeyFromObject(l.tenant), Limit: limit, Cached: lagging, DryRun: dryRun,
				Object: limits.NewScalable(limits.KindMachineDeployment, l.pools["a"], new(int32(2))),
			})).To(HaveField("Needs", BeEquivalentTo(*limit.Nodes+1)))
		}
	})

	It("never refuses a cluster that is not Tenantry's", func(ctx context.Context) {
		user, hand := clientWithAllOf(ctx, l.tenant.Namespace, clusterv1.GroupVersion.Group), byHand{l.tenant.Namespace, "theirs"}
		create(ctx, &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: hand.namespace, Name: hand.cluster}, Spec: clusterv1.ClusterSpec{
			InfrastructureRef: clusterv1.ContractVersionedObjectReference{APIGroup: "infrastructure.cluster.x-k8s.io", Kind: "DevCluster", Name: "theirs"},
		}})
		growAll := func() {
			GinkgoHelper()
			Expect(user.Create(ctx, hand.machine())).To(Succeed())
			for _, object := range []client.Object{hand.deployment(new(int32(50))), hand.pool(new(int32(50))), hand.set(new(int32(50)))} {
				Expect(user.Create(ctx, object)).To(Succeed())
				Expect(fixtures.Scale(ctx, user, object, 99)).To(Succeed())
			}
		}
		growAll()

		By("even if a TenantCluster takes its name")
		namesake := create(ctx, fixtures.Tenant(hand.namespace, hand.cluster, l.profile.Name).Build())
		Eventually(fixtures.Live(ctx, admin, namesake)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
		growAll()
	})
})
