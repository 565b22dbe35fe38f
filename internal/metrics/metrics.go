// Package metrics holds what the manager exports to Prometheus. Of Tenantry it imports the API, observe and version.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	refusals = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "tenantry_admission_refusals_total", Help: "Requests that a webhook refused.",
	}, []string{"kind", "reason"})
	repairs = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "tenantry_drift_repairs_total", Help: "Built objects that were put back as declared.",
	}, []string{"kind"})
	timeToReady = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "tenantry_cluster_time_to_ready_seconds", Help: "Time from a TenantCluster's creation until it is first Ready.",
		Buckets: []float64{15, 30, 60, 120, 180, 300, 450, 600, 900, 1200, 1800, 3600},
	}, []string{"profile"})
)

// Refused counts a request that a webhook refused.
func Refused(kind, reason string) { refusals.WithLabelValues(kind, reason).Inc() }

// Repaired counts a repair of drift.
func Repaired(kind string) { repairs.WithLabelValues(kind).Inc() }

// FirstReady records how long a new cluster took.
func FirstReady(profile string, took time.Duration) {
	timeToReady.WithLabelValues(profile).Observe(took.Seconds())
}
