package e2e

import (
	"context"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// readyMachines follows a namespace's workers in the order of the API server's events. A Machine counts from when it
// is first Ready until its deletion begins.
type readyMachines struct {
	mutex  sync.Mutex
	ready  map[string]sets.Set[string]
	losses []loss
}

// loss is the deletion of a ready Machine, with the number that its pool had left.
type loss struct {
	lineage string
	left    int
}

func watchReadyMachines(ctx context.Context, namespace string) *readyMachines {
	GinkgoHelper()
	r := &readyMachines{ready: map[string]sets.Set[string]{"web": {}, "batch": {}}}
	informers, err := cache.New(management.Config, cache.Options{Scheme: localcluster.Scheme, DefaultNamespaces: map[string]cache.Config{namespace: {}}})
	Expect(err).NotTo(HaveOccurred())
	informer, err := informers.GetInformer(ctx, &clusterv1.Machine{})
	Expect(err).NotTo(HaveOccurred())
	Expect(informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { r.observe(object, false) },
		UpdateFunc: func(_, object any) { r.observe(object, false) },
		DeleteFunc: func(object any) { r.observe(object, true) },
	})).Error().NotTo(HaveOccurred())
	go func() {
		defer GinkgoRecover()
		Expect(informers.Start(ctx)).To(Succeed())
	}()
	return r
}

func (r *readyMachines) observe(object any, deleted bool) {
	if tombstone, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	machine := object.(*clusterv1.Machine)
	name := lineage(machine.Labels[tenancyv1.PoolLabel])
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch pool := r.ready[name]; {
	case pool == nil: // The control plane.
	case deleted || machine.DeletionTimestamp != nil:
		if pool.Has(machine.Name) {
			r.losses = append(r.losses, loss{name, pool.Delete(machine.Name).Len()})
		}
	case meta.IsStatusConditionTrue(machine.Status.Conditions, clusterv1.MachineReadyCondition):
		pool.Insert(machine.Name)
	}
}

func (r *readyMachines) count(lineage string) int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.ready[lineage].Len()
}

func (r *readyMachines) takeLosses() []loss {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	losses := r.losses
	r.losses = nil
	return losses
}
