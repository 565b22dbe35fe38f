package impact

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
	"github.com/tenantry-io/tenantry/internal/provider/injection"
)

// unsafeText returns an error for each of the tenant's strings that would not stay text on its way from the cluster's
// rendered objects to a machine or a pod.
func unsafeText(tenant *v1.TenantCluster, objects []*unstructured.Unstructured) field.ErrorList {
	placeholders := placeholderStrings(tenant)
	values := make([]string, len(placeholders))
	for i, s := range placeholders {
		values[i] = s.value
	}
	rendered := injection.Scan(objects, values)
	overrides := tenant.Spec.ControlPlane
	overrides.Params = nil
	return slices.Concat(
		checkStrings(placeholders, rendered.CheckPlaceholder),
		checkStrings(stringsIn(specPath.Child("controlPlane"), jsonTree(overrides)), rendered.CheckControlPlaneOverride),
		checkStrings(stringsIn(specPath.Child("addons"), jsonTree(tenant.Spec.Addons)), injection.CheckCharacters),
	)
}

// tenantString is one string of a TenantCluster.
type tenantString struct {
	path  *field.Path
	value string
}

func checkStrings(all []tenantString, check func(value string) error) field.ErrorList {
	var errs field.ErrorList
	for _, s := range all {
		if err := check(s.value); err != nil {
			errs = append(errs, field.Invalid(s.path, s.value, err.Error()))
		}
	}
	return errs
}

// placeholderStrings are the strings that a profile can put anywhere in its templates. A pool's labels and taints go only
// into fields that Tenantry chooses, and their syntax is already narrow enough for those.
func placeholderStrings(tenant *v1.TenantCluster) []tenantString {
	all := []tenantString{{field.NewPath("metadata", "name"), tenant.Name}}
	addParams := func(parent *field.Path, params v1.Params) {
		for _, name := range slices.Sorted(maps.Keys(params)) {
			all = append(all, stringsIn(parent.Child("params").Key(name), jsonTree(params[name]))...)
		}
	}
	addParams(specPath, tenant.Spec.Params)
	addParams(specPath.Child("controlPlane"), tenant.Spec.ControlPlane.Params)
	for i, pool := range tenant.Spec.Workers {
		path := specPath.Child("workers").Index(i)
		all = append(all, tenantString{path.Child("name"), pool.Name})
		addParams(path, pool.Params)
		for _, domain := range pool.FailureDomains {
			all = append(all, tenantString{path.Child("failureDomains"), domain})
		}
	}
	return all
}

// withoutEnumParams returns a copy of the tenant without the params that have an enum. The profile's author wrote those
// values, and may mean them as YAML or as shell code.
func withoutEnumParams(tenant *v1.TenantCluster, profile *v1.TenantProfileSpec) *v1.TenantCluster {
	tenant = tenant.DeepCopy()
	for _, param := range profile.Params {
		if !params.Compile(param).HasEnum() {
			continue
		}
		delete(tenant.Spec.Params, param.Name)
		delete(tenant.Spec.ControlPlane.Params, param.Name)
		for _, pool := range tenant.Spec.Workers {
			delete(pool.Params, param.Name)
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

// stringsIn returns every string and map key of a tree, in a stable order. A list item that has a name is
// addressed by it, so that its path survives a reordering of the list.
func stringsIn(path *field.Path, tree any) []tenantString {
	var all []tenantString
	switch node := tree.(type) {
	case string:
		all = append(all, tenantString{path, node})
	case []any:
		for i, item := range node {
			itemPath := path.Index(i)
			if fields, isMap := item.(map[string]any); isMap {
				if name, _ := fields["name"].(string); name != "" {
					itemPath = path.Key(name)
				}
			}
			all = append(all, stringsIn(itemPath, item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			all = append(all, tenantString{path, key})
			all = append(all, stringsIn(path.Child(key), node[key])...)
		}
	}
	return all
}
