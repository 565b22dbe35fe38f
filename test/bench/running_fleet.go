package main

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const (
	runningPoolSize = 3
	// runningMachines are those of one cluster, with its control plane's.
	runningMachines = 1 + fleetPools*runningPoolSize
)

// runningFleet is many Ready clusters of one class, with their MachineSets, Machines and Secrets. The manager builds them, a stand-in
// writes their status, and the machines are copies of ones that Cluster API brought up.
type runningFleet struct {
	*localcluster.Cluster
	class      class
	original   worker
	namespaces []string
	// profile and tenants are as a file would declare them.
	profile *tenancyv1.TenantProfile
	tenants []client.Object
}

func newRunningFleet(ctx context.Context, cluster *localcluster.Cluster, k class, original worker) *runningFleet {
	f := &runningFleet{Cluster: cluster, class: k, original: original, profile: k.profile()}
	f.profile.Spec.Limits.MaxNodesTotal = new(int32(2 * runningMachines))
	script.Check(f.Client.Create(ctx, f.profile.DeepCopy()))
	return f
}

func (f *runningFleet) measure(name string) string {
	return fmt.Sprintf("%s, %d clusters, class %s", name, len(f.tenants), f.class.name)
}

// tenant is the class's cluster, with its one pool three times.
func (f *runningFleet) tenant(number int) *tenancyv1.TenantCluster {
	tenant := f.class.tenant(f.namespaces[number / *perNamespace], fmt.Sprintf("c%04d", number), f.profile.Name).(*tenancyv1.TenantCluster)
	tenant.Spec.Workers[0].Replicas = new(int32(runningPoolSize))
	for i := 1; i < fleetPools; i++ {
		pool := tenant.Spec.Workers[0].DeepCopy()
		pool.Name += fmt.Sprint(i)
		tenant.Spec.Workers = append(tenant.Spec.Workers, *pool)
	}
	return tenant
}

// editedProfile replaces the machines of every cluster, as a new image would.
func (f *runningFleet) editedProfile() *tenancyv1.TenantProfile {
	profile := f.profile.DeepCopy()
	f.class.changeMachines(&profile.Spec)
	return profile
}

// growTo leaves no watch of its own running, so that none takes part in a timing.
func (f *runningFleet) growTo(ctx context.Context, size int) {
	census := startCensus(ctx, f.Cluster, f.class)
	defer census.stop()
	for len(f.namespaces)**perNamespace < size {
		f.namespaces = append(f.namespaces, newNamespace(ctx, f.Client, false))
	}
	var added []client.Object
	for number := len(f.tenants); number < size; number++ {
		f.tenants = append(f.tenants, f.tenant(number))
		added = append(added, f.tenant(number))
	}
	census.build(ctx, fleetPools, added...)
	say("interfaces: %d clusters are built", size)

	served := countMachines(ctx, census)
	for i, tenant := range added {
		f.storeMachines(ctx, tenant.(*tenancyv1.TenantCluster))
		f.createSecrets(ctx, tenant)
		// The API server ends a watch that falls far behind, and the manager would list again.
		stored := (size - len(added) + i + 1) * runningMachines
		Eventually(ctx, served.Load).WithPolling(time.Millisecond).Should(BeEquivalentTo(stored))
	}

	standIn := script.Must(fixtures.StartStandIn(f.Config, ""))
	defer standIn.Stop()
	for _, tenant := range added {
		Eventually(ctx, fixtures.Live(ctx, f.Client, tenant)).WithTimeout(time.Minute + time.Duration(size)*time.Second).Should(fixtures.BeReady())
	}
	settle(ctx, f.Cluster)
	say("interfaces: %d clusters are Ready", size)
}

func (f *runningFleet) storeMachines(ctx context.Context, tenant *tenancyv1.TenantCluster) {
	for _, pool := range script.Must(fixtures.MachineDeployments(ctx, f.Client, tenant)()) {
		set := f.original.setOf(&pool, runningPoolSize)
		// With the original's templates and pool, the MachineSet would seem to be outdated.
		spec := script.Must(runtime.DefaultUnstructuredConverter.ToUnstructured(&pool.Spec.Template.Spec))
		script.Check(unstructured.SetNestedMap(set.Object, spec, "spec", "template", "spec"))
		copies := []*unstructured.Unstructured{set}
		for range runningPoolSize {
			copies = append(copies, f.original.machineOf(set))
		}
		for _, object := range copies {
			object.SetLabels(labels.Merge(object.GetLabels(), pool.Spec.Template.Labels))
			script.Check(f.Store(ctx, object))
		}
	}

	owner := metav1.GetControllerOf(f.original.controlPlaneMachine)
	controlPlane := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: owner.APIVersion, Kind: owner.Kind}}
	script.Check(f.Client.Get(ctx, client.ObjectKeyFromObject(tenant), controlPlane))
	script.Check(f.Store(ctx, copyOf(f.original.controlPlaneMachine, controlPlane, string(owner.UID), string(controlPlane.UID))))
}

// createSecrets gives a cluster those of kubeadm's control plane, and one of bootstrap data for each Machine. They are
// empty, since the manager caches no Secret's data.
func (f *runningFleet) createSecrets(ctx context.Context, tenant client.Object) {
	suffixes := []string{"kubeconfig", "ca", "etcd", "sa", "proxy"}
	for range runningMachines {
		suffixes = append(suffixes, rand.String(24))
	}
	var creates errgroup.Group
	for _, suffix := range suffixes {
		creates.Go(func() error {
			return f.Client.Create(ctx, &corev1.Secret{Type: clusterv1.ClusterSecretType, ObjectMeta: metav1.ObjectMeta{
				Namespace: tenant.GetNamespace(), Name: tenant.GetName() + "-" + suffix, Labels: map[string]string{clusterv1.ClusterNameLabel: tenant.GetName()},
			}})
		})
	}
	script.Check(creates.Wait())
}

// recordMemory has its bound on the line through the two targets: 400 MiB at 2,000 clusters, and 1 GiB at 10,000.
func (f *runningFleet) recordMemory(ctx context.Context) {
	heap := memoryAtRest(ctx, f.Cluster).heap
	keepHeapProfile(ctx, f.Cluster, fmt.Sprint("running-", f.class.name, "-", len(f.tenants)))
	bound := 400 + (1024-400)*float64(len(f.tenants)-2000)/(10000-2000)
	results.add(
		absolute(f.measure("Peak resident memory"), "MiB", median(f.Manager.PeakResident()/mebibyte), bound),
		absolute(f.measure("Live heap"), "MiB", median(heap/mebibyte), bound).withoutTarget(),
	)
}

// addWideClusters adds paused ones, of which nothing is built: that would take many minutes.
func (f *runningFleet) addWideClusters(ctx context.Context, count int) {
	for number := range count {
		tenant := f.class.tenant(f.namespaces[0], fmt.Sprint("wide-", number), f.profile.Name).(*tenancyv1.TenantCluster)
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, clusterv1.PausedAnnotation, "true")
		pool := tenant.Spec.Workers[0]
		pool.Replicas = new(int32(0))
		pool.FailureDomains = wideDomainNames()
		tenant.Spec.Workers = nil
		for i := range widePools {
			pool.Name = fmt.Sprint("pool-", i)
			tenant.Spec.Workers = append(tenant.Spec.Workers, pool)
		}
		script.Check(f.Client.Create(ctx, tenant))
	}
	settle(ctx, f.Cluster)
}
