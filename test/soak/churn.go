package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/tenantry-io/tenantry/test/script"
)

// churn makes random changes for a while, several at a time, and replays the history as it goes.
func (w *world) churn(ctx context.Context, random *rand.Rand, length time.Duration, kills bool) {
	end := time.After(length)
	ticks, checks := time.NewTicker(time.Duration(float64(time.Second) / *rate)), time.NewTicker(time.Minute)
	defer ticks.Stop()
	defer checks.Stop()
	killings := time.NewTicker(min(30*time.Second, length*2/5))
	defer killings.Stop()
	if !kills {
		killings.Stop()
	}
	var lottery []change
	for _, c := range changes {
		lottery = append(lottery, slices.Repeat([]change{c}, c.weight)...)
	}
	actors, acting := errgroup.WithContext(ctx)
	actors.SetLimit(8)
	var restarting atomic.Bool
	for acting.Err() == nil {
		select {
		case <-end:
			script.Check(actors.Wait())
			return
		case <-checks.C:
			w.history.check()
			say("%d growths so far, none past a limit", w.history.growths)
		case <-killings.C:
			if restarting.CompareAndSwap(false, true) {
				actors.Go(func() error {
					defer restarting.Store(false)
					return script.Try(func() { w.killManager(acting) })
				})
			}
		case <-ticks.C:
			c, tenant, own := pick(random, lottery), pick(random, w.tenants), rand.New(rand.NewPCG(random.Uint64(), 0))
			actors.Go(func() error { return w.outcomes.add(c.name, c.make(w, acting, own, tenant), kills) })
		}
	}
	script.Check(actors.Wait())
	script.Check(ctx.Err())
}

func (w *world) killManager(ctx context.Context) {
	Expect(w.Manager.Running()).To(BeTrue(), "the manager ended by itself")
	script.Check(w.Manager.Kill())
	script.Check(w.outcomes.add("kill the manager", w.Manager.Start(ctx), false))
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// outcomes counts how each kind of change ended.
type outcomes struct {
	mutex  sync.Mutex
	counts map[string]map[string]int
}

// add counts an outcome, and returns the error if no user should have met it.
func (o *outcomes) add(change string, err error, kills bool) error {
	var outcome string
	switch {
	case err == nil:
		outcome = "made"
	case apierrors.IsNotFound(err), apierrors.IsAlreadyExists(err), apierrors.IsConflict(err):
		outcome = "overtaken"
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsTooManyRequests(err):
		outcome = "refused"
	case kills && strings.Contains(err.Error(), "failed calling webhook"):
		outcome = "webhook down"
	default:
		return err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.counts == nil {
		o.counts = map[string]map[string]int{}
	}
	if o.counts[change] == nil {
		o.counts[change] = map[string]int{}
	}
	o.counts[change][outcome]++
	return nil
}

// report also fails a run that proved too little.
func (o *outcomes) report() {
	for _, change := range slices.Sorted(maps.Keys(o.counts)) {
		say("  %-28s %s", change, strings.TrimPrefix(fmt.Sprint(o.counts[change]), "map"))
	}
	Expect(o.counts[scaleAll]).To(And(HaveKey("made"), HaveKey("refused")), "scaling never met a limit, or always did: soak for longer")
	Expect(o.counts[editCount]).To(HaveKey("made"), "no edit was admitted")
}
