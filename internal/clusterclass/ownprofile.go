package clusterclass

import (
	"cmp"
	"context"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// ClusterWithProfile converts a Cluster together with its class. The profile is for this cluster alone, so it also takes
// what the Cluster says and a TenantCluster cannot. The first report is on the class, and the second on the Cluster.
func ClusterWithProfile(ctx context.Context, cluster *clusterv1.Cluster, class Class) (*v1.TenantProfile, *v1.TenantCluster, Report, Report) {
	// Profiles have no namespace, so the name has the Cluster's.
	return clusterWithProfileNamed(ctx, cluster, class, dnsLabel(strings.TrimPrefix(cluster.Namespace+"-"+cluster.Name, "-")))
}

func clusterWithProfileNamed(ctx context.Context, cluster *clusterv1.Cluster, class Class, name string) (*v1.TenantProfile, *v1.TenantCluster, Report, Report) {
	cluster = cluster.DeepCopy()
	class.ClusterClass = class.DeepCopy()
	topology := &cluster.Spec.Topology
	moveControlPlaneOverrides(&topology.ControlPlane, &class.Spec.ControlPlane)
	if cluster.Spec.AvailabilityGates != nil {
		class.Spec.AvailabilityGates = cluster.Spec.AvailabilityGates
	}
	for i := range class.Spec.Workers.MachinePools {
		moveMachinePoolOverrides(topology.Workers.MachinePools, &class.Spec.Workers.MachinePools[i])
	}
	for i := range class.Spec.Workers.MachineDeployments {
		moveWorkerOverrides(topology.Workers.MachineDeployments, &class.Spec.Workers.MachineDeployments[i])
	}

	c := convert(class, name)
	spec := &c.profile.Spec
	if cluster.Namespace != "" {
		spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: cluster.Namespace}}
	}
	spec.ClusterNetwork = cluster.Spec.ClusterNetwork
	// What is left out here is reported with the Cluster.
	spec.ClusterMetadata = new(Report).metadata(field.NewPath("metadata"), clusterv1.ObjectMeta{Labels: cluster.Labels, Annotations: cluster.Annotations})
	allowClusterMetadata(c.profile, []*clusterv1.Cluster{cluster})
	c.verifyProfile(ctx, c.profile)

	tenant, report := Cluster(ctx, cluster, Target{Name: c.profile.Name, Profile: c.profile, Class: class.ClusterClass})
	return c.profile, tenant, c.Report, report
}

func moveControlPlaneOverrides(from *clusterv1.ControlPlaneTopology, to *clusterv1.ControlPlaneClass) {
	to.Metadata = mergeMetadata(to.Metadata, from.Metadata)
	to.Deletion.NodeDrainTimeoutSeconds = cmp.Or(from.Deletion.NodeDrainTimeoutSeconds, to.Deletion.NodeDrainTimeoutSeconds)
	to.Deletion.NodeVolumeDetachTimeoutSeconds = cmp.Or(from.Deletion.NodeVolumeDetachTimeoutSeconds, to.Deletion.NodeVolumeDetachTimeoutSeconds)
	to.Deletion.NodeDeletionTimeoutSeconds = cmp.Or(from.Deletion.NodeDeletionTimeoutSeconds, to.Deletion.NodeDeletionTimeoutSeconds)
	if from.Taints != nil {
		to.Taints = from.Taints
	}
	if from.ReadinessGates != nil {
		to.ReadinessGates = from.ReadinessGates
	}
	if !ptr.Deref(from.HealthCheck.Enabled, true) {
		to.HealthCheck = clusterv1.ControlPlaneClassHealthCheck{}
	} else if from.HealthCheck.IsDefined() {
		to.HealthCheck = as[clusterv1.ControlPlaneClassHealthCheck](from.HealthCheck)
	}
	*from = clusterv1.ControlPlaneTopology{Replicas: from.Replicas, Rollout: from.Rollout, Variables: from.Variables}
}

// moveWorkerOverrides moves to a class what all of its MachineDeployments say alike and a pool cannot, and to
// the MachineDeployments what only a pool can.
func moveWorkerOverrides(all []clusterv1.MachineDeploymentTopology, class *clusterv1.MachineDeploymentClass) {
	type md = *clusterv1.MachineDeploymentTopology
	var users []md
	for i := range all {
		if all[i].Class == class.Class {
			users = append(users, &all[i])
		}
	}
	moveToPools(class, users)
	if len(users) == 0 {
		return
	}
	if allEqual(users, func(user md) clusterv1.ObjectMeta { return profileMetadata(user.Metadata) }) {
		shared := profileMetadata(users[0].Metadata)
		class.Metadata = mergeMetadata(class.Metadata, shared)
		for _, user := range users {
			maps.DeleteFunc(user.Metadata.Labels, func(key, _ string) bool { return labels.Set(shared.Labels).Has(key) })
			maps.DeleteFunc(user.Metadata.Annotations, func(key, _ string) bool { return labels.Set(shared.Annotations).Has(key) })
		}
	}
	if gates := users[0].ReadinessGates; gates != nil && allEqual(users, func(user md) []clusterv1.MachineReadinessGate { return user.ReadinessGates }) {
		class.ReadinessGates = gates
		for _, user := range users {
			user.ReadinessGates = nil
		}
	}
	if taints := users[0].Taints; taints != nil && allEqual(users, func(user md) []clusterv1.MachineTaint { return user.Taints }) {
		class.Taints = taints
		for _, user := range users {
			user.Taints = nil
		}
	}
	if check := users[0].HealthCheck; allEqual(users, func(user md) clusterv1.MachineDeploymentTopologyHealthCheck { return user.HealthCheck }) {
		maxInFlight := cmp.Or(check.Remediation.MaxInFlight, class.HealthCheck.Remediation.MaxInFlight)
		if !ptr.Deref(check.Enabled, true) {
			if maxInFlight != nil {
				return // A class cannot say this without a health check, so it stays to be reported.
			}
			class.HealthCheck = clusterv1.MachineDeploymentClassHealthCheck{}
		} else if check.IsDefined() {
			class.HealthCheck = as[clusterv1.MachineDeploymentClassHealthCheck](check)
			class.HealthCheck.Remediation.MaxInFlight = maxInFlight
		}
		for _, user := range users {
			user.HealthCheck = clusterv1.MachineDeploymentTopologyHealthCheck{}
		}
	}
}

func moveToPools(class *clusterv1.MachineDeploymentClass, users []*clusterv1.MachineDeploymentTopology) {
	bounds := clusterv1.ObjectMeta{Annotations: map[string]string{}}
	for _, key := range autoscalerBounds {
		if value, set := class.Metadata.Annotations[key]; set {
			bounds.Annotations[key] = value
			delete(class.Metadata.Annotations, key)
		}
	}
	for _, user := range users {
		user.FailureDomain = cmp.Or(user.FailureDomain, class.FailureDomain)
		user.Metadata = mergeMetadata(bounds, user.Metadata)
	}
	class.FailureDomain = ""
}

// mergeMetadata lets the second win.
func mergeMetadata(below, above clusterv1.ObjectMeta) clusterv1.ObjectMeta {
	return clusterv1.ObjectMeta{Labels: labels.Merge(below.Labels, above.Labels), Annotations: labels.Merge(below.Annotations, above.Annotations)}
}
