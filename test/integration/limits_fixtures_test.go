package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

// limited is a built cluster with a namespace and a profile of its own. Its control plane takes one node.
type limited struct {
	profile *tenancyv1.TenantProfile
	tenant  *tenancyv1.TenantCluster
	pools   map[string]*clusterv1.MachineDeployment
}

// newLimited builds a cluster under a limit, or under none if that is 0.
func newLimited(ctx context.Context, limit int32, pools ...tenancyv1.Pool) *limited {
	GinkgoHelper()
	l := &limited{profile: fixtures.Profile().Limit(limit).Build(), pools: map[string]*clusterv1.MachineDeployment{}}
	if limit == 0 {
		l.profile.Spec.Limits.MaxNodesTotal = nil
	}
	create(ctx, l.profile)
	l.tenant = create(ctx, fixtures.Tenant(newNamespace(ctx), "shop", l.profile.Name).Workers(pools...).Build())
	for _, pool := range pools {
		Eventually(func() (err error) {
			l.pools[pool.Name], err = fixtures.Pool(ctx, admin, l.tenant, pool.Name)()
			return err
		}).Should(Succeed())
	}
	Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue))
	return l
}

func poolBetween(name string, minimum, maximum int32) tenancyv1.Pool {
	return tenancyv1.Pool{Name: name, Autoscaling: &tenancyv1.Autoscaling{Min: minimum, Max: maximum}}
}

func (l *limited) setLimit(ctx context.Context, c client.Client, nodes *int32) error {
	return fixtures.Edit(ctx, c, l.profile, func(p *tenancyv1.TenantProfile) { p.Spec.Limits.MaxNodesTotal = nodes })
}

// awaitNodes waits until the manager has seen both the count and the limit.
func (l *limited) awaitNodes(ctx context.Context, desired int64, limit int32) {
	GinkgoHelper()
	Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(HaveField("Status.Nodes",
		And(Not(BeNil()), HaveField("Desired", desired), HaveField("Limit", HaveValue(Equal(limit))))))
}

func (l *limited) cluster() *clusterv1.Cluster {
	return &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: l.tenant.Namespace, Name: l.tenant.Name}}
}

func (l *limited) controlPlane() *controlplanev1.KubeadmControlPlane {
	return &controlplanev1.KubeadmControlPlane{ObjectMeta: l.cluster().ObjectMeta}
}

// byHand makes the objects that ask for nodes as a person would, for one Cluster.
type byHand struct{ namespace, cluster string }

func (l *limited) byHand() byHand { return byHand{l.tenant.Namespace, l.tenant.Name} }

func (h byHand) machine() *clusterv1.Machine {
	return &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: fixtures.UniqueName("mine")},
		Spec: clusterv1.MachineSpec{
			ClusterName: h.cluster, Version: "v1.35.0", Bootstrap: clusterv1.Bootstrap{DataSecretName: new("mine")},
			InfrastructureRef: clusterv1.ContractVersionedObjectReference{APIGroup: "infrastructure.cluster.x-k8s.io", Kind: "DevMachineTemplate", Name: "mine"},
		},
	}
}

func (h byHand) deployment(replicas *int32) *clusterv1.MachineDeployment {
	m := h.machine()
	labels := map[string]string{"mine": m.Name}
	return &clusterv1.MachineDeployment{ObjectMeta: m.ObjectMeta, Spec: clusterv1.MachineDeploymentSpec{
		ClusterName: h.cluster, Replicas: replicas, Selector: metav1.LabelSelector{MatchLabels: labels},
		Template: clusterv1.MachineTemplateSpec{ObjectMeta: clusterv1.ObjectMeta{Labels: labels}, Spec: m.Spec},
	}}
}

func (h byHand) set(replicas *int32) *clusterv1.MachineSet {
	md := h.deployment(replicas)
	return &clusterv1.MachineSet{ObjectMeta: md.ObjectMeta, Spec: clusterv1.MachineSetSpec{
		ClusterName: h.cluster, Replicas: replicas, Selector: md.Spec.Selector, Template: md.Spec.Template,
	}}
}

func (h byHand) pool(replicas *int32) *clusterv1.MachinePool {
	md := h.deployment(replicas)
	return &clusterv1.MachinePool{ObjectMeta: md.ObjectMeta, Spec: clusterv1.MachinePoolSpec{ClusterName: h.cluster, Replicas: replicas, Template: md.Spec.Template}}
}

// controlledBy gives an object the owner reference that its parent's controller would.
func controlledBy[T client.Object](kind string, parent client.Object, child T) T {
	child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(parent, clusterv1.GroupVersion.WithKind(kind))})
	return child
}

// clientWithAllOf may do anything to the resources of an API group in a namespace, but has none of Tenantry's verbs.
func clientWithAllOf(ctx context.Context, namespace, group string) client.Client {
	GinkgoHelper()
	role := create(ctx, &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: fixtures.UniqueName("editor")},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{"*"}, Verbs: []string{"get", "create", "update", "patch", "delete"}}},
	})
	return suite.ClientWithRole(ctx, management, namespace, role.Name)
}

// beRefusedSaying matches an error that holds all the texts.
func beRefusedSaying(texts ...string) types.GomegaMatcher {
	all := []types.GomegaMatcher{HaveOccurred()}
	for _, text := range texts {
		all = append(all, MatchError(ContainSubstring(text)))
	}
	return And(all...)
}
