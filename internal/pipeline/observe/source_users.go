package observe

import (
	"context"
	"fmt"
	"path"
	"regexp"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
)

// SourceUsers are the profiles of which some revision names a source, by the source's key. In a key, * stands for a
// placeholder.
type SourceUsers map[addons.SourceKey]sets.Set[string]

var placeholder = regexp.MustCompile(`\$\([^()]*\)`)

// ReadSourceUsers finds the sources of all revisions' add-ons and resources.
func ReadSourceUsers(ctx context.Context, reader client.Reader) (SourceUsers, error) {
	revisions := &v1.TenantProfileRevisionList{}
	if err := reader.List(ctx, revisions, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing TenantProfileRevisions: %w", err)
	}
	users := SourceUsers{}
	for i := range revisions.Items {
		add := func(source v1.ManifestSource) {
			key := addons.KeyOf(source)
			key.Namespace = placeholder.ReplaceAllString(key.Namespace, "*")
			key.Name = placeholder.ReplaceAllString(key.Name, "*")
			users[key] = users[key].Union(sets.New(revisions.Items[i].Labels[v1.ProfileLabel]))
		}
		for _, addon := range revisions.Items[i].Spec.Addons {
			for _, source := range addon.Manifests {
				add(source)
			}
		}
		for _, resource := range revisions.Items[i].Spec.Resources {
			if resource.CopyOf != nil {
				add(v1.ManifestSource{Secret: &resource.CopyOf.Secret})
			}
		}
	}
	return users, nil
}

// Of returns the profiles that may use a source.
func (users SourceUsers) Of(source addons.SourceKey) []string {
	profiles := sets.New[string]()
	for pattern, names := range users {
		// A name has none of the other characters that a pattern gives a meaning.
		if matches, _ := path.Match(pattern.Namespace+"/"+pattern.Name, source.Namespace+"/"+source.Name); matches && pattern.Secret == source.Secret {
			profiles = profiles.Union(names)
		}
	}
	return sets.List(profiles)
}
