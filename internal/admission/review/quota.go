package review

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// Quota reviews a create, where old is nil, or an update of a TenantQuota.
func (r Reviewer) Quota(ctx context.Context, quota, old *v1.TenantQuota) (Verdict, error) {
	team, err := r.team(ctx, quota.Namespace, nil)
	if err != nil {
		return Verdict{}, err
	}
	if team.Quota, err = observe.ReadQuota(ctx, r.Cache, quota.Namespace); err != nil {
		return Verdict{}, err
	}
	profiles := &v1.TenantProfileList{}
	if err := r.Cache.List(ctx, profiles, client.UnsafeDisableDeepCopy); err != nil {
		return Verdict{}, fmt.Errorf("listing TenantProfiles: %w", err)
	}
	return verdictOf(admit.Quota(quota, old, team, profiles.Items)), nil
}

// readQuota asks the cache whether there is one, so that a namespace with none costs no request.
func (r Reviewer) readQuota(ctx context.Context, req *admit.ClusterRequest) (err error) {
	allowance := &req.Groups.Quota
	if *allowance, err = observe.ReadAllowance(ctx, r.Cache, client.ObjectKeyFromObject(req.Tenant), r.Now); err != nil || len(allowance.Quota) == 0 {
		return err
	}
	if allowance.Quota, err = observe.ReadQuota(ctx, r.Live, req.Tenant.Namespace); err != nil {
		return err
	}
	req.Team, err = r.team(ctx, req.Tenant.Namespace, req.Profile)
	req.Team.Quota = allowance.Quota
	return err
}

// team reads live where that is cheap, as fleet does. known, which may be nil, is a profile that has been read already.
func (r Reviewer) team(ctx context.Context, namespace string, known *v1.TenantProfile) (team admit.Team, err error) {
	team.Tenants, err = observe.ListTenants(ctx, r.Cache, client.InNamespace(namespace))
	if err == nil && r.Cache != r.Live && len(team.Tenants) <= smallFleet {
		team.Tenants, err = observe.ListTenants(ctx, r.Live, client.InNamespace(namespace))
	}
	team.Profiles = map[string]*v1.TenantProfile{}
	team.Now = r.Now
	if known != nil {
		team.Profiles[known.Name] = known
	}
	for _, tenant := range team.Tenants {
		if _, isRead := team.Profiles[tenant.Spec.Profile]; !isRead && err == nil {
			team.Profiles[tenant.Spec.Profile], err = observe.Get[v1.TenantProfile](ctx, r.Live, "", tenant.Spec.Profile)
		}
	}
	return team, err
}

// teamsUnderQuota reads, from the cache, those namespaces of a profile's clusters that have a quota.
func (r Reviewer) teamsUnderQuota(ctx context.Context, profile *v1.TenantProfile, tenants []*v1.TenantCluster) ([]admit.Team, error) {
	cached := Reviewer{Live: r.Cache, Cache: r.Cache, Now: r.Now}
	namespaces := sets.New[string]()
	for _, tenant := range tenants {
		namespaces.Insert(tenant.Namespace)
	}
	var teams []admit.Team
	for _, namespace := range sets.List(namespaces) {
		quota, err := observe.ReadQuota(ctx, r.Cache, namespace)
		if err != nil {
			return nil, err
		}
		if len(quota) == 0 {
			continue
		}
		team, err := cached.team(ctx, namespace, profile)
		if err != nil {
			return nil, err
		}
		team.Quota = quota
		teams = append(teams, team)
	}
	return teams, nil
}
