package clusterclass

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	capilabels "sigs.k8s.io/cluster-api/util/labels"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// autoscalerBounds are the annotations that a pool's autoscaling becomes.
var autoscalerBounds = []string{clusterv1.AutoscalerMinSizeAnnotation, clusterv1.AutoscalerMaxSizeAnnotation}

// pool converts an entry of a topology into a pool that has the name and the machine type of named.
func (r *Report) pool(path *field.Path, named v1.Pool, md clusterv1.MachineDeploymentTopology, class clusterv1.MachineDeploymentClass, target Target) v1.Pool {
	pool := v1.Pool{
		Name:            named.Name,
		MachineType:     named.MachineType,
		Replicas:        md.Replicas,
		Params:          r.values(path.Child("variables", "overrides"), md.Variables.Overrides),
		Labels:          as[v1.Labels](capilabels.GetManagedLabels(md.Metadata.Labels)),
		Rollout:         r.rollout(path, as[clusterv1.MachineDeploymentRolloutStrategy](md.Rollout.Strategy)),
		Deletion:        as[v1.PoolDeletion](md.Deletion),
		MinReadySeconds: md.MinReadySeconds,
	}
	if pool.Name != md.Name {
		r.warn(path.Child("name"), "a pool cannot have this name: it is called %s", pool.Name)
		if target.Profile == nil || bytes.Contains(toJSON(target.Profile.Spec.Patches), []byte("topologyName")) {
			r.differ(path.Child("name"), "a patch that reads the builtin variable topologyName gets the new name")
		}
	}
	if domain := cmp.Or(md.FailureDomain, class.FailureDomain); domain != "" {
		pool.FailureDomains = []string{domain}
	}
	r.autoscaling(path, labels.Merge(class.Metadata.Annotations, md.Metadata.Annotations), &pool)

	// A topology's rollout replaces that of its class whole, and a pool's only field by field.
	if md.Rollout != (clusterv1.MachineDeploymentTopologyRolloutSpec{}) {
		if target.Class == nil || class.Rollout.Strategy.RollingUpdate.MaxSurge != nil {
			pool.Rollout.MaxSurge = cmp.Or(pool.Rollout.MaxSurge, new(intstr.FromInt32(1)))
		}
		if target.Class == nil || class.Rollout.Strategy.RollingUpdate.MaxUnavailable != nil {
			pool.Rollout.MaxUnavailable = cmp.Or(pool.Rollout.MaxUnavailable, new(intstr.FromInt32(0)))
		}
	}
	r.rolloutAfter(path, md.Rollout.After)

	metadata := profileMetadata(md.Metadata)
	mayHaveHealthCheck := target.Class == nil || class.HealthCheck.IsDefined()
	r.profileOnly(path, map[string]bool{
		"metadata.labels":      len(metadata.Labels) > 0,
		"metadata.annotations": len(metadata.Annotations) > 0,
		"taints":               md.Taints != nil,
		"readinessGates":       md.ReadinessGates != nil,
		"healthCheck":          md.HealthCheck.IsDefined() || (mayHaveHealthCheck && !ptr.Deref(md.HealthCheck.Enabled, true)),
	})
	for _, key := range []string{clusterv1.ClusterTopologyDeferUpgradeAnnotation, clusterv1.ClusterTopologyHoldUpgradeSequenceAnnotation} {
		if _, set := md.Metadata.Annotations[key]; set {
			r.differ(path.Child("metadata", "annotations").Key(key), "Tenantry does not read it: pin the pool with its own version")
		}
	}
	return pool
}

// workerClass is empty if the class is not known.
func (t Target) workerClass(name string) clusterv1.MachineDeploymentClass {
	if t.Class != nil {
		for _, class := range t.Class.Spec.Workers.MachineDeployments {
			if class.Class == name {
				return class
			}
		}
	}
	return clusterv1.MachineDeploymentClass{}
}

// profileMetadata is the part of a MachineDeployment's metadata that a pool has no field for.
// A pool's labels outside the domains that Cluster API syncs would go to the kubelet, and not to the Machines.
func profileMetadata(from clusterv1.ObjectMeta) clusterv1.ObjectMeta {
	out := clusterv1.ObjectMeta{Labels: map[string]string{}, Annotations: map[string]string{}}
	synced := capilabels.GetManagedLabels(from.Labels)
	for _, key := range userKeys(from.Labels) {
		if _, ok := synced[key]; !ok {
			out.Labels[key] = from.Labels[key]
		}
	}
	for _, key := range userKeys(from.Annotations) {
		if !slices.Contains(autoscalerBounds, key) {
			out.Annotations[key] = from.Annotations[key]
		}
	}
	return out
}

func (r *Report) autoscaling(path *field.Path, annotations map[string]string, pool *v1.Pool) {
	minText, hasMin := annotations[clusterv1.AutoscalerMinSizeAnnotation]
	maxText, hasMax := annotations[clusterv1.AutoscalerMaxSizeAnnotation]
	if !hasMin && !hasMax {
		return
	}
	minimum, minErr := strconv.ParseInt(minText, 10, 32)
	maximum, maxErr := strconv.ParseInt(maxText, 10, 32)
	switch {
	case minErr != nil, maxErr != nil:
		r.differ(path.Child("metadata", "annotations"), "the autoscaler's bounds are left out: it needs both, as integers")
	case pool.Replicas != nil:
		r.differ(path.Child("replicas"), "a pool has replicas or autoscaling, so the autoscaler's bounds are left out: remove one or the other")
	default:
		pool.Autoscaling = &v1.Autoscaling{Min: int32(minimum), Max: int32(maximum)}
	}
}
