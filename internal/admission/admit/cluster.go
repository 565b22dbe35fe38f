package admit

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// ClusterRequest is a create or an update of a TenantCluster. Only Tenant is required.
type ClusterRequest struct {
	// Inputs hold the TenantCluster as requested, and what it is built from.
	turns.Inputs
	// Old is nil for a create.
	Old *v1.TenantCluster
	// Observed is the control plane and the objects that ask for nodes. It is read only if the request NeedsObserved.
	Observed *snapshot.Observed
	// Sources are the manifests of the add-ons, of both the live profile and the recorded revision.
	Sources map[addons.SourceKey]*addons.Source
	User    User

	// Exempt, NotSelected and NameTaken bear only on a create. NotSelected is true if the profile's namespaceSelector
	// leaves the namespace out. NameTaken says who has the name, if the profile's clusterNames forbids sharing it.
	Exempt, NotSelected bool
	NameTaken           string
}

// NeedsObserved reports whether the request changes a version or hands a count to the autoscaler.
func (req ClusterRequest) NeedsObserved() bool {
	if req.Old == nil {
		return false
	}
	return req.Old.Spec.Version != req.Tenant.Spec.Version || slices.ContainsFunc(req.Tenant.Spec.Workers, func(pool v1.Pool) bool {
		old := req.oldPool(pool.Name)
		return old == nil && pool.Version != "" || old != nil && (old.Version != pool.Version || old.Autoscaling == nil && pool.Autoscaling != nil)
	})
}

type clusterJudge struct {
	ClusterRequest
	verdict
}

var (
	namePath    = field.NewPath("metadata", "name")
	profilePath = specPath.Child("profile")
	versionPath = specPath.Child("version")
	paramsPath  = specPath.Child("params")
	workersPath = specPath.Child("workers")
)

// Cluster judges a create or an update of a TenantCluster.
func Cluster(req ClusterRequest) (field.ErrorList, []string) {
	j := &clusterJudge{ClusterRequest: req}
	j.lettingGo()
	if j.Tenant.DeletionTimestamp != nil {
		return j.errs, j.warnings
	}
	if j.Cluster != nil && !snapshot.Built(j.Cluster, j.Tenant.Name) {
		j.warn(namePath, "Cluster %s exists and is not Tenantry's, so nothing is built: use another name", j.Cluster.Name)
		j.Cluster, j.Recorded, j.Observed = nil, nil, nil
	}
	if j.Observed == nil {
		j.Observed = &snapshot.Observed{Cluster: j.Cluster}
	}

	if j.Old == nil {
		j.placement()
	} else {
		j.upgrade()
		j.boundsAroundLiveCounts()
	}
	if j.Profile == nil {
		j.warn(profilePath, "there is no TenantProfile %s: nothing is built until it arrives", j.Tenant.Spec.Profile)
	} else {
		j.fit()
		j.versionsOnOffer()
		j.params()
		j.nodeLimit()
		j.surgeLimit()
	}

	// A move or a restore brings a cluster that already runs: refusing it would not make it go away.
	if len(j.errs) > 0 && j.Old == nil && snapshot.WasInitialized(j.Tenant) && j.User.holds(v1.VerbManageMachines) {
		j.tolerate(j.errs...)
		j.errs = nil
	}
	return j.errs, j.warnings
}

func (j *clusterJudge) placement() {
	namespacePath, namespace := field.NewPath("metadata", "namespace"), j.Tenant.Namespace
	if j.Exempt {
		j.refuse(ReasonLimit, namespacePath, "namespace %s is exempt from node limits, so it cannot hold a TenantCluster: "+
			"use another, or take the label %s off it", namespace, v1.LimitsLabel)
	}
	if j.NotSelected {
		j.refuse(ReasonInvalid, profilePath, "the namespaceSelector of TenantProfile %s does not select namespace %s: "+
			"use another profile, or ask for the namespace to be labelled", j.Tenant.Spec.Profile, namespace)
	}
	if j.NameTaken != "" {
		j.errs = append(j.errs, field.Invalid(namePath, j.Tenant.Name, j.NameTaken))
	}
}

// oldPool returns the pool of that name before the edit, or nil.
func (req ClusterRequest) oldPool(name string) *v1.Pool {
	if req.Old == nil {
		return nil
	}
	pools := req.Old.Spec.Workers
	if i := slices.IndexFunc(pools, func(p v1.Pool) bool { return p.Name == name }); i >= 0 {
		return &pools[i]
	}
	return nil
}
