package snapshot

import (
	"encoding/json"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Hibernated is the size that a group is to get back when its cluster wakes.
type Hibernated struct {
	Replicas int64   `json:"replicas"`
	Bounds   *Bounds `json:"bounds,omitempty"`
	// Scaled is true if the group's replicas have been set since, by someone else or by the hand-over that ends its waking.
	Scaled bool `json:"-"`
}

// String is the annotation's value.
func (h Hibernated) String() string {
	text, _ := json.Marshal(h) // It has only numbers.
	return string(text)
}

func hibernatedOf(object metav1.Object) *Hibernated {
	text, found := object.GetAnnotations()[v1.HibernatedAnnotation]
	h := &Hibernated{}
	if !found || json.Unmarshal([]byte(text), h) != nil || h.Replicas < 0 || h.Replicas > math.MaxInt32 {
		return nil
	}
	h.Scaled = isTaken(object, fieldpath.MakePathOrDie("spec", "replicas"))
	return h
}

// Awake returns the group, which may be nil, with the size that it would have if it had not slept. While its cluster is
// asleep, a scale by someone else is drift. Afterwards it is their right, and the group is owed nothing more.
func (g *Group) Awake(isAsleep bool) *Group {
	if g == nil || g.Hibernated == nil {
		return g
	}
	awake := *g
	if isAsleep || !g.Hibernated.Scaled {
		awake.Replicas = g.Hibernated.Replicas
		awake.Bounds = g.Hibernated.Bounds
	} else if g.Bounds == nil {
		awake.Bounds = g.Hibernated.Bounds
	}
	awake.LacksAutoscaling = g.LacksAutoscaling && g.Hibernated.Bounds == nil
	return &awake
}

// HibernationTimeoutSeconds bounds a drain, and then the detaching of volumes, where a sleeping pool does not.
const HibernationTimeoutSeconds = 300

func isOwnTimeout(object metav1.Object, name string, seconds *int32) bool {
	if seconds == nil || *seconds <= 0 {
		return false
	}
	if object.GetAnnotations()[v1.HibernatedAnnotation] == "" || *seconds != HibernationTimeoutSeconds {
		return true
	}
	return isTaken(object, fieldpath.MakePathOrDie("spec", "template", "spec", "deletion", name))
}
