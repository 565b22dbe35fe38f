package integration

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// raceQuota is a quota's two bounds. Which of them, or of the clusters' limits, is met first depends on who wins.
type raceQuota struct{ nodes, cpus int }

var (
	noRaceQuota, fullRaceQuota, lowRaceQuota = raceQuota{math.MaxInt, math.MaxInt}, raceQuota{10, 24}, raceQuota{8, 20}

	allForReal = slices.Repeat([]growthAttempt{growForReal}, raceWriters)
)

func (q raceQuota) object(namespace string) *tenancyv1.TenantQuota {
	return fixtures.Quota(namespace, fmt.Sprint("nodes=", q.nodes), fmt.Sprint("cpu=", q.cpus))
}

// raceRound is what happens in one round beside the writers' plain attempts.
type raceRound struct {
	attempts []growthAttempt
	// meanwhile runs after the first answer, beforeCount after the last, and afterwards once the pools are empty again.
	meanwhile, beforeCount, afterwards func()
	// disturbed is true if room may rightly stay unused. Otherwise it may only for the writers in skip.
	disturbed bool
	skip      []int
}

// raceRun is the state of the rounds.
type raceRun struct {
	*racetrack
	ctx    context.Context
	random *rand.Rand
	second *localcluster.Manager
	// restart is the second manager's, after a kill.
	restart sync.WaitGroup
	// bounds are those that may not be passed in this round. A new quota's count once it is Ready.
	bounds     raceQuota
	isStarting bool

	cutOff, atLimit, atNodes, atCPUs, retried int
}

func (r *raceRun) liveQuota() (*tenancyv1.TenantQuota, error) {
	return fixtures.Live(r.ctx, admin, fullRaceQuota.object(r.lab.Namespace))()
}

func (r *raceRun) createQuota() raceRound {
	return raceRound{meanwhile: func() { create(r.ctx, fullRaceQuota.object(r.lab.Namespace)) }, afterwards: func() { r.isStarting = true }}
}

// event returns the round in which the quota or the clusters change, if this is one.
func (r *raceRun) event(round int) (raceRound, bool) {
	ctx, step := r.ctx, round%100
	labWeighs := func(capacity string) OmegaMatcher {
		return HaveField("Annotations", HaveKeyWithValue(tenancyv1.CapacityAnnotation, capacity))
	}
	switch {
	case round == 5, step == 75:
		return r.createQuota(), true
	case round == 15, step == 85:
		Eventually(r.liveQuota).Should(fixtures.BeReady())
		return raceRound{afterwards: func() { r.stopReconciling(ctx) }}, true
	case step == 20:
		r.editLab(ctx, "large", 1)
		return raceRound{beforeCount: func() { awaitOutcome(ctx, r.lab) }, afterwards: func() {
			awaitInSync(ctx, r.lab)
			// No controller rolls the pool here, so the way back is stuck.
			r.editLab(ctx, "small", 1)
			awaitInSync(ctx, r.lab)
		}}, true
	case step == 30:
		Expect(fixtures.Live(ctx, admin, r.labPool)()).To(labWeighs(largeCapacity))
		r.editLab(ctx, "small", 0)
		Eventually(fixtures.Live(ctx, admin, r.labPool)).Should(labWeighs(smallCapacity))
		r.editLab(ctx, "small", 1)
		return raceRound{beforeCount: func() { awaitOutcome(ctx, r.lab) }, afterwards: func() { awaitInSync(ctx, r.lab) }}, true
	case step == 40:
		return r.newClusters(round), true
	case step == 50:
		return raceRound{afterwards: func() { r.bounds = lowRaceQuota }, meanwhile: func() {
			lowered := lowRaceQuota.object(r.lab.Namespace)
			Eventually(func() error {
				return fixtures.Edit(ctx, admin, lowered.DeepCopy(), func(q *tenancyv1.TenantQuota) { q.Spec = lowered.Spec })
			}).Should(Succeed())
		}}, true
	case step == 70:
		r.bounds = noRaceQuota
		return raceRound{meanwhile: func() { Expect(admin.Delete(ctx, lowRaceQuota.object(r.lab.Namespace))).To(Succeed()) }}, true
	}
	return raceRound{}, false
}

