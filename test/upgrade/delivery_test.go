package upgrade

import (
	"context"
	"crypto/sha256"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// recordDelivery writes to a cluster's binding what Cluster API does once it has applied the cluster's one add-on.
// An in-memory API server lacks kinds such as claims, so Cluster API itself cannot deliver them.
func recordDelivery(ctx context.Context, c client.Client, tenant *tenancyv1.TenantCluster) {
	GinkgoHelper()
	binding := &addonsv1.ClusterResourceSetBinding{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.Namespace, Name: tenant.Name}}
	Eventually(fixtures.Live(ctx, c, binding)).Should(HaveField("Spec.Bindings", HaveLen(1)))
	sets := &addonsv1.ClusterResourceSetList{}
	Expect(c.List(ctx, sets, fixtures.OfCluster(tenant)...)).To(Succeed())
	Expect(sets.Items).To(HaveLen(1))

	var records []addonsv1.ResourceBinding
	for _, ref := range sets.Items[0].Spec.Resources {
		secret := &corev1.Secret{}
		Expect(c.Get(ctx, client.ObjectKey{Namespace: tenant.Namespace, Name: ref.Name}, secret)).To(Succeed())
		hash := fmt.Sprintf("sha256:%x", sha256.Sum256(secret.Data["manifest"]))
		records = append(records, addonsv1.ResourceBinding{ResourceRef: ref, Hash: hash, Applied: new(true), LastAppliedTime: metav1.Now()})
	}
	Expect(fixtures.Edit(ctx, c, binding, func(b *addonsv1.ClusterResourceSetBinding) { b.Spec.Bindings[0].Resources = records })).To(Succeed())
}
