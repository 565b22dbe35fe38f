package review

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
)

// smallFleet is the most TenantClusters that are read live. More would take too long to send and decode.
const smallFleet = 100

// Profile reviews a create, where old is nil, or an update of a TenantProfile.
func (r Reviewer) Profile(ctx context.Context, profile, old *v1.TenantProfile) (Verdict, error) {
	// This comes first, since a refusal of an override names what a source contains.
	if errs, err := r.checkAddonSecrets(ctx, profile, old); len(errs) > 0 || err != nil {
		return Verdict{Errors: errs}, err
	}
	siblings, err := r.siblings(ctx, profile.Name)
	if err != nil {
		return Verdict{}, err
	}
	req := admit.ProfileRequest{Profile: profile, Old: old, Namespaced: siblings.Namespaced, Now: r.Now}
	if req.Tenants, err = observe.WithoutExcluded(ctx, r.Cache, profile, siblings.Tenants); err != nil {
		return Verdict{}, err
	}
	if req.IsRestored() {
		if req.Existing, err = observe.Get[v1.TenantProfile](ctx, r.Live, "", profile.Name); err != nil {
			return Verdict{}, err
		}
	}
	if req.ChangesCapacity() {
		if req.Teams, err = r.teamsUnderQuota(ctx, old, req.Tenants); err != nil {
			return Verdict{}, err
		}
	}
	makesRevision := req.MakesRevision()
	if makesRevision {
		if req.Sources, err = r.Sources(ctx, profile.Spec.Addons); err != nil {
			return Verdict{}, fmt.Errorf("reading the add-ons' sources: %w", err)
		}
		if req.SameNameRevision, err = observe.Get[v1.TenantProfileRevision](ctx, r.Cache, "", revisions.Of(profile).Name); err != nil {
			return Verdict{}, err
		}
	}
	if makesRevision || req.SetsExpiry() {
		req.Groups = r.groups(ctx, req.Tenants)
		req.Revisions = r.revisions(ctx, req.Tenants)
	}
	verdict := verdictOf(admit.Profile(req))
	if makesRevision && len(verdict.Errors) == 0 {
		verdict.Warnings = append(verdict.Warnings, r.schemaWarnings(ctx, sample(req))...)
		verdict.Errors, err = r.checkResources(ctx, profile, old)
	}
	return verdict, err
}

func (r Reviewer) siblings(ctx context.Context, profile string) (admit.Siblings, error) {
	tenants, reader, err := r.fleet(ctx, profile, "")
	if err != nil {
		return admit.Siblings{}, err
	}
	namespaced := &v1.NamespacedTenantProfileList{}
	if err := reader.List(ctx, namespaced, observe.Named(profile), client.UnsafeDisableDeepCopy); err != nil {
		return admit.Siblings{}, fmt.Errorf("listing NamespacedTenantProfiles: %w", err)
	}
	siblings := admit.Siblings{Tenants: tenants, Namespaced: map[string]*v1.NamespacedTenantProfile{}}
	for i := range namespaced.Items {
		siblings.Namespaced[namespaced.Items[i].Namespace] = &namespaced.Items[i]
	}
	return siblings, nil
}

// DeleteProfile reviews a delete of a TenantProfile.
func (r Reviewer) DeleteProfile(ctx context.Context, profile *v1.TenantProfile) (Verdict, error) {
	tenants, _, err := r.fleet(ctx, profile.Name, "")
	if err != nil {
		return Verdict{}, err
	}
	if tenants, err = observe.WithoutExcluded(ctx, r.Live, profile, tenants); err != nil {
		return Verdict{}, err
	}
	if errs := admit.DeleteProfile(tenants); len(errs) > 0 {
		return Verdict{Errors: errs}, nil
	}
	leaving, err := observe.Leaving(ctx, r.Live, profile.Name)
	return Verdict{Errors: admit.DeleteLeftProfile(leaving)}, err
}

// Namespaced reviews a create, where old is nil, or an update of a NamespacedTenantProfile.
func (r Reviewer) Namespaced(ctx context.Context, namespaced, old *v1.NamespacedTenantProfile) (Verdict, error) {
	parent, err := observe.Get[v1.TenantProfile](ctx, r.Live, "", namespaced.Name)
	if err != nil {
		return Verdict{}, err
	}
	tenants, _, err := r.fleet(ctx, namespaced.Name, namespaced.Namespace)
	if err != nil {
		return Verdict{}, err
	}
	req := admit.NamespacedRequest{Namespaced: namespaced, Old: old, Parent: parent, Tenants: tenants, User: r.User, Now: r.Now}
	if req.ChangesParams() {
		req.Groups = r.groups(ctx, tenants)
		req.Revisions = r.revisions(ctx, tenants)
	}
	return verdictOf(admit.Namespaced(req)), nil
}

// DeleteNamespaced reviews a delete of a NamespacedTenantProfile.
func (r Reviewer) DeleteNamespaced(ctx context.Context, old *v1.NamespacedTenantProfile) (Verdict, error) {
	parent, err := observe.Get[v1.TenantProfile](ctx, r.Live, "", old.Name)
	if err != nil {
		return Verdict{}, err
	}
	tenants, _, err := r.fleet(ctx, old.Name, old.Namespace)
	if err != nil {
		return Verdict{}, err
	}
	req := admit.NamespacedRequest{Old: old, Parent: parent, Tenants: tenants, Groups: r.groups(ctx, tenants), Revisions: r.revisions(ctx, tenants)}
	return Verdict{Warnings: admit.DeleteNamespaced(req)}, nil
}

// fleet returns a profile's clusters and what they were read through. It reads live where that is cheap, since the
// request before this one may have created, changed or deleted one of them.
func (r Reviewer) fleet(ctx context.Context, profile, namespace string) ([]*v1.TenantCluster, client.Reader, error) {
	tenants, err := observe.Tenants(ctx, r.Cache, profile, namespace)
	if err != nil || r.Cache == r.Live || len(admit.Living(tenants)) > smallFleet {
		return tenants, r.Cache, err
	}
	tenants, err = observe.Tenants(ctx, r.Live, profile, namespace)
	return tenants, r.Live, err
}

// groups reads the machines of a sample of the clusters. They are only for a warning, which says how many clusters it
// leaves out, so one that cannot be read must not block the edit that may fix it.
func (r Reviewer) groups(ctx context.Context, tenants []*v1.TenantCluster) admit.FleetGroups {
	all := admit.FleetGroups{}
	read := 0
	for _, tenant := range admit.SampleOrder(tenants) {
		if read >= r.SampledGroups {
			break
		}
		observed, err := observe.ReadMachines(ctx, r.Cache, tenant.Namespace, tenant.Name)
		if err != nil {
			break
		}
		all[client.ObjectKeyFromObject(tenant)] = observed.Groups(tenant)
		read += 1 + len(observed.Workers())
	}
	return all
}

// revisions are only for a warning too, which counts a cluster whose revision cannot be read as up to date.
func (r Reviewer) revisions(ctx context.Context, tenants []*v1.TenantCluster) admit.Revisions {
	all := admit.Revisions{}
	for _, tenant := range tenants {
		name := tenant.Status.Revision
		if _, isRead := all[name]; name != "" && !isRead {
			all[name], _ = observe.Get[v1.TenantProfileRevision](ctx, r.Cache, "", name)
		}
	}
	return all
}
