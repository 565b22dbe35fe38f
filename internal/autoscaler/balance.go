package autoscaler

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// zonedName matches a pool named for its zone, such as web-a, web-2, web-az1 or web-zone-b.
var zonedName = regexp.MustCompile(`^(.+)-(?:az|zone)?(?:[a-z]|[0-9]+[a-z]?)$`)

// Unbalanceable returns a stable message for each pool that seems meant to be balanced with an earlier one, but differs
// from it. Each pool's machine type must be filled in. There is at most one message for each pool, not one for each pair.
func Unbalanceable(pools []v1.Pool, profile *v1.TenantProfileSpec, byShape bool) []string {
	var ignored sets.Set[string] // The shape is a hash of every label.
	if !byShape {
		ignored = ignoredIn(profile).Union(alwaysIgnored)
	}
	pools = slices.SortedFunc(slices.Values(pools), func(a, b v1.Pool) int { return strings.Compare(a.Name, b.Name) })

	var messages []string
	for i, b := range pools {
		for _, a := range pools[:i] {
			if why := imbalanceReason(a, b, ignored); why != "" {
				messages = append(messages, fmt.Sprintf("pools %s and %s %s", a.Name, b.Name, why))
				break
			}
		}
	}
	return messages
}

// BalancedOnlyByShape names the pools that are meant to be balanced over zones, and can have no Node in one. The
// autoscaler then compares annotations with real Nodes, whose memory and allocatable resources are never the same.
func BalancedOnlyByShape(pools []v1.Pool) (names []string) {
	for _, pool := range pools {
		zones := max(1, len(pool.FailureDomains))
		if pool.Autoscaling == nil || int(pool.Autoscaling.Min) >= zones {
			continue
		}
		if zones > 1 || slices.ContainsFunc(pools, func(other v1.Pool) bool {
			return other.Name != pool.Name && other.MachineType == pool.MachineType && areZonalSiblings(pool, other)
		}) {
			names = append(names, pool.Name)
		}
	}
	slices.Sort(names)
	return names
}

// imbalanceReason says why two pools cannot be balanced. It is empty if they can be, or do not seem meant to be.
func imbalanceReason(a, b v1.Pool, ignored sets.Set[string]) string {
	if !areZonalSiblings(a, b) {
		return ""
	}
	keys := differingLabels(a.Labels.Strings(), b.Labels.Strings(), ignored)
	switch sameType := a.MachineType == b.MachineType; {
	case sameType && len(keys) > 0:
		return describeLabelDifference(keys, ignored != nil)
	case !sameType && len(keys) == 0:
		return fmt.Sprintf("have the machine types %s and %s: give them the same one", a.MachineType, b.MachineType)
	default:
		// They are either equal, or so different that they serve different workloads.
		return ""
	}
}

// areZonalSiblings reports whether two pools look like one pool that was split over zones by hand.
func areZonalSiblings(a, b v1.Pool) bool {
	if a.Autoscaling == nil || b.Autoscaling == nil || taintList(a.Taints) != taintList(b.Taints) {
		return false
	}
	if len(a.FailureDomains) > 0 && len(b.FailureDomains) > 0 {
		return !sets.New(a.FailureDomains...).HasAny(b.FailureDomains...)
	}
	nameA := zonedName.FindStringSubmatch(a.Name)
	nameB := zonedName.FindStringSubmatch(b.Name)
	return nameA != nil && nameB != nil && nameA[1] == nameB[1]
}

func describeLabelDifference(keys []string, canIgnore bool) string {
	const shown = 3
	noun := "label"
	names := strings.Join(keys[:min(len(keys), shown)], ", ")
	if len(keys) > 1 {
		noun = "labels"
	}
	if len(keys) > shown {
		names += fmt.Sprintf(" and %d more", len(keys)-shown)
	}
	message := fmt.Sprintf("differ in the %s %s: give them the same labels", noun, names)
	if !canIgnore || slices.ContainsFunc(keys, nodeTypeLabels.Has) {
		return message
	}
	message += ", or add to the profile's spec.autoscaler.balancingIgnoreLabels"
	for _, key := range keys {
		if label, _ := lookupLabel(key); label.Warning != "" {
			message += fmt.Sprintf(" (%s: %s)", key, label.Warning)
		}
	}
	return message
}

// differingLabels returns the keys that are not ignored and not equal on both sides, sorted.
// An empty value is not the same as no label.
func differingLabels(a, b map[string]string, ignored sets.Set[string]) []string {
	var keys []string
	for key, value := range a {
		if other, ok := b[key]; (!ok || other != value) && !ignored.Has(key) {
			keys = append(keys, key)
		}
	}
	for key := range b {
		if _, ok := a[key]; !ok && !ignored.Has(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
