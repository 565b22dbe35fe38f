package render

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

func (r *renderer) infrastructure() error {
	template := r.bp.Profile.Infrastructure.Template
	spec, err := blueprint.ExpandSpec(template, r.bp.Values)
	if err != nil {
		return fmt.Errorf("%s: %w", template.Kind, err)
	}
	object, err := fromTemplate(template, r.bp.Tenant.Name, spec, r.bp.Values)
	if err != nil {
		return err
	}
	r.add(RoleInfrastructure, object)
	return nil
}

func (r *renderer) controlPlane() error {
	if err := r.refuseDowngrade(); err != nil {
		return err
	}
	input, err := r.bp.ControlPlaneInput()
	if err != nil {
		return err
	}
	var templates []snapshot.Key
	if machines := r.bp.ControlPlaneMachineType; machines != nil {
		template, err := machineTemplate(machines, controlPlaneStem(r.bp.Tenant.Name), blueprint.ForPool(r.bp.Values, blueprint.ControlPlanePool, ""))
		if err != nil {
			return err
		}
		r.add(RoleTemplate, template)
		templates = append(templates, snapshot.KeyOf(template))
		input.MachineTemplate = &corev1.ObjectReference{
			APIVersion: template.GetAPIVersion(), Kind: template.GetKind(), Namespace: template.GetNamespace(), Name: template.GetName(),
		}
		input.MachineLabels = r.machineLabels()
	}
	spec, err := controlplane.Spec(input)
	if err != nil {
		return err
	}
	if replicas := r.bp.Tenant.Spec.ControlPlane.Replicas; replicas != nil {
		spec["replicas"] = int64(*replicas)
	}
	object, err := fromTemplate(r.bp.Profile.ControlPlane.Template, r.bp.Tenant.Name, spec, r.bp.Values)
	if err != nil {
		return err
	}
	r.add(RoleControlPlane, object, templates...)
	return nil
}

func (r *renderer) cluster() error {
	profile, clusterName := r.bp.Profile, r.bp.Tenant.Name
	labels, annotations, err := expandMetadata(profile.ClusterMetadata, r.bp.Values)
	if err != nil {
		return fmt.Errorf("clusterMetadata: %w", err)
	}
	network, err := blueprint.ExpandNetwork(profile.ClusterNetwork, r.bp.Values)
	if err != nil {
		return fmt.Errorf("clusterNetwork: %w", err)
	}
	annotations[v1.RevisionAnnotation] = r.bp.Revision
	annotations[v1.NamespaceParamsAnnotation] = "{}"
	if len(r.bp.NamespaceParams) > 0 {
		params, err := json.Marshal(r.bp.NamespaceParams)
		if err != nil {
			return err
		}
		annotations[v1.NamespaceParamsAnnotation] = string(params)
	}
	if r.bp.Turn != "" {
		annotations[v1.TurnAnnotation] = r.bp.Turn
	}
	return r.addTyped(RoleCluster, clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind), &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Name: clusterName, Labels: labels, Annotations: annotations},
		Spec: clusterv1.ClusterSpec{
			ClusterNetwork:    network,
			InfrastructureRef: refTo(profile.Infrastructure.Template.GroupVersionKind(), clusterName),
			ControlPlaneRef:   refTo(profile.ControlPlane.Template.GroupVersionKind(), clusterName),
		},
	})
}
