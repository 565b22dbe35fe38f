package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
)

// autoscaler renders the objects of the cluster's cluster-autoscaler. Each needs those before it.
func (r *renderer) autoscaler() error {
	target := r.step.Autoscaler
	tenant := r.bp.Tenant
	profile := r.bp.Profile
	if target == nil || target.Image == "" {
		return nil
	}
	installation := autoscaler.Installation{
		Namespace: tenant.Namespace, Cluster: tenant.Name, Image: target.Image,
		Args: autoscaler.Args(tenant.Namespace, tenant.Name, r.bp.Limit.Nodes, profile), ByShape: autoscaler.DeploysByShape(profile),
		Kubeconfig: target.Kubeconfig, Scope: &target.Scope, Stopped: target.Stopped != "", Deploy: *profile.Autoscaler.Deploy,
	}
	for _, kind := range target.MachineTemplates {
		// The autoscaler, too, derives the resource from the kind.
		resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
		installation.MachineTemplates = append(installation.MachineTemplates, resource.GroupResource())
	}
	var needs []snapshot.Key
	for _, object := range installation.Objects() {
		kind := object.GetObjectKind().GroupVersionKind()
		if err := r.addTyped(kind, object, Object{Policy: AutoscalerPolicy, Needs: needs}); err != nil {
			return err
		}
		needs = append(needs, snapshot.Key{GroupKind: kind.GroupKind(), Name: autoscaler.Name(tenant.Name)})
	}
	return nil
}

// fromZeroAnnotations describe the Nodes that an autoscaled group would get.
func (r *renderer) fromZeroAnnotations(t *pace.Target, machine *clusterv1.MachineTemplateSpec) map[string]string {
	if keepsOlder := t.Templates.Machine == nil || (t.Templates.Bootstrap == nil && t.Spec.Bootstrap.Name != ""); keepsOlder && len(t.Live.FromZero) > 0 {
		return t.Live.FromZero // The blueprint no longer says what those templates give.
	}
	machineType := t.Pool.Type
	node := autoscaler.Node{
		Profile: r.bp.Profile, Machine: machine, CloudLabels: r.bp.CloudLabels(*t.Pool, t.ID.FailureDomain),
		Platform: autoscaler.Platform{OS: cmp.Or(machineType.OS, t.Reported.OS), Architecture: cmp.Or(machineType.Architecture, t.Reported.Architecture)},
	}
	if t.Templates.Bootstrap != nil {
		kind := blueprint.BootstrapOf(r.bp.Profile, machineType).GroupVersionKind().GroupKind()
		node.RegisteredLabels, node.RegisteredTaints = bootstrap.Registered(kind, t.Templates.BootstrapSpec)
	}
	// The provider's own fields may carry these in place of a bootstrap config.
	if t.ID.IsMachinePool {
		node.RegisteredLabels = merged(node.RegisteredLabels, t.Pool.Labels.Strings())
		for _, taint := range t.Pool.Taints {
			node.RegisteredTaints = append(node.RegisteredTaints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
		}
	}
	return autoscaler.FromZeroAnnotations(machineType.Capacity, node.Labels(), node.Taints())
}
