package turns

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// rolloutAfter gives the last rollout.after that has come, by pool, and when the next one comes. A time is passed on only
// once it has come, so that it can be called off until then, and is never taken back, which would reverse the rollout.
func (in Inputs) rolloutAfter() (due map[string]metav1.Time, next time.Time) {
	recorded := in.record().RolloutAfter
	due = map[string]metav1.Time{}
	add := func(pool string, declared metav1.Time, mayStart bool) {
		at := recorded[pool]
		if declared.After(in.Now) {
			next = Earliest(next, declared.Time)
		} else if mayStart && declared.After(at.Time) {
			at = declared
		}
		if !at.IsZero() {
			due[pool] = at
		}
	}
	add("", in.Tenant.Spec.ControlPlane.Rollout.After, true)
	for i := range in.Tenant.Spec.Workers {
		pool := &in.Tenant.Spec.Workers[i]
		add(pool.Name, pool.Rollout.After, in.CanAddMachines(pool))
	}
	return due, next
}

// CanAddMachines is false of a kubeadm pool on an older minor than its control plane.
func (in Inputs) CanAddMachines(pool *v1.Pool) bool {
	controlPlane := in.Groups.ControlPlane
	if controlPlane == nil {
		return true
	}
	for _, g := range in.Groups.OfPool(pool) {
		isOlder := version.Minor(g.Spec.Version) < version.Minor(controlPlane.Spec.Version)
		if isOlder && g.Spec.JoinsByKubeadm() && !g.SkipsVersionCheck && !in.templateSkipsVersionCheck(pool) {
			return false
		}
	}
	return true
}

// templateSkipsVersionCheck is true if the annotation is on the bootstrap template, where Cluster API looks too.
func (in Inputs) templateSkipsVersionCheck(pool *v1.Pool) bool {
	if in.Recorded == nil {
		return false
	}
	const key = clusterv1.MachineSetSkipPreflightChecksAnnotation
	profile := &in.Recorded.Spec
	template := blueprint.BootstrapOf(profile, blueprint.PoolMachineType(profile, pool))
	return snapshot.SkipsVersionCheck(map[string]string{key: string(template.Metadata.Annotations[key])})
}
