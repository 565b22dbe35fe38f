package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// census counts built objects as they appear, by watches, so that waiting for them costs no request.
type census struct {
	cache  cache.Cache
	client client.Client
	kinds  []schema.GroupVersionKind
	stop   func()

	mutex  sync.Mutex
	counts map[tally]int
}

type tally struct {
	cluster client.ObjectKey
	kind    string
}

func startCensus(ctx context.Context, cluster *localcluster.Cluster, of class) *census {
	ctx, stop := context.WithCancel(ctx)
	options := cache.Options{Scheme: localcluster.Scheme, DefaultTransform: cache.TransformStripManagedFields()}
	c := &census{cache: script.Must(cache.New(cluster.Config, options)), client: cluster.Client, kinds: of.kinds, stop: stop, counts: map[tally]int{}}
	for _, kind := range c.kinds {
		object := &metav1.PartialObjectMetadata{}
		object.SetGroupVersionKind(kind)
		script.Must(script.Must(c.cache.GetInformer(ctx, object)).AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(added any) {
			key := client.ObjectKeyFromObject(added.(client.Object))
			if kind.Kind != clusterv1.ClusterKind {
				key.Name = added.(client.Object).GetLabels()[clusterv1.ClusterNameLabel]
			}
			c.mutex.Lock()
			defer c.mutex.Unlock()
			c.counts[tally{key, kind.Kind}]++
		}}))
	}
	// A cache that cannot start never syncs, and that is checked.
	go func() { _ = c.cache.Start(ctx) }()
	Expect(c.cache.WaitForCacheSync(ctx)).To(BeTrue(), "the watches did not start")
	return c
}

// build creates clusters with so many pools each, and returns the time until all their objects exist.
func (c *census) build(ctx context.Context, pools int, clusters ...client.Object) time.Duration {
	return c.buildWith(ctx, 10, c.create, pools, clusters)
}

// create tries again after a timeout of the API server or a webhook, so that one stall does not end a long measure.
func (c *census) create(ctx context.Context, cluster client.Object) error {
	err := c.client.Create(ctx, cluster)
	for range 3 {
		if !apierrors.IsInternalError(err) && !apierrors.IsTimeout(err) {
			break
		}
		say("Creating %s again: %v", cluster.GetName(), err)
		err = client.IgnoreAlreadyExists(c.client.Create(ctx, cluster))
	}
	return err
}

// buildWith is build with so many creators at once, and their way to create one cluster.
func (c *census) buildWith(ctx context.Context, atOnce int, create func(context.Context, client.Object) error, pools int, clusters []client.Object) time.Duration {
	start := time.Now()
	creators, creating := errgroup.WithContext(ctx)
	creators.SetLimit(atOnce)
	for _, cluster := range clusters {
		creators.Go(func() error { return create(creating, cluster) })
	}
	script.Check(creators.Wait())
	Eventually(ctx, func() error {
		for ; len(clusters) > 0; clusters = clusters[1:] {
			if err := c.complete(client.ObjectKeyFromObject(clusters[0]), pools); err != nil {
				return err
			}
		}
		return nil
	}).WithPolling(5 * time.Millisecond).WithTimeout(2*time.Minute + time.Duration(len(clusters))*time.Second).Should(Succeed())
	return time.Since(start)
}

func (c *census) complete(cluster client.ObjectKey, pools int) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, kind := range c.kinds {
		want := 1
		if kind.Kind == "MachineDeployment" {
			want = pools
		}
		if c.counts[tally{cluster, kind.Kind}] < want {
			return fmt.Errorf("the cluster %s lacks a %s", cluster, kind.Kind)
		}
	}
	return nil
}

// objects is the number of objects that have been built for a cluster.
func (c *census) objects(cluster client.Object) (sum int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, kind := range c.kinds {
		sum += c.counts[tally{client.ObjectKeyFromObject(cluster), kind.Kind}]
	}
	return sum
}

// numbered makes the clusters from one number up to, but not with, another.
func numbered(from, to int, cluster func(number int, name string) client.Object) (clusters []client.Object) {
	for i := from; i < to; i++ {
		clusters = append(clusters, cluster(i, fmt.Sprintf("c%04d", i)))
	}
	return clusters
}

func (s side) clusters(count int) []client.Object {
	return numbered(0, count, func(_ int, name string) client.Object { return s.cluster(name) })
}
