package e2e

import (
	"cmp"
	"context"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/test/framework"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// machinesNow are the UIDs of a cluster's Machines.
func machinesNow(ctx context.Context, tenant *tenancyv1.TenantCluster) sets.Set[types.UID] {
	GinkgoHelper()
	uids, err := fixtures.MachineUIDs(ctx, admin, tenant)()
	Expect(err).NotTo(HaveOccurred())
	return uids
}

// awaitReady waits until Tenantry calls the clusters Ready, and has Cluster API's test framework confirm it.
func awaitReady(ctx context.Context, tenants ...*tenancyv1.TenantCluster) {
	GinkgoHelper()
	for _, tenant := range tenants {
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
		framework.VerifyClusterAvailable(ctx, framework.VerifyClusterAvailableInput{Getter: admin, Namespace: tenant.Namespace, Name: tenant.Name})
	}
}

// machineLog watches a namespace's Machines from now on. The function that it returns gives what came and went,
// in order, as "+shop/web" or "-shop/control-plane".
func machineLog(ctx context.Context, c client.WithWatch, namespace string) func() []string {
	GinkgoHelper()
	list := &clusterv1.MachineList{}
	Expect(c.List(ctx, list, client.InNamespace(namespace))).To(Succeed())
	watcher, err := c.Watch(ctx, list, client.InNamespace(namespace), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(watcher.Stop)
	var mutex sync.Mutex
	var lines []string
	note := func(line string) {
		mutex.Lock()
		defer mutex.Unlock()
		lines = append(lines, line)
	}
	go func() {
		for event := range watcher.ResultChan() {
			sign := map[watch.EventType]string{watch.Added: "+", watch.Deleted: "-"}[event.Type]
			if machine, ok := event.Object.(*clusterv1.Machine); ok && sign != "" {
				note(sign + machine.Spec.ClusterName + "/" + cmp.Or(machine.Labels[tenancyv1.PoolLabel], "control-plane"))
			}
		}
		note("the watch ended")
	}()
	return func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(lines)
	}
}