// newClusters has the controllers build two clusters, of two nodes each, while the writers race.
func (r *raceRun) newClusters(round int) raceRound {
	var tenants []*tenancyv1.TenantCluster
	for i, like := range r.clusters[:2] {
		tenant := fixtures.Tenant(like.Namespace, fmt.Sprint("new-", round, "-", i), like.Spec.Profile).Label(clusterv1.WatchLabel, raced).Pool("web", 1)
		tenants = append(tenants, create(r.ctx, tenant.Build()))
	}
	each := func(do func(context.Context, *tenancyv1.TenantCluster)) {
		for _, tenant := range tenants {
			do(r.ctx, tenant)
		}
	}
	return raceRound{beforeCount: func() { each(awaitOutcome) }, afterwards: func() {
		each(awaitInSync)
		each(func(ctx context.Context, t *tenancyv1.TenantCluster) { Expect(admin.Delete(ctx, t)).To(Succeed()) })
		Eventually(r.count).WithArguments(r.ctx).Should(Satisfy(func(t raceTally) bool { return len(t.byCluster) == len(r.clusters)+1 }))
	}}
}

func (r *raceRun) plan(round int) raceRound {
	next, isEvent := r.event(round)
	next.attempts, next.disturbed = slices.Clone(allForReal), isEvent
	odd := r.random.IntN(raceWriters)
	other := (odd + 3) % raceWriters
	switch {
	case isEvent:
	// A kill may come after the manager has answered, so there are more until one has met a request.
	case round%200 == 100 || (r.cutOff == 0 && round > 300 && round%20 == 1):
		r.restart.Wait()
		next.disturbed, next.meanwhile = true, func() { Expect(r.second.Kill()).To(Succeed()) }
		next.afterwards = func() {
			r.restart.Go(func() {
				defer GinkgoRecover()
				Expect(r.second.Start(r.ctx)).To(Succeed())
			})
		}
	case round%4 == 1:
		next.attempts[odd], next.attempts[other], next.skip = growDryRun, growDryRun, []int{odd, other}
	case round%4 == 2:
		next.disturbed, next.attempts[odd], next.afterwards = true, growInVain, func() { touch(r.ctx, r.pools[odd]) }
	case round%4 == 3 && round > 15:
		next.attempts[odd], next.skip = growAsLarge, []int{odd}
	}
	return next
}

func (r *raceRun) play(round int) {
	next := r.plan(round)
	if r.isStarting {
		quota, err := r.liveQuota()
		Expect(err).NotTo(HaveOccurred())
		if r.isStarting = !meta.IsStatusConditionTrue(quota.Status.Conditions, tenancyv1.ReadyCondition); !r.isStarting {
			r.bounds = fullRaceQuota
		}
	}
	call := func(hook func()) {
		if hook != nil {
			hook()
		}
	}
	errs := r.race(r.ctx, next.attempts, func() { call(next.meanwhile) })
	call(next.beforeCount)
	tally := r.count(r.ctx)
	if !next.disturbed && !r.isStarting {
		tally = r.takeFreeRoom(round, tally, next.skip)
	}
	Expect(tally.byCluster).To(HaveEach(BeNumerically("<=", raceLimit)), "round %d passed a limit", round)
	Expect(tally.nodes).To(BeNumerically("<=", r.bounds.nodes), "round %d passed the quota's nodes", round)
	Expect(tally.cpus).To(BeNumerically("<=", r.bounds.cpus), "round %d passed the quota's CPUs", round)
	for counter, met := range map[*int]bool{&r.atLimit: tally.byCluster["shop"] == raceLimit, &r.atNodes: tally.nodes == r.bounds.nodes, &r.atCPUs: tally.cpus == r.bounds.cpus} {
		if met {
			*counter++
		}
	}

	r.empty(r.ctx, tally)
	for i, err := range errs {
		if isCutOff(err) {
			r.cutOff++
			touch(r.ctx, r.pools[i])
		}
	}
	call(next.afterwards)
}

