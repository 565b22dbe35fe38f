package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

var (
	stageClusters = prometheus.NewDesc("tenantry_profile_stage_clusters", "A stage's clusters by their place in the rollout.",
		[]string{"profile", "stage", "state"}, nil)
	profileStalled = prometheus.NewDesc("tenantry_profile_stalled", "1 for the reason for which a profile's rollout is stalled, and 0 for the others.",
		[]string{"profile", "reason"}, nil)
	versionExpiry = prometheus.NewDesc("tenantry_cluster_version_expiry_timestamp_seconds", "When a version that a cluster runs expires.",
		[]string{"namespace", "name", "version"}, nil)
)

// gaugeFunc exports one sample.
type gaugeFunc func(desc *prometheus.Desc, value int64, labels ...string)

func (gauge gaugeFunc) counts(desc *prometheus.Desc, counts *v1.ClusterCounts, labels ...string) {
	for state, count := range map[v1.RolloutState]int32{
		v1.RolloutUpToDate: counts.UpToDate, v1.RolloutWaiting: counts.Waiting, v1.RolloutRolling: counts.Rolling, v1.RolloutPassedOver: counts.PassedOver,
	} {
		gauge(desc, int64(count), append(labels, string(state))...)
	}
}

func (gauge gaugeFunc) rollout(profile *v1.TenantProfile) {
	if counts := profile.Status.Clusters; counts != nil {
		gauge.counts(profileClusters, counts, profile.Name)
	}
	for _, stage := range profile.Status.Stages {
		gauge.counts(stageClusters, &stage.Clusters, profile.Name, stage.Name)
	}
	condition := meta.FindStatusCondition(profile.Status.Conditions, v1.StalledCondition)
	if condition == nil {
		return
	}
	for _, reason := range []string{v1.ReasonProgressDeadlineExceeded, v1.ReasonClusterStalled, v1.ReasonClusterUnhealthy, v1.ReasonStageUnproven} {
		if reason == condition.Reason {
			gauge(profileStalled, 1, profile.Name, reason)
		} else {
			gauge(profileStalled, 0, profile.Name, reason)
		}
	}
}

func (gauge gaugeFunc) expiry(tenant *v1.TenantCluster, offers []v1.ProfileVersion) {
	running := sets.New(tenant.Status.Version)
	for _, pool := range tenant.Status.Workers {
		running.Insert(pool.Version)
	}
	for _, offer := range offers {
		if name := version.Normalize(offer.Version); running.Has(name) && !offer.Expires.IsZero() {
			gauge(versionExpiry, offer.Expires.Unix(), tenant.Namespace, tenant.Name, name)
		}
	}
}
