package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// change is something that a tenant, an autoscaler or the platform team may do to a cluster.
type change struct {
	name   string
	weight int
	make   func(w *world, ctx context.Context, random *rand.Rand, tenant *tenancyv1.TenantCluster) error
}

const (
	editCount = "edit a pool's count"
	scaleAll  = "scale all pools at once"
)

// optionalPools come and go. Every cluster keeps its pool a.
var optionalPools = []string{"b", "c", "d"}

var changes = []change{
	{editCount, 20, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		setCount(random, &spec.Workers[random.IntN(len(spec.Workers))])
	})},
	{"edit the control plane", 5, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		spec.ControlPlane.Replicas = pick(random, []*int32{nil, new(int32(1)), new(int32(3))})
	})},
	{"add or remove a pool", 8, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		pool := tenancyv1.Pool{Name: pick(random, optionalPools)}
		setCount(random, &pool)
		others := slices.DeleteFunc(slices.Clone(spec.Workers), func(p tenancyv1.Pool) bool { return p.Name == pool.Name })
		if len(others) == len(spec.Workers) {
			others = append(others, pool)
		}
		spec.Workers = others
	})},
	{"rename a pool", 8, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		name, pool := pick(random, optionalPools), poolOf(spec, pick(random, optionalPools))
		if pool != nil && poolOf(spec, name) == nil {
			pool.Name = name
			setCount(random, pool)
		}
	})},
	{"edit a pool's machines", 8, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		pool := &spec.Workers[random.IntN(len(spec.Workers))]
		pool.MachineType = pick(random, []string{"small", "large"})
		pool.Labels = tenancyv1.Labels{"example.com/tier": tenancyv1.LabelValue(fmt.Sprint(random.IntN(3)))}
		pool.Deletion.NodeDrainTimeoutSeconds = pick(random, []*int32{nil, new(int32(60))})
	})},
	{"upgrade", 3, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		// Some are to a minor that the cluster then follows, and some are over two minors. Downgrades are refused.
		spec.Version = pick(random, []tenancyv1.Version{"v1.35", "v1.35.0", "v1.36", "v1.36.0"})
	})},
	{"ask for new machines", 3, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		spec.Workers[random.IntN(len(spec.Workers))].Rollout.After = pick(random, []metav1.Time{{}, metav1.Now()})
	})},
	{"edit a cluster's windows", 3, edit(func(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
		spec.MaintenanceWindows = pick(random, [][]tenancyv1.Window{nil, fixtures.WindowIn(0), fixtures.WindowIn(12 * time.Hour)})
	})},
	{"edit a patch's param", 3, edit(setTimeServer)},
	{"edit the add-on's source", 1, (*world).editAddonSource},
	{"hibernate or wake", 8, edit(sleepOrWake)},
	{"change a cluster's stage", 2, func(w *world, ctx context.Context, random *rand.Rand, tenant *tenancyv1.TenantCluster) error {
		stage := pick(random, []string{"dev", "prod"})
		return fixtures.Edit(ctx, w.Client, tenant.DeepCopy(), func(t *tenancyv1.TenantCluster) { metav1.SetMetaDataLabel(&t.ObjectMeta, fixtures.StageLabel, stage) })
	}},
	{"change the profile's rollout", 2, func(w *world, ctx context.Context, random *rand.Rand, _ *tenancyv1.TenantCluster) error {
		mutate := pick(random, []func(*tenancyv1.TenantProfileSpec){
			fixtures.Stages(time.Second, "dev"),
			func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.Scope = tenancyv1.RolloutScopeAllChanges },
			fixtures.MachinesScope,
			func(spec *tenancyv1.TenantProfileSpec) {
				spec.Versions = append(spec.Versions[:3], tenancyv1.ProfileVersion{Version: "v1.35.1"})
			},
		})
		return fixtures.Edit(ctx, w.Client, w.profile.DeepCopy(), func(p *tenancyv1.TenantProfile) { mutate(&p.Spec) })
	}},
	{"scale a pool", 18, onPool((*world).scale)},
	{scaleAll, 15, (*world).scaleAll},
	{"drift a pool's template", 5, onPool(func(w *world, ctx context.Context, _ *rand.Rand, pool *clusterv1.MachineDeployment) error {
		return w.Client.Patch(ctx, pool, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"template":{"spec":{"infrastructureRef":{"name":"drifted"}}}}}`)))
	})},
	{"delete a MachineDeployment", 3, onPool(func(w *world, ctx context.Context, _ *rand.Rand, pool *clusterv1.MachineDeployment) error {
		return w.Client.Delete(ctx, pool)
	})},
	{"change a namespace's limit", 6, (*world).changeNamespaceLimit},
	{"change a namespace's quota", 8, (*world).changeQuota},
	{"change the profile's limit", 1, func(w *world, ctx context.Context, random *rand.Rand, _ *tenancyv1.TenantCluster) error {
		limit := lowestLimit + 2 + random.Int32N(5)
		return fixtures.Edit(ctx, w.Client, w.profile.DeepCopy(), func(p *tenancyv1.TenantProfile) { p.Spec.Limits.MaxNodesTotal = &limit })
	}},
	{"delete a cluster", 2, func(w *world, ctx context.Context, _ *rand.Rand, tenant *tenancyv1.TenantCluster) error {
		return w.Client.Delete(ctx, tenant)
	}},
}

// edit changes a cluster's spec, or makes the cluster again if it has been deleted.
func edit(mutate func(*rand.Rand, *tenancyv1.TenantClusterSpec)) func(*world, context.Context, *rand.Rand, *tenancyv1.TenantCluster) error {
	return func(w *world, ctx context.Context, random *rand.Rand, tenant *tenancyv1.TenantCluster) error {
		err := fixtures.Edit(ctx, w.Client, tenant.DeepCopy(), func(live *tenancyv1.TenantCluster) { mutate(random, &live.Spec) })
		if apierrors.IsNotFound(err) {
			return w.Client.Create(ctx, tenant.DeepCopy())
		}
		return err
	}
}

func setCount(random *rand.Rand, pool *tenancyv1.Pool) {
	pool.Replicas, pool.Autoscaling = nil, nil
	switch minimum := random.Int32N(3); random.IntN(3) {
	case 0:
		pool.Replicas = new(random.Int32N(6))
	case 1:
		pool.Autoscaling = &tenancyv1.Autoscaling{Min: minimum, Max: minimum + 1 + random.Int32N(6)}
	}
}

// onPool acts on one of a cluster's MachineDeployments.
func onPool(act func(*world, context.Context, *rand.Rand, *clusterv1.MachineDeployment) error) func(*world, context.Context, *rand.Rand, *tenancyv1.TenantCluster) error {
	return func(w *world, ctx context.Context, random *rand.Rand, tenant *tenancyv1.TenantCluster) error {
		pools, err := w.pools(ctx, tenant)
		if err != nil {
			return err
		}
		return act(w, ctx, random, &pools[random.IntN(len(pools))])
	}
}

func (w *world) pools(ctx context.Context, tenant *tenancyv1.TenantCluster) ([]clusterv1.MachineDeployment, error) {
	pools, err := fixtures.MachineDeployments(ctx, w.Client, tenant)()
	if err == nil && len(pools) == 0 {
		err = apierrors.NewNotFound(schema.GroupResource{Resource: "pools"}, tenant.Name)
	}
	return pools, err
}

// scale is drift on a pool with a count, and an autoscaler's or an operator's right on any other.
func (w *world) scale(ctx context.Context, random *rand.Rand, pool *clusterv1.MachineDeployment) error {
	return w.history.byHand(func() (string, error) {
		scale := &autoscalingv1.Scale{}
		err := fixtures.Scale(ctx, w.Client, pool, random.Int32N(7), client.WithSubResourceBody(scale))
		return scale.ResourceVersion, err
	})
}

func (w *world) scaleAll(ctx context.Context, random *rand.Rand, tenant *tenancyv1.TenantCluster) error {
	pools, err := w.pools(ctx, tenant)
	if err != nil {
		return err
	}
	var racers errgroup.Group
	for i := range pools {
		own := rand.New(rand.NewPCG(random.Uint64(), 0))
		racers.Go(func() error { return w.scale(ctx, own, &pools[i]) })
	}
	return racers.Wait()
}

func (w *world) changeNamespaceLimit(ctx context.Context, random *rand.Rand, tenant *tenancyv1.TenantCluster) error {
	limit := fixtures.NamespacedLimit(tenant.Namespace, w.profile.Name, lowestLimit+random.Int32N(3))
	if random.IntN(4) == 0 {
		return w.Client.Delete(ctx, limit)
	}
	err := fixtures.Edit(ctx, w.Client, limit.DeepCopy(), func(live *tenancyv1.NamespacedTenantProfile) { live.Spec = limit.Spec })
	if apierrors.IsNotFound(err) {
		return w.Client.Create(ctx, limit)
	}
	return err
}