// takeFreeRoom has each writer that would still fit ask once more. It can have been refused only for the moment in which
// another had its cluster's last room, before the quota refused that one.
func (r *raceRun) takeFreeRoom(round int, tally raceTally, skip []int) raceTally {
	for i, pool := range r.pools {
		cpus := smallCPUs
		if i == largePool {
			cpus = largeCPUs
		}
		fits := tally.byCluster[pool.Spec.ClusterName] < raceLimit && tally.nodes < r.bounds.nodes && tally.cpus+cpus <= r.bounds.cpus
		if fits && tally.grown[i] == nil && !slices.Contains(skip, i) {
			Expect(growForReal(r.ctx, pool)).To(Succeed(), "round %d left room that could not be had", round)
			tally, r.retried = r.count(r.ctx), r.retried+1
		}
	}
	return tally
}

var _ = Describe("Node limits and quotas: races through two managers", Serial, Ordered, func() {
	var track *racetrack
	var abandoned *limited
	var second *localcluster.Manager

	BeforeAll(func(ctx context.Context) {
		track, abandoned = newRacetrack(ctx), newLimited(ctx, 2, poolBetween("a", 0, 1), poolBetween("b", 0, 1))
		const filter = "--watch-filter=" + raced
		management.Manager.Args = []string{filter}
		Expect(management.Manager.Restart(ctx)).To(Succeed())
		var err error
		second, err = management.AddManager(ctx, "second", filter)
		Expect(err).NotTo(HaveOccurred())
	})

	It("reserve nothing for a dry run, and keep the room of a request that may still succeed", func(ctx context.Context) {
		Expect(growDryRun(ctx, abandoned.pools["a"])).To(Succeed())
		Expect(growDryRun(ctx, abandoned.pools["b"])).To(Succeed())
		Expect(growInVain(ctx, abandoned.pools["a"])).To(beRefusedSaying("spec.template.spec.version"))
		Expect(growForReal(ctx, abandoned.pools["b"])).To(beRefusedSaying("allows 2"))
	})

	It("never pass a limit or the quota in 500 rounds, and give out all the room that is free", func(ctx context.Context) {
		r, before := &raceRun{racetrack: track, ctx: ctx, random: rand.New(rand.NewPCG(1, 0)), second: second, bounds: noRaceQuota}, management.Manager.Admissions()
		DeferCleanup(r.restart.Wait)
		for round := range 500 {
			r.play(round)
		}
		r.restart.Wait()
		AddReportEntry("admissions", fmt.Sprintf("first %d, second %d, cut off %d, asked again %d; rounds at a limit %d, at the quota's nodes %d, at its CPUs %d",
			management.Manager.Admissions()-before, second.Admissions(), r.cutOff, r.retried, r.atLimit, r.atNodes, r.atCPUs))
		Expect(r.cutOff).To(BeNumerically(">", 0), "no kill met a request")
		Expect(min(r.atLimit, r.atNodes, r.atCPUs)).To(BeNumerically(">", 20), "a bound was hardly ever met")
		Expect(min(management.Manager.Admissions()-before, second.Admissions())).To(BeNumerically(">", 500), "one manager had hardly a part in it")
	})

	It("give back the room of a failed request once no request can last so long", func(ctx context.Context) {
		Eventually(growForReal, "80s", "1s").WithArguments(ctx, abandoned.pools["b"]).Should(Succeed())
	})

	It("pass both if the managers share no reservations", func(ctx context.Context) {
		elsewhere := metav1.ObjectMeta{Namespace: newNamespace(ctx), Name: "leases"}
		create(ctx, &rbacv1.Role{ObjectMeta: elsewhere, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"coordination.k8s.io"}, Resources: []string{"leases"}, Verbs: []string{"*"}},
		}})
		create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: elsewhere, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: elsewhere.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "tenantry-system", Name: "tenantry-manager"}},
		})
		second.Env = []string{"POD_NAMESPACE=" + elsewhere.Namespace}
		Expect(second.Restart(ctx)).To(Succeed())

		var passedLimit, passedQuota bool
		Eventually(func() []bool {
			track.race(ctx, allForReal, func() {})
			tally := track.count(ctx)
			track.empty(ctx, tally)
			passedLimit = passedLimit || max(tally.byCluster["shop"], tally.byCluster["blog"]) > raceLimit
			passedQuota = passedQuota || tally.nodes > fullRaceQuota.nodes || tally.cpus > fullRaceQuota.cpus
			return []bool{passedLimit, passedQuota}
		}).WithPolling(0).Should(HaveEach(BeTrue()))
	})
})
