package e2e

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

type editKind string

const (
	rename       editKind = "rename"
	changeZones  editKind = "rename with other failure domains"
	setReplicas  editKind = "set replicas"
	omitReplicas editKind = "omit replicas and autoscaling"
	setBounds    editKind = "set autoscaling"
	toggleTaint  editKind = "toggle a taint"
	changeType   editKind = "change the machine type"
	scaleUp      editKind = "scale up as an autoscaler would"
	lowerLimit   editKind = "lower the limit"
)

// poolEdit is one edit of one of a cluster's two pools. It is drawn beforehand, so a seed gives the same edits
// however the clusters fare.
type poolEdit struct {
	kind editKind
	pool int
	// serial makes a new name unique. size is from 0 to 3, and choice is 0 or 1.
	serial       int
	size, choice int32
}

// drawEdits deals from shuffled decks, so that a short run has every kind of edit. Renames can lose most.
func drawEdits(random *rand.Rand, count int) []poolEdit {
	deck := []editKind{rename, rename, rename, changeZones, setReplicas, omitReplicas, setBounds, setBounds, toggleTaint, changeType, scaleUp, lowerLimit}
	edits := make([]poolEdit, count)
	for i := range edits {
		if i%len(deck) == 0 {
			random.Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
		}
		edits[i] = poolEdit{kind: deck[i%len(deck)], pool: random.IntN(2), serial: i, size: random.Int32N(4), choice: random.Int32N(2)}
	}
	return edits
}

// change makes the edit, for the kinds that are edits of the TenantCluster.
func (e poolEdit) change(pool *tenancyv1.Pool) {
	switch e.kind {
	case rename, changeZones:
		pool.Name = fmt.Sprint(lineage(pool.Name), "-", e.serial)
		if e.kind == changeZones {
			pool.FailureDomains = toggled(pool.FailureDomains, "a", "b")
		}
	case setReplicas:
		pool.Replicas, pool.Autoscaling = &e.size, nil
	case omitReplicas:
		pool.Replicas, pool.Autoscaling = nil, nil
	case setBounds:
		pool.Replicas, pool.Autoscaling = nil, &tenancyv1.Autoscaling{Min: e.choice, Max: max(e.size+1, int32(len(pool.FailureDomains)))}
	case toggleTaint:
		pool.Taints = toggled(pool.Taints, tenancyv1.Taint{Key: "example.com/dedicated", Effect: corev1.TaintEffectNoSchedule})
		pool.Rollout.MaxUnavailable = new(intstr.FromInt32(e.choice))
	case changeType:
		pool.MachineType = map[string]string{"": "large", "large": ""}[pool.MachineType]
		pool.Rollout.MaxUnavailable = new(intstr.FromInt32(e.choice))
	}
}

func toggled[T any](list []T, items ...T) []T {
	if len(list) > 0 {
		return nil
	}
	return items
}
