package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// team is two clusters of two profiles, with 4 nodes and 8 CPUs: each has a control plane and the pool web, of one small
// machine. Of shop's pool the count is declared, and of blog's autoscaled.
type team struct {
	*scene
	shop, blog *tenancyv1.TenantCluster
	quota      *tenancyv1.TenantQuota
}

// newTeam gives the clusters a quota once they run, unless there are no bounds.
func newTeam(ctx context.Context, bounds ...string) *team {
	GinkgoHelper()
	t := &team{scene: newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
		spec.MachineTypes = append(spec.MachineTypes, tenancyv1.MachineType{Name: "bare", Template: spec.MachineTypes[1].Template})
	}))}
	t.blog = create(ctx, fixtures.Tenant(t.namespace, "blog", create(ctx, fixtures.Profile().Build()).Name).AutoscaledPool("web", 1, 3).Build())
	t.shop = t.running(t.tenant("shop").Pool("web", 1))
	Eventually(t.live(t.blog)).Should(fixtures.BeReady())
	if len(bounds) > 0 {
		t.bound(bounds...)
	}
	return t
}

func (t *team) bound(bounds ...string) {
	GinkgoHelper()
	t.quota = fixtures.Quota(t.namespace, bounds...)
	t.create(t.quota)
	Eventually(t.liveQuota).Should(fixtures.BeReady())
}

func (t *team) liveQuota() (*tenancyv1.TenantQuota, error) {
	return fixtures.Live(t.ctx, t.client, t.quota)()
}

func (t *team) setBounds(bounds ...string) error {
	return fixtures.Edit(t.ctx, t.client, t.quota, func(q *tenancyv1.TenantQuota) { q.Spec.Hard = fixtures.Resources(bounds...) })
}

func (t *team) scaleBlog(replicas int32) error {
	return fixtures.Scale(t.ctx, t.client, t.poolNow(t.blog, "web"), replicas)
}

func (t *team) editShop(change func(*tenancyv1.Pool)) error {
	return t.edit(t.shop, func(spec *tenancyv1.TenantClusterSpec) { change(&spec.Workers[0]) })
}

func use(summary string) types.GomegaMatcher { return HaveField("Status.Summary", summary) }

func beAboveQuota() types.GomegaMatcher {
	return fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonAboveQuota))
}
