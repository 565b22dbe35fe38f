package adoption

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Differences names the fields that must not change, and in which a live object differs from what the API server
// would store for it.
func Differences(policy render.Policy, live, stored *unstructured.Unstructured) []string {
	return compare(policy, live, stored, false)
}

// DeclaredDifferences is Differences for a declaration that the API server refused, and so has not merged or defaulted.
func DeclaredDifferences(policy render.Policy, live, declared *unstructured.Unstructured) []string {
	return compare(policy, live, declared, true)
}

func compare(policy render.Policy, live, wanted *unstructured.Unstructured, isPartial bool) []string {
	specOf := func(object *unstructured.Unstructured) map[string]any {
		return map[string]any{"spec": bootstrap.WithoutJoinToken(object).Object["spec"]}
	}
	var found []string
	for _, d := range jsontree.Diff(specOf(live), specOf(wanted), jsontree.DiffOptions{Matters: mustNotChange(policy), IgnoreMissing: isPartial}) {
		// A template is never written again, so it must match in full.
		if d.Reordered || policy.Role == render.RoleTemplate || !plan.SameValue(live.GroupVersionKind(), fieldsOf(d), d.After, d.Before) {
			found = append(found, snapshot.KeyOf(live).String()+": "+spell(d)+values(policy, d))
		}
	}
	return slices.Compact(found)
}

func fieldsOf(d jsontree.Difference) []string {
	var fields []string
	for _, element := range d.Path {
		if element.Item == "" {
			fields = append(fields, element.Field)
		}
	}
	return fields
}

// mayBeSecret matches the fields whose values do not belong in a status or a log.
var mayBeSecret = regexp.MustCompile(`(?i)passw|token|secret|key|content|commands`)

// values gives both values of a field, but only of an object that a tenant may read anyway.
func values(policy render.Policy, d jsontree.Difference) string {
	const maxValue = 80
	isReadable := policy.Role != render.RoleTemplate && policy.Role != render.RoleInfrastructure && policy.Role != render.RoleProviderPool
	quote := func(value any) string {
		if value == nil {
			return "unset"
		}
		text, _ := json.Marshal(value) // It was decoded from JSON.
		return excerpt.Of(string(text), maxValue)
	}
	both := fmt.Sprintf(" is %s, and would be %s", quote(d.Before), quote(d.After))
	if !isReadable || d.Reordered || mayBeSecret.MatchString(fmt.Sprint(d.Path, d.Before, d.After)) {
		return ""
	}
	return both
}

// spell goes no deeper than a list's item, such as one of kubeadm's args.
func spell(d jsontree.Difference) string {
	var fields []string
	for _, element := range d.Path {
		if element.Item != "" {
			return fmt.Sprintf("%s[%s]", strings.Join(fields, "."), element.Item)
		}
		fields = append(fields, element.Field)
	}
	if d.Reordered {
		return strings.Join(fields, ".") + " (order)"
	}
	return strings.Join(fields, ".")
}

// mustNotChange is true of a field that matters, and of its parents.
func mustNotChange(policy render.Policy) func(path []string) bool {
	isOrLeadsTo := func(path []string, field ...string) bool {
		n := min(len(path), len(field))
		return slices.Equal(path[:n], field[:n])
	}
	switch policy.Role {
	case render.RoleControlPlane:
		return controlplane.FieldReplacesMachines
	case render.RoleWorkers:
		return func(path []string) bool {
			ofMachines := slices.ContainsFunc(snapshot.MachineSpecFields,
				func(name string) bool { return isOrLeadsTo(path, "spec", "template", "spec", name) })
			return ofMachines || isOrLeadsTo(path, "spec", "selector") || isOrLeadsTo(path, "spec", "failureDomains") || isOrLeadsTo(path, "spec", "rollout", "after")
		}
	case render.RoleCluster:
		return func(path []string) bool { return len(path) == 1 || path[1] != "availabilityGates" }
	case render.RoleTemplate:
		return func(path []string) bool { return len(path) < 3 || !isOrLeadsTo(path, "spec", "template", "metadata") }
	}
	return func([]string) bool { return true }
}
