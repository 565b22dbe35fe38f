package admit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

var hardPath = specPath.Child("hard")

// Quota validates a create, where old is nil, or an update of a TenantQuota. The profiles are all that exist.
func Quota(quota, old *v1.TenantQuota, team Team, profiles []v1.TenantProfile) (field.ErrorList, []string) {
	var v verdict
	for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
		v.errs = append(v.errs, validateBound(name, quota.Spec.Hard[name])...)
	}
	if len(v.errs) > 0 {
		return v.errs, nil
	}
	var was limits.Amounts
	if old != nil {
		was = limits.AmountsOf(old.Spec.Hard)
	}
	bounds := limits.QuotaOf(*quota)
	for _, b := range bounds {
		if before, had := was[b.Resource]; had && b.Max >= before {
			continue
		}
		path := hardPath.Key(string(b.Resource))
		if len(profiles) > 0 && !isCounted(b.Resource, profiles) {
			v.warn(path, "no machine type of any TenantProfile has this resource in its capacity, so the bound limits nothing: check the name, or add it there")
		}
		needs := team.use(b.Resource, team.minimum)
		has := team.use(b.Resource, team.reported)
		switch {
		// A move, a restore or Git may bring a quota after its clusters.
		case limits.Sum(needs) > b.Max && old != nil:
			v.refuse(ReasonLimit, path, "the clusters need %s (%s): lower their counts first, or choose a higher bound", b.Amount(limits.Sum(needs)), largestUsers(b, needs))
		case limits.Sum(has) > b.Max:
			v.warn(path, "the clusters have %s (%s): nothing is deleted, and they can shrink but not grow", b.Amount(limits.Sum(has)), largestUsers(b, has))
		case limits.Sum(needs) > b.Max:
			v.warn(path, "the clusters need %s (%s): nothing is deleted, and they get only what fits", b.Amount(limits.Sum(needs)), largestUsers(b, needs))
		}
	}
	if b := bounds.OnCapacity(); b != nil {
		if names := team.typesWithoutCapacity(); len(names) > 0 {
			v.warn(hardPath.Key(string(b.Resource)), "some machine types in use give no capacity (%s): their machines count only as nodes, and none can be added", firstFew(names))
		}
	}
	after := team
	after.Quota = bounds
	v.warnOfSleepersInQuota(hardPath, team, after)
	return v.errs, v.warnings
}

func isCounted(name corev1.ResourceName, profiles []v1.TenantProfile) bool {
	for i := range profiles {
		for _, machineType := range profiles[i].Spec.MachineTypes {
			if _, has := machineType.Capacity[name]; has {
				return true
			}
		}
	}
	return name == v1.ResourceNodes
}

func validateBound(name corev1.ResourceName, quantity resource.Quantity) field.ErrorList {
	path := hardPath.Key(string(name))
	text := string(name)
	known := []corev1.ResourceName{v1.ResourceNodes, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods}
	// A ResourceQuota's prefixes would name a device that no machine has, and so bound nothing.
	isDevice := strings.Contains(text, "/") && len(content.IsLabelKey(text)) == 0 &&
		!slices.ContainsFunc([]string{"requests.", "limits.", "count/"}, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	switch amount := limits.AmountsOf(corev1.ResourceList{name: quantity})[name]; {
	case !isDevice && !slices.Contains(known, name):
		return field.ErrorList{field.Forbidden(path, "no machine has this resource: use nodes, cpu, memory, ephemeral-storage, pods or a device, such as nvidia.com/gpu")}
	case quantity.Sign() < 0:
		return field.ErrorList{field.Invalid(path, quantity.String(), "must be 0 or more")}
	case amount >= limits.MaxAmount:
		return field.ErrorList{field.Invalid(path, quantity.String(), "is too large to be counted: leave the resource out, and it has no bound")}
	case name != corev1.ResourceCPU && quantity.CmpInt64(amount) != 0:
		return field.ErrorList{field.Invalid(path, quantity.String(), "must be a whole number")}
	}
	return nil
}

// largestUsers names the first few clusters by their use.
func largestUsers(b limits.Bound, byCluster map[string]int64) string {
	var users []string
	for _, name := range slices.SortedFunc(maps.Keys(byCluster), func(a, b string) int { return cmp.Or(cmp.Compare(byCluster[b], byCluster[a]), cmp.Compare(a, b)) }) {
		if byCluster[name] > 0 {
			users = append(users, fmt.Sprintf("%s %s", name, b.Number(byCluster[name])))
		}
	}
	return cmp.Or(stall.FirstFew(users, ", "), "none")
}
