package controllers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// claimUniqueValues stalls a cluster that is about to be built with another's value of a unique param. Admission cannot
// rule that out for requests that race. The caller calls release once the labels that record the values are written.
func (r *TenantCluster) claimUniqueValues(ctx context.Context, f *pipeline.Forecast) (release func(), err error) {
	tenant := f.Inputs.Tenant
	claims := render.UniqueLabels(f.Choice.Blueprint.Inputs, tenant.Spec.Profile)
	if cluster := f.Observed.Cluster; cluster != nil {
		maps.DeleteFunc(claims, func(label, _ string) bool { return metav1.HasLabel(cluster.ObjectMeta, label) })
	}
	if len(claims) == 0 {
		return func() {}, nil
	}
	r.claims.LockKey(tenant.Spec.Profile)
	release = func() { _ = r.claims.UnlockKey(tenant.Spec.Profile) } // A hashed mutex returns no error.

	// A new cluster's infrastructure is written before its Cluster, and a running one's after it.
	kinds := []schema.GroupVersionKind{clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind), f.Choice.Blueprint.Profile.Infrastructure.Template.GroupVersionKind()}
	for _, label := range slices.Sorted(maps.Keys(claims)) {
		for _, kind := range kinds {
			others := &metav1.PartialObjectMetadataList{}
			others.SetGroupVersionKind(kind)
			if err := r.Client.List(ctx, others, client.HasLabels{label}); err != nil {
				return release, fmt.Errorf("looking for the value of param %s among the kind %s: %w", claims[label], kind.Kind, err)
			}
			if slices.ContainsFunc(others.Items, func(other metav1.PartialObjectMetadata) bool {
				return other.Namespace != tenant.Namespace || other.Labels[v1.BuiltForLabel] != tenant.Name
			}) {
				f.Plan = nil
				f.Stall = stall.New(v1.ReasonValueTaken, "%s", admit.ValueTaken(claims[label]))
				return release, nil
			}
		}
	}
	return release, nil
}
