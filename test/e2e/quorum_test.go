package e2e

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	cloudv1 "sigs.k8s.io/cluster-api/test/infrastructure/inmemory/pkg/cloud/api/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// The in-memory etcd counts no votes, so this checks the order that keeps a real one alive: the member goes before its machine.
var _ = It("A control-plane machine with an etcd member and no Node loses the member first", Label("operations"), func(ctx context.Context) {
	const finalizer = "example.com/inspect"
	profile := create(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
		spec.MachineTypes[0].Template.Spec.Raw = []byte(`{"template":{"spec":{"backend":{"inMemory":{"node":{"provisioning":{"startupDuration":"$(params.node)"}}}}}}}`)
		spec.Versions = []tenancyv1.ProfileVersion{
			{Version: "v1.35.0", Params: tenancyv1.Params{"node": *fixtures.Value("100ms")}},
			{Version: "v1.35.1", Params: tenancyv1.Params{"node": *fixtures.Value(fixtures.NeverBoots)}},
			{Version: "v1.35.2", Params: tenancyv1.Params{"node": *fixtures.Value("200ms")}},
		}
	}).Build())
	tenant := create(ctx, fixtures.Tenant(newNamespace(ctx), "shop", profile.Name).Build())
	awaitReady(ctx, tenant)
	before, inside := machinesNow(ctx, tenant), workload(ctx, tenant)
	setVersion := func(version tenancyv1.Version) {
		GinkgoHelper()
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = version })).To(Succeed())
	}

	// awaitHeld returns the Machine that is joining, once its machine runs.
	awaitHeld := func() *clusterv1.Machine {
		GinkgoHelper()
		machines, at := &clusterv1.MachineList{}, -1
		Eventually(func() (int, error) {
			err := admin.List(ctx, machines, fixtures.OfCluster(tenant)...)
			at = slices.IndexFunc(machines.Items, func(m clusterv1.Machine) bool {
				return m.Annotations[tenancyv1.EtcdQuorumHookAnnotation] != "" && m.Spec.ProviderID != "" && m.DeletionTimestamp == nil
			})
			return at, err
		}).ShouldNot(Equal(-1))
		// While the Machine exists, nothing but its own deletion removes a member.
		Expect(fixtures.Edit(ctx, admin, &machines.Items[at], func(m *clusterv1.Machine) { controllerutil.AddFinalizer(m, finalizer) })).To(Succeed())
		return &machines.Items[at]
	}
	// joinEtcd does what kubeadm does before the API server starts. The in-memory etcd has a member for each such Pod.
	joinEtcd := func(member, id string) *corev1.Pod {
		GinkgoHelper()
		labels, pods := map[string]string{"component": "etcd", "tier": "control-plane"}, &corev1.PodList{}
		Expect(inside.List(ctx, pods, client.InNamespace(metav1.NamespaceSystem), client.MatchingLabels(labels))).To(Succeed())
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "etcd-" + member, Labels: labels, Annotations: map[string]string{
			cloudv1.EtcdClusterIDAnnotationName: pods.Items[0].Annotations[cloudv1.EtcdClusterIDAnnotationName], cloudv1.EtcdMemberIDAnnotationName: id,
		}}}
		Expect(inside.Create(ctx, pod)).To(Succeed())
		return pod
	}
	expectMemberGoesFirst := func(machine *clusterv1.Machine, member *corev1.Pod) {
		GinkgoHelper()
		Eventually(fixtures.Live(ctx, admin, machine)).Should(HaveField("Finalizers", ConsistOf(finalizer)))
		Expect(fixtures.Live(ctx, inside, member)()).To(HaveField("Annotations", HaveKey(cloudv1.EtcdMemberRemoved)))
		Expect(fixtures.Edit(ctx, admin, machine, func(m *clusterv1.Machine) { m.Finalizers = nil })).To(Succeed())
	}

	By("reverting while the machine is still on its way into etcd")
	setVersion("v1.35.1")
	machine := awaitHeld()
	setVersion("v1.35.0")
	Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage("may still be joining etcd")))
	member := joinEtcd("first-try", "1")
	// KubeadmControlPlane would look again within half a minute.
	Expect(fixtures.Edit(ctx, admin, machine, func(m *clusterv1.Machine) { m.Annotations["example.com/wake"] = "now" })).To(Succeed())
	expectMemberGoesFirst(machine, member)
	awaitReady(ctx, tenant)
	Expect(machinesNow(ctx, tenant)).To(Equal(before))

	By("correcting the change, after which KubeadmControlPlane alone would wait for the Node for ever")
	setVersion("v1.35.1")
	machine = awaitHeld()
	member = joinEtcd("second-try", "2")
	setVersion("v1.35.2")
	expectMemberGoesFirst(machine, member)
	awaitReady(ctx, tenant)
	machines := &clusterv1.MachineList{}
	Expect(admin.List(ctx, machines, fixtures.OfCluster(tenant)...)).To(Succeed())
	Expect(machines.Items).To(ConsistOf(And(HaveField("Spec.Version", "v1.35.2"), HaveField("Annotations", Not(HaveKey(tenancyv1.EtcdQuorumHookAnnotation))))))
})
