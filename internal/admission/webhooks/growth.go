package webhooks

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/limits/reservations"
	"github.com/tenantry-io/tenantry/internal/manager/metrics"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// growth holds every write that asks for more nodes to its cluster's limit.
func (d Deps) growth(ctx context.Context, req admission.Request) admission.Response {
	now, was, err := d.change(ctx, req)
	if client.IgnoreNotFound(err) != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	if err != nil || now.Deleting {
		return admission.Allowed("")
	}
	refused, err := d.judgeGrowth(ctx, req, now, was)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	if refused == nil {
		return admission.Allowed("")
	}
	// The request's own kind may be Scale, which does not say what was refused.
	metrics.Refused(now.Kind, string(refused.Type))
	response := admission.Denied(refused.Field + ": " + refused.Message)
	response.Result.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{*refused}}
	return response
}

// ask is one request in a cluster of Tenantry's.
type ask struct {
	admission.Request
	now, was sized
	tenant   *v1.TenantCluster
	cached   *snapshot.Observed
}

// judgeGrowth returns why the request is refused, or nil.
func (d Deps) judgeGrowth(ctx context.Context, req admission.Request, now, was sized) (*metav1.StatusCause, error) {
	tenant, err := observe.Get[v1.TenantCluster](ctx, d.Cache, req.Namespace, now.cluster)
	if tenant == nil && err == nil {
		tenant, err = observe.Get[v1.TenantCluster](ctx, d.Live, req.Namespace, now.cluster)
	}
	if tenant == nil {
		return nil, err
	}
	cached, err := observe.Scalables(ctx, d.Cache, req.Namespace, now.cluster)
	if err != nil || !isLimited(tenant, cached.Cluster) {
		return nil, err
	}

	r := ask{Request: req, now: now, was: was, tenant: tenant, cached: cached}
	if now.Kind == limits.KindMachine || now.Kind == limits.KindMachineSet {
		if held, err := d.managesMachines(ctx, r); !held {
			return &metav1.StatusCause{Type: "Verb", Field: "spec.clusterName", Message: fmt.Sprintf(
				"creating or growing a %s in TenantCluster %s needs the verb %s on tenantclusters: scale a pool instead", now.Kind, tenant.Name, v1.VerbManageMachines)}, err
		}
	}
	refused, err := d.fit(ctx, r, false)
	if refused == nil || req.Operation != admissionv1.Create {
		return refused, err
	}
	if restores, err := d.restores(ctx, r); !restores {
		return refused, err
	}
	return d.fit(ctx, r, true)
}

// isLimited is false of a Cluster that only shares the TenantCluster's name, and of one that is on its way out.
func isLimited(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) bool {
	if cluster == nil {
		return tenant.DeletionTimestamp == nil
	}
	return snapshot.Built(cluster, tenant.Name) && cluster.DeletionTimestamp == nil
}

// restores reports whether the request is part of a move or a restore, which brings machines that exist already.
func (d Deps) restores(ctx context.Context, r ask) (bool, error) {
	cluster, err := observe.Get[clusterv1.Cluster](ctx, d.Live, r.Namespace, r.tenant.Name)
	if err != nil || cluster != nil && !snapshot.ClusterPaused(cluster) {
		return false, err
	}
	return d.managesMachines(ctx, r)
}

func (d Deps) managesMachines(ctx context.Context, r ask) (bool, error) {
	return holds(ctx, d.Live, r.Request, v1.VerbManageMachines, "tenantclusters")
}

// profiles reads live, so that a limit binds from the moment that it is stored. Tenantry's own writes, which are
// planned from the cache anyway, are spared that. Claiming to be one gains no more than the cache's lag.
func (d Deps) profiles(ctx context.Context, r ask) (*v1.TenantProfile, *v1.NamespacedTenantProfile, error) {
	var options *metav1.UpdateOptions // Those of a create have the same fields.
	if decode(r.Options.Raw, &options) == nil && options != nil && strings.HasPrefix(options.FieldManager, v1.FieldManager) {
		if profile, namespaced, _ := observe.Profiles(ctx, d.Cache, r.tenant); profile != nil {
			return profile, namespaced, nil
		}
	}
	return observe.Profiles(ctx, d.Live, r.tenant)
}

// fit reserves the growth. With force it refuses nothing.
func (d Deps) fit(ctx context.Context, r ask, force bool) (*metav1.StatusCause, error) {
	profile, namespaced, err := d.profiles(ctx, r)
	if err != nil {
		return nil, err
	}
	limit := limits.InForce(profile, namespaced)
	switch surge := r.now.surge(); {
	case force:
	case profile == nil:
		return &metav1.StatusCause{Type: v1.ReasonProfileNotFound, Field: "spec.replicas", Message: fmt.Sprintf(
			"the limit of TenantCluster %s is not known, because there is no TenantProfile %s: create it first", r.tenant.Name, r.tenant.Spec.Profile)}, nil
	case limit.Surge != nil && surge > int64(*limit.Surge) && surge > r.was.surge():
		return &metav1.StatusCause{Type: "Surge", Field: "spec.rollout.strategy.rollingUpdate.maxSurge", Message: fmt.Sprintf(
			"a rollout would add %d machines, but TenantProfile %s allows a surge of %d: lower maxSurge", surge, profile.Name, *limit.Surge)}, nil
	}
	if limit.Nodes == nil || r.now.Replicas <= r.was.Replicas {
		return nil, nil
	}
	refusal, err := d.Book.Reserve(ctx, reservations.Request{
		Cluster: client.ObjectKeyFromObject(r.tenant), Limit: limit, Object: r.now.Scalable, Cached: r.cached.Scalables(),
		DryRun: ptr.Deref(r.DryRun, false), Force: force,
	})
	if refusal == nil {
		return nil, err
	}
	return &metav1.StatusCause{Type: limits.RefusalCause, Field: "spec.replicas", Message: fmt.Sprintf(
		"TenantCluster %s would need %d nodes, but %s: it has %d, so there is room for %d more. Lower another count, or ask for a higher limit",
		r.tenant.Name, refusal.Needs, limit, refusal.Has, limit.Room(refusal.Has))}, nil
}
