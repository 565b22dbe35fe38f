package limits

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// QuotaCause marks, in the details of an API error, growth that was refused for a TenantQuota.
const QuotaCause metav1.CauseType = "Quota"

// Bound is one resource of one TenantQuota.
type Bound struct {
	Resource corev1.ResourceName
	Max      int64
	// Namespace and Name are the TenantQuota's.
	Namespace, Name string

	format resource.Format
}

// Number spells an amount in the bound's units.
func (b Bound) Number(amount int64) string {
	if isBytes(b.Resource) || (b.Resource == corev1.ResourceCPU && amount%1000 != 0) {
		return quantity(b.Resource, amount, b.format).String()
	}
	return strconv.FormatInt(quantity(b.Resource, amount, b.format).Value(), 10) // A Quantity spells 1000 as 1k.
}

// Amount is Number with the resource's name.
func (b Bound) Amount(amount int64) string { return b.Number(amount) + " " + string(b.Resource) }

// Source names the TenantQuota.
func (b Bound) Source() string { return fmt.Sprintf("TenantQuota %s/%s", b.Namespace, b.Name) }

// String says who allows how much, as part of a sentence.
func (b Bound) String() string { return b.Source() + " allows " + b.Amount(b.Max) }

// Quota is the bounds of all TenantQuotas of a namespace: nodes first, and of each resource the lowest first.
// It is empty if there are none.
type Quota []Bound

// QuotaOf collects the bounds.
func QuotaOf(quotas ...v1.TenantQuota) Quota {
	var out Quota
	for i := range quotas {
		q := &quotas[i]
		for name, amount := range AmountsOf(q.Spec.Hard) {
			out = append(out, Bound{Resource: name, Max: amount, Namespace: q.Namespace, Name: q.Name, format: q.Spec.Hard[name].Format})
		}
	}
	order := func(b Bound) corev1.ResourceName {
		if b.Resource == v1.ResourceNodes {
			return ""
		}
		return b.Resource
	}
	slices.SortFunc(out, func(a, b Bound) int {
		return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a.Max, b.Max), cmp.Compare(a.Name, b.Name))
	})
	return out
}

// OnCapacity returns the first bound on anything but nodes, or nil. Under one, machines of no known capacity cannot be added.
func (q Quota) OnCapacity() *Bound {
	if i := slices.IndexFunc(q, func(b Bound) bool { return b.Resource != v1.ResourceNodes }); i >= 0 {
		return &q[i]
	}
	return nil
}

// Use is Desired, for each resource that the quota bounds.
func (q Quota) Use(objects []Scalable) Amounts {
	use := Amounts{}
	for _, b := range q {
		use[b.Resource] = min(Desired(inUnitsOf(b.Resource, objects)), MaxAmount)
	}
	return use
}

// inUnitsOf has each object ask for its amount of a resource in place of its nodes, so that the rules of counting nodes
// count that.
func inUnitsOf(name corev1.ResourceName, objects []Scalable) []Scalable {
	if name == v1.ResourceNodes {
		return objects
	}
	out := slices.Clone(objects)
	for i := range out {
		out[i].Replicas = out[i].Capacity.Of(name, out[i].Replicas)
	}
	return out
}

// Usage is a namespace's use against the bounds of one TenantQuota.
type Usage struct {
	Namespace string              `json:"namespace"`
	Name      string              `json:"name"`
	Hard      corev1.ResourceList `json:"hard"`
	Used      corev1.ResourceList `json:"used"`
	// Summary has both on one line.
	Summary string `json:"-"`
}

// Usages sets the use against each TenantQuota, in name order.
func (q Quota) Usages(use Amounts) []Usage {
	var out []Usage
	for _, b := range slices.SortedStableFunc(slices.Values(q), func(a, b Bound) int { return cmp.Compare(a.Name, b.Name) }) {
		if len(out) == 0 || out[len(out)-1].Name != b.Name {
			out = append(out, Usage{Namespace: b.Namespace, Name: b.Name, Hard: corev1.ResourceList{}, Used: corev1.ResourceList{}})
		}
		u := &out[len(out)-1]
		used := use[b.Resource]
		u.Hard[b.Resource] = *quantity(b.Resource, b.Max, b.format)
		u.Used[b.Resource] = *quantity(b.Resource, used, b.format)
		u.Summary = strings.TrimPrefix(fmt.Sprintf("%s, %s: %s/%s", u.Summary, b.Resource, b.Number(used), b.Number(b.Max)), ", ")
	}
	return out
}

// Allowance is a quota as one cluster meets it. The zero value is that of a namespace with none.
type Allowance struct {
	Quota Quota
	// Others is what the namespace's other clusters use.
	Others Amounts
	// Lingering is what the machines that stay in deletion use, in every cluster of the namespace. It counts only against growth.
	Lingering Amounts
	// Contended is true if one of them waits for room, and so would take what this one frees.
	Contended bool
}

// Total is what the namespace uses if the cluster has these objects.
func (a Allowance) Total(objects []Scalable) Amounts {
	total := a.Quota.Use(objects)
	for name := range total {
		total[name] += a.Others[name]
	}
	return total
}

// Exceeded returns a bound that the namespace is above with these objects of the cluster, of a resource that they use. It is nil if there is none.
func (a Allowance) Exceeded(objects []Scalable) *Bound {
	own := a.Quota.Use(objects)
	for _, b := range a.Quota {
		if own[b.Resource] > 0 && own[b.Resource]+a.Others[b.Resource] > b.Max {
			return &b
		}
	}
	return nil
}
