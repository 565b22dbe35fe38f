package blueprint

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

// ResourceKey identifies the object that a resource builds for one cluster.
type ResourceKey struct {
	Kind schema.GroupKind
	Name string
}

// OptionalParts are the add-ons and the resources that a cluster has.
type OptionalParts struct {
	Addons sets.Set[string]
	// Resources gives each object's name in the profile.
	Resources map[ResourceKey]string
}

// OptionalParts names them without building anything, which is quick enough for a whole fleet.
func (in Inputs) OptionalParts() (OptionalParts, error) {
	parts := OptionalParts{Addons: sets.New[string](), Resources: map[ResourceKey]string{}}
	if len(in.Profile.Addons)+len(in.Profile.Resources) == 0 {
		return parts, nil
	}
	s := in.clusterScope()
	addons, err := s.enabledAddons(in.Profile.Addons)
	if err != nil {
		return OptionalParts{}, err
	}
	for _, addon := range addons {
		parts.Addons.Insert(addon.Name)
	}
	for _, resource := range in.Profile.Resources {
		enabled, err := patches.Enabled("resource "+resource.Name, resource.EnabledIf, s.variables)
		if err != nil {
			return OptionalParts{}, err
		}
		if !enabled {
			continue
		}
		name, err := expandName(objectNameOf(resource), s.values, validation.IsDNS1123Subdomain)
		if err != nil {
			return OptionalParts{}, err
		}
		parts.Resources[ResourceKey{Kind: ResourceKind(resource).GroupKind(), Name: name}] = resource.Name
	}
	return parts, nil
}
