package admit

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var (
	policyPath     = specPath.Child("deletionPolicy")
	finalizersPath = field.NewPath("metadata", "finalizers")
)

const needsManageMachines = "would leave the cluster running with no node limit, so it needs the verb " + v1.VerbManageMachines + " on tenantclusters"

// orphaning guards each way in which a Cluster can outlive its TenantCluster, also while that is being deleted.
func (c *clusterValidator) orphaning() {
	old := c.Old
	if old == nil {
		old = &v1.TenantCluster{}
	}
	if isOrphan(c.Tenant) && !isOrphan(old) && c.User.isForbidden(v1.VerbManageMachines) {
		c.refuse(ReasonVerb, policyPath, "Orphan %s: ask the platform team to set it", needsManageMachines)
	}
	// The controller orphans a protected cluster whose TenantCluster is being deleted.
	if old.DeletionTimestamp != nil && isProtected(c.Tenant) && !isProtected(old) && c.User.isForbidden(v1.VerbManageMachines) {
		c.refuse(ReasonVerb, policyPath, "Protect, once the deletion has begun, %s: ask the platform team to set it", needsManageMachines)
	}
	if snapshot.IsMoving(c.Tenant) && !snapshot.IsMoving(old) && c.User.isForbidden(v1.VerbManageMachines) {
		c.refuse(ReasonVerb, field.NewPath("metadata", "annotations").Key(clusterctlv1.DeleteForMoveAnnotation),
			"a delete under this annotation %s: ask the platform team to move the cluster", needsManageMachines)
	}
	if old.DeletionTimestamp != nil && hasFinalizer(old) && !hasFinalizer(c.Tenant) && c.User.isForbidden(v1.VerbManageMachines) {
		c.refuse(ReasonVerb, finalizersPath, "removing %s %s: wait for the deletion to end", v1.Finalizer, needsManageMachines)
	}
}

func isOrphan(tenant *v1.TenantCluster) bool {
	return tenant.Spec.DeletionPolicy == v1.DeletionPolicyOrphan
}

func isProtected(tenant *v1.TenantCluster) bool {
	return tenant.Spec.DeletionPolicy == v1.DeletionPolicyProtect
}

func hasFinalizer(tenant *v1.TenantCluster) bool {
	return slices.Contains(tenant.Finalizers, v1.Finalizer)
}

// ClusterDeletion is a delete of a TenantCluster.
type ClusterDeletion struct {
	Tenant *v1.TenantCluster
	// OrphansDependents is true of --cascade=orphan.
	OrphansDependents bool
	// NamespaceTerminating is true if the namespace is being deleted, which takes the Cluster whatever is decided here.
	NamespaceTerminating bool
	User                 User
}

// DeleteCluster validates a delete of a TenantCluster.
func DeleteCluster(req ClusterDeletion) field.ErrorList {
	var v verdict
	switch tenant := req.Tenant; {
	case req.NamespaceTerminating, tenant.DeletionTimestamp != nil, snapshot.IsMoving(tenant):
	case isProtected(tenant):
		v.refuse(ReasonProtected, policyPath, "it is Protect: set it to Delete first")
	case req.OrphansDependents && !isOrphan(tenant):
		v.refuse(ReasonProtected, policyPath, "--cascade=orphan would not keep the cluster: set deletionPolicy to Orphan, then delete")
	case !hasFinalizer(tenant) && req.User.isForbidden(v1.VerbManageMachines):
		v.refuse(ReasonVerb, finalizersPath, "a delete before Tenantry has added its finalizer %s: try again in a moment", needsManageMachines)
	}
	return v.errs
}

// DeleteInfrastructure validates a delete of an infrastructure cluster in a namespace that is being deleted. Kubernetes
// deletes all kinds at once there, and a provider cannot delete machines whose infrastructure cluster was deleted.
// The namespace's controller tries again after a refusal.
func DeleteInfrastructure(observed *snapshot.Observed) field.ErrorList {
	var v verdict
	if observed.CurrentNodes() > 0 {
		v.refuse(ReasonInUse, namePath, "the cluster still has Machines, which would be stranded without this object: it is deleted after them")
	}
	return v.errs
}
