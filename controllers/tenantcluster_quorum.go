package controllers

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machines/status,verbs=patch

// guardQuorum needs no plan, since a health check also deletes the Machines of a stalled or paused TenantCluster.
// It comes before the writes that could have a Machine deleted, and its failure stops them.
func (r *TenantCluster) guardQuorum(ctx context.Context, tenant *v1.TenantCluster, observed *snapshot.Observed) (quorum.Decision, error) {
	notStarted, err := observe.NotStarted(ctx, r.Client, quorum.WithoutProviderID(observed.Machines))
	if err != nil {
		return quorum.Decision{}, err
	}
	decision := quorum.Decide(quorum.Input{Tenant: tenant, Observed: observed, NotStarted: notStarted, Now: r.now()})
	if err := r.writeQuorumGuard(ctx, tenant, decision); err != nil {
		return decision, writeError{err}
	}
	return decision, nil
}

func (r *TenantCluster) writeQuorumGuard(ctx context.Context, tenant *v1.TenantCluster, decision quorum.Decision) error {
	for _, machine := range decision.Hold {
		if err := r.annotateMachine(ctx, machine, v1.EtcdQuorumHookAnnotation, new(v1.FieldManager)); err != nil {
			return err
		}
	}
	if err := r.removeQuorumHooks(ctx, decision.Release); err != nil {
		return err
	}
	if decision.Identify != nil {
		return r.identifyMember(ctx, tenant, *decision.Identify)
	}
	if decision.Delete == nil {
		return nil
	}
	// The Machine that has just got its hook has a newer version, so its deletion is left to the next reconcile.
	if len(decision.Hold) > 0 || len(decision.Release) > 0 {
		return nil
	}
	if err := r.delete(ctx, decision.Delete.DeepCopy(), "it has no Node, and its control plane no longer asks for it"); err != nil {
		return err
	}
	r.events.Eventf(tenant, decision.Delete, corev1.EventTypeNormal, "MachineReplaced", "Delete",
		"Deleted Machine %s, which has no Node and is no longer asked for", decision.Delete.Name)
	return nil
}

// identifyMember gives a Machine that is being deleted the name of its etcd member as that of its Node, which is where
// KubeadmControlPlane looks. Cluster API tolerates that such a Node is missing. The next reconcile releases the Machine.
func (r *TenantCluster) identifyMember(ctx context.Context, tenant *v1.TenantCluster, member quorum.Member) error {
	if err := r.annotateMachine(ctx, member.Machine, v1.EtcdMemberAnnotation, &member.Name); err != nil {
		return err
	}
	machine := member.Machine.DeepCopy()
	machine.Status.NodeRef.Name = member.Name
	if err := r.Client.Status().Patch(ctx, machine, client.MergeFrom(member.Machine)); err != nil {
		return fmt.Errorf("setting status.nodeRef of Machine %s: %w", machine.Name, err)
	}
	log.FromContext(ctx).Info("Named the etcd member of a Machine that has no Node", "object", describe(machine), "member", member.Name)
	r.events.Eventf(tenant, machine, corev1.EventTypeNormal, "EtcdMemberIdentified", "Update",
		"Machine %s has no Node, and is deleted once KubeadmControlPlane has removed its etcd member %s", machine.Name, member.Name)
	return r.Cache.Await(ctx, machine)
}

// releaseMachinesOnDeletion leaves no hook that nothing would remove.
func (r *TenantCluster) releaseMachinesOnDeletion(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) error {
	machines, err := observe.ListMachines(ctx, reader, client.ObjectKeyFromObject(tenant))
	if err != nil {
		return err
	}
	return r.removeQuorumHooks(ctx, quorum.ReleaseOnDeletion(cluster, machines))
}

func (r *TenantCluster) removeQuorumHooks(ctx context.Context, machines []*clusterv1.Machine) error {
	for _, machine := range machines {
		if err := r.annotateMachine(ctx, machine, v1.EtcdQuorumHookAnnotation, nil); err != nil {
			return err
		}
	}
	return nil
}

// annotateMachine sets one annotation, or removes it if the value is nil. The cache does not keep the others, so the patch
// is not made by comparison. The status of a starting Machine keeps changing, so the guard is its UID alone.
func (r *TenantCluster) annotateMachine(ctx context.Context, machine *clusterv1.Machine, key string, value *string) error {
	var patch struct {
		Metadata struct {
			UID         types.UID          `json:"uid"`
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.UID = machine.UID
	patch.Metadata.Annotations = map[string]*string{key: value}
	text, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	written := machine.DeepCopy()
	if err := r.Client.Patch(ctx, written, client.RawPatch(types.MergePatchType, text)); err != nil {
		return r.settle(ctx, "annotating", machine, err)
	}
	log.FromContext(ctx).Info("Changed an annotation", "object", describe(machine), "annotation", key, "removed", value == nil)
	return r.Cache.Await(ctx, written)
}
