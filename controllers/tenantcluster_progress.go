package controllers

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/cache"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
)

// progressInterval is how often a new cluster's status is written only to say how far its machines have come. Cluster
// API's conditions change some twenty times on the way, and Ready quotes them.
const progressInterval = 15 * time.Second

// progressReports spaces out those writes.
type progressReports struct {
	// due has, by UID, when a cluster may next report its progress.
	due *cache.Expiring
}

// delay is how long the write of a status must wait. If that is zero, the caller is taken to write it.
func (p progressReports) delay(tenant *v1.TenantCluster, next *v1.TenantClusterStatus) time.Duration {
	if !next.Provisioning || equality.Semantic.DeepEqual(&tenant.Status, next) {
		return 0
	}
	if due, found := p.due.Get(tenant.UID); found && status.OnlyProgress(&tenant.Status, next) {
		return max(time.Millisecond, time.Until(due.(time.Time)))
	}
	p.due.Set(tenant.UID, time.Now().Add(progressInterval), progressInterval)
	return 0
}
