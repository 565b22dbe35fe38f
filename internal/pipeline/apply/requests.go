package apply

import (
	"context"
	"encoding/json"

	"gomodules.xyz/jsonpatch/v2"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

// noObjectsVersion makes an apply a create: the API server ignores the version if there is no object, and finds a
// conflict if there is one. So an object of the same name that the cache has not seen yet is never taken over.
const noObjectsVersion = "1"

func (r *run) declare(ctx context.Context, step plan.Step) error {
	object := step.Object.DeepCopy()
	if step.Owner != render.NoOwner && r.cluster != nil {
		object.SetOwnerReferences([]metav1.OwnerReference{plan.OwnerReference(r.cluster)})
	}
	return r.apply(ctx, step, object, v1.FieldManager)
}

func (r *run) handOver(ctx context.Context, step plan.Step) error {
	return r.apply(ctx, step, step.Object.DeepCopy(), v1.HandOverFieldManager)
}

// rescale puts a pool's replicas back through /scale, which passes none of Cluster API's webhooks and so is several times
// quicker than an apply. The next plan takes the field back.
//
// It is guarded by the UID and the replicas that were read. The resourceVersion would conflict with the status that
// Cluster API writes just after a scale.
func (r *run) rescale(ctx context.Context, step plan.Step) error {
	patch, err := json.Marshal([]jsonpatch.Operation{
		jsonpatch.NewOperation("test", "/metadata/uid", step.Live.GetUID()),
		jsonpatch.NewOperation("test", "/spec", scaleOf(step.Live)),
		jsonpatch.NewOperation("replace", "/spec", scaleOf(step.Object)),
	})
	if err != nil {
		return err
	}
	object := step.Live.DeepCopy()
	scale := &unstructured.Unstructured{}
	scale.SetGroupVersionKind(autoscalingv1.SchemeGroupVersion.WithKind("Scale"))
	if err := r.client.SubResource("scale").Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch),
		client.WithSubResourceBody(scale), client.FieldOwner(v1.HandOverFieldManager)); err != nil {
		return err
	}
	object.SetResourceVersion(scale.GetResourceVersion())
	r.written[step.Key()] = object
	return nil
}

// scaleOf leaves out a count of 0, as the API server does.
func scaleOf(object *unstructured.Unstructured) autoscalingv1.ScaleSpec {
	replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	return autoscalingv1.ScaleSpec{Replicas: int32(replicas)}
}

// apply sends the UID, so that it never brings a deleted object back.
func (r *run) apply(ctx context.Context, step plan.Step, object *unstructured.Unstructured, manager string) error {
	latest := r.latest(step)
	object.SetUID(latest.GetUID())
	if step.Action == plan.Create {
		object.SetResourceVersion(noObjectsVersion)
	} else if step.Guarded {
		object.SetResourceVersion(latest.GetResourceVersion())
	}
	if err := r.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(manager), client.ForceOwnership); err != nil {
		return err
	}
	r.written[step.Key()] = object
	return nil
}

func (r *run) delete(ctx context.Context, step plan.Step) error {
	preconditions := client.Preconditions{UID: new(step.Live.GetUID())}
	if step.Guarded {
		preconditions.ResourceVersion = new(step.Live.GetResourceVersion())
	}
	return client.IgnoreNotFound(r.client.Delete(ctx, step.Live.DeepCopy(), preconditions))
}

// resetManagedFields drops the object's field managers, but for those that the step keeps.
// One entry must stay, or the API server would give all the fields to a
// manager of its own at the next apply.
func (r *run) resetManagedFields(ctx context.Context, step plan.Step) error {
	return r.setManagers(ctx, step, append([]metav1.ManagedFieldsEntry{{
		Manager: v1.HandOverFieldManager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: step.Live.GetAPIVersion(),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{"f:name":{}}}`),
	}}, step.KeptManagers...))
}

func (r *run) setManagers(ctx context.Context, step plan.Step, entries []metav1.ManagedFieldsEntry) error {
	return r.patch(ctx, step, jsonpatch.NewOperation("add", "/metadata/managedFields", entries))
}

func (r *run) patch(ctx context.Context, step plan.Step, operations ...jsonpatch.Operation) error {
	object := r.latest(step).DeepCopy()
	text, err := json.Marshal(append(operations, jsonpatch.NewOperation("replace", "/metadata/resourceVersion", object.GetResourceVersion())))
	if err == nil {
		err = r.client.Patch(ctx, object, client.RawPatch(types.JSONPatchType, text), client.FieldOwner(v1.FieldManager))
	}
	if err == nil {
		r.written[step.Key()] = object
	}
	return err
}
