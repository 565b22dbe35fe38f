package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// event is one write. All kinds here share one etcd, so resource versions put writes in their true order.
type event struct {
	version uint64
	seen    time.Time
	object  client.Object
	gone    bool
}

// history is every write to a spec that bears on a count or a limit, as the watches reported it.
type history struct {
	// scaling is held shared by each scale by hand until its version is noted, and exclusively by check.
	scaling sync.RWMutex
	mutex   sync.Mutex
	events  []event
	manual  sets.Set[string]

	growths, moves, underQuota int
}

func record(ctx context.Context, cluster *localcluster.Cluster) *history {
	h := &history{manual: sets.New[string]()}
	informers := startCache(ctx, cluster)
	for _, kind := range []client.Object{
		&tenancyv1.TenantProfile{}, &tenancyv1.NamespacedTenantProfile{}, &tenancyv1.TenantCluster{}, &tenancyv1.TenantQuota{},
		&clusterv1.MachineDeployment{}, &controlplanev1.KubeadmControlPlane{},
	} {
		script.Must(script.Must(informers.GetInformer(ctx, kind)).AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc: func(object any) { h.add(object, false) },
			UpdateFunc: func(before, after any) {
				if before.(client.Object).GetGeneration() != after.(client.Object).GetGeneration() || bearsOnQuota(before.(client.Object), after.(client.Object)) {
					h.add(after, false)
				}
			},
			DeleteFunc: func(object any) { h.add(object, true) },
		}))
	}
	return h
}

// startCache runs a cache until the context ends. A kind is listed when it is first asked for.
func startCache(ctx context.Context, cluster *localcluster.Cluster) cache.Cache {
	informers := script.Must(cache.New(cluster.Config, cache.Options{Scheme: localcluster.Scheme, DefaultTransform: cache.TransformStripManagedFields()}))
	// A cache that cannot start never syncs, and that is checked.
	go func() { _ = informers.Start(ctx) }()
	Expect(informers.WaitForCacheSync(ctx)).To(BeTrue(), "the watches did not start")
	return informers
}

// add panics on the tombstone of a watch that broke off: the history would have a hole.
func (h *history) add(written any, gone bool) {
	object := written.(client.Object)
	version := script.Must(strconv.ParseUint(object.GetResourceVersion(), 10, 64))
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.events = append(h.events, event{version, time.Now(), object, gone})
}

// byHand runs a scale of the soak's own, and notes the resource version that it wrote.
func (h *history) byHand(scale func() (version string, err error)) error {
	h.scaling.RLock()
	defer h.scaling.RUnlock()
	version, err := scale()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.manual.Insert(version)
	return err
}

// check replays the history against the rules. The last moment waits for a later check, as one watch may lag another.
func (h *history) check() {
	h.scaling.Lock()
	defer h.scaling.Unlock()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	slices.SortFunc(h.events, func(a, b event) int { return cmp.Compare(a.version, b.version) })
	r := newReplay(h.manual)
	for _, e := range h.events {
		if time.Since(e.seen) < watchLag {
			break
		}
		script.Check(r.step(e))
	}
	h.growths, h.moves, h.underQuota = r.growths, r.moves, r.quota.growths
}

const watchLag = 2 * time.Second

// checkAll waits until the history has stood still, and replays the whole of it.
func (h *history) checkAll(ctx context.Context) {
	Eventually(ctx, func() time.Duration {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		return time.Since(slices.MaxFunc(h.events, func(a, b event) int { return a.seen.Compare(b.seen) }).seen)
	}).Should(BeNumerically(">", watchLag))
	h.check()
}
