package blueprint

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
	"github.com/tenantry-io/tenantry/internal/provider/tracking"
)

var clusterMetadataPath = specPath.Child("clusterMetadata")

const reservedKey = "the key belongs to Cluster API, Tenantry or a GitOps tool: leave it out"

// IsReservedKey reports whether no profile can let a tenant put the label or annotation on its Cluster.
func IsReservedKey(key string) bool { return overrides.Reserved(key) || tracking.IsKey(key) }

// AllowsClusterMetadata reports whether a tenant may put the label or annotation on its Cluster.
func AllowsClusterMetadata(profile *v1.TenantProfileSpec, key string) bool {
	return !IsReservedKey(key) && slices.ContainsFunc(profile.AllowedClusterMetadata, func(pattern string) bool { return patches.MatchesName(pattern, key) })
}

func validateAllowedClusterMetadata(patterns []string) field.ErrorList {
	var errs field.ErrorList
	for i, pattern := range patterns {
		if IsReservedKey(pattern) {
			errs = append(errs, field.Forbidden(specPath.Child("allowedClusterMetadata").Index(i), reservedKey))
		}
	}
	return errs
}

// metadataParts are the labels and the annotations, by the name of their field.
func metadataParts(metadata v1.Metadata) map[string]map[string]v1.MetadataValue {
	return map[string]map[string]v1.MetadataValue{"labels": metadata.Labels, "annotations": metadata.Annotations}
}

// visitClusterMetadata visits the tenant's labels and annotations, in a stable order.
func (in Inputs) visitClusterMetadata(visit func(path *field.Path, part, key string, value v1.MetadataValue)) {
	for _, part := range []string{"labels", "annotations"} {
		entries := metadataParts(in.Tenant.Spec.ClusterMetadata)[part]
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			visit(clusterMetadataPath.Child(part).Key(key), part, key, entries[key])
		}
	}
}

func (in Inputs) validateClusterMetadata() field.ErrorList {
	var errs field.ErrorList
	in.visitClusterMetadata(func(path *field.Path, part, key string, value v1.MetadataValue) {
		switch {
		case IsReservedKey(key):
			errs = append(errs, field.Forbidden(path, reservedKey))
		case !AllowsClusterMetadata(in.Profile, key):
			errs = append(errs, field.Forbidden(path, fmt.Sprintf("the profile does not have %s in allowedClusterMetadata: remove it, or ask for it", key)))
		default:
			errs = append(errs, validateEntry(path, part, key, string(value))...)
		}
	})
	return errs
}

// validateKeepsClusterMetadata refuses a new value that the profile's own would overrule.
func (in Inputs) validateKeepsClusterMetadata(was v1.Metadata) field.ErrorList {
	var errs field.ErrorList
	in.visitClusterMetadata(func(path *field.Path, part, key string, value v1.MetadataValue) {
		fixed, isFixed := metadataParts(in.Profile.ClusterMetadata)[part][key]
		old, wasSet := metadataParts(was)[part][key]
		if isFixed && value != fixed && (!wasSet || value != old) {
			errs = append(errs, field.Forbidden(path, fmt.Sprintf("the profile sets it to %q: leave it out", fixed)))
		}
	})
	return errs
}

// texts takes the values as they are: a tenant's text has no placeholders.
func texts(entries map[string]v1.MetadataValue) map[string]string {
	out := make(map[string]string, len(entries))
	for key, value := range entries {
		out[key] = string(value)
	}
	return out
}
