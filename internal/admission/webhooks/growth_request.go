package webhooks

import (
	"context"
	"errors"
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

var errUndecodable = errors.New("the request cannot be decoded")

// change reads the object as it would be and as it is. For a create, the latter is zero. The object behind a Scale may
// not be found.
func (d Deps) change(ctx context.Context, req admission.Request) (now, was admit.Size, found bool, err error) {
	if req.SubResource == "scale" {
		return d.scaled(ctx, req)
	}
	if now, err = decodeSized(req.Resource.Resource, req.Object.Raw); err == nil && len(req.OldObject.Raw) > 0 {
		was, err = decodeSized(req.Resource.Resource, req.OldObject.Raw)
	}
	now.ResourceVersion = was.ResourceVersion
	return now, was, true, err
}

// scaled looks up the object behind a Scale, which names neither its cluster nor its owners.
func (d Deps) scaled(ctx context.Context, req admission.Request) (now, was admit.Size, found bool, err error) {
	var asked, had autoscalingv1.Scale
	if err = errors.Join(json.Unmarshal(req.Object.Raw, &asked), json.Unmarshal(req.OldObject.Raw, &had)); err != nil {
		return now, was, false, fmt.Errorf("decoding a Scale: %w", err)
	}
	for _, reader := range []client.Reader{d.Cache, d.Live} {
		object := newSized(req.Resource.Resource)
		if found, err = observe.Trimmed(ctx, reader, client.ObjectKey{Namespace: req.Namespace, Name: req.Name}, object); found {
			was = sizeOf(object)
			if was.ResourceVersion == had.ResourceVersion {
				break
			}
		}
	}
	was.UID = had.UID
	was.ResourceVersion = had.ResourceVersion
	was.Replicas = max(int64(had.Spec.Replicas), was.CloudMax)
	now = was
	now.Replicas = max(int64(asked.Spec.Replicas), was.CloudMax)
	now.IsScale = true
	return now, was, found, err
}

func decodeSized(resource string, raw []byte) (admit.Size, error) {
	object := newSized(resource)
	if err := json.Unmarshal(raw, object); err != nil {
		return admit.Size{}, fmt.Errorf("%w as %s: %w", errUndecodable, resource, err)
	}
	return sizeOf(object), nil
}

func newSized(resource string) client.Object {
	switch resource {
	case "machinedeployments":
		return &clusterv1.MachineDeployment{}
	case "machinepools":
		return &clusterv1.MachinePool{}
	case "machinesets":
		return &clusterv1.MachineSet{}
	case "machines":
		return &clusterv1.Machine{}
	}
	return &controlplanev1.KubeadmControlPlane{}
}

func sizeOf(object client.Object) admit.Size {
	switch o := object.(type) {
	case *clusterv1.MachineDeployment:
		return admit.Size{
			Scalable: limits.NewScalable(limits.KindMachineDeployment, o, o.Spec.Replicas), Cluster: o.Spec.ClusterName,
			MachineTemplate: o.Spec.Template.Spec.InfrastructureRef.Name, MaxSurge: o.Spec.Rollout.Strategy.RollingUpdate.MaxSurge,
		}
	case *clusterv1.MachinePool:
		return admit.Size{
			Scalable: limits.NewScalable(limits.KindMachinePool, o, o.Spec.Replicas), Cluster: o.Spec.ClusterName,
			Pool: o.Labels[v1.PoolLabel], MachineTemplate: o.Annotations[v1.PoolSpecAnnotation],
		}
	case *clusterv1.MachineSet:
		return admit.Size{Scalable: limits.NewScalable(limits.KindMachineSet, o, o.Spec.Replicas), Cluster: o.Spec.ClusterName}
	case *clusterv1.Machine:
		return admit.Size{Scalable: limits.NewScalable(limits.KindMachine, o, nil), Cluster: o.Spec.ClusterName}
	}
	spec := &object.(*controlplanev1.KubeadmControlPlane).Spec
	return admit.Size{
		Scalable: limits.NewScalable(limits.KindControlPlane, object, spec.Replicas), Cluster: clusterOfControlPlane(object),
		MachineTemplate: spec.MachineTemplate.Spec.InfrastructureRef.Name,
	}
}

// clusterOfControlPlane trusts no label to take a control plane out of its Cluster: Cluster API goes by the owner.
func clusterOfControlPlane(object metav1.Object) string {
	builtFor := object.GetLabels()[v1.BuiltForLabel]
	if builtFor != object.GetName() {
		for _, owner := range object.GetOwnerReferences() {
			if owner.Kind == clusterv1.ClusterKind {
				return owner.Name
			}
		}
	}
	// An adopted control plane has a name of its own, and after a restore no owner yet.
	if _, adopted := object.GetAnnotations()[v1.AdoptionAnnotation]; adopted && builtFor != "" {
		return builtFor
	}
	return object.GetName()
}
