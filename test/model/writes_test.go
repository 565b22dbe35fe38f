package model

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// fieldManagers are the API server's own. They have no schema, so every list is atomic.
var fieldManagers = func() map[string]*managedfields.FieldManager {
	managers := map[string]*managedfields.FieldManager{}
	for kind, groupVersion := range groupVersions {
		managers[kind] = managedfieldstest.NewFakeFieldManager(managedfields.NewDeducedTypeConverter(), groupVersion.WithKind(kind))
	}
	return managers
}()

// server takes the requests that a plan and the webhooks make. Any other request panics.
type server struct {
	client.Client
	world *world
}

func (s server) RESTMapper() meta.RESTMapper { return restMapper }

func (s server) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	return s.world.live().Get(ctx, key, into)
}

func (s server) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	return s.world.live().List(ctx, into, options...)
}

func (s server) stored(object client.Object) *entry {
	return s.world.find(kindOf(object), object.GetNamespace(), object.GetName())
}

func conflict(object client.Object) error {
	return apierrors.NewConflict(schema.GroupResource{Resource: kindOf(object)}, object.GetName(), errors.New("the object has been modified"))
}

// Create is for Leases, and for access reviews. Everyone has every verb.
func (s server) Create(ctx context.Context, object client.Object, _ ...client.CreateOption) error {
	if review, isReview := object.(*authorizationv1.SubjectAccessReview); isReview {
		review.Status.Allowed = true
		return nil
	}
	return s.Update(ctx, object)
}

// Update is for Leases.
func (s server) Update(_ context.Context, object client.Object, _ ...client.UpdateOption) error {
	if old := s.stored(object); old != nil && old.GetResourceVersion() != object.GetResourceVersion() {
		return conflict(object)
	}
	s.world.put(object.DeepCopyObject().(client.Object))
	s.stored(object).copyInto(object)
	return nil
}

func (s server) Apply(_ context.Context, configuration runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	chosen := (&client.ApplyOptions{}).ApplyOptions(options)
	answer := configuration.(runtime.Unstructured)
	sent := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(answer.UnstructuredContent())}
	old := s.stored(sent)
	if isOfAnotherVersion(old, string(sent.GetUID()), sent.GetResourceVersion()) {
		return conflict(sent)
	}
	sent.SetResourceVersion("")
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(sent.GroupVersionKind())
	if old != nil {
		old.copyInto(live)
	}
	merged := must(fieldManagers[sent.GetKind()].Apply(live, sent, chosen.FieldManager, true)).(*unstructured.Unstructured)
	if len(chosen.DryRun) > 0 {
		answer.SetUnstructuredContent(merged.Object)
		return nil
	}
	if err := s.commit(old, merged, chosen.FieldManager); err != nil {
		return err
	}
	answer.SetUnstructuredContent(runtime.DeepCopyJSON(s.stored(sent).content()))
	return nil
}

// isOfAnotherVersion is true if a request's guards, of which either may be empty, fail.
func isOfAnotherVersion(stored *entry, uid, resourceVersion string) bool {
	if stored == nil {
		return uid != ""
	}
	return (uid != "" && uid != string(stored.GetUID())) || (resourceVersion != "" && resourceVersion != stored.GetResourceVersion())
}

// Patch takes a JSON patch.
func (s server) Patch(_ context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	old := s.stored(object)
	if isOfAnotherVersion(old, string(object.GetUID()), object.GetResourceVersion()) {
		return conflict(object)
	}
	patched := must(must(jsonpatch.DecodePatch(must(patch.Data(object)))).Apply(must(json.Marshal(old.content()))))
	err := s.edit(old, (&client.PatchOptions{}).ApplyOptions(options).FieldManager, func(next *unstructured.Unstructured) {
		utilruntime.Must(next.UnmarshalJSON(patched))
	})
	s.stored(object).copyInto(object)
	return err
}

// edit is any update but an apply.
func (s server) edit(old *entry, manager string, change func(*unstructured.Unstructured)) error {
	live := typed[unstructured.Unstructured](old).DeepCopy()
	next := live.DeepCopy()
	change(next)
	return s.commit(old, must(fieldManagers[live.GetKind()].Update(live, next, manager)).(*unstructured.Unstructured), manager)
}

func (s server) scale(old *entry, manager string, replicas int64) error {
	return s.edit(old, manager, func(next *unstructured.Unstructured) {
		utilruntime.Must(unstructured.SetNestedField(next.Object, replicas, "spec", "replicas"))
	})
}

