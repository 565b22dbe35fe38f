package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

func (r *renderer) infrastructure() error {
	object, err := r.bp.Infrastructure()
	if err != nil {
		return err
	}
	object = editable(object)
	object.SetName(r.infrastructureName())
	object.SetLabels(r.withUniqueLabels(object.GetLabels()))
	r.add(Object{Unstructured: object, Policy: InfrastructurePolicy})
	return nil
}

func (r *renderer) controlPlane() error {
	target := &r.step.Targets[0]
	object := editable(target.ControlPlane)
	r.blockMove(object)
	if capacity := capacityAnnotation(target); len(capacity) > 0 {
		object.SetAnnotations(merged(object.GetAnnotations(), capacity))
	}
	if replicas := replicasOf(target); replicas != nil {
		object.Object["spec"].(map[string]any)["replicas"] = int64(*replicas)
	}
	r.add(Object{Unstructured: object, Policy: ControlPlanePolicy, Needs: r.addTemplates(target.Templates), Group: target, Exclusive: r.overrideFields()})
	// The empty part keeps the name apart from that of a pool called control-plane.
	name := blueprint.DerivedName(r.bp.Tenant.Name, blueprint.ControlPlanePool, "")
	return r.healthCheck(target, name, map[string]string{clusterv1.MachineControlPlaneLabel: ""})
}

// overrideFields are the parts of the control plane that the tenant's overrides can have written.
func (r *renderer) overrideFields() []Field {
	profile := r.bp.Profile.ControlPlane
	if len(profile.AllowedOverrides) == 0 {
		return nil
	}
	var fields []Field
	for _, path := range controlplane.OverrideFields(profile.Template.GroupVersionKind()) {
		f := Field{Path: path}
		// Removing a flag that someone added by hand would replace machines unasked.
		if group := map[string]string{"extraArgs": "args.", "extraEnvs": "env."}[path[len(path)-1]]; group != "" {
			f.Includes = func(name string) bool { return overrides.Allows(profile.AllowedOverrides, group+name) }
		}
		fields = append(fields, f)
	}
	return fields
}

func (r *renderer) cluster() error {
	cluster, err := r.bp.Cluster()
	if err != nil {
		return err
	}
	record := r.Record
	record.Revision = r.bp.Revision
	record.Params = r.bp.NamespaceParams
	annotations, err := record.Annotations()
	if err != nil {
		return err
	}
	annotations[v1.BuiltKindsAnnotation] = snapshot.FormatKinds(r.prunableKinds())
	cluster.Annotations = merged(cluster.Annotations, annotations)
	cluster.Labels = r.withUniqueLabels(cluster.Labels)
	cluster.Spec.InfrastructureRef = refTo(snapshot.Key{GroupKind: r.bp.Profile.Infrastructure.Template.GroupVersionKind().GroupKind(), Name: r.infrastructureName()})
	cluster.Spec.ControlPlaneRef = refTo(snapshot.KeyOf(r.step.Targets[0].ControlPlane))
	return r.addTyped(clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind), cluster, Object{Policy: ClusterPolicy, Exclusive: r.clusterMetadataFields()})
}

// clusterMetadataFields are the labels and annotations that the tenant can have written.
func (r *renderer) clusterMetadataFields() []Field {
	if len(r.bp.Profile.AllowedClusterMetadata) == 0 {
		return nil
	}
	isAllowed := func(key string) bool { return blueprint.AllowsClusterMetadata(r.bp.Profile, key) }
	return []Field{{Path: []string{"metadata", "labels"}, Includes: isAllowed}, {Path: []string{"metadata", "annotations"}, Includes: isAllowed}}
}

// prunableKinds are the kinds, beside the core ones, of which the cluster gets objects that may have to be pruned one day.
func (r *renderer) prunableKinds() []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	for _, object := range r.desired.Objects {
		if kind := object.GroupVersionKind(); object.Role == RoleResource && !slices.Contains(snapshot.CoreKinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if r.bp.DeploysAutoscaler() {
		kinds = append(kinds, autoscaler.Kinds...)
	}
	for _, target := range r.step.Targets {
		for _, template := range []*unstructured.Unstructured{target.Templates.Machine, target.Templates.Bootstrap} {
			if template != nil {
				kinds = append(kinds, template.GroupVersionKind())
			}
		}
	}
	return kinds
}
