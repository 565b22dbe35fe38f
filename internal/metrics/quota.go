package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

var (
	quotaLabels = []string{"namespace", "name", "resource"}
	quotaHard   = prometheus.NewDesc("tenantry_quota_hard", "A TenantQuota's bound on one resource.", quotaLabels, nil)
	quotaUsed   = prometheus.NewDesc("tenantry_quota_used", "What a namespace's clusters ask for, of a resource that a TenantQuota bounds.", quotaLabels, nil)
)

func (f *Fleet) collectQuotas(out chan<- prometheus.Metric) {
	quotas, err := observe.ListQuotas(context.Background(), f.Cache, f.Namespace)
	if err != nil {
		out <- prometheus.NewInvalidMetric(quotaHard, err)
	}
	for i := range quotas {
		quota := &quotas[i]
		for desc, list := range map[*prometheus.Desc]corev1.ResourceList{quotaHard: quota.Status.Hard, quotaUsed: quota.Status.Used} {
			for name, quantity := range list {
				out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, quantity.AsApproximateFloat64(), quota.Namespace, quota.Name, string(name))
			}
		}
	}
}
