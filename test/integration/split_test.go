package integration

import (
	"context"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// fleetShare is the part of a fleet that one manager is given.
type fleetShare struct {
	flag, namespace string
	labels          map[string]string
}

func shareByNamespace(ctx context.Context) (shares []fleetShare) {
	for range 3 {
		namespace := newNamespace(ctx)
		shares = append(shares, fleetShare{flag: "--namespace=" + namespace, namespace: namespace})
	}
	return shares
}

func shareByWatchFilter(ctx context.Context) (shares []fleetShare) {
	namespace := newNamespace(ctx)
	for _, value := range []string{"east", "west", "north"} {
		shares = append(shares, fleetShare{"--watch-filter=" + value, namespace, map[string]string{clusterv1.WatchLabel: value}})
	}
	return shares
}

var _ = Describe("Two managers that split a fleet", Serial, func() {
	Describe("by --namespace", Ordered, func() { splitFleetSpecs(shareByNamespace) })
	Describe("by --watch-filter", Ordered, func() { splitFleetSpecs(shareByWatchFilter) })
})

func splitFleetSpecs(share func(context.Context) []fleetShare) {
	const limit = 6
	var (
		profile *tenancyv1.TenantProfile
		// The first two have a manager each. The third has none.
		tenants  []*tenancyv1.TenantCluster
		standIns map[string]*fixtures.StandIn
		second   string
	)
	BeforeAll(func(ctx context.Context) {
		shares := share(ctx)
		management.Manager.Args = []string{shares[0].flag}
		Expect(management.Manager.Restart(ctx)).To(Succeed())
		second = shares[1].flag

		profile, standIns = create(ctx, fixtures.Profile().Limit(limit).Build()), map[string]*fixtures.StandIn{}
		for i, name := range []string{"a", "b", "c"} {
			tenant := fixtures.Tenant(shares[i].namespace, name, profile.Name).ControlPlane(1).FreePool("x").FreePool("y").Build()
			tenant.Labels = shares[i].labels
			tenants = append(tenants, create(ctx, tenant))
			if standIns[tenant.Namespace] == nil {
				standIns[tenant.Namespace] = startStandIn(management, tenant.Namespace)
			}
		}
	})

	It("each build their own clusters and no other, both as leaders", func(ctx context.Context) {
		Eventually(ctx, fixtures.Live(ctx, admin, tenants[0])).Should(fixtures.BeReady())
		Expect(fixtures.Live(ctx, admin, tenants[1])()).To(HaveField("ResourceVersion", tenants[1].ResourceVersion))

		Expect(management.AddManager(ctx, "second", second)).Error().NotTo(HaveOccurred())
		Eventually(ctx, fixtures.Live(ctx, admin, tenants[1])).Should(fixtures.BeReady())
		Expect(fixtures.Live(ctx, admin, tenants[2])()).To(HaveField("ResourceVersion", tenants[2].ResourceVersion))
		Expect(fixtures.MachineDeployments(ctx, admin, tenants[2])()).To(BeEmpty())
	})

	It("give the last places of either's cluster to one of two pools, whichever manager is asked", func(ctx context.Context) {
		for _, tenant := range tenants[:2] {
			pools, err := fixtures.MachineDeployments(ctx, admin, tenant)()
			Expect(pools, err).To(HaveLen(2))
			asked := management.Manager.Admissions()
			var racers sync.WaitGroup
			answers := make([]error, len(pools))
			for i := range pools {
				racers.Go(func() { answers[i] = fixtures.Scale(ctx, admin, &pools[i], limit-2) })
			}
			racers.Wait()
			Expect(answers).To(ConsistOf(Succeed(), And(MatchError(apierrors.IsForbidden, "IsForbidden"), MatchError(ContainSubstring("allows %d", limit)))))
			Expect(management.Manager.Admissions()).To(BeNumerically(">", asked))
			Eventually(ctx, fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Desired", BeEquivalentTo(limit))))
		}
	})

	It("hand out one turn at a time between them", func(ctx context.Context) {
		for _, tenant := range tenants[:2] {
			standIns[tenant.Namespace].Hold(fixtures.PoolOf(tenant.Name, "x"))
		}
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
			spec := &p.Spec.Bootstrap.Template.Spec
			spec.Raw = []byte(strings.Replace(string(spec.Raw), "containerd.sock", "other.sock", 1))
		})).To(Succeed())

		first, next := tenants[0], tenants[1]
		if next.Namespace < first.Namespace {
			first, next = next, first
		}
		built, err := fixtures.Pool(ctx, admin, next, "x")()
		Expect(err).NotTo(HaveOccurred())
		unchanged := HaveField("Spec.Template.Spec.Bootstrap", built.Spec.Template.Spec.Bootstrap)
		inState := func(state tenancyv1.RolloutState) OmegaMatcher { return HaveField("Status.Rollout.State", state) }
		Eventually(ctx, fixtures.Live(ctx, admin, first)).Should(inState(tenancyv1.RolloutRolling))
		Eventually(ctx, fixtures.Live(ctx, admin, next)).Should(fixtures.HaveCondition(
			tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForTurn)))
		Consistently(ctx, fixtures.Pool(ctx, admin, next, "x")).Should(unchanged)
		Expect(fixtures.Live(ctx, admin, profile)()).To(fixtures.GiveTurnsTo(first))

		standIns[first.Namespace].Release(fixtures.PoolOf(first.Name, "x"))
		Eventually(ctx, fixtures.Pool(ctx, admin, next, "x")).ShouldNot(unchanged)
		Expect(fixtures.Live(ctx, admin, first)()).To(And(fixtures.BeReady(), inState(tenancyv1.RolloutUpToDate)))
		standIns[next.Namespace].Release(fixtures.PoolOf(next.Name, "x"))
		Eventually(ctx, fixtures.Live(ctx, admin, profile)).Should(HaveField("Status.Clusters", HaveValue(Equal(tenancyv1.ClusterCounts{Total: 3, UpToDate: 2}))))
	})
}
