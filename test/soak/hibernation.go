package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/script"
)

// alwaysOpen are the only hibernation windows of the soak, so that its rules need no clock.
var alwaysOpen = []tenancyv1.Window{{Start: "0 0 * * *", Duration: metav1.Duration{Duration: 24 * time.Hour}}}

// sleepOrWake mostly wakes, so that most clusters can still be scaled.
func sleepOrWake(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
	spec.Hibernation = pick(random, []tenancyv1.Hibernation{{Enabled: true}, {Windows: alwaysOpen}, {}, {}, {}, {}})
}

func isAsleep(spec *tenancyv1.TenantClusterSpec) bool { return spec != nil && spec.Hibernation.IsSet() }

func isAwake(spec *tenancyv1.TenantClusterSpec) bool { return !isAsleep(spec) }

// noteSleep raises the most that any pool of a cluster that has slept can be owed: a count that one had when it fell
// asleep, or was declared since. A renamed pool takes its count along, so the pools are not told apart.
func (r *replay) noteSleep(cluster client.ObjectKey, spec *tenancyv1.TenantClusterSpec, now time.Time, had int32) {
	if slices.ContainsFunc(r.specs[cluster].lately(now, nil), isAsleep) {
		r.owed[cluster] = max(r.owed[cluster], had, 1)
		for i := 0; spec != nil && i < len(spec.Workers); i++ {
			r.owed[cluster] = max(r.owed[cluster], declaredCount(&spec.Workers[i]))
		}
	}
}

// hibernationAsks says whether falling asleep or waking accounts for a move of a pool.
func (r *replay) hibernationAsks(cluster client.ObjectKey, spec *tenancyv1.TenantClusterSpec, pool *tenancyv1.Pool, from, to int32) bool {
	if isAsleep(spec) {
		return to == 0
	}
	return pool != nil && pool.Replicas == nil && from < to && to <= r.owed[cluster]
}

// sleepAndWake wakes the fleet, and then has all of it sleep through a kill. Every pool must come back to the count that it had.
func (w *world) sleepAndWake(ctx context.Context) {
	setAll := func(asleep bool) {
		for _, tenant := range w.tenants {
			script.Check(fixtures.SetAsleep(ctx, w.Client, tenant.DeepCopy(), asleep))
		}
	}
	sizesOnce := func(state OmegaMatcher) (sizes []map[string]int32) {
		for _, tenant := range w.tenants {
			Eventually(ctx, fixtures.Live(ctx, w.Client, tenant)).WithTimeout(2 * time.Minute).
				Should(And(state, HaveField("Status.Workers", Or(HaveEach(HaveField("Hibernated", BeZero())), HaveEach(HaveField("Desired", BeZero()))))))
			sizes = append(sizes, script.Must(fixtures.PoolSizes(ctx, w.Client, tenant)()))
		}
		return sizes
	}
	setAll(false)
	before := sizesOnce(fixtures.BeAwake())
	setAll(true)
	w.killManager(ctx)
	Expect(sizesOnce(fixtures.BeHibernated())).To(HaveEach(HaveEach(BeZero())))
	setAll(false)
	Expect(sizesOnce(fixtures.BeAwake())).To(Equal(before))
	say("Every cluster slept through a kill, and woke with the counts that it had")
}
