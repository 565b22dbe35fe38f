package clusterclass

import (
	"context"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

var topologyPath = specPath.Child("topology")

const onlyInProfile = "only a profile can say this: set it there, or import the Cluster with its class and without --profile"

// Target is what is known of the profile that a TenantCluster is to use. Only Name is required.
type Target struct {
	Name string
	// Profile lets the TenantCluster be checked. Without it, the profile is taken to be an imported class.
	Profile *v1.TenantProfile
	// Class gives the defaults that a machine type cannot carry, and that go to each pool.
	Class *clusterv1.ClusterClass
}

// Cluster converts a Cluster's topology. The TenantCluster is complete but for what the report names.
func Cluster(ctx context.Context, cluster *clusterv1.Cluster, target Target) (*v1.TenantCluster, Report) {
	var r Report
	topology := &cluster.Spec.Topology
	tenant := &v1.TenantCluster{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: "TenantCluster"},
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name},
		Spec: v1.TenantClusterSpec{
			Profile:         target.Name,
			Version:         v1.Version(topology.Version),
			Params:          r.values(topologyPath.Child("variables"), topology.Variables),
			ClusterMetadata: r.tenantMetadata(cluster, target.Profile),
			ControlPlane:    r.tenantControlPlane(topologyPath.Child("controlPlane"), topology.ControlPlane, target),
		},
	}
	if filter, set := cluster.Labels[clusterv1.WatchLabel]; set {
		tenant.Labels = map[string]string{clusterv1.WatchLabel: filter}
	}
	for _, md := range topology.Workers.MachineDeployments {
		path := topologyPath.Child("workers", "machineDeployments").Key(md.Name)
		named := v1.Pool{Name: dnsLabel(md.Name), MachineType: machineTypeName(md.Class)}
		tenant.Spec.Workers = append(tenant.Spec.Workers, r.pool(path, named, md, target.workerClass(md.Class), target))
	}
	for _, pool := range topology.Workers.MachinePools {
		tenant.Spec.Workers = append(tenant.Spec.Workers, r.machinePool(topologyPath.Child("workers", "machinePools").Key(pool.Name), topology, pool, target))
	}

	value, carried := networkValue(cluster.Spec.ClusterNetwork)
	param := unusedName(networkParam, topology.Variables, func(variable clusterv1.ClusterVariable) string { return variable.Name })
	if target.Profile != nil {
		param = networkParamOf(&target.Profile.Spec)
	}
	if param != "" && value != (network{}) {
		tenant.Spec.Params[param] = apiextensionsv1.JSON{Raw: toJSON(value)}
	}

	built := r.verifyTenant(ctx, tenant, target.Profile)
	if target.Profile == nil {
		built = &clusterv1.Cluster{ObjectMeta: as[metav1.ObjectMeta](tenant.Spec.ClusterMetadata), Spec: clusterv1.ClusterSpec{ClusterNetwork: carried}}
	}
	if built != nil {
		r.compareCluster(cluster, built)
	}
	if gates := cluster.Spec.AvailabilityGates; gates != nil && (target.Profile == nil || !slices.Equal(gates, target.Profile.Spec.AvailabilityGates)) {
		r.differ(specPath.Child("availabilityGates"), onlyInProfile)
	}
	r.clusterFields(cluster)
	return tenant, r
}

func (r *Report) values(path *field.Path, variables []clusterv1.ClusterVariable) v1.Params {
	params := v1.Params{}
	for _, variable := range variables {
		if _, twice := params[variable.Name]; twice {
			r.differ(path.Key(variable.Name), "it is set twice: keep one value")
		}
		if len(variable.Value.Raw) > 0 {
			params[variable.Name] = variable.Value
			r.warnOfSecrets(path.Key(variable.Name), as[any](variable.Value))
		}
	}
	return params
}

func (r *Report) tenantControlPlane(path *field.Path, from clusterv1.ControlPlaneTopology, target Target) v1.ControlPlane {
	mayHaveHealthCheck := target.Profile == nil || target.Profile.Spec.ControlPlane.HealthCheck != nil
	r.profileOnly(path, map[string]bool{
		"metadata.annotations": len(from.Metadata.Annotations) > 0,
		"taints":               from.Taints != nil,
		"readinessGates":       from.ReadinessGates != nil,
		"healthCheck":          from.HealthCheck.IsDefined() || (mayHaveHealthCheck && !ptr.Deref(from.HealthCheck.Enabled, true)),
	})
	r.rolloutAfter(path, from.Rollout.After)
	return v1.ControlPlane{
		Replicas: from.Replicas,
		Deletion: as[v1.ControlPlaneDeletion](from.Deletion),
		Labels:   nilIfEmpty(as[v1.Labels](from.Metadata.Labels)),
		Params:   nilIfEmpty(r.values(path.Child("variables", "overrides"), from.Variables.Overrides)),
	}
}

// profileOnly reports the fields that are set, and that a TenantCluster does not have.
func (r *Report) profileOnly(path *field.Path, isSet map[string]bool) {
	for _, name := range slices.Sorted(maps.Keys(isSet)) {
		if isSet[name] {
			r.differ(path.Child(name), onlyInProfile)
		}
	}
}

func (r *Report) rolloutAfter(path *field.Path, after metav1.Time) {
	if !after.IsZero() {
		r.differ(path.Child("rollout", "after"), "it is left out: remove it, and set rollout.after in the TenantCluster if the machines are yet to be replaced")
	}
}

// compareCluster reports what a Cluster has of metadata and network, and would not get from its profile.
func (r *Report) compareCluster(cluster, built *clusterv1.Cluster) {
	compare := func(path *field.Path, want, got map[string]string) {
		for _, key := range userKeys(want) {
			if value, set := got[key]; !set || value != want[key] {
				r.differ(path.Key(key), "%s (spec.clusterMetadata)", onlyInProfile)
			}
		}
	}
	compare(field.NewPath("metadata", "labels"), cluster.Labels, built.Labels)
	compare(field.NewPath("metadata", "annotations"), cluster.Annotations, built.Annotations)
	if network := built.Spec.ClusterNetwork; !equality.Semantic.DeepEqual(cluster.Spec.ClusterNetwork, network) {
		r.differ(specPath.Child("clusterNetwork"), "it would be %s, and %s", toJSON(network), onlyInProfile)
	}
}

// clusterFields reports the rest of a Cluster's spec.
func (r *Report) clusterFields(cluster *clusterv1.Cluster) {
	if ptr.Deref(cluster.Spec.Paused, false) {
		r.warn(specPath.Child("paused"), "it is left out: the TenantCluster is built as soon as it is applied")
	}
	if cluster.UID != "" {
		// Cluster API filled in the endpoint of one that exists.
		r.warn(field.NewPath("metadata", "uid"), "this Cluster exists, and this TenantCluster does not adopt it: for one that does, import it by its name, without -f")
	} else if cluster.Spec.ControlPlaneEndpoint != (clusterv1.APIEndpoint{}) {
		r.differ(specPath.Child("controlPlaneEndpoint"), "Tenantry leaves it to the providers: set it in the profile's infrastructure template")
	}
}
