package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

var (
	nodesDesired    = prometheus.NewDesc("tenantry_cluster_nodes_desired", "The nodes that a cluster asks for.", []string{"namespace", "name"}, nil)
	nodesLimit      = prometheus.NewDesc("tenantry_cluster_nodes_limit", "The node limit in force.", []string{"namespace", "name"}, nil)
	stalled         = prometheus.NewDesc("tenantry_cluster_stalled", "1 while a cluster is stalled.", []string{"namespace", "name", "reason"}, nil)
	profileClusters = prometheus.NewDesc("tenantry_profile_clusters", "A profile's clusters by their place in its rollout.", []string{"profile", "state"}, nil)
)

// Fleet reads its gauges from the cached statuses at each scrape, so a deleted cluster leaves no series behind.
// As a runnable of the manager, it exports them only on the leader.
type Fleet struct {
	Cache client.Reader
	// Namespace is the only one whose quotas are this manager's, or empty for all.
	Namespace string
	// Includes says whether a TenantCluster is this manager's.
	Includes func(client.Object) bool
}

// Start implements manager.Runnable.
func (f *Fleet) Start(context.Context) error { return metrics.Registry.Register(f) }

// Describe implements prometheus.Collector.
func (f *Fleet) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{nodesDesired, nodesLimit, stalled, profileClusters, stageClusters, profileStalled, versionExpiry, quotaHard, quotaUsed} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (f *Fleet) Collect(out chan<- prometheus.Metric) {
	var gauge gaugeFunc = func(desc *prometheus.Desc, value int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	f.collectQuotas(out)
	profiles := &v1.TenantProfileList{}
	tenants, err := observe.ListTenants(context.Background(), f.Cache)
	if err == nil {
		err = f.Cache.List(context.Background(), profiles, client.UnsafeDisableDeepCopy)
	}
	if err != nil {
		out <- prometheus.NewInvalidMetric(nodesDesired, err)
	}
	offers := map[string][]v1.ProfileVersion{}
	for i := range profiles.Items {
		gauge.rollout(&profiles.Items[i])
		offers[profiles.Items[i].Name] = profiles.Items[i].Spec.Versions
	}
	for _, tenant := range tenants {
		if !f.Includes(tenant) {
			continue
		}
		gauge.expiry(tenant, offers[tenant.Spec.Profile])
		if nodes := tenant.Status.Nodes; nodes != nil {
			gauge(nodesDesired, nodes.Desired, tenant.Namespace, tenant.Name)
			if nodes.Limit != nil {
				gauge(nodesLimit, int64(*nodes.Limit), tenant.Namespace, tenant.Name)
			}
		}
		if c := meta.FindStatusCondition(tenant.Status.Conditions, v1.StalledCondition); c != nil && c.Status == metav1.ConditionTrue {
			gauge(stalled, 1, tenant.Namespace, tenant.Name, c.Reason)
		}
	}
}
