package e2e

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/test/framework"
	"sigs.k8s.io/cluster-api/util"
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
	return describeMachineChanges(ctx, c, namespace, func(sign string, machine *clusterv1.Machine, _ map[string]*clusterv1.Machine) string {
		return sign + machine.Spec.ClusterName + "/" + cmp.Or(machine.Labels[tenancyv1.PoolLabel], "control-plane")
	})
}

// versionLog watches the Machines of a namespace with one cluster. The function that it returns gives the minors that ran
// after each Machine came or went, as "control plane [34 35], workers [34]".
func versionLog(ctx context.Context, namespace string) func() []string {
	GinkgoHelper()
	return describeMachineChanges(ctx, admin, namespace, func(_ string, _ *clusterv1.Machine, all map[string]*clusterv1.Machine) string {
		minors := map[bool]sets.Set[uint]{true: {}, false: {}}
		for _, machine := range all {
			minors[util.IsControlPlaneMachine(machine)].Insert(version.MustParse(machine.Spec.Version).Minor())
		}
		return fmt.Sprintf("control plane %v, workers %v", sets.List(minors[true]), sets.List(minors[false]))
	})
}

// describeMachineChanges collects a line for each Machine that comes (+) or goes (-). describe also gets those that then exist.
func describeMachineChanges(ctx context.Context, c client.WithWatch, namespace string,
	describe func(sign string, machine *clusterv1.Machine, all map[string]*clusterv1.Machine) string,
) func() []string {
	GinkgoHelper()
	list, all := &clusterv1.MachineList{}, map[string]*clusterv1.Machine{}
	Expect(c.List(ctx, list, client.InNamespace(namespace))).To(Succeed())
	for i := range list.Items {
		all[list.Items[i].Name] = &list.Items[i]
	}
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
			machine, _ := event.Object.(*clusterv1.Machine)
			switch event.Type {
			case watch.Added:
				all[machine.Name] = machine
				note(describe("+", machine, all))
			case watch.Deleted:
				delete(all, machine.Name)
				note(describe("-", machine, all))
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
