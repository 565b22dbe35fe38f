package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

const orphan, protect = `deletionPolicy: Orphan`, `deletionPolicy: Protect`

func deleting(t *v1.TenantCluster) *v1.TenantCluster {
	t.DeletionTimestamp = &metav1.Time{}
	return t
}

func moving(t *v1.TenantCluster) *v1.TenantCluster {
	t.Annotations = map[string]string{clusterctlv1.DeleteForMoveAnnotation: ""}
	return t
}

func noFinalizer(t *v1.TenantCluster) *v1.TenantCluster {
	t.Finalizers = nil
	return t
}

var _ = DescribeTable("Letting a cluster go needs manage-machines", func(req admit.ClusterRequest, field string) {
	Expect(verdict(admit.Cluster(req))).To(refused(field, "manage-machines"))
	req.User = holding(v1.VerbManageMachines)
	Expect(verdict(admit.Cluster(req))).To(admitted())
},
	Entry("by Orphan from the start", creating(tenant(orphan), profile()), "spec.deletionPolicy"),
	Entry("by Orphan later", updating(tenant(), tenant(orphan), profile()), "spec.deletionPolicy"),
	Entry("by Orphan in mid-deletion", updating(deleting(tenant()), deleting(tenant(orphan)), profile()), "spec.deletionPolicy"),
	Entry("by Protect in mid-deletion", updating(deleting(tenant()), deleting(tenant(protect)), profile()), "spec.deletionPolicy"),
	Entry("by the mark of a move", updating(tenant(), moving(tenant()), profile()), "delete-for-move"),
	Entry("by taking the finalizer off", updating(deleting(tenant()), noFinalizer(deleting(tenant())), profile()), "metadata.finalizers"),
)

var _ = It("lets a tenant edit a cluster that the platform team set to Orphan", func() {
	judgeCluster(updating(tenant(orphan), tenant(orphan, pools(1, 2)), profile()), admitted())
})

var _ = It("keeps the profile of a cluster that is being deleted, since that says who may log in", func() {
	judgeCluster(updating(deleting(tenant(`profile: other`)), deleting(tenant()), profile()), refused("spec.profile", "being deleted", "keep other"))
})

var _ = It("lets a tenant protect a cluster that is not being deleted", func() {
	judgeCluster(updating(tenant(), tenant(protect), profile()), admitted())
})

var _ = DescribeTable("A delete of a TenantCluster", func(req admit.ClusterDeletion, want types.GomegaMatcher) {
	Expect(verdict(admit.DeleteCluster(req), nil)).To(want)
},
	Entry("is a tenant's right", admit.ClusterDeletion{Tenant: tenant(), User: holding()}, admitted()),
	Entry("is refused under Protect, whoever asks", admit.ClusterDeletion{Tenant: tenant(protect), User: holding(v1.VerbManageMachines)}, refused("Protect")),
	Entry("passes Protect in a move", admit.ClusterDeletion{Tenant: moving(tenant(protect))}, admitted()),
	Entry("passes all with its namespace", admit.ClusterDeletion{Tenant: noFinalizer(tenant(protect)), NamespaceTerminating: true, User: holding()}, admitted()),
	Entry("may be repeated", admit.ClusterDeletion{Tenant: noFinalizer(deleting(tenant(protect))), User: holding()}, admitted()),
	Entry("points from --cascade=orphan to Orphan", admit.ClusterDeletion{Tenant: tenant(), OrphansDependents: true}, refused("set deletionPolicy to Orphan")),
	Entry("takes --cascade=orphan under Orphan", admit.ClusterDeletion{Tenant: tenant(orphan), OrphansDependents: true}, admitted()),
	Entry("waits for the finalizer", admit.ClusterDeletion{Tenant: noFinalizer(tenant()), User: holding()}, refused("manage-machines")),
	Entry("need not wait with the verb", admit.ClusterDeletion{Tenant: noFinalizer(tenant()), User: holding(v1.VerbManageMachines)}, admitted()),
)
