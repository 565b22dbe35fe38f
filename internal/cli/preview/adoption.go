package preview

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// CheckAdoption returns why the TenantCluster would not adopt its cluster once that has left its class, or nil. The
// profile is nil if it is the live one. A cluster that differs gives a *stall.Error.
func CheckAdoption(ctx context.Context, live observe.Reader, dryRun client.Client, tenant *v1.TenantCluster, profile *v1.TenantProfile) error {
	if !tenant.Spec.Adopt {
		return fmt.Errorf("TenantCluster %s does not set spec.adopt", tenant.Name)
	}
	w := newWorld(live)
	w.dryRun = dryRun
	if profile != nil {
		if err := w.storeRevision(ctx, profile.DeepCopy()); err != nil {
			return err
		}
	}
	_, err := w.nextPlan(ctx, tenant)
	return err
}

// nextPlan returns a stall as its error.
func (w *world) nextPlan(ctx context.Context, tenant *v1.TenantCluster) (*pipeline.Forecast, error) {
	state, err := pipeline.Observe(ctx, w, tenant, time.Now())
	if err != nil {
		return nil, err
	}
	f, err := w.plan(ctx, *state)
	if err == nil && f.Stall != nil {
		return nil, f.Stall
	}
	return f, err
}

// WithoutTenantry reads as if every Cluster were orphaned, and no namespace had params of its own.
type WithoutTenantry struct{ observe.Reader }

// Get implements client.Reader.
func (r WithoutTenantry) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if _, isNamespaced := into.(*v1.NamespacedTenantProfile); isNamespaced {
		return apierrors.NewNotFound(schema.GroupResource{Resource: kindOf(into)}, key.Name)
	}
	err := r.Reader.Get(ctx, key, into, options...)
	if object, isUntyped := into.(*unstructured.Unstructured); isUntyped && err == nil && object.GetKind() == clusterv1.ClusterKind {
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{v1.OrphanedAnnotation: "true"}))
	}
	return err
}
