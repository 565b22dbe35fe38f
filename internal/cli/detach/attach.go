package detach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/importer"
	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// Attach only reads, and makes dry runs.
func (j *Job) Attach(ctx context.Context) (Plan, error) {
	observed, err := j.read(ctx)
	if err != nil {
		return Plan{}, err
	}
	cluster := observed.Cluster
	finish := Step{"Remove Cluster API's annotation, and wait for the topology controller", j.finishAttaching}
	if cluster.Spec.Topology.IsDefined() {
		if metav1.HasAnnotation(cluster.ObjectMeta, v1.AttachingAnnotation) {
			return Plan{Steps: []Step{finish}}, nil
		}
		return Plan{}, nil
	}
	// A run that was interrupted is checked anew, since the cluster may have changed.
	record, err := j.topologyNow(ctx, observed)
	if err != nil {
		return Plan{}, fmt.Errorf("nothing is changed, because %w", err)
	}
	warnings, err := j.whatEnds(ctx, observed)
	return Plan{Warnings: warnings, Steps: []Step{
		{"Note on the Cluster the topology that it is to get", func(ctx context.Context) error { return j.markAttaching(ctx, record) }},
		{"Delete the TenantCluster, and keep the cluster", j.orphan},
		{"Give its objects the class's labels, and Tenantry's fields to the topology controller", func(ctx context.Context) error { return j.handOver(ctx, record) }},
		{"Set spec.topology, which Cluster API allows with an annotation", func(ctx context.Context) error { return j.setTopology(ctx, j.Client, record) }},
		finish,
	}}, err
}

// whatEnds names what Tenantry does for the cluster, and a class does not.
func (j *Job) whatEnds(ctx context.Context, observed *snapshot.Observed) ([]string, error) {
	tenant, err := j.adopter(ctx, observed)
	if tenant == nil {
		return nil, err
	}
	profile, err := observe.Get[v1.TenantProfile](ctx, j.Client, "", tenant.Spec.Profile)
	if profile == nil {
		return nil, err
	}
	var warnings []string
	if slices.ContainsFunc(tenant.Spec.Workers, func(pool v1.Pool) bool { return pool.Autoscaling != nil }) {
		warnings = append(warnings, "autoscaling: an autoscaler that Tenantry runs is deleted. To keep one, save the output of tenantry autoscaler manifest first")
	}
	if len(profile.Spec.Addons) > 0 {
		warnings = append(warnings, "add-ons: the profile's stay installed, and are no longer updated")
	}
	return warnings, nil
}

// topologyNow returns the topology under which the class would leave the cluster as it is.
func (j *Job) topologyNow(ctx context.Context, observed *snapshot.Observed) (*clusterclass.TopologyRecord, error) {
	cluster := observed.Cluster
	// That of an interrupted run has the params of a TenantCluster that may be gone.
	recorded, err := clusterclass.ReadTopology(cluster, v1.AttachingAnnotation)
	if recorded == nil && err == nil {
		recorded, err = clusterclass.ReadTopology(cluster, v1.TopologyAnnotation)
	}
	switch {
	case err != nil:
		return nil, err
	case recorded == nil:
		return nil, errors.New("tenantry detach has not recorded a topology on the Cluster: use tenantry export to leave Tenantry")
	case isDetaching(cluster):
		return nil, errors.New("the Cluster is being detached: run tenantry detach to its end")
	case observed.ControlPlane == nil:
		return nil, errors.New("the Cluster has no control plane")
	}
	tenant, err := j.adopter(ctx, observed)
	if err != nil {
		return nil, err
	}
	class, _, err := importer.ReadClass(ctx, j.Client, recorded.On(cluster).GetClassKey())
	if err != nil {
		return nil, fmt.Errorf("its class cannot be read: %w", err)
	}
	record, err := recorded.Updated(observed, tenant, class.ClusterClass)
	if err != nil {
		return nil, err
	}
	for name := range record.MachinePools {
		if !observed.MachinePool(name).Spec.Template.Spec.Bootstrap.ConfigRef.IsDefined() {
			return nil, fmt.Errorf("MachinePool %s has no bootstrap config, which a ClusterClass needs", name)
		}
	}
	if err := j.compareWithClass(ctx, cluster, &record, class); err != nil {
		return nil, err
	}
	if err := j.setTopology(ctx, client.NewDryRunClient(j.Client), &record); err != nil {
		return nil, fmt.Errorf("the topology would be refused: %w", err)
	}
	return &record, nil
}

