package observe

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/store"
)

// viewReader reads one namespace a kind at a time, so that its requests do not grow with its clusters.
type viewReader struct {
	reader    Reader
	namespace string
	view      limits.View
	// controlPlanes are those of each kind that has been read, by name.
	controlPlanes map[schema.GroupKind]map[string]*snapshot.Summary
}

// ReadView reads all that counts toward a namespace's quota: of each TenantCluster, what counts toward its node limit.
func ReadView(ctx context.Context, reader Reader, namespace string) (limits.View, error) {
	r := &viewReader{
		reader: reader, namespace: namespace, view: limits.View{Clusters: map[string][]limits.Scalable{}},
		controlPlanes: map[schema.GroupKind]map[string]*snapshot.Summary{},
	}
	if err := r.readTenants(ctx); err != nil {
		return limits.View{}, err
	}
	for _, kind := range CountedKinds() {
		if kind == clusterKind {
			continue
		}
		objects, err := r.list(ctx, kind)
		if err != nil {
			return limits.View{}, err
		}
		for _, object := range objects {
			r.add(object.Cluster, object)
		}
	}
	slices.Sort(r.view.Unrecorded)
	slices.Sort(r.view.Waiting)
	return r.view, nil
}

// readTenants finds the clusters that count, and their control planes.
func (r *viewReader) readTenants(ctx context.Context) error {
	tenants, err := ListTenants(ctx, r.reader, client.InNamespace(r.namespace))
	if err != nil {
		return err
	}
	clusters, err := r.listByName(ctx, clusterKind)
	if err != nil {
		return err
	}
	for _, tenant := range tenants {
		r.view.Saw("TenantCluster", tenant.ResourceVersion)
		cluster := clusters[tenant.Name]
		if snapshot.IsLeaving(tenant) || (cluster != nil && !cluster.Managed) {
			continue
		}
		r.view.Clusters[tenant.Name] = nil
		if c := meta.FindStatusCondition(tenant.Status.Conditions, v1.WithinLimitsCondition); c != nil && c.Reason == v1.ReasonQuotaReached && tenant.DeletionTimestamp == nil {
			r.view.Waiting = append(r.view.Waiting, tenant.Name)
		}
		if err := r.readControlPlane(ctx, tenant, cluster); IgnoreNotInstalled(err) != nil {
			return err
		}
	}
	return nil
}

func (r *viewReader) readControlPlane(ctx context.Context, tenant *v1.TenantCluster, cluster *snapshot.Summary) error {
	var key snapshot.Key
	if cluster != nil {
		key = cluster.ControlPlane
	}
	if key.Name == "" {
		// The control plane is created before the Cluster that refers to it.
		profile, err := Get[v1.TenantProfile](ctx, r.reader, "", tenant.Spec.Profile)
		if profile == nil || !controlplane.OnMachines(profile.Spec.ControlPlane) || r.reader.RESTMapper() == nil {
			return err
		}
		key = snapshot.Key{GroupKind: profile.Spec.ControlPlane.Template.GroupVersionKind().GroupKind(), Name: tenant.Name}
	}
	if r.controlPlanes[key.GroupKind] == nil {
		mapping, err := r.reader.RESTMapper().RESTMapping(key.GroupKind)
		if err != nil {
			return fmt.Errorf("looking up the kind %s: %w", key.Kind, err)
		}
		if r.controlPlanes[key.GroupKind], err = r.listByName(ctx, mapping.GroupVersionKind); err != nil {
			return err
		}
	}
	if object := r.controlPlanes[key.GroupKind][key.Name]; object != nil && !object.Hosted {
		r.add(tenant.Name, object)
	}
	return nil
}

func (r *viewReader) add(cluster string, object *snapshot.Summary) {
	objects, counts := r.view.Clusters[cluster]
	if !counts {
		return
	}
	r.view.Clusters[cluster] = append(objects, object.Scalable)
	if object.Managed && object.Capacity == nil && !object.Deleting {
		r.view.Unrecorded = append(r.view.Unrecorded, object.Key.String())
	}
}

func (r *viewReader) listByName(ctx context.Context, kind schema.GroupVersionKind) (map[string]*snapshot.Summary, error) {
	objects, err := r.list(ctx, kind)
	byName := make(map[string]*snapshot.Summary, len(objects))
	for _, object := range objects {
		byName[object.Name] = object
	}
	return byName, err
}

func (r *viewReader) list(ctx context.Context, kind schema.GroupVersionKind) (objects []*snapshot.Summary, err error) {
	if cache, isStore := r.reader.(*store.Store); isStore {
		objects, err = store.Summaries(ctx, cache, kind, r.namespace, snapshot.Summarize)
	} else {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err = r.reader.List(ctx, list, client.InNamespace(r.namespace), client.UnsafeDisableDeepCopy)
		for i := range list.Items {
			objects = append(objects, snapshot.Summarize(&list.Items[i]))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("listing the kind %s: %w", kind.Kind, err)
	}
	name := kind.Kind
	if kind.Group != clusterv1.GroupVersion.Group {
		name = kind.GroupKind().String()
	}
	for _, object := range objects {
		r.view.Saw(name, object.ResourceVersion)
	}
	return objects, nil
}
