package plan

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// owner is one field manager's claim on a field and on what is below it.
type owner struct {
	manager string
	ours    bool
	member  bool
	below   *fieldpath.Set
}

// owners are all the claims on one field. They also show its shape, since the API server records the items of a
// keyed list one by one and an atomic value as a whole. So no schema is needed.
type owners []owner

func ownersOf(entries []metav1.ManagedFieldsEntry) (owners, error) {
	var out owners
	for _, entry := range entries {
		if entry.FieldsV1 == nil || entry.Subresource == "status" {
			continue
		}
		set := &fieldpath.Set{}
		if err := set.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return nil, err
		}
		out = append(out, owner{manager: entry.Manager, ours: snapshot.IsOurApply(entry), below: set})
	}
	return out, nil
}

func (all owners) at(element fieldpath.PathElement) owners {
	var out owners
	for _, o := range all {
		if o.below == nil {
			continue
		}
		o.member = o.below.Members.Has(element)
		o.below, _ = o.below.Children.Get(element)
		if o.member || o.below != nil {
			out = append(out, o)
		}
	}
	return out
}

func (all owners) field(path ...string) owners {
	for _, name := range path {
		all = all.at(fieldpath.FieldNameElement(name))
	}
	return all
}

func (all owners) includeUs() bool {
	return slices.ContainsFunc(all, func(o owner) bool { return o.ours })
}

// whole reports whether the field is owned as one value.
func (all owners) whole() bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(o owner) bool { return o.below != nil })
}

// items are the list items that anyone owns, by key or by value.
func (all owners) items() []fieldpath.PathElement {
	var out []fieldpath.PathElement
	for _, o := range all {
		if o.below != nil {
			out = slices.AppendSeq(out, o.below.Members.All())
			out = slices.AppendSeq(out, o.below.Children.All())
		}
	}
	return out
}

func (all owners) others() []string {
	var out []string
	for _, o := range all {
		if !strings.HasPrefix(o.manager, v1.FieldManager) {
			out = append(out, o.manager)
		}
	}
	return out
}

// OtherManagers are the field managers of an object, other than Tenantry's, in name order.
func OtherManagers(object metav1.Object) []string {
	var names []string
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource != "status" && !strings.HasPrefix(entry.Manager, v1.FieldManager) {
			names = append(names, entry.Manager)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
