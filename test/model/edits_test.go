package model

import (
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// subject is a set of the features that an edit has to do with. A history takes most of its edits from one subject, since
// few faults show in a dozen edits that have nothing to do with each other.
type subject int

const (
	upgrades subject = 1 << iota
	expiry
	quotas
	limits
	sleep
	rollouts
	offers
	adoption

	subjectCount = iota
)

// edit is one thing that can happen. Exactly one of its functions is set.
type edit struct {
	// text follows the name of whoever does it. It names the edit in a history.
	text     string
	subjects subject
	// ofTenant and ofProfile change an object. Several of either kind may come in one request.
	ofTenant  func(*v1.TenantCluster)
	ofProfile func(*world, *v1.TenantProfileSpec)
	// inCluster and inWorld are any other deeds. They report false if they were refused, or did nothing.
	inCluster func(w *world, cluster string) bool
	inWorld   func(*world) bool
}

var edits = slices.Concat(tenantEdits(), clusterEdits(), profileEdits(), namespaceEdits(), worldEdits())

func editNamed(text string) *edit {
	i := slices.IndexFunc(edits, func(e *edit) bool { return e.text == text })
	if i < 0 {
		panic("the model has no edit that reads: " + text)
	}
	return edits[i]
}

func (e *edit) needsCluster() bool { return e.ofTenant != nil || e.inCluster != nil }

// combinesWith reports whether both edits can be made in one request.
func (e *edit) combinesWith(other *edit) bool {
	return e != other && ((e.ofTenant != nil && other.ofTenant != nil) || (e.ofProfile != nil && other.ofProfile != nil))
}
