package admit

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/injection"
)

// unsafeText returns an error for each of the tenant's strings that would not stay text on its way from the cluster's
// rendered objects to a machine or a pod. It is for admission only: a stored value must go on rendering.
func unsafeText(tenant *v1.TenantCluster, objects []*unstructured.Unstructured) field.ErrorList {
	var errs field.ErrorList
	checkWith := func(check func(value string) error) func(*field.Path, string) {
		return func(path *field.Path, value string) {
			if err := check(value); err != nil {
				errs = append(errs, field.Invalid(path, value, err.Error()))
			}
		}
	}
	rendered := injection.Scan(objects)

	// Labels, taints and machine types are left out: their syntax is already narrower than any rule here.
	placeholder := checkWith(rendered.CheckPlaceholder)
	placeholder(field.NewPath("metadata", "name"), tenant.Name)
	for _, name := range slices.Sorted(maps.Keys(tenant.Spec.Params)) {
		visitStrings(specPath.Child("params").Key(name), jsonTree(tenant.Spec.Params[name]), placeholder)
	}
	for i, pool := range tenant.Spec.Workers {
		path := specPath.Child("workers").Index(i)
		placeholder(path.Child("name"), pool.Name)
		for _, domain := range pool.FailureDomains {
			placeholder(path.Child("failureDomains"), domain)
		}
	}
	visitStrings(specPath.Child("controlPlane"), jsonTree(tenant.Spec.ControlPlane), checkWith(rendered.CheckControlPlaneOverride))
	visitStrings(specPath.Child("addons"), jsonTree(tenant.Spec.Addons), checkWith(injection.CheckCharacters))
	return errs
}

// withoutEnumParams returns a copy of the tenant without the params that have an enum. The profile's author wrote those
// values, and may mean them as YAML or as shell code.
func withoutEnumParams(tenant *v1.TenantCluster, profile *v1.TenantProfileSpec) *v1.TenantCluster {
	tenant = tenant.DeepCopy()
	for _, param := range profile.Params {
		if len(param.Enum) > 0 {
			delete(tenant.Spec.Params, param.Name)
		}
	}
	return tenant
}

// jsonTree returns a part of an API object as maps, lists and scalars.
func jsonTree(part any) (tree any) {
	// The object was decoded from JSON, so neither step can fail.
	text, _ := json.Marshal(part)
	_ = json.Unmarshal(text, &tree)
	return tree
}

// visitStrings calls visit for every string and map key of a tree, in a stable order. A list item that has a name is
// addressed by it, so that its path survives a reordering of the list.
func visitStrings(path *field.Path, tree any, visit func(*field.Path, string)) {
	switch node := tree.(type) {
	case string:
		visit(path, node)
	case []any:
		for i, item := range node {
			itemPath := path.Index(i)
			if fields, isMap := item.(map[string]any); isMap {
				if name, _ := fields["name"].(string); name != "" {
					itemPath = path.Key(name)
				}
			}
			visitStrings(itemPath, item, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			visit(path, key)
			visitStrings(path.Child(key), node[key], visit)
		}
	}
}