// commit defaults, admits and stores an object. old is nil for a create.
func (s server) commit(old *entry, next *unstructured.Unstructured, manager string) error {
	// The field manager goes by the real clock.
	managers, _ := next.Object["metadata"].(map[string]any)["managedFields"].([]any)
	for _, fields := range managers {
		delete(fields.(map[string]any), "time")
	}
	isGroup := next.GetKind() == deploymentKind || next.GetKind() == poolKind || next.GetKind() == controlPlaneKind
	if isGroup {
		defaultReplicas(old, next)
	}
	switch {
	case old == nil:
		next.SetUID(s.world.nextUID())
		next.SetGeneration(1)
		next.SetCreationTimestamp(metav1.NewTime(s.world.now))
	case reflect.DeepEqual(old.content(), next.Object):
		return nil
	case !reflect.DeepEqual(old.field("spec"), next.Object["spec"]):
		next.SetGeneration(old.GetGeneration() + 1)
	}
	if isGroup && manager != providerManager && mayGrow(old, &entry{Object: next}) {
		if _, err := s.world.admit("/validate-growth", old, next, manager); err != nil {
			return err
		}
	}
	s.world.putChecked(old, next)
	return nil
}

// defaultReplicas does what Cluster API's webhooks do.
func defaultReplicas(old *entry, next *unstructured.Unstructured) {
	spec := next.Object["spec"].(map[string]any)
	if spec["replicas"] != nil {
		return
	}
	replicas := 1
	lower, lacksLower := strconv.Atoi(next.GetAnnotations()[clusterv1.AutoscalerMinSizeAnnotation])
	upper, lacksUpper := strconv.Atoi(next.GetAnnotations()[clusterv1.AutoscalerMaxSizeAnnotation])
	if lacksLower == nil && lacksUpper == nil {
		replicas = lower
		if old != nil {
			replicas = min(max(old.replicas(), lower), upper)
		}
	}
	spec["replicas"] = int64(replicas)
}

// mayGrow is the match condition of the growth webhook.
func mayGrow(old, next *entry) bool {
	return old == nil || next.replicas() > old.replicas() || next.annotation(v1.CapacityAnnotation) != old.annotation(v1.CapacityAnnotation) ||
		admittedMax(next) != admittedMax(old) || !reflect.DeepEqual(next.field("spec", "rollout", "strategy"), old.field("spec", "rollout", "strategy"))
}

// Delete leaves a MachineDeployment or a MachinePool to Cluster API's finalizer.
func (s server) Delete(_ context.Context, object client.Object, options ...client.DeleteOption) error {
	old := s.stored(object)
	if old == nil {
		return apierrors.NewNotFound(schema.GroupResource{Resource: kindOf(object)}, object.GetName())
	}
	guards := (&client.DeleteOptions{}).ApplyOptions(options).Preconditions
	if guards != nil && guards.ResourceVersion != nil && *guards.ResourceVersion != old.GetResourceVersion() {
		return conflict(object)
	}
	if kindOf(object) != deploymentKind && kindOf(object) != poolKind {
		s.world.remove(old.Object)
	} else if old.GetDeletionTimestamp() == nil {
		deleting := typed[unstructured.Unstructured](old).DeepCopy()
		deleting.SetDeletionTimestamp(new(metav1.NewTime(s.world.now)))
		s.world.put(deleting)
	}
	return nil
}

func (s server) SubResource(string) client.SubResourceClient { return scales{server: s} }

// scales is the subresource scale.
type scales struct {
	client.SubResourceClient
	server server
}

func (s scales) Patch(_ context.Context, object client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
	old := s.server.stored(object)
	if old == nil {
		return conflict(object)
	}
	scale := autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{UID: old.GetUID()}, Spec: autoscalingv1.ScaleSpec{Replicas: int32(old.replicas())}}
	patched, err := must(jsonpatch.DecodePatch(must(patch.Data(object)))).Apply(must(json.Marshal(scale)))
	if err != nil {
		return conflict(object)
	}
	var asked autoscalingv1.Scale
	utilruntime.Must(json.Unmarshal(patched, &asked))
	chosen := (&client.SubResourcePatchOptions{}).ApplyOptions(options)
	err = s.server.scale(old, chosen.FieldManager, int64(asked.Spec.Replicas))
	chosen.SubResourceBody.SetResourceVersion(s.server.stored(object).GetResourceVersion())
	return err
}
