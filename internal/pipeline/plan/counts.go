package plan

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

const (
	minAnnotation = clusterv1.AutoscalerMinSizeAnnotation
	maxAnnotation = clusterv1.AutoscalerMaxSizeAnnotation
)

// count is what becomes of the replicas of a control plane or a MachineDeployment.
type count struct {
	ref limits.Ref
	// explicit is true if the replicas key is sent.
	explicit bool
	exists   bool
	// from is what the limit already counts, want is what is asked for, and granted is what there is room for.
	from, want, granted int64
	// raisesMin is true if want is a lower bound that is to be reached once. floor is the bound as it stands.
	raisesMin bool
	floor     int64
}

// withheld reports whether an object that would come with a count of its own has no room to be created.
func (n *count) withheld() bool {
	return !n.exists && n.granted < n.want && !n.raisesMin && (!n.explicit || n.ref.Kind == limits.KindControlPlane)
}

// declare returns the object with the count that was granted.
func (n *count) declare(object *unstructured.Unstructured) *unstructured.Unstructured {
	if declared, set := replicasOf(object); n.explicit && (!set || declared != n.granted) {
		object = object.DeepCopy()
		object.Object["spec"].(map[string]any)["replicas"] = n.granted
	}
	if n.raisesMin && n.granted < n.want {
		// The bound rises with the count, so that the rest of the move is not forgotten.
		object = object.DeepCopy()
		annotations := object.GetAnnotations()
		annotations[minAnnotation] = fmt.Sprint(max(n.floor, n.granted))
		object.SetAnnotations(annotations)
	}
	return object
}

// counts shrinks first, then shares out the room: the control plane all the way or not at all, then pool by pool.
func (p *planner) counts(objects []render.Object) map[snapshot.Key]*count {
	counts := map[snapshot.Key]*count{}
	var growing []snapshot.Key
	scalables := p.observed.Scalables()
	for _, object := range objects {
		if object.Role != render.RolePool && object.Role != render.RoleControlPlane {
			continue
		}
		n := p.countOf(object, scalables)
		counts[object.Key()], n.granted = n, n.want
		if object.Role == render.RoleControlPlane && p.bp.ControlPlaneMachineType == nil {
			continue
		}
		if n.want > n.from {
			growing = append(growing, object.Key())
		} else if i := slices.IndexFunc(scalables, func(s limits.Scalable) bool { return s.Ref == n.ref }); i >= 0 {
			scalables[i].Replicas = n.want
		}
	}

	room := p.bp.Limit.Room(limits.Desired(scalables))
	for _, key := range growing {
		n := counts[key]
		growth := min(n.want-n.from, room)
		if n.ref.Kind == limits.KindControlPlane && growth < n.want-n.from {
			growth = 0
		}
		room, n.granted = room-growth, n.from+growth
		if n.granted < n.want {
			p.Held = append(p.Held, Hold{Object: key, Want: n.want, Granted: n.granted})
		}
	}
	return counts
}

func (p *planner) countOf(object render.Object, scalables []limits.Scalable) *count {
	n := &count{ref: limits.Ref{Kind: limits.KindControlPlane, Name: object.GetName()}}
	if object.Role == render.RolePool {
		n.ref.Kind = limits.KindMachineDeployment
	}
	n.want, n.explicit = replicasOf(object.Unstructured)

	if live := p.observed.Objects[object.Key()]; live != nil {
		n.exists, n.from = true, 1 // As the limit counts an object with no count.
		if replicas, set := replicasOf(live); set {
			n.from = replicas
		}
		if !n.explicit {
			n.want = n.from
			n.followBounds(object.Unstructured, live)
		}
		return n
	}

	outliving, found := limits.Outliving(scalables, object.GetName())
	lower, autoscaled := bound(object.Unstructured, minAnnotation)
	switch n.from = outliving; {
	case n.explicit:
	case found:
		// The default would scale down the MachineSets that the new MachineDeployment adopts. The next plan hands it over.
		n.want, n.explicit = outliving, true
	case autoscaled:
		n.want, n.raisesMin = lower, true
	default:
		n.want = 1
	}
	return n
}

// followBounds moves the count once, to a bound that the tenant has moved past it. A live bound that Tenantry does
// not hold was edited by hand: putting that back moves nothing.
func (n *count) followBounds(want, live *unstructured.Unstructured) {
	moved := func(annotation string) (was, now int64, ok bool) {
		was, had := bound(live, annotation)
		now, has := bound(want, annotation)
		if !had || !has || was == now {
			return 0, 0, false
		}
		all, _ := ownersOf(live.GetManagedFields()) // Planning the object reports the error.
		return was, now, all.field("metadata", "annotations", annotation).includeUs()
	}
	if was, now, ok := moved(minAnnotation); ok && now > was && now > n.from {
		n.want, n.raisesMin, n.floor = now, true, was
	}
	if was, now, ok := moved(maxAnnotation); ok && now < was && now < n.from {
		n.want = now
	}
}

func bound(object *unstructured.Unstructured, annotation string) (int64, bool) {
	n, err := strconv.ParseInt(object.GetAnnotations()[annotation], 10, 32)
	return n, err == nil
}

func replicasOf(object *unstructured.Unstructured) (int64, bool) {
	replicas, found, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	return replicas, found
}
