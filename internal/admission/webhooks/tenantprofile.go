package webhooks

import (
	"cmp"
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// smallFleet is the most clusters that are read live. More would take too long to send and decode.
const smallFleet = 100

func (d Deps) tenantProfile(ctx context.Context, req request[v1.TenantProfile]) (verdict, error) {
	// The request of a deletecollection has no name.
	tenants, reader, err := d.fleet(ctx, cmp.Or(req.object, req.old).Name, "")
	if err != nil {
		return verdict{}, err
	}
	if req.object == nil {
		return verdict{errs: admit.DeleteProfile(tenants)}, nil
	}

	in := admit.ProfileRequest{Profile: req.object, Old: req.old, Tenants: tenants, Namespaced: map[string]*v1.NamespacedTenantProfile{}}
	namespaced := &v1.NamespacedTenantProfileList{}
	if err := reader.List(ctx, namespaced, observe.Named(req.Name), client.UnsafeDisableDeepCopy); err != nil {
		return verdict{}, err
	}
	for i := range namespaced.Items {
		in.Namespaced[namespaced.Items[i].Namespace] = &namespaced.Items[i]
	}
	if in.MakesRevision() {
		if in.Sources, err = d.Sources.For(ctx, req.object.Spec.Addons); err != nil {
			return verdict{}, err
		}
	}
	return verdictOf(admit.Profile(in)), nil
}

// fleet returns a profile's clusters and what they were read through. It reads live where that is cheap, since the
// request before this one may have created, changed or deleted one of them.
func (d Deps) fleet(ctx context.Context, profile, namespace string) ([]*v1.TenantCluster, client.Reader, error) {
	tenants, err := observe.Tenants(ctx, d.Cache, profile, namespace)
	if err != nil || len(admit.Living(tenants)) > smallFleet {
		return tenants, d.Cache, err
	}
	tenants, err = observe.Tenants(ctx, d.Live, profile, namespace)
	return tenants, d.Live, err
}
