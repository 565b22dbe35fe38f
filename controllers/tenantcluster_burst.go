package controllers

import (
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	// burstRecheck is how often a cluster looks whether a burst has ended.
	burstRecheck = 250 * time.Millisecond
	// maxBurstDelay is how long a burst may put off a cluster's first status.
	maxBurstDelay = 10 * time.Second
)

// bursts lets the objects of many new clusters come before the first status of any. Their machines then start sooner.
type bursts struct {
	// built has, by UID, the resourceVersion of each cluster whose objects have just been created.
	built *cache.Expiring
	// building counts the reconciles of the clusters that have no objects yet.
	building atomic.Int64
}

// enter reports whether a cluster that has no status may be reconciled now. Any edit of the TenantCluster ends its wait.
func (b *bursts) enter(tenant *v1.TenantCluster) (leave func(), mayRun bool) {
	if version, isBuilt := b.built.Get(tenant.UID); isBuilt {
		return func() {}, b.building.Load() == 0 || version != tenant.ResourceVersion
	}
	b.building.Add(1)
	return func() { b.building.Add(-1) }, true
}

// record notes that all of a new cluster's objects have been created.
func (b *bursts) record(tenant *v1.TenantCluster) {
	b.built.Set(tenant.UID, tenant.ResourceVersion, maxBurstDelay)
}
