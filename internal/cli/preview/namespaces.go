package preview

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// namespaceForecast is what came of one namespace's clusters.
type namespaceForecast struct {
	clusters []Cluster
	hidden   sets.Set[string]
	planned  plannedUse
	err      error
}

// forecastAll plans namespaces side by side, and the clusters of each in order, since under a quota a cluster finds only
// the room that those before it have left. The tenants must be sorted.
func (p *Preview) forecastAll(ctx context.Context, tenants []*v1.TenantCluster) ([]Cluster, error) {
	countOne := p.progressOf(len(tenants))
	var hasFailed atomic.Bool
	forecasts, err := InParallel(ctx, byNamespace(tenants), func(neighbours []*v1.TenantCluster) namespaceForecast {
		if hasFailed.Load() {
			return namespaceForecast{}
		}
		f := p.world.forecastNamespace(ctx, neighbours, countOne)
		if f.err != nil {
			hasFailed.Store(true)
		}
		return f
	})
	if err != nil {
		return nil, err
	}
	for _, f := range forecasts {
		if f.err != nil {
			return nil, f.err
		}
	}

	clusters := []Cluster{}
	for _, f := range forecasts {
		clusters = append(clusters, f.clusters...)
		maps.Copy(p.world.hidden, f.hidden)
		maps.Copy(p.world.planned, f.planned)
	}
	return clusters, nil
}

// forecastNamespace works in a fork of the world, which shares only what a forecast does not change.
func (w *world) forecastNamespace(ctx context.Context, tenants []*v1.TenantCluster, countOne func()) namespaceForecast {
	fork := *w
	fork.hidden = w.hidden.Clone()
	fork.planned = plannedUse{}
	fork.live = newListingReader(w.server, map[string]int{tenants[0].Namespace: len(tenants)})

	var clusters []Cluster
	for _, tenant := range tenants {
		cluster, err := fork.forecast(ctx, tenant)
		if err != nil {
			return namespaceForecast{err: fmt.Errorf("TenantCluster %s/%s: %w", tenant.Namespace, tenant.Name, err)}
		}
		clusters = append(clusters, cluster)
		countOne()
	}
	return namespaceForecast{clusters: clusters, hidden: fork.hidden, planned: fork.planned}
}

// progressOf returns a function that counts one more cluster as planned. Any goroutine may call it.
func (p *Preview) progressOf(total int) func() {
	if p.Progress == nil {
		return func() {}
	}
	var mutex sync.Mutex
	done := 0
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		done++
		p.Progress(done, total)
	}
}

// byNamespace splits sorted tenants.
func byNamespace(tenants []*v1.TenantCluster) [][]*v1.TenantCluster {
	var groups [][]*v1.TenantCluster
	for i, tenant := range tenants {
		if i == 0 || tenant.Namespace != tenants[i-1].Namespace {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], tenant)
	}
	return groups
}
