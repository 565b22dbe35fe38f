package detach

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/importer"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// topologyManager is the field manager of Cluster API's topology controller.
const topologyManager = "capi-topology"

// handOver makes the cluster's objects what the topology controller takes for its own.
func (j *Job) handOver(ctx context.Context, record *clusterclass.TopologyRecord) error {
	observed, err := j.read(ctx)
	if err != nil {
		return err
	}
	if err := j.compareAgain(ctx, observed, record); err != nil {
		return fmt.Errorf("%w. To have a TenantCluster adopt the cluster again, remove the Cluster's annotation %s", err, v1.AttachingAnnotation)
	}

	owned := labels.Set{clusterv1.ClusterTopologyOwnedLabel: "", clusterv1.ClusterNameLabel: j.Key.Name}
	objects := map[snapshot.Key]labels.Set{
		snapshot.KeyOfRef(observed.Cluster.Spec.InfrastructureRef): owned,
		snapshot.KeyOf(observed.ControlPlane.Object):               owned,
	}
	if template := observed.ControlPlane.MachineTemplateKey(); template.Name != "" {
		objects[template] = owned
	}
	for name, topologyName := range record.MachineDeployments {
		md := observed.MachineDeployment(name)
		if md == nil {
			return fmt.Errorf("MachineDeployment %s has been deleted", name)
		}
		ofPool := labels.Merge(owned, labels.Set{clusterv1.ClusterTopologyMachineDeploymentNameLabel: topologyName})
		if err := j.labelMachines(ctx, md, ofPool); err != nil {
			return err
		}
		spec := snapshot.SpecOf(&md.Spec.Template.Spec)
		for _, key := range []snapshot.Key{spec.Machine, spec.Bootstrap, {GroupKind: snapshot.MachineDeploymentKind.GroupKind(), Name: name}} {
			objects[key] = ofPool
		}
	}
	for name, topologyName := range record.MachinePools {
		pool := observed.MachinePool(name)
		if pool == nil {
			return fmt.Errorf("MachinePool %s has been deleted", name)
		}
		spec := snapshot.SpecOf(&pool.Spec.Template.Spec)
		for _, key := range []snapshot.Key{spec.Machine, spec.Bootstrap, {GroupKind: snapshot.MachinePoolKind.GroupKind(), Name: name}} {
			objects[key] = labels.Merge(owned, labels.Set{clusterv1.ClusterTopologyMachinePoolNameLabel: topologyName})
		}
	}
	for key, added := range objects {
		if err := j.handOverObject(ctx, key, added); err != nil {
			return err
		}
	}
	return j.deleteHealthChecks(ctx)
}

// compareAgain is for what has changed since the plan was made. Nothing of Tenantry's writes to the cluster any more.
func (j *Job) compareAgain(ctx context.Context, observed *snapshot.Observed, record *clusterclass.TopologyRecord) error {
	class, _, err := importer.ReadClass(ctx, j.Client, record.On(observed.Cluster).GetClassKey())
	if err != nil {
		return err
	}
	// A change of labels alone leaves a group unsettled for a moment.
	return j.poll(ctx, func() (string, error) {
		differs := j.compareWithClass(ctx, observed.Cluster, record, class)
		if stalled, isStall := errors.AsType[*stall.Error](differs); isStall && stalled.Reason == v1.ReasonWaitingToAdopt {
			return "the cluster to settle: " + stalled.Message, nil
		}
		return "", differs
	})
}

// labelMachines comes before the class changes the selector: a MachineSet that lost sight of its Machines would create others.
func (j *Job) labelMachines(ctx context.Context, md *clusterv1.MachineDeployment, selector labels.Set) error {
	if err := edit(ctx, j.Client, md, func(md *clusterv1.MachineDeployment) error {
		md.Spec.Template.Labels = labels.Merge(md.Spec.Template.Labels, selector)
		return nil
	}); err != nil {
		return fmt.Errorf("labelling the Machines of MachineDeployment %s: %w", md.Name, err)
	}
	return j.await(ctx, func(observed *snapshot.Observed) (string, error) {
		return lacksLabels(observed, md.Spec.Selector.MatchLabels, selector), nil
	})
}

func (j *Job) handOverObject(ctx context.Context, key snapshot.Key, added labels.Set) error {
	object, err := j.referenced(ctx, key)
	if err != nil {
		return err
	}
	if err := edit(ctx, j.Client, object, func(object *unstructured.Unstructured) error {
		removeTenantrysMetadata(object)
		object.SetLabels(labels.Merge(object.GetLabels(), added))
		object.SetManagedFields(asTopologysFields(object.GetManagedFields()))
		return nil
	}); err != nil {
		return fmt.Errorf("handing over %s: %w", key, err)
	}
	return nil
}

// asTopologysFields gives the class the fields that Tenantry has applied. One that both owned would outlast its removal from
// the class. The class loses those that it had before: it would remove any that it has dropped since, and so replace machines.
func asTopologysFields(entries []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	entries = slices.DeleteFunc(entries, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == topologyManager })
	if ours := slices.IndexFunc(entries, snapshot.IsOurApply); ours >= 0 {
		entries[ours].Manager = topologyManager
	}
	return entries
}

// removeTenantrysMetadata leaves the labels that claim a unique value, which the cluster goes on using.
func removeTenantrysMetadata(object metav1.Object) {
	without := func(entries map[string]string) map[string]string {
		maps.DeleteFunc(entries, func(key, _ string) bool { return strings.HasPrefix(key, v1.GroupVersion.Group+"/") })
		return entries
	}
	object.SetLabels(without(object.GetLabels()))
	object.SetAnnotations(without(object.GetAnnotations()))
}

// deleteHealthChecks removes Tenantry's. The class builds its own, under other names.
func (j *Job) deleteHealthChecks(ctx context.Context) error {
	checks, err := observe.HealthChecks(ctx, j.Client, j.Key)
	if err != nil {
		return err
	}
	for i := range checks {
		if !snapshot.IsManaged(&checks[i], j.Key.Name) {
			continue
		}
		if err := j.Client.Delete(ctx, &checks[i]); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting MachineHealthCheck %s: %w", checks[i].Name, err)
		}
	}
	return nil
}