// adopter is the TenantCluster that manages the cluster, or nil.
func (j *Job) adopter(ctx context.Context, observed *snapshot.Observed) (*v1.TenantCluster, error) {
	if !snapshot.IsManaged(observed.Cluster, j.Key.Name) {
		return nil, nil
	}
	for _, workers := range observed.Workers() {
		if workers.GetAnnotations()[v1.HibernatedAnnotation] != "" {
			return nil, errors.New("the cluster is hibernated: wake it first")
		}
	}
	tenant, err := observe.Get[v1.TenantCluster](ctx, j.Client, j.Key.Namespace, j.Key.Name)
	return tenant, observe.IgnoreNotInstalled(err)
}

func (j *Job) compareWithClass(ctx context.Context, cluster *clusterv1.Cluster, record *clusterclass.TopologyRecord, class clusterclass.Class) error {
	if j.Force {
		return nil
	}
	profile, tenant, differences := record.AsAdoption(ctx, cluster, class)
	if len(differences) > 0 {
		return fmt.Errorf("what ClusterClass %s would build cannot be worked out (--force goes on, and may replace machines): %s", class.Name, stall.FirstFew(differences, "; "))
	}
	err := preview.CheckAdoption(ctx, preview.WithoutTenantry{Reader: j.Client}, client.NewDryRunClient(j.Client), tenant, profile)
	if stalled, isStall := errors.AsType[*stall.Error](err); isStall && len(stalled.Details) > 0 {
		return fmt.Errorf("ClusterClass %s would replace machines, or change what they run on: %s. Change the class to match what runs, or pass --force",
			class.Name, strings.Join(stalled.Details, "; "))
	}
	if err != nil {
		return fmt.Errorf("the cluster cannot be compared with its class: %w", err)
	}
	return nil
}

func (j *Job) markAttaching(ctx context.Context, record *clusterclass.TopologyRecord) error {
	return j.editCluster(ctx, func(cluster *clusterv1.Cluster) error {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AttachingAnnotation, record.String())
		return nil
	})
}

// orphan leaves alone a TenantCluster that does not manage the Cluster, such as one that a GitOps tool has created again.
func (j *Job) orphan(ctx context.Context) error {
	return j.poll(ctx, func() (string, error) {
		cluster := j.emptyCluster()
		if err := j.Client.Get(ctx, j.Key, cluster); err != nil || !snapshot.IsManaged(cluster, j.Key.Name) {
			return "", err
		}
		tenant, err := observe.Get[v1.TenantCluster](ctx, j.Client, j.Key.Namespace, j.Key.Name)
		if tenant == nil {
			return "", observe.IgnoreNotInstalled(err)
		}
		const waitsFor = "Tenantry to orphan the Cluster"
		if tenant.DeletionTimestamp != nil {
			return waitsFor, nil
		}
		before := tenant.DeepCopy()
		tenant.Spec.DeletionPolicy = v1.DeletionPolicyOrphan
		if err := j.Client.Patch(ctx, tenant, client.MergeFrom(before)); err != nil {
			return "", err
		}
		err = j.Client.Delete(ctx, tenant, client.Preconditions{UID: &tenant.UID, ResourceVersion: &tenant.ResourceVersion})
		if apierrors.IsConflict(err) {
			return waitsFor, nil
		}
		return waitsFor, err
	})
}

func (j *Job) setTopology(ctx context.Context, c client.Client, record *clusterclass.TopologyRecord) error {
	return edit(ctx, c, j.emptyCluster(), func(cluster *clusterv1.Cluster) error {
		cluster.Spec.Topology = *record.Topology.DeepCopy()
		removeTenantrysMetadata(cluster)
		cluster.ManagedFields = slices.DeleteFunc(cluster.ManagedFields, snapshot.IsOurApply)
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AttachingAnnotation, record.String())
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, clusterv1.ClusterTopologyUnsafeUpdateClassNameAnnotation, "")
		return nil
	})
}

func (j *Job) finishAttaching(ctx context.Context) error {
	if err := j.editCluster(ctx, func(cluster *clusterv1.Cluster) error {
		delete(cluster.Annotations, clusterv1.ClusterTopologyUnsafeUpdateClassNameAnnotation)
		delete(cluster.Annotations, v1.AttachingAnnotation)
		return nil
	}); err != nil {
		return err
	}
	return j.await(ctx, func(observed *snapshot.Observed) (string, error) {
		reconciled := conditions.Get(observed.Cluster, clusterv1.ClusterTopologyReconciledCondition)
		if reconciled == nil || reconciled.Status != metav1.ConditionTrue || reconciled.ObservedGeneration != observed.Cluster.Generation {
			return "the Cluster's condition TopologyReconciled: " + conditions.GetMessage(observed.Cluster, clusterv1.ClusterTopologyReconciledCondition), nil
		}
		return "", nil
	})
}
