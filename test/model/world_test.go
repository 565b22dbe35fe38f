package model

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

const (
	// roundTime passes each time that every controller has run once.
	roundTime = 5 * time.Second
	// maxRounds is many more than the longest rollout takes.
	maxRounds = 400
)

var (
	start = time.Date(2030, time.March, 4, 8, 0, 0, 0, time.UTC)
	quiet = logr.NewContext(context.Background(), logr.Discard())
	// namespaces are by cluster. a and c share a quota, and a is the first to get a turn.
	namespaces = map[string]string{"a": "team-a", "b": "team-b", "c": "team-a"}
)

// world is one management cluster.
type world struct {
	// cloudIsFull keeps every MachinePool from launching an instance. adoptsCloudScaling makes a running cluster's pool its cloud's.
	cloudIsFull, adoptsCloudScaling bool

	objects
	now     time.Time
	manager *manager
	// clusters has what the invariants know of each cluster, beside its objects.
	clusters map[string]*clusterFacts
	findings []finding

	// laggingKind is the one that the manager's cache shows a round late, or is empty.
	laggingKind string
	// isSlow has Cluster API take one step a round, in place of all that it can.
	isSlow bool
	// brokenVersion is one whose new workers never get a Node, or is empty.
	brokenVersion string
	// hasUncountedMachines is true once a machine type has given no capacity.
	hasUncountedMachines bool
	// earlyCapacity is what each group recorded before its quota had counted every machine, while it keeps that.
	earlyCapacity map[types.UID]string

	requests, forecasts int
	// log is nil unless the history is being shown.
	log io.Writer
}

func newWorld(log io.Writer) *world {
	w := &world{objects: objects{byKind: map[string][]*entry{}, deleted: map[types.UID]bool{}}, now: start, clusters: map[string]*clusterFacts{}, log: log}
	w.earlyCapacity = map[types.UID]string{}
	for cluster := range namespaces {
		w.clusters[cluster] = newClusterFacts()
	}
	for _, name := range []string{"team-a", "team-b"} {
		w.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}}})
	}
	for _, profile := range firstProfiles {
		w.put(profile.DeepCopy())
	}
	w.startManager()
	return w
}

// Now and Since make the world the webhooks' clock.
func (w *world) Now() time.Time { return w.now }

func (w *world) Since(then time.Time) time.Duration { return w.now.Sub(then) }

func (w *world) server() server { return server{world: w} }

func (w *world) live() view { return func(kind string) []*entry { return w.byKind[kind] } }

// tenant, profile and cluster return nil if there is no such object.
func (w *world) tenant(name string) *v1.TenantCluster {
	return typed[v1.TenantCluster](w.find(tenantKind, namespaces[name], name))
}

func (w *world) profile(name string) *v1.TenantProfile {
	return typed[v1.TenantProfile](w.find(profileKind, "", name))
}

func (w *world) cluster(name string) *entry { return w.find(clusterKind, namespaces[name], name) }

// round runs every controller once, and reports whether there may be more to do.
func (w *world) round() bool {
	before := w.version
	retries := w.manager.retries
	w.noteWhatIsAsked()
	w.runManager()
	w.runClusterAPI()
	w.now = w.now.Add(roundTime)
	return w.version != before || w.manager.retries != retries || w.manager.cache.isBehind()
}

// settle runs the controllers until nothing changes.
func (w *world) settle() {
	for range maxRounds {
		if w.isDamaged() {
			return
		}
		if !w.round() && !w.hasDueReconcile() {
			w.checkAtRest()
			return
		}
	}
	w.report(neverRests, "the controllers still write after %d rounds", maxRounds)
}

func (w *world) hasDueReconcile() bool {
	next := w.nextRequeue()
	// A MachinePool's settling time is part of coming to rest.
	return !next.IsZero() && (!next.After(w.now) || (len(w.byKind[poolKind]) > 0 && next.Sub(w.now) < time.Minute))
}

func (w *world) nextRequeue() (next time.Time) {
	for _, last := range w.manager.queue {
		next = turns.Earliest(next, last.requeue)
	}
	return next
}

// wait lets time pass, and stops wherever a controller has asked to run.
func (w *world) wait(duration time.Duration) {
	end := w.now.Add(duration)
	for w.settle(); w.now.Before(end) && !w.isDamaged(); w.settle() {
		w.now = turns.Earliest(end, turns.Earliest(w.nextRequeue(), w.nextDrainTimeout()))
	}
}

func (w *world) trace(format string, args ...any) {
	if w.log != nil {
		fmt.Fprintf(w.log, "    %s %s\n", w.now.Format(time.TimeOnly), fmt.Sprintf(format, args...))
	}
}

func (w *world) traceStatus(tenant *v1.TenantCluster) {
	ready := meta.FindStatusCondition(tenant.Status.Conditions, v1.ReadyCondition)
	w.trace("%s is %s on %s, and %s %s", tenant.Name, tenant.Status.Rollout.State, tenant.Status.Revision, ready.Reason, ready.Message)
}
