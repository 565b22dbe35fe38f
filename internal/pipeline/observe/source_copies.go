package observe

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/addons"
)

// maxCopies is how many earlier versions of sources are kept parsed.
const maxCopies = 128

// Copy returns the version of a source that has a digest, from a cluster's copy of it, or else from the manager's. It is
// nil if both are missing or were changed. One read serves every cluster on that version.
func (s *Sources) Copy(ctx context.Context, of addons.SourceKey, digest string, at client.ObjectKey) (*addons.Source, error) {
	id := of.String() + digest
	if source, isCached := s.copies.Get(id); isCached {
		return source.(*addons.Source), nil
	}
	places := []client.ObjectKey{at}
	if s.Namespace != "" {
		places = append(places, s.SharedCopy(digest))
	}
	for _, place := range places {
		secret := &corev1.Secret{}
		if err := s.core.Get().Namespace(place.Namespace).Resource("secrets").Name(place.Name).Do(ctx).Into(secret); client.IgnoreNotFound(err) != nil {
			return nil, readError(err, "Secret", place.Name)
		}
		if source := ParseCopy(of, digest, secret); source != nil {
			s.copies.Add(id, source)
			return source, nil
		}
	}
	return nil, nil
}

// SharedCopy names the manager's copy of a source, for a cluster that is given a revision after the source has changed.
func (s *Sources) SharedCopy(contentDigest string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.Namespace, Name: "source-" + contentDigest}
}

// ParseCopy gives nil for a copy that is missing, or that does not have the digest.
func ParseCopy(of addons.SourceKey, digest string, secret *corev1.Secret) *addons.Source {
	if secret == nil {
		return nil
	}
	if source := addons.Parse(of, secret.Data); source.Digest == digest {
		return source
	}
	return nil
}
