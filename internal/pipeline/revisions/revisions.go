// Package revisions copies a profile into a revision, and names revisions by their content.
// It is pure, and imports blueprint and what that imports.
//
// A revision is named by the hash of its JSON, so a new field must not change the JSON of a profile that leaves the field unset.
// revisions_test.go checks this for Cluster API's structs too.
package revisions

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

// Of returns the revision of a profile's present spec. It shares the profile's memory.
// The parts that always come from the live profile are left out, so that changing a limit rewrites no Cluster.
func Of(profile *v1.TenantProfile) *v1.TenantProfileRevision {
	revision := &v1.TenantProfileRevision{Spec: profile.Spec}
	spec := &revision.Spec
	spec.NamespaceSelector = nil
	spec.ClusterNames = ""
	spec.Limits = v1.ProfileLimits{}
	spec.Rollout = v1.ProfileRollout{}
	spec.Access = nil
	spec.Versions = slices.Clone(spec.Versions)
	for i := range spec.Versions {
		spec.Versions[i].Expires = metav1.Time{}
	}
	revision.Name = NameOf(profile.Name, revision)
	revision.Labels = map[string]string{v1.ProfileLabel: profile.Name}
	return revision
}

// NameOf is the name that a revision with this spec and these sources must have.
func NameOf(profile string, revision *v1.TenantProfileRevision) string {
	if len(revision.Sources) == 0 {
		return profile + "-" + Hash(&revision.Spec)
	}
	return profile + "-" + Hash([]any{revision.Spec, revision.Sources})
}

// Target names a revision and a namespace's params in one string.
func Target(revision string, params v1.Params) string {
	if len(params) == 0 {
		return revision
	}
	return revision + "+" + Hash(params)
}

// SameSpec reports whether two specs mean the same. Their names cannot tell: eight digits of a hash can collide.
func SameSpec(a, b *v1.TenantProfileSpec) bool { return reflect.DeepEqual(decoded(a), decoded(b)) }

// Hash is a digest of what a value's JSON means.
func Hash(value any) string { return digest.Of(decoded(value)) }

// decoded gives what the raw JSON within a value means, not how it is spelt.
func decoded(value any) any {
	var tree any
	text, err := json.Marshal(value)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&tree)
	}
	if err != nil {
		panic(err) // The value was decoded from JSON.
	}
	return tree
}
