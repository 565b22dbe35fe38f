package webhooks

import (
	"cmp"
	"context"
	"errors"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/reservations"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// growth checks every write that asks for more nodes against its cluster's limit and its namespace's quota.
func (d Deps) growth(ctx context.Context, req admission.Request) admission.Response {
	now, was, found, err := d.change(ctx, req)
	var refused *metav1.StatusCause
	if err == nil && found && !now.Deleting {
		refused, err = d.checkGrowth(ctx, req, admit.Growth{New: now, Old: was})
	}
	if err != nil && !d.failsOpen(ctx, req, err) {
		return failure(ctx, err)
	}
	if refused == nil || err != nil {
		return admission.Allowed("")
	}
	// The request's own kind may be Scale, which does not say what was refused.
	recordRefusal(ctx, req, now.Kind, string(refused.Type), refused.Field)
	d.refusals.record(ctx, req, now, refused)
	response := admission.Denied(refused.Field + ": " + refused.Message)
	response.Result.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{*refused}}
	return response
}

// failsOpen reports whether to admit a request on one of Cluster API's kinds that could not be checked. The API server
// applies a failure policy only if it gets no answer, so in a namespace that does not use Tenantry the handler does.
func (d Deps) failsOpen(ctx context.Context, req admission.Request, cause error) bool {
	if errors.Is(cause, errUndecodable) {
		return false
	}
	if inUse, err := observe.UsesTenantry(ctx, d.Cache, req.Namespace); inUse || err != nil {
		return false
	}
	log.FromContext(ctx).Error(cause, "Cannot check a request, and admit it since its namespace does not use Tenantry")
	return true
}

// growthRequest is one request in a cluster that has a TenantCluster.
type growthRequest struct {
	admission.Request
	admit.Growth
	cached []limits.Scalable
}

// isOwn reports whether the request names one of Tenantry's field managers.
func (r growthRequest) isOwn() bool {
	var options *metav1.UpdateOptions // Those of a create have the same fields.
	return decode(r.Options.Raw, &options) == nil && options != nil && strings.HasPrefix(options.FieldManager, v1.FieldManager)
}

// checkGrowth returns why the request is refused, or nil.
func (d Deps) checkGrowth(ctx context.Context, req admission.Request, growth admit.Growth) (*metav1.StatusCause, error) {
	tenant, err := observe.Get[v1.TenantCluster](ctx, d.Cache, req.Namespace, growth.New.Cluster)
	if tenant == nil && err == nil {
		tenant, err = observe.Get[v1.TenantCluster](ctx, d.Live, req.Namespace, growth.New.Cluster)
	}
	if err != nil {
		return nil, err
	}
	if tenant == nil {
		return d.checkUnboundedGrowth(ctx, req, growth.New.Cluster)
	}
	cached, err := observe.ReadMachines(ctx, d.Cache, req.Namespace, tenant.Name)
	if err != nil {
		return nil, err
	}
	growth.Tenant = tenant
	growth.Cluster = cached.Cluster
	if !growth.IsLimited() {
		return d.checkUnboundedGrowth(ctx, req, tenant.Name)
	}
	if growth.Asleep, err = d.isAsleep(ctx, tenant); err != nil {
		return nil, err
	}

	r := growthRequest{Request: req, Growth: growth, cached: cached.Scalables()}
	if growth.NeedsVerb() {
		if authorized, err := d.managesMachines(ctx, r); !authorized {
			return growth.LacksVerb(), err
		}
	}
	refused, err := d.reserve(ctx, r, false)
	// Tenantry creates a control plane before its Cluster, which is no restore.
	if refused == nil || req.Operation != admissionv1.Create || r.isOwn() {
		return refused, err
	}
	if restores, err := d.restores(ctx, r); !restores {
		return refused, err
	}
	return d.reserve(ctx, r, true)
}

// restores reports whether the request is part of a move or a restore, which brings machines that exist already.
func (d Deps) restores(ctx context.Context, r growthRequest) (bool, error) {
	cluster, err := observe.Cluster(ctx, d.Live, r.Namespace, r.Tenant.Name)
	if err != nil || (cluster != nil && !snapshot.ClusterPaused(cluster)) {
		return false, err
	}
	return d.managesMachines(ctx, r)
}

func (d Deps) managesMachines(ctx context.Context, r growthRequest) (bool, error) {
	return isAuthorized(ctx, d.Live, r.Request, v1.VerbManageMachines, "tenantclusters")
}

// profiles reads live, so that a limit binds from the moment that it is stored. Tenantry's own writes, which are
// planned from the cache anyway, are spared that. Claiming to be one gains no more than the cache's lag.
func (d Deps) profiles(ctx context.Context, r growthRequest) (*v1.TenantProfile, *v1.NamespacedTenantProfile, error) {
	changesProfile := func(tenant *v1.TenantCluster) bool {
		return snapshot.BuiltFromProfile(tenant, r.Cluster) != tenant.Spec.Profile
	}
	if r.isOwn() && !changesProfile(r.Tenant) {
		if profile, namespaced, err := observe.ProfilesInForce(ctx, d.Cache, r.Tenant, r.Cluster); profile != nil || err != nil {
			return profile, namespaced, err
		}
	}

	// The cluster may have changed its profile a moment ago, and its Cluster may or may not have followed.
	tenant, err := observe.Get[v1.TenantCluster](ctx, d.Live, r.Namespace, r.Tenant.Name)
	if err != nil {
		return nil, nil, err
	}
	tenant = cmp.Or(tenant, r.Tenant)
	cluster := r.Cluster
	if changesProfile(tenant) {
		if cluster, err = observe.Cluster(ctx, d.Live, r.Namespace, tenant.Name); err != nil {
			return nil, nil, err
		}
	}
	return observe.ProfilesInForce(ctx, d.Live, tenant, cluster)
}

// reserve records the growth even where there is no limit: one may be set while the request is still under way.
// With force it refuses nothing.
func (d Deps) reserve(ctx context.Context, r growthRequest, force bool) (*metav1.StatusCause, error) {
	profile, namespaced, err := d.profiles(ctx, r)
	if err != nil {
		return nil, err
	}
	limit := limits.InForce(profile, namespaced)
	if refused := r.Check(profile, limit); refused != nil && !force {
		return refused, nil
	}
	if !r.AddsNodes() && !r.AddsCapacity() {
		return nil, nil
	}
	refusal, err := d.Reservations.Reserve(ctx, reservations.Request{
		UID: r.UID, Cluster: client.ObjectKeyFromObject(r.Tenant), Limit: limit, Object: r.New.Scalable, Old: r.Counted(), Cached: r.cached,
		DryRun: ptr.Deref(r.DryRun, false), Force: force,
	})
	switch {
	case refusal == nil || err != nil:
		return nil, err
	case refusal.Quota != nil:
		return r.NoRoomInQuota(refusal.Quota), nil
	}
	return r.NoRoom(limit, refusal.Has, refusal.Needs), nil
}
