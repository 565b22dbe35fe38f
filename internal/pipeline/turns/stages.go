package turns

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// stage is a stage of a profile's rollout, with its defaults filled in.
type stage struct {
	name                 string
	namespaces, clusters labels.Selector
	concurrency          int
	soak                 time.Duration
	requiresApproval     bool
	approved             string
}

// stages end with one that selects every cluster.
type stages []stage

func stagesOf(profile *v1.TenantProfile) stages {
	var all stages
	for _, declared := range append(slices.Clip(profile.Spec.Rollout.Stages), v1.RolloutStage{Name: v1.LastStage}) {
		s := stage{
			name: declared.Name, namespaces: selectorOf(declared.NamespaceSelector), clusters: selectorOf(declared.ClusterSelector),
			soak: ptr.Deref(declared.Soak, metav1.Duration{}).Duration, requiresApproval: declared.RequireApproval, approved: declared.ApprovedRevision,
		}
		if !IsPaused(profile) {
			s.concurrency = int(ptr.Deref(declared.MaxConcurrentClusters, concurrency(profile)))
		}
		all = append(all, s)
	}
	return all
}

func selectorOf(declared *metav1.LabelSelector) labels.Selector {
	if declared == nil {
		return labels.Everything()
	}
	selector, err := metav1.LabelSelectorAsSelector(declared)
	if err != nil {
		return labels.Nothing() // Admission refuses it.
	}
	return selector
}

// of returns the index of the first stage that selects a cluster.
func (all stages) of(tenant *v1.TenantCluster, namespaceLabels labels.Set) int {
	return slices.IndexFunc(all, func(s stage) bool {
		return s.namespaces.Matches(namespaceLabels) && s.clusters.Matches(labels.Set(tenant.Labels))
	})
}

// stage goes by what the cluster last reported if its Namespace could not be read.
func (in Inputs) stage() stage {
	all := stagesOf(in.Profile)
	if in.Namespace != nil {
		return all[all.of(in.Tenant, in.Namespace.Labels)]
	}
	if i := slices.IndexFunc(all, func(s stage) bool { return s.name == in.Tenant.Status.Rollout.Stage }); i >= 0 && snapshot.SelectsNamespaces(in.Profile) {
		return all[i]
	}
	return all[all.of(in.Tenant, nil)]
}

// IsOnHold reports whether the cluster's stage gives no new turns.
func (in Inputs) IsOnHold() bool { return in.stage().concurrency == 0 }

// calendarOf says when a cluster's turn may start. Admission refuses windows that do not parse.
func calendarOf(profile *v1.TenantProfile, tenant *v1.TenantCluster) schedule.Calendar {
	windows, _ := schedule.Parse(nil, tenant.Spec.MaintenanceWindows)
	if len(windows) == 0 {
		windows, _ = schedule.Parse(nil, profile.Spec.Rollout.Windows)
	}
	return schedule.Calendar{Windows: windows, Freezes: freezesOf(profile)}
}

func freezesOf(profile *v1.TenantProfile) schedule.Freezes { return profile.Spec.Rollout.Freezes }

// TracksProgress reports whether the profile goes by how long things take, so that its clusters record times.
func TracksProgress(profile *v1.TenantProfile) bool {
	return len(profile.Spec.Rollout.Stages) > 0 || profile.Spec.Rollout.ProgressDeadline != nil
}
