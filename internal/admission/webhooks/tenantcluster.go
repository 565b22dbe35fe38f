package webhooks

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// tenantCluster reads live: a cluster often comes right after the profile or the limit that it is judged by.
func (d Deps) tenantCluster(ctx context.Context, req request[v1.TenantCluster]) (verdict, error) {
	if req.object == nil {
		return d.deleteTenantCluster(ctx, req)
	}
	in := admit.ClusterRequest{Old: req.old, User: req.user}
	in.Tenant = req.object
	if req.object.DeletionTimestamp == nil {
		if err := d.readCluster(ctx, &in); err != nil {
			return verdict{}, err
		}
	}
	return verdictOf(admit.Cluster(in)), nil
}

func (d Deps) readCluster(ctx context.Context, in *admit.ClusterRequest) (err error) {
	tenant := in.Tenant
	if in.Inputs, err = observe.Inputs(ctx, cachedRevisions{d.Live, d.Cache}, tenant); err != nil {
		return err
	}
	if in.NeedsObserved() {
		if in.Observed, err = observe.Scalables(ctx, d.Live, tenant.Namespace, tenant.Name); err != nil {
			return err
		}
	}
	if in.Profile != nil && len(tenant.Spec.Addons) > 0 {
		addons := in.Profile.Spec.Addons
		if in.Recorded != nil {
			addons = slices.Concat(addons, in.Recorded.Spec.Addons)
		}
		if in.Sources, err = d.Sources.For(ctx, addons); err != nil {
			return err
		}
	}
	if in.Old == nil {
		return d.readPlacement(ctx, in)
	}
	return nil
}

func (d Deps) readPlacement(ctx context.Context, in *admit.ClusterRequest) error {
	namespace, err := observe.Get[corev1.Namespace](ctx, d.Live, "", in.Tenant.Namespace)
	in.Exempt = admit.IsExempt(namespace)
	if err != nil || in.Profile == nil {
		return err
	}
	selected, err := observe.NamespaceAllowed(ctx, d.Live, in.Tenant.Namespace, in.Profile)
	if err != nil {
		return err
	}
	in.NotSelected = !selected
	// A profile that lets names repeat seldom meets one that does not, and the controller looks again before it builds.
	names := client.Reader(d.Live)
	if in.Profile.Spec.ClusterNames == v1.ClusterNamesPerNamespace {
		names = d.Cache
	}
	in.NameTaken, err = observe.NameTaken(ctx, names, in.Tenant, in.Profile)
	return err
}

// cachedRevisions reads live, but for a revision that the cache has: those never change.
type cachedRevisions struct {
	client.Reader
	cache client.Reader
}

// Get implements client.Reader.
func (r cachedRevisions) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if _, isRevision := into.(*v1.TenantProfileRevision); isRevision && r.cache.Get(ctx, key, into, options...) == nil {
		return nil
	}
	return r.Reader.Get(ctx, key, into, options...)
}

func (d Deps) deleteTenantCluster(ctx context.Context, req request[v1.TenantCluster]) (verdict, error) {
	options := &metav1.DeleteOptions{}
	if err := decode(req.Options.Raw, &options); err != nil {
		return verdict{}, err
	}
	namespace, err := observe.Get[corev1.Namespace](ctx, d.Live, "", req.Namespace)
	if err != nil {
		return verdict{}, err
	}
	return verdict{errs: admit.DeleteCluster(admit.ClusterDeletion{
		Tenant: req.old,
		OrphansDependents: ptr.Deref(options.PropagationPolicy, "") == metav1.DeletePropagationOrphan ||
			ptr.Deref(options.OrphanDependents, false), //nolint:staticcheck // The API server still honours it.
		NamespaceTerminating: namespace == nil || namespace.DeletionTimestamp != nil,
		User:                 req.user,
	})}, nil
}
