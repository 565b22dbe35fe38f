package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/script"
)

const noLimit = math.MaxInt32

// timeline is the values that something has had.
type timeline[T any] []struct {
	since time.Time
	value T
}

func (t timeline[T]) then(since time.Time, value T) timeline[T] {
	return append(t, timeline[T]{{since, value}}...)
}

// lately is the values that were in force within the grace before a moment, with initial before the first.
func (t timeline[T]) lately(now time.Time, initial T) (values []T) {
	for _, entry := range slices.Backward(t) {
		if values = append(values, entry.value); now.Sub(entry.since) > *grace {
			return values
		}
	}
	return append(values, initial)
}

// tail tells a write that came later than the grace from one that nothing ever asked for.
func (t timeline[T]) tail(now time.Time, entries int) (text string) {
	for _, entry := range t[max(0, len(t)-entries):] {
		text += fmt.Sprintf("\n  %s earlier: %s", now.Sub(entry.since).Round(time.Millisecond), asJSON(entry.value))
	}
	return text
}

// replay is a plain model of counts and limits. It shares no code with the manager.
type replay struct {
	manual         sets.Set[string]
	profileLimit   timeline[int32]
	namespaceLimit map[string]timeline[int32]
	// specs are nil while a cluster is absent or being deleted.
	specs  map[client.ObjectKey]timeline[*tenancyv1.TenantClusterSpec]
	counts map[client.ObjectKey]map[types.UID]int32
	owed   map[client.ObjectKey]int32
	quota  quotaReplay
	pasts  map[client.ObjectKey]pasts
	// writes describe what happened to each cluster's counts, for the report of a failure.
	writes map[client.ObjectKey]timeline[string]

	growths, moves int
}

func newReplay(manual sets.Set[string]) *replay {
	return &replay{
		manual: manual, owed: map[client.ObjectKey]int32{}, namespaceLimit: map[string]timeline[int32]{},
		specs: map[client.ObjectKey]timeline[*tenancyv1.TenantClusterSpec]{}, counts: map[client.ObjectKey]map[types.UID]int32{},
		pasts: map[client.ObjectKey]pasts{}, writes: map[client.ObjectKey]timeline[string]{},
	}
}

func (r *replay) step(e event) error {
	gone := e.gone || !e.object.GetDeletionTimestamp().IsZero()
	if err := r.stepQuota(e, gone); err != nil {
		return err
	}
	switch object := e.object.(type) {
	case *tenancyv1.TenantProfile:
		r.profileLimit = r.profileLimit.then(e.seen, ptr.Deref(object.Spec.Limits.MaxNodesTotal, noLimit))
	case *tenancyv1.NamespacedTenantProfile:
		limit := ptr.Deref(object.Spec.Limits.MaxNodesTotal, noLimit)
		if gone {
			limit = noLimit
		}
		r.namespaceLimit[object.Namespace] = r.namespaceLimit[object.Namespace].then(e.seen, limit)
	case *tenancyv1.TenantCluster:
		key, spec := client.ObjectKeyFromObject(object), &object.Spec
		if gone {
			spec = nil
		}
		r.specs[key] = r.specs[key].then(e.seen, spec)
		r.noteSleep(key, spec, e.seen, 0)
		r.pasts[key].noteDeclared(spec, e.seen)
	case *controlplanev1.KubeadmControlPlane:
		return r.count(e, gone, object.Spec.Replicas, func(spec *tenancyv1.TenantClusterSpec) *tenancyv1.Pool {
			return &tenancyv1.Pool{Replicas: spec.ControlPlane.Replicas}
		})
	case *clusterv1.MachineDeployment:
		return r.count(e, gone, object.Spec.Replicas, func(spec *tenancyv1.TenantClusterSpec) *tenancyv1.Pool {
			return poolOf(spec, object.Labels[tenancyv1.PoolLabel])
		})
	}
	return nil
}

// count checks one write to a pool or a control plane against both rules. declared finds it in a spec.
func (r *replay) count(e event, gone bool, replicas *int32, declared func(*tenancyv1.TenantClusterSpec) *tenancyv1.Pool) error {
	cluster := client.ObjectKey{Namespace: e.object.GetNamespace(), Name: e.object.GetLabels()[clusterv1.ClusterNameLabel]}
	if r.counts[cluster] == nil {
		r.counts[cluster], r.pasts[cluster] = map[types.UID]int32{}, pasts{}
	}
	counts, specs := r.counts[cluster], r.specs[cluster].lately(e.seen, nil)
	to, byHand := ptr.Deref(replicas, 1), r.manual.Has(e.object.GetResourceVersion())
	r.writes[cluster] = r.writes[cluster].then(e.seen, fmt.Sprintf("%s has %d; by hand: %t, deleted: %t", e.object.GetName(), to, byHand, gone))
	_, isPool := e.object.(*clusterv1.MachineDeployment)
	if isPool {
		r.pasts[cluster].note(e.object, gone, to, specs, e.seen)
	}
	if gone {
		delete(counts, e.object.GetUID())
		return nil
	}
	from, existed := counts[e.object.GetUID()]
	counts[e.object.GetUID()] = to
	if to == from {
		return nil
	}
	what := fmt.Sprintf("%s/%s went from %d to %d at resource version %d", cluster.Namespace, e.object.GetName(), from, to, e.version)

	r.moves++
	if isPool && to > from && !slices.ContainsFunc(specs, isAwake) {
		return fmt.Errorf("%s, in a cluster that is asleep", what)
	}
	if isPool {
		r.noteSleep(cluster, nil, e.seen, max(from, r.pasts[cluster][e.object.GetUID()].owed))
	}
	asked := func(spec *tenancyv1.TenantClusterSpec) bool {
		if spec == nil {
			return false
		}
		pool := declared(spec)
		if isPool && (r.hibernationAsks(cluster, spec, pool, from, to) || r.pasts[cluster].renameAsks(spec, e.object.GetUID(), from, to, e.seen)) {
			return true
		}
		return asks(pool, existed, from, to)
	}
	if !byHand && !slices.ContainsFunc(specs, asked) {
		return fmt.Errorf("%s, which nobody asked for (the object existed: %t); the last specs were%s\nand the last writes%s",
			what, existed, r.specs[cluster].tail(e.seen, 4), r.writes[cluster].tail(e.seen, 20))
	}
	// What outlives its TenantCluster for a moment has no limit.
	if to < from || (slices.Contains(specs, nil) && byHand) {
		return nil
	}
	r.growths++
	var sum int32
	for _, count := range counts {
		sum += count
	}
	limit := min(slices.Max(r.profileLimit.lately(e.seen, 0)), slices.Max(r.namespaceLimit[cluster.Namespace].lately(e.seen, noLimit)))
	if sum > limit {
		return fmt.Errorf("%s, which gave the cluster %d nodes under a limit of %d", what, sum, limit)
	}
	return nil
}

// asks says whether a declaration accounts for a move. A move may stop short, where the limit leaves no more room.
func asks(pool *tenancyv1.Pool, existed bool, from, to int32) bool {
	toward := func(target int32) bool { return min(from, target) <= to && to <= max(from, target) }
	switch {
	case pool == nil:
		return toward(0)
	case pool.Replicas != nil:
		return toward(*pool.Replicas)
	case pool.Autoscaling != nil:
		return toward(min(max(from, pool.Autoscaling.Min), pool.Autoscaling.Max))
	default:
		return !existed && to == 1
	}
}

func asJSON(value any) []byte { return script.Must(json.Marshal(value)) }
