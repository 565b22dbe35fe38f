package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// difference is one declared field that the live object does not match.
type difference struct {
	path fieldpath.Path
	// drift is true if someone else changed the field, and managers says who, unless they removed it.
	drift    bool
	managers []string
}

// comparison judges a live object against its declaration, with no request to the API server.
//
// Whoever changes or removes a field takes it out of Tenantry's managed fields. So while the declaration is the one
// last applied, a field that Tenantry still owns is right, whatever defaults and webhooks have made of it.
type comparison struct {
	kind schema.GroupVersionKind
	// controllers are the field managers that are providers, and not people or their tools.
	controllers []string
	redeclared  bool
	differences []difference
	// patch must come before the apply.
	patch []jsonpatch.Operation
}

// compare takes the live object's managed fields from its caller, since each read decodes them anew.
func compare(want, live *unstructured.Unstructured, entries []metav1.ManagedFieldsEntry, all owners) *comparison {
	hashPath := []string{"metadata", "annotations", v1.AppliedHashAnnotation}
	c := &comparison{redeclared: all.field(hashPath...).includeUs() &&
		want.GetAnnotations()[v1.AppliedHashAnnotation] != live.GetAnnotations()[v1.AppliedHashAnnotation]}
	c.kind = want.GroupVersionKind()
	for _, o := range all {
		if !strings.HasPrefix(o.manager, v1.FieldManager) && isController(o, entries) {
			c.controllers = append(c.controllers, o.manager)
		}
	}

	c.fields(nil, "", without(want.Object, "apiVersion", "kind", "metadata"), live.Object, all)
	wantMeta, _ := want.Object["metadata"].(map[string]any)
	c.fields(fieldpath.MakePathOrDie("metadata"), "/metadata", without(wantMeta, "name", "namespace"), live.Object["metadata"], all.field("metadata"))

	if c.redeclared {
		for _, o := range all {
			if !o.ours {
				continue
			}
			for _, path := range undeclared(o.below, want) {
				if !hasPrefix(path, "metadata", "ownerReferences") && !hasPrefix(path, "spec", "replicas") {
					c.differences = append(c.differences, difference{path: path})
				}
			}
		}
		wantSpec, _ := want.Object["spec"].(map[string]any)
		liveSpec, _ := live.Object["spec"].(map[string]any)
		c.patch = append(c.patch, emptyingPatch("/spec", wantSpec, without(liveSpec, "replicas"), all.field("spec"))...)
	}
	return c
}

// without returns a shallow copy that lacks the keys.
func without(tree map[string]any, keys ...string) map[string]any {
	out := maps.Clone(tree)
	for _, key := range keys {
		delete(out, key)
	}
	return out
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (c *comparison) fields(path fieldpath.Path, pointer string, want map[string]any, live any, all owners) {
	has, _ := live.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(want)) {
		element := fieldpath.FieldNameElement(key)
		c.value(append(slices.Clip(path), element), pointer+"/"+pointerEscaper.Replace(key), want[key], has[key], all.at(element))
	}
}

func (c *comparison) value(path fieldpath.Path, pointer string, want, live any, all owners) {
	ours := all.includeUs()
	switch want := want.(type) {
	case map[string]any:
		// What is in an empty object then are the schema's defaults, which no apply removes.
		if len(want) == 0 && live != nil && (!c.redeclared || !isAtomicMap(path)) {
			return
		}
		// Where there is no schema, Tenantry still owns a map that someone has emptied, and it looks like one value.
		if (!all.whole() && (len(want) > 0 || live != nil)) || isEmptied(want, live) {
			c.fields(path, pointer, want, live, all)
			return
		}
	case []any:
		if items := all.items(); len(items) > 0 {
			has, _ := live.([]any)
			c.items(path, pointer, want, has, all, items[0])
			return
		}
	}
	if (ours && !c.redeclared && !isAlwaysCompared(path)) || same(path, want, live) || c.isUnset(path, want, live, all) {
		return
	}
	c.differences = append(c.differences, difference{path: path, drift: !ours && !c.redeclared, managers: all.others()})
}

// items compares a list whose items have their own owners. Items that others added stay.
func (c *comparison) items(path fieldpath.Path, pointer string, want, live []any, all owners, sample fieldpath.PathElement) {
	for _, item := range want {
		element := elementFor(item, sample)
		itemPath := append(slices.Clip(path), element)
		i := slices.IndexFunc(live, func(has any) bool { return selects(element, has) })
		fields, isMap := item.(map[string]any)
		switch {
		case i < 0:
			c.differences = append(c.differences, difference{path: itemPath, drift: !c.redeclared, managers: c.correct(pointer, fields, live, all, sample)})
		case isMap:
			c.value(itemPath, fmt.Sprintf("%s/%d", pointer, i), fields, live[i], all.at(elementFor(live[i], sample)))
		}
	}
}

// correct handles kubeadm's args, which are keyed by name and value although a name may appear only once. An apply
// would put ours beside the one that someone changed, and be refused. It returns who changed it.
func (c *comparison) correct(pointer string, want map[string]any, live []any, all owners, sample fieldpath.PathElement) []string {
	if sample.Key == nil || len(*sample.Key) != 2 || (*sample.Key)[0].Name != "name" || (*sample.Key)[1].Name != "value" {
		return nil
	}
	for i, item := range live {
		has, _ := item.(map[string]any)
		itemOwners := all.at(elementFor(item, sample))
		if has["name"] == want["name"] && (!itemOwners.includeUs() || len(itemOwners) > 1) {
			text, _ := want["value"].(string)
			c.patch = append(c.patch, jsonpatch.NewOperation("add", fmt.Sprintf("%s/%d/value", pointer, i), text))
			return itemOwners.others()
		}
	}
	return nil
}

// elementFor identifies a list item in the way that the sample identifies another of the same list.
func elementFor(item any, sample fieldpath.PathElement) fieldpath.PathElement {
	if sample.Key == nil {
		return fieldpath.ValueElement(value.NewValueInterface(item))
	}
	fields, _ := item.(map[string]any)
	var key value.FieldList
	for _, part := range *sample.Key {
		if set, ok := fields[part.Name]; ok {
			key = append(key, value.Field{Name: part.Name, Value: value.NewValueInterface(set)})
		}
	}
	return fieldpath.PathElement{Key: &key}
}

// selects reports whether the element identifies the item. A key field that one side lacks is the server's to default.
func selects(element fieldpath.PathElement, item any) bool {
	if element.Key == nil {
		return element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, _ := item.(map[string]any)
	return !slices.ContainsFunc(*element.Key, func(part value.Field) bool {
		set, ok := fields[part.Name]
		return ok && !value.Equals(part.Value, value.NewValueInterface(set))
	})
}
