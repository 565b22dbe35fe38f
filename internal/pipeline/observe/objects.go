package observe

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// ReadObjects reads the live counterparts of the declared objects, whoever made them, each at its declared apiVersion,
// and whatever else Tenantry built for the cluster. What has been observed is not read again.
func ReadObjects(ctx context.Context, reader Reader, in snapshot.Inputs, observed *snapshot.Observed, declared []*unstructured.Unstructured) (*snapshot.Objects, error) {
	cluster := client.ObjectKeyFromObject(in.Tenant)
	live := &snapshot.Objects{ByKey: maps.Clone(observed.Raw)}
	if err := readOwned(ctx, reader, live, in); err != nil {
		return nil, err
	}
	hasAddons := false
	for _, object := range declared {
		key := snapshot.KeyOf(object)
		kind := object.GroupVersionKind()
		hasAddons = hasAddons || object.GetLabels()[v1.AddonLabel] != ""
		// A Cluster that has been created since it was looked for would not be the one that the revision was chosen by.
		if known := live.ByKey[key]; kind == clusterKind || (known != nil && known.GroupVersionKind() == kind) {
			continue
		}
		if mapping, err := reader.RESTMapper().RESTMapping(key.GroupKind); err == nil && mapping.Scope.Name() != meta.RESTScopeNameNamespace {
			return nil, stall.New(v1.ReasonInvalidSpec, "the kind %s has no namespace, so none can be built for one cluster: take it out of the profile", kind.Kind)
		}
		found, err := Object(ctx, reader, kind, cluster.Namespace, key.Name)
		if meta.IsNoMatchError(err) {
			return nil, stall.NotInstalled(kind)
		} else if err != nil {
			return nil, err
		}
		if found != nil {
			live.ByKey[key] = found
		}
	}
	if !hasAddons {
		return live, nil
	}
	binding := &addonsv1.ClusterResourceSetBinding{}
	found, err := Trimmed(ctx, reader, cluster, binding)
	if found {
		live.Binding = binding
	}
	return live, err
}

// readOwned lists the kinds of which the cluster may have objects to prune. A provider's kind that cannot be listed
// stalls the cluster only if an object of that kind is declared, which the caller then fails to read.
func readOwned(ctx context.Context, reader Reader, live *snapshot.Objects, in snapshot.Inputs) error {
	tenant := in.Tenant
	kinds, isRecord := prunableKinds(in)
	for _, kind := range slices.Concat(snapshot.CoreKinds, kinds) {
		objects, err := listObjects(ctx, reader, kind, client.ObjectKeyFromObject(tenant))
		switch {
		case IgnoreNotInstalled(err) == nil:
		case slices.Contains(snapshot.CoreKinds, kind):
			return err
		case isRecord:
			live.Unlisted = append(live.Unlisted, kind)
		}
		for i := range objects {
			if objects[i].GetLabels()[v1.BuiltForLabel] == tenant.Name {
				live.ByKey[snapshot.KeyOf(&objects[i])] = &objects[i]
			}
		}
	}
	return nil
}

// prunableKinds are those that the Cluster records. One that has no record yet may have any of its revision's.
func prunableKinds(in snapshot.Inputs) (kinds []schema.GroupVersionKind, isRecord bool) {
	if in.Cluster == nil {
		return nil, false
	}
	kinds, isRecord = snapshot.BuiltKinds(in.Cluster)
	if isRecord || in.Recorded == nil {
		return kinds, isRecord
	}
	revision := &in.Recorded.Spec
	all := sets.New(revision.Bootstrap.Template.GroupVersionKind())
	for _, machines := range revision.MachineTypes {
		all.Insert(machines.Template.GroupVersionKind())
	}
	return all.UnsortedList(), false
}

// ReadResources reads the objects that were built for a cluster's resources, of the kinds that its profile has.
func ReadResources(ctx context.Context, reader Reader, tenant *v1.TenantCluster, profile *v1.TenantProfile) ([]unstructured.Unstructured, error) {
	kinds := sets.New[schema.GroupVersionKind]()
	for _, resource := range profile.Spec.Resources {
		kinds.Insert(blueprint.ResourceKind(resource))
	}
	var all []unstructured.Unstructured
	for kind := range kinds {
		objects, err := listObjects(ctx, reader, kind, client.ObjectKeyFromObject(tenant))
		// The manager cannot have built what it may not read.
		if IgnoreNotInstalled(err) != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(objects, func(object unstructured.Unstructured) bool {
			return object.GetLabels()[v1.BuiltForLabel] != tenant.Name || object.GetAnnotations()[v1.ResourceNameAnnotation] != object.GetName()
		})...)
	}
	return all, nil
}
