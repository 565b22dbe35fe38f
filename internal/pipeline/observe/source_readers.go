package observe

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
)

// ClusterSources are the Sources as one cluster reads them, so that a change wakes only the clusters that it concerns.
type ClusterSources struct {
	*Sources
	cluster client.ObjectKey
}

// ReadBy notes each source that is read through the result.
func (s *Sources) ReadBy(tenant *v1.TenantCluster) ClusterSources {
	return ClusterSources{Sources: s, cluster: client.ObjectKeyFromObject(tenant)}
}

// For is Sources.For.
func (c ClusterSources) For(ctx context.Context, of []v1.Addon) (Manifests, error) {
	c.note(SourceKeys(of)...)
	return c.Sources.For(ctx, of)
}

// Secret is Sources.Secret.
func (c ClusterSources) Secret(ctx context.Context, key addons.SourceKey) (*corev1.Secret, error) {
	c.note(key)
	return c.Sources.Secret(ctx, key)
}

// note comes before the read, so that no change after it is missed.
func (c ClusterSources) note(keys ...addons.SourceKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, key := range keys {
		if c.readers[key] == nil {
			c.readers[key] = sets.New[client.ObjectKey]()
		}
		c.readers[key].Insert(c.cluster)
	}
}

// ReadersOf are the clusters that have read a source.
func (s *Sources) ReadersOf(key addons.SourceKey) []client.ObjectKey {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.readers[key].UnsortedList()
}

// Release forgets a cluster that has gone.
func (s *Sources) Release(cluster client.ObjectKey) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for key, readers := range s.readers {
		if len(readers.Delete(cluster)) == 0 {
			delete(s.readers, key)
		}
	}
}
