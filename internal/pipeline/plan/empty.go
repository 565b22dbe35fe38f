package plan

import (
	"maps"
	"slices"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// isUnset reports whether a declared value is empty, and the provider has treated it as omitted: it has dropped the
// value, or filled in its own. Applying it again would start a fight.
func (c *comparison) isUnset(path fieldpath.Path, want, live any, all owners) bool {
	at := names(path)
	if live == nil {
		return isDropped(c.kind, at, want)
	}
	isZero := (isEmpty(want) || want == int64(0)) && !isAlwaysCompared(path) && !isLabelMap(at[max(len(at)-2, 0)])
	return isZero && len(all) > 0 && !slices.ContainsFunc(all, func(o owner) bool { return !slices.Contains(c.controllers, o.manager) })
}

// isDropped reports whether a provider leaves the value out when it writes the object back.
func isDropped(kind schema.GroupVersionKind, at []string, value any) bool {
	// An empty object can switch a feature on, so only maps that are known to be plain maps count.
	fields, isMap := value.(map[string]any)
	isEmptyMap := isMap && len(fields) == 0 && (isLabelMap(at[len(at)-1]) || quantities.IsField(at[len(at)-1]))
	return isEmptyMap || (value == false && controlplane.DropsFalse(kind, at))
}

// emptyingPatch removes the fields of which an apply would remove the last from a map that another manager also owns.
// The API server would turn that map into null, and then refuse the apply.
func emptyingPatch(pointer string, want, live map[string]any, all owners) []jsonpatch.Operation {
	var nested, removals []jsonpatch.Operation
	for _, key := range slices.Sorted(maps.Keys(live)) {
		fieldOwners := all.field(key)
		at := pointer + "/" + pointerEscaper.Replace(key)
		wanted, isDeclared := want[key]
		if !fieldOwners.includeUs() {
			continue
		}
		if !isDeclared && len(fieldOwners) == 1 {
			removals = append(removals, jsonpatch.NewOperation("remove", at, nil))
		} else if liveFields, isMap := live[key].(map[string]any); isMap {
			wantedFields, _ := wanted.(map[string]any)
			nested = append(nested, emptyingPatch(at, wantedFields, liveFields, fieldOwners)...)
		}
	}
	if isEmptied := len(want) == 0 && len(removals) == len(live); isEmptied {
		return removals
	}
	return nested
}
