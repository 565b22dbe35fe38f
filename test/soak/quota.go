package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// changeQuota sets bounds near what the clusters of a namespace come to, or deletes them.
func (w *world) changeQuota(ctx context.Context, random *rand.Rand, tenant *tenancyv1.TenantCluster) error {
	nodes := 5*perNamespace + random.IntN(3*perNamespace)
	quota := fixtures.Quota(tenant.Namespace, fmt.Sprint("nodes=", nodes), fmt.Sprint("cpu=", 2*nodes+random.IntN(nodes)))
	if random.IntN(5) == 0 {
		return w.Client.Delete(ctx, quota)
	}
	err := fixtures.Edit(ctx, w.Client, quota.DeepCopy(), func(live *tenancyv1.TenantQuota) { live.Spec = quota.Spec })
	if apierrors.IsNotFound(err) {
		return w.Client.Create(ctx, quota)
	}
	return err
}

// createPastQuota deletes a quota that the neighbours have filled, so that the next try succeeds.
func (w *world) createPastQuota(ctx context.Context, tenant *tenancyv1.TenantCluster) error {
	err := w.Client.Create(ctx, tenant.DeepCopy())
	if err != nil && strings.Contains(err.Error(), "TenantQuota") {
		_ = w.Client.Delete(ctx, fixtures.Quota(tenant.Namespace)) // If that fails, so does the next try.
	}
	return err
}

// bearsOnQuota is true of the writes that change no spec, and that the quota's rule must see.
func bearsOnQuota(before, after client.Object) bool {
	_, isQuota := after.(*tenancyv1.TenantQuota)
	return isQuota || before.GetAnnotations()[tenancyv1.CapacityAnnotation] != after.GetAnnotations()[tenancyv1.CapacityAnnotation]
}

// amounts are nodes and CPUs.
type amounts [2]int64

var unbounded = amounts{noLimit, noLimit}

// group is a pool or a control plane. It has no CPUs until its capacity is recorded.
type group struct {
	cluster        client.ObjectKey
	replicas, cpus int64
}

func (g group) amounts() amounts { return amounts{g.replicas, g.replicas * g.cpus} }

// quotaReplay is a plain model of quotas. It shares no code with the manager.
type quotaReplay struct {
	// bounds are unbounded while a namespace has no quota that is Ready.
	bounds map[string]timeline[amounts]
	groups map[types.UID]group
	// growths are those that were under a quota.
	growths int
}

func (r *replay) stepQuota(e event, gone bool) error {
	q := &r.quota
	if q.bounds == nil {
		q.bounds, q.groups = map[string]timeline[amounts]{}, map[types.UID]group{}
	}
	var replicas *int32
	switch object := e.object.(type) {
	case *tenancyv1.TenantQuota:
		bounds := unbounded
		if !gone && meta.IsStatusConditionTrue(object.Status.Conditions, tenancyv1.ReadyCondition) {
			bounds = amounts{new(object.Spec.Hard[tenancyv1.ResourceNodes]).Value(), object.Spec.Hard.Cpu().Value()}
		}
		q.bounds[object.Namespace] = q.bounds[object.Namespace].then(e.seen, bounds)
		return nil
	case *controlplanev1.KubeadmControlPlane:
		replicas = object.Spec.Replicas
	case *clusterv1.MachineDeployment:
		replicas = object.Spec.Replicas
	default:
		return nil
	}

	was := q.groups[e.object.GetUID()]
	if delete(q.groups, e.object.GetUID()); gone {
		return nil
	}
	var capacity corev1.ResourceList
	_ = json.Unmarshal([]byte(e.object.GetAnnotations()[tenancyv1.CapacityAnnotation]), &capacity) // It may have none.
	now := group{client.ObjectKey{Namespace: e.object.GetNamespace(), Name: e.object.GetLabels()[clusterv1.ClusterNameLabel]}, int64(ptr.Deref(replicas, 1)), capacity.Cpu().Value()}
	if q.groups[e.object.GetUID()] = now; was.cpus == 0 {
		was.cpus = now.cpus
	}
	// What outlives its TenantCluster for a moment is under no quota.
	if slices.Contains(r.specs[now.cluster].lately(e.seen, nil), nil) && r.manual.Has(e.object.GetResourceVersion()) {
		return nil
	}
	return r.checkQuota(e, was, now)
}

func (r *replay) checkQuota(e event, was, now group) error {
	q := &r.quota
	for i, resource := range []string{"nodes", "CPUs"} {
		var bound, sum int64
		for _, bounds := range q.bounds[now.cluster.Namespace].lately(e.seen, unbounded) {
			bound = max(bound, bounds[i])
		}
		if bound == noLimit || now.amounts()[i] <= was.amounts()[i] {
			continue
		}
		for _, g := range q.groups {
			if specs := r.specs[g.cluster]; g.cluster.Namespace == now.cluster.Namespace && len(specs) > 0 && specs[len(specs)-1].value != nil {
				sum += g.amounts()[i]
			}
		}
		if sum > bound {
			return fmt.Errorf("%s/%s grew at resource version %d, which gave the namespace %d %s under a quota of %d",
				now.cluster.Namespace, e.object.GetName(), e.version, sum, resource, bound)
		}
		if resource == "CPUs" {
			q.growths++
		}
	}
	return nil
}
