package main

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const machinesPerPool = 100

// measureMachines gives a fleet its Machines, and divides the growth of the manager's memory by their number.
//
// Each is a copy of a Machine that Cluster API's controllers brought up, under new names and UIDs. The copies go
// straight into etcd: the API server would give their managed fields to one writer, and take many times as long.
func measureMachines(ctx context.Context) {
	original := bringUpWorker(ctx)
	withCluster(ctx, localcluster.WithoutMachines(), func(cluster *localcluster.Cluster) {
		census := startCensus(ctx, cluster, dev)
		defer census.stop()
		profile, namespace := fixtures.Profile().Limit(machinesPerPool+1).Build(), newNamespace(ctx, cluster.Client, false)
		script.Check(cluster.Client.Create(ctx, profile))
		tenants := numbered(0, (*machines+machinesPerPool-1)/machinesPerPool, func(_ int, name string) client.Object {
			return fixtures.Tenant(namespace, name, profile.Name).ControlPlane(1).Pool("web", machinesPerPool).Build()
		})
		census.build(ctx, 1, tenants...)
		var sets []*unstructured.Unstructured
		for _, tenant := range tenants {
			set := original.setOf(script.Must(fixtures.Pool(ctx, cluster.Client, tenant.(*tenancyv1.TenantCluster), "web")()), machinesPerPool)
			script.Check(cluster.Store(ctx, set))
			sets = append(sets, set)
		}
		served := countMachines(ctx, census)
		before := memoryAtRest(ctx, cluster)

		for i := range *machines {
			script.Check(cluster.Store(ctx, original.machineOf(sets[i/machinesPerPool])))
			// The API server ends a watch that falls far behind, and the manager would list again.
			if stored := i + 1; stored%machinesPerPool == 0 || stored == *machines {
				Eventually(ctx, served.Load).WithPolling(10 * time.Millisecond).Should(BeEquivalentTo(stored))
			}
		}
		after := memoryAtRest(ctx, cluster)
		keepHeapProfile(ctx, cluster, "machines")
		each := func(now, was float64) figure { return median((now - was) / 1024 / float64(*machines)) }
		at := fmt.Sprintf(" a Machine, %d of them", *machines)
		results.add(
			absolute("Live heap"+at, "KiB", each(after.heap, before.heap), 4),
			absolute("Resident memory"+at, "KiB", each(after.resident, before.resident), 4),
		)

		// A manager is ready only once it has every Machine, so this shows that the figures above lack none.
		script.Check(cluster.Manager.Restart(ctx))
		again := memoryAtRest(ctx, cluster)
		say("machines: after a restart, %.2f KiB of live heap and %.2f KiB resident for each",
			each(again.heap, before.heap).Value, each(again.resident, before.resident).Value)
	})
}

func countMachines(ctx context.Context, census *census) *atomic.Int64 {
	count, kind := &atomic.Int64{}, &metav1.PartialObjectMetadata{}
	kind.SetGroupVersionKind(clusterv1.GroupVersion.WithKind("Machine"))
	script.Must(script.Must(census.cache.GetInformer(ctx, kind)).AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { count.Add(1) }, DeleteFunc: func(any) { count.Add(-1) },
	}))
	return count
}

// worker is a Machine of a pool, with its MachineSet, and the Machine of its cluster's control plane.
type worker struct{ machine, set, controlPlaneMachine *unstructured.Unstructured }

func bringUpWorker(ctx context.Context) (w worker) {
	withCluster(ctx, localcluster.FullStack(), func(cluster *localcluster.Cluster) {
		tenant := tenantrySide(ctx, cluster.Client, dev, watched(false)).cluster(fixtures.UniqueName("original"))
		script.Check(cluster.Client.Create(ctx, tenant))
		Eventually(ctx, fixtures.Live(ctx, cluster.Client, tenant)).Should(fixtures.BeReady())
		firstOf := func(kind, label string) *unstructured.Unstructured {
			list := &unstructured.UnstructuredList{}
			list.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(kind))
			script.Check(cluster.Client.List(ctx, list, client.HasLabels{label}))
			Expect(list.Items).NotTo(BeEmpty())
			return &list.Items[0]
		}
		const ofPool = clusterv1.MachineDeploymentNameLabel
		Eventually(ctx, fixtures.Live(ctx, cluster.Client, firstOf("Machine", ofPool))).Should(fixtures.HaveCondition(clusterv1.MachineAvailableCondition, metav1.ConditionTrue))
		w = worker{firstOf("Machine", ofPool), firstOf("MachineSet", ofPool), firstOf("Machine", clusterv1.MachineControlPlaneLabel)}
	})
	say("machines: the original is %d bytes of JSON", len(script.Must(w.machine.MarshalJSON())))
	return w
}

func (w worker) setOf(pool *clusterv1.MachineDeployment, replicas int64) *unstructured.Unstructured {
	owner := metav1.GetControllerOf(w.set)
	set := copyOf(w.set, pool, owner.Name, pool.Name, string(owner.UID), string(pool.UID))
	for _, count := range [][]string{{"spec", "replicas"}, {"status", "replicas"}} {
		script.Check(unstructured.SetNestedField(set.Object, replicas, count...))
	}
	return set
}

func (w worker) machineOf(set *unstructured.Unstructured) *unstructured.Unstructured {
	return copyOf(w.machine, set,
		w.machine.GetName(), set.GetName()+"-"+rand.String(8), w.set.GetName(), set.GetName(), string(w.set.GetUID()), string(set.GetUID()),
		metav1.GetControllerOf(w.set).Name, metav1.GetControllerOf(set).Name)
}

// copyOf moves an object to the cluster of another. renames are pairs of an old and a new text, the longest name first.
func copyOf(original *unstructured.Unstructured, beside client.Object, renames ...string) *unstructured.Unstructured {
	renames = append(renames, original.GetNamespace(), beside.GetNamespace(),
		original.GetLabels()[clusterv1.ClusterNameLabel], beside.GetLabels()[clusterv1.ClusterNameLabel])
	object := &unstructured.Unstructured{}
	script.Check(object.UnmarshalJSON([]byte(strings.NewReplacer(renames...).Replace(string(script.Must(original.MarshalJSON()))))))
	object.SetUID(uuid.NewUUID())
	return object
}
