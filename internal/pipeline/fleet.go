package pipeline

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// ReadFleet reads what a profile's turns depend on, beside its clusters. The caller adds the revision, the unresponsive clusters and the time.
func ReadFleet(ctx context.Context, reader client.Reader, profile *v1.TenantProfile, tenants []*v1.TenantCluster) (turns.GrantInput, error) {
	in := turns.GrantInput{Profile: profile, Tenants: tenants, Params: map[string]v1.Params{}, NamespaceLabels: map[string]map[string]string{}}
	var err error
	if in.Leaving, err = readLeaving(ctx, reader, profile, tenants); err != nil {
		return in, err
	}
	namespaced := &v1.NamespacedTenantProfileList{}
	if err := reader.List(ctx, namespaced, observe.Named(profile.Name), client.UnsafeDisableDeepCopy); err != nil {
		return in, fmt.Errorf("listing NamespacedTenantProfiles: %w", err)
	}
	for i := range namespaced.Items {
		in.Params[namespaced.Items[i].Namespace] = namespaced.Items[i].Spec.Params
	}
	if !snapshot.SelectsNamespaces(profile) {
		return in, nil
	}
	namespaces := &corev1.NamespaceList{}
	if err := reader.List(ctx, namespaces, client.UnsafeDisableDeepCopy); err != nil {
		return in, fmt.Errorf("listing Namespaces: %w", err)
	}
	for i := range namespaces.Items {
		in.NamespaceLabels[namespaces.Items[i].Name] = namespaces.Items[i].Labels
	}
	return in, nil
}

// readLeaving searches the other profiles' clusters, but only while a turn is with none of this profile's own.
func readLeaving(ctx context.Context, reader client.Reader, profile *v1.TenantProfile, tenants []*v1.TenantCluster) ([]*v1.TenantCluster, error) {
	held := 0
	for _, tenant := range tenants {
		if turns.Given(profile, tenant) != "" {
			held++
		}
	}
	if held >= len(profile.Status.Turns) {
		return nil, nil
	}
	all, err := observe.ListTenants(ctx, reader)
	return slices.DeleteFunc(all, func(tenant *v1.TenantCluster) bool { return !turns.IsLeavingInTurn(profile, tenant) }), err
}
