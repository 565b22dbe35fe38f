package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Cluster reviews a create, where old is nil, or an update of a TenantCluster.
func (r Reviewer) Cluster(ctx context.Context, tenant, old *v1.TenantCluster) (Verdict, error) {
	req := admit.ClusterRequest{Inputs: turns.Inputs{Tenant: tenant}, Old: old, User: r.User}
	if tenant.DeletionTimestamp == nil {
		if err := r.readCluster(ctx, &req); err != nil {
			return Verdict{}, err
		}
	}
	verdict := verdictOf(admit.Cluster(req))
	if len(verdict.Errors) == 0 && req.Profile != nil {
		verdict.Warnings = append(verdict.Warnings, r.schemaWarnings(ctx, req.Latest())...)
	}
	return verdict, nil
}

func (r Reviewer) readCluster(ctx context.Context, req *admit.ClusterRequest) (err error) {
	tenant := req.Tenant
	observed, err := r.readMachines(ctx, tenant, req.Old == nil)
	if err != nil {
		return err
	}
	inputs, err := observe.ReadInputs(ctx, cachedRevisions{r.Live, r.Cache}, tenant, observed.Cluster)
	if err != nil {
		return err
	}
	req.Inputs = turns.Inputs(inputs)
	req.Groups = observed.Groups(cmp.Or(req.Old, tenant))
	req.Machines = observed.Machines
	req.Now = r.Now
	req.Observed = observed
	if err := r.readQuota(ctx, req); err != nil {
		return err
	}
	if req.Profile != nil && len(tenant.Spec.Addons) > 0 {
		addons := req.Latest().EnabledAddons()
		if req.Recorded != nil {
			addons = slices.Concat(addons, req.Current().EnabledAddons())
		}
		if req.Sources, err = r.Sources(ctx, addons); err != nil {
			return fmt.Errorf("reading the add-ons' sources: %w", err)
		}
	}
	if admit.HasUniqueParams(req.Profile) {
		if req.Siblings, err = r.siblings(ctx, req.Profile.Name); err != nil {
			return err
		}
	}
	if req.Old == nil || req.ChangesProfile() {
		req.Placement, err = r.readPlacement(ctx, tenant, req.Profile)
	}
	return err
}

// readMachines spares a new cluster the lists. One that is created beside its Cluster is being moved or restored.
func (r Reviewer) readMachines(ctx context.Context, tenant *v1.TenantCluster, isCreate bool) (*snapshot.Observed, error) {
	if isCreate {
		if cluster, err := observe.Cluster(ctx, r.Live, tenant.Namespace, tenant.Name); cluster == nil {
			return &snapshot.Observed{}, err
		}
	}
	return observe.ReadMachines(ctx, r.Live, tenant.Namespace, tenant.Name)
}

func (r Reviewer) readPlacement(ctx context.Context, tenant *v1.TenantCluster, profile *v1.TenantProfile) (*snapshot.Placement, error) {
	if profile == nil {
		namespace, err := observe.Get[corev1.Namespace](ctx, r.Live, "", tenant.Namespace)
		return &snapshot.Placement{Namespace: namespace}, err
	}
	// A profile that lets names repeat seldom meets one that does not, and the controller looks again before it builds.
	readers := observe.PlacementReaders{Namespace: r.Live, Names: r.Live, IDs: r.Cache}
	if profile.Spec.ClusterNames == v1.ClusterNamesPerNamespace {
		readers.Names = r.Cache
	}
	return observe.ReadPlacement(ctx, readers, tenant, profile)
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
