package adoption

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Differences names the fields that must not change, and in which a live object differs from what the API server
// would store for it. It gives no values, which may be secret.
func Differences(policy render.Policy, live, stored *unstructured.Unstructured) []string {
	return compare(policy, live, stored, false)
}

// DeclaredDifferences is Differences for a declaration that the API server refused, and so has not merged or defaulted.
func DeclaredDifferences(policy render.Policy, live, declared *unstructured.Unstructured) []string {
	return compare(policy, live, declared, true)
}

func compare(policy render.Policy, live, wanted *unstructured.Unstructured, isPartial bool) []string {
	c := comparison{matters: mustNotChange(policy), isPartial: isPartial}
	c.values([]string{"spec"}, snapshot.KeyOf(live).String()+": spec", live.Object["spec"], wanted.Object["spec"])
	return c.found
}

// mustNotChange is true of a field that matters, and of its parents.
func mustNotChange(policy render.Policy) func(path []string) bool {
	isOrLeadsTo := func(path []string, field ...string) bool {
		n := min(len(path), len(field))
		return slices.Equal(path[:n], field[:n])
	}
	switch policy {
	case render.ControlPlanePolicy:
		return controlplane.FieldReplacesMachines
	case render.WorkersPolicy:
		return func(path []string) bool {
			ofMachines := slices.ContainsFunc(snapshot.MachineSpecFields,
				func(name string) bool { return isOrLeadsTo(path, "spec", "template", "spec", name) })
			return ofMachines || isOrLeadsTo(path, "spec", "selector") || isOrLeadsTo(path, "spec", "rollout", "after")
		}
	case render.ClusterPolicy:
		return func(path []string) bool { return len(path) == 1 || path[1] != "availabilityGates" }
	case render.TemplatePolicy:
		return func(path []string) bool { return len(path) < 3 || !isOrLeadsTo(path, "spec", "template", "metadata") }
	}
	return func([]string) bool { return true }
}

type comparison struct {
	matters func(path []string) bool
	// isPartial is true if what the wanted side lacks would stay.
	isPartial bool
	found     []string
}

func (c *comparison) values(path []string, label string, live, wanted any) {
	if !c.matters(path) || reflect.DeepEqual(live, wanted) || (c.isPartial && wanted == nil) {
		return
	}
	has, _ := live.(map[string]any)
	want, _ := wanted.(map[string]any)
	if len(has)+len(want) > 0 {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(has)), maps.Keys(want))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			c.values(append(slices.Clip(path), key), label+"."+key, has[key], want[key])
		}
		return
	}
	before := len(c.found)
	if has, want := byName(live), byName(wanted); has != nil && want != nil {
		all := maps.Clone(has)
		maps.Copy(all, want)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if !reflect.DeepEqual(has[name], want[name]) && (!c.isPartial || want[name] != nil) {
				c.found = append(c.found, fmt.Sprintf("%s[%s]", label, name))
			}
		}
		label += " (order)"
	}
	if len(c.found) == before {
		c.found = append(c.found, label)
	}
}

// byName returns the items of a list in which each has a name of its own, as kubeadm's args do, or nil.
func byName(value any) map[string]any {
	items, _ := value.([]any)
	out := map[string]any{}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		if name, isNamed := fields["name"].(string); isNamed {
			out[name] = item
		}
	}
	if len(items) == 0 || len(out) != len(items) {
		return nil
	}
	return out
}
