package turns_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// modelCluster is a cluster as it really is. The profile sees only its last report that has arrived.
type modelCluster struct {
	seen   *v1.TenantCluster
	report v1.ClusterRolloutStatus
	stage  int
	// opens is the hour of the day at which its window of two hours starts, or -1.
	opens int
}

func (c *modelCluster) isOpen(now time.Time) bool {
	return c.opens < 0 || (now.Hour()-c.opens+24)%24 < 2
}

var _ = Describe("the choice of turns", func() {
	It("keeps to numbers, stages and windows, and ends, whatever is stale or restarted", func() {
		for seed := range uint64(60) {
			random := rand.New(rand.NewPCG(seed, 0))
			numbers, soaks := []int{1 + random.IntN(3), 1 + random.IntN(3), 1 + random.IntN(3)}, []int{random.IntN(5), random.IntN(5)}
			profile := bt.Profile(fmt.Sprintf(`rollout: {maxConcurrentClusters: %d, stages: [
    {name: a, clusterSelector: {matchLabels: {stage: "0"}}, maxConcurrentClusters: %d, soak: %dh},
    {name: b, clusterSelector: {matchLabels: {stage: "1"}}, maxConcurrentClusters: %d, soak: %dh}]}`, numbers[2], numbers[0], soaks[0], numbers[1], soaks[1]))
			var clusters []*modelCluster
			var tenants []*v1.TenantCluster
			for i := range 12 {
				c := &modelCluster{seen: &v1.TenantCluster{}, stage: random.IntN(3), opens: -1, report: v1.ClusterRolloutStatus{Target: "old", State: v1.RolloutUpToDate}}
				c.seen.Name, c.seen.Labels, c.seen.Status.Rollout = fmt.Sprint(i), map[string]string{"stage": fmt.Sprint(c.stage)}, c.report
				if random.IntN(2) == 0 {
					c.opens = random.IntN(24)
					c.seen.Spec.MaintenanceWindows = []v1.Window{{Start: fmt.Sprintf("0 %d * * *", c.opens), Duration: metav1.Duration{Duration: 2 * time.Hour}}}
				}
				clusters, tenants = append(clusters, c), append(tenants, c.seen)
			}

			now, silence := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), &turns.UnresponsiveClusters{}
			isUnfinished := func(c *modelCluster) bool { return c.report.Target != "new" || c.report.State != v1.RolloutUpToDate }
			for step := 0; slices.ContainsFunc(clusters, isUnfinished); step++ {
				Expect(step).To(BeNumerically("<", 3000), "seed %d makes no progress", seed)
				if random.IntN(10) == 0 {
					silence = &turns.UnresponsiveClusters{}
				}
				fleet := turns.Grant(turns.GrantInput{Profile: profile, Revision: "new", Tenants: tenants, Unresponsive: silence, Now: now})
				had := profile.Status.Turns
				profile.Status = status.Profile(profile, "new", fleet, now)

				isQuiet := true
				for _, c := range clusters {
					turn := v1.Turn{Name: c.seen.Name, Target: "new"}
					isOffered := slices.Contains(fleet.Turns, turn)
					Expect(isOffered && !slices.Contains(had, turn) && !c.isOpen(now)).To(BeFalse(), "seed %d gives a turn outside a window", seed)
					switch since := metav1.NewTime(now); {
					case random.IntN(2) == 0:
					case c.report.Target != "new":
						c.report = v1.ClusterRolloutStatus{Target: "new", State: v1.RolloutWaiting, Since: since, Proof: v1.ProofPending}
					case c.report.State == v1.RolloutRolling:
						c.report = v1.ClusterRolloutStatus{Target: "new", State: v1.RolloutUpToDate, Since: since, HealthySince: since, Proof: v1.ProofProved}
					case c.report.State == v1.RolloutWaiting && isOffered && c.isOpen(now):
						c.report.State, c.report.Since = v1.RolloutRolling, since
						rolling := 0
						for _, other := range clusters {
							if other.report.State == v1.RolloutRolling {
								rolling++
							}
							if other.stage < c.stage {
								isSoaking := now.Sub(other.report.HealthySince.Time) < time.Duration(soaks[other.stage])*time.Hour
								Expect(isUnfinished(other) || isSoaking).To(BeFalse(), "seed %d starts a stage early", seed)
							}
						}
						Expect(rolling).To(BeNumerically("<=", numbers[c.stage]), "seed %d", seed)
					}
					if random.IntN(2) == 0 {
						c.seen.Status.Rollout = c.report
					}
					isQuiet = isQuiet && c.seen.Status.Rollout == c.report && c.report.Target == "new"
				}

				// Reports take less than the silence timeout. A fleet that waits is woken only at the time that it asked for.
				if now = now.Add(100 * time.Millisecond); isQuiet && len(fleet.Turns) == 0 && len(fleet.Silent) == 0 && slices.ContainsFunc(clusters, isUnfinished) {
					Expect(fleet.Recheck).NotTo(BeZero(), "seed %d waits for nothing", seed)
					Expect(fleet.Recheck.Sub(now)).To(BeNumerically("<", 24*time.Hour), "seed %d", seed)
					now = fleet.Recheck
				}
			}
		}
	})
})
