package detach

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/importer"
	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/provider/tracking"
)

// HasWork reports whether a Cluster has a class, or has been only partly taken out of one.
func HasWork(cluster *clusterv1.Cluster) bool {
	return cluster.Spec.Topology.IsDefined() || isDetaching(cluster)
}

// Detach only reads, and makes dry runs. The fleet imports a cluster that has no TenantCluster, to see whether it could be adopted.
func (j *Job) Detach(ctx context.Context, webhook *Webhook, fleet *importer.Fleet) (Plan, error) {
	observed, err := j.read(ctx)
	if err != nil || !HasWork(observed.Cluster) {
		return Plan{}, err
	}
	cluster := observed.Cluster
	steps := []Step{
		{"Pause the Cluster", func(ctx context.Context) error { return j.pause(ctx, observed) }},
		{
			"Remove spec.topology, keep it in an annotation, and take any GitOps tool's tracking off the Cluster. " +
				"For that one write, Cluster API's webhook " + webhookName + " is narrowed",
			func(ctx context.Context) error { return j.removeTopology(ctx, webhook, observed) },
		},
		{"Unpause the Cluster", j.unpause},
		{"Take the class's labels and finalizers off its objects", j.releaseObjects},
	}
	switch {
	case !cluster.Spec.Topology.IsDefined():
		return Plan{Steps: steps[2:]}, nil
	case isDetaching(cluster) && isPaused(cluster):
		return Plan{Steps: steps[1:]}, nil
	}

	plan := Plan{Steps: steps}
	if err := j.check(ctx, observed, fleet, &plan); err != nil {
		return Plan{}, fmt.Errorf("nothing is changed, because %w", err)
	}
	for _, tool := range tracking.ToolsOf(cluster) {
		if tool.NeedsPerson() {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("Cluster: %s would try to delete it with its release: %s", tool.Name, tool.Advice))
		}
	}
	hooks, err := importer.LifecycleHooks(ctx, j.Client, j.Key.Namespace)
	plan.Warnings = append(plan.Warnings, hooks...)
	return plan, err
}

func (j *Job) check(ctx context.Context, observed *snapshot.Observed, fleet *importer.Fleet, plan *Plan) error {
	cluster := observed.Cluster
	switch controlPlane := observed.ControlPlane; {
	case snapshot.ClusterPaused(cluster):
		return errors.New("the Cluster is paused: unpause it")
	case controlPlane == nil || (!isAvailable(cluster) && !j.Force):
		return errors.New("the Cluster is not Available: try again later")
	case j.Force:
		return nil
	case controlPlane.Version != cluster.Spec.Topology.Version:
		return fmt.Errorf("the Cluster is being upgraded to %s: try again later", cluster.Spec.Topology.Version)
	}
	if err := j.checkAdoption(ctx, fleet, plan); err != nil {
		return fmt.Errorf("the cluster could not be adopted afterwards (--force detaches it all the same): %w", err)
	}
	return nil
}

// isAvailable does not go by the condition Available, which is also false once the class's templates have left Git.
func isAvailable(cluster *clusterv1.Cluster) bool {
	return conditions.IsTrue(cluster, clusterv1.ClusterControlPlaneAvailableCondition) && conditions.IsTrue(cluster, clusterv1.ClusterInfrastructureReadyCondition)
}

func (j *Job) checkAdoption(ctx context.Context, fleet *importer.Fleet, plan *Plan) error {
	dryRun := client.NewDryRunClient(j.Client)
	tenant, err := observe.Get[v1.TenantCluster](ctx, j.Client, j.Key.Namespace, j.Key.Name)
	if observe.IgnoreNotInstalled(err) != nil {
		return err
	}
	if tenant != nil {
		return preview.CheckAdoption(ctx, j.Client, dryRun, tenant, nil)
	}

	imported, err := fleet.Convert(ctx, j.Key)
	if err != nil {
		return err
	}
	if len(imported.Differences) > 0 {
		return errors.New("it has no TenantCluster, and its import differs: " + stall.FirstFew(imported.Differences, "; "))
	}
	plan.Warnings = append(plan.Warnings, "TenantCluster: there is none yet to guard the cluster, and only a Cluster that has its class is imported onto that class's profile: import it first")
	if !imported.IsShared && imported.Profile != nil {
		imported.Profile.Spec.ClusterNames = v1.ClusterNamesPerNamespace // Its author may yet say so.
	}
	return preview.CheckAdoption(ctx, j.Client, dryRun, imported.Tenant, imported.Profile)
}

func isDetaching(object client.Object) bool {
	_, marked := object.GetAnnotations()[v1.DetachingAnnotation]
	return marked
}

func isPaused(cluster *clusterv1.Cluster) bool {
	return ptr.Deref(cluster.Spec.Paused, false)
}
