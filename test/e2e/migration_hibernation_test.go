package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = It("A hibernated cluster wakes with its counts after kills, a clusterctl move and a restore", Label("hibernation"), Serial, func(ctx context.Context) {
	tenant, sizes := withEveryKindOfCount(ctx)
	// killedWhile kills the manager once it has written to the first pool.
	killedWhile := func(edit func() error) {
		GinkgoHelper()
		requests, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		Expect(edit()).To(Succeed())
		Eventually(requests.ManagerWrites).WithArguments(tenant.Namespace).WithPolling(time.Millisecond).
			Should(ContainElement(Satisfy(func(r localcluster.Request) bool { return r.Object.Resource == "machinedeployments" })))
		Expect(management.Manager.Kill()).To(Succeed())
		Expect(management.Manager.Start(ctx)).To(Succeed())
	}
	expectAsleep := func() {
		GinkgoHelper()
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeHibernated())
		Expect(machinesNow(ctx, tenant)).To(HaveLen(1))
		role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.Namespace, Name: tenancyv1.KubeconfigsRole}}
		Eventually(fixtures.Live(ctx, admin, role)).Should(HaveField("Rules", ConsistOf(HaveField("ResourceNames", ConsistOf("shop-kubeconfig")))))
	}

	killedWhile(func() error { return fixtures.SetAsleep(ctx, admin, tenant, true) })
	expectAsleep()
	moveToNewManagementCluster(ctx, tenant.Namespace)
	expectAsleep()
	restoreIntoNewManagementCluster(ctx, tenant)
	log := machineLog(ctx, admin, tenant.Namespace)
	finishRestore(ctx, tenant)
	expectAsleep()
	Expect(log()).To(BeEmpty())

	killedWhile(func() error { return fixtures.SetAsleep(ctx, admin, tenant, false) })
	expectAwake(ctx, tenant, sizes)
	Expect(log()).To(ConsistOf("+shop/fixed", "+shop/auto", "+shop/free", "+shop/free"))
})
