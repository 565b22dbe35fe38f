package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// shop is one TenantCluster, with a namespace, a profile and a stand-in of its own.
type shop struct {
	*tenancyv1.TenantCluster
	standIn *fixtures.StandIn
}

// openShop returns once the cluster is Ready.
func openShop(ctx context.Context, profile *fixtures.ProfileBuilder, declare func(*fixtures.TenantBuilder) *fixtures.TenantBuilder) shop {
	GinkgoHelper()
	namespace := newNamespace(ctx)
	s := shop{standIn: startStandIn(management, namespace)}
	s.TenantCluster = create(ctx, declare(fixtures.Tenant(namespace, "shop", create(ctx, profile.Build()).Name)).Build())
	Eventually(s.tenant(ctx)).Should(fixtures.BeReady())
	return s
}

func withWeb(tenant *fixtures.TenantBuilder) *fixtures.TenantBuilder { return tenant.Pool("web", 2) }

func (s shop) named() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name}
}

func (s shop) tenant(ctx context.Context) func() (*tenancyv1.TenantCluster, error) {
	return fixtures.Live(ctx, admin, s.TenantCluster)
}

func (s shop) cluster(ctx context.Context) func() (*clusterv1.Cluster, error) {
	return fixtures.Live(ctx, admin, &clusterv1.Cluster{ObjectMeta: s.named()})
}

func (s shop) controlPlane(ctx context.Context) func() (*controlplanev1.KubeadmControlPlane, error) {
	return fixtures.Live(ctx, admin, &controlplanev1.KubeadmControlPlane{ObjectMeta: s.named()})
}

func (s shop) web(ctx context.Context) func() (*clusterv1.MachineDeployment, error) {
	return fixtures.Pool(ctx, admin, s.TenantCluster, "web")
}

// redeclare edits the TenantCluster, and returns once it is Ready again.
func (s shop) redeclare(ctx context.Context, change func(*tenancyv1.TenantClusterSpec)) {
	GinkgoHelper()
	Expect(fixtures.Edit(ctx, admin, s.TenantCluster, func(t *tenancyv1.TenantCluster) { change(&t.Spec) })).To(Succeed())
	Eventually(s.tenant(ctx)).Should(fixtures.BeReady())
}

// repairs are the notes of the events about drift.
func (s shop) repairs(ctx context.Context) func() ([]string, error) {
	return func() ([]string, error) {
		list := &eventsv1.EventList{}
		err := admin.List(ctx, list, client.InNamespace(s.Namespace), client.MatchingFields{"reason": "DriftRepaired"})
		var notes []string
		for _, event := range list.Items {
			notes = append(notes, event.Note)
		}
		return notes, err
	}
}
