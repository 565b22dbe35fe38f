package observe

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// State is all that is read of one cluster before its revision is chosen.
type State struct {
	Inputs   turns.Inputs
	Observed *snapshot.Observed
	// Placement is nil once the Cluster is built from the profile, and while the profile does not.
	Placement *snapshot.Placement
}

// ReadState reads what a TenantCluster is built from, and its machines, at the given time.
func ReadState(ctx context.Context, reader Reader, tenant *v1.TenantCluster, now time.Time) (State, error) {
	observed, err := ReadMachines(ctx, reader, tenant.Namespace, tenant.Name)
	if err != nil {
		return State{}, err
	}
	// The command line does without it for a user who may not read Deployments.
	if observed.Autoscaler, err = ReadAutoscaler(ctx, reader, observed.Cluster); err != nil {
		if _, isManager := reader.(Cache); isManager || !apierrors.IsForbidden(err) {
			return State{}, err
		}
	}
	in, err := ReadInputs(ctx, reader, tenant, observed.Cluster)
	if err != nil {
		return State{}, err
	}
	key, state := client.ObjectKeyFromObject(tenant), State{Observed: observed}
	if in.Profile != nil {
		// The control plane is created before the Cluster that refers to it.
		controlPlane, adoption := key, observed.Adoption(tenant)
		if adoption != nil {
			controlPlane.Name = adoption.ControlPlane
		}
		if cp := observed.ControlPlane; !adoption.IsPending() && (cp == nil || cp.Object.GetName() != controlPlane.Name) {
			err = readControlPlane(ctx, reader, observed, in.Profile.Spec.ControlPlane.Template.GroupVersionKind(), controlPlane)
		}
		if err == nil && (observed.Cluster == nil || adoption.IsPending() || in.ChangesProfile()) {
			state.Placement, err = ReadPlacement(ctx, PlacementReaders{reader, reader, reader}, tenant, in.Profile)
		}
	}
	if err == nil && observed.Cluster != nil && observed.Cluster.Annotations[v1.TurnChecksAnnotation] != "" {
		checks := &clusterv1.MachineHealthCheckList{}
		err = list(ctx, reader, key, checks)
		in.HealthChecks = slices.DeleteFunc(checks.Items, func(check clusterv1.MachineHealthCheck) bool { return !snapshot.IsManaged(&check, tenant.Name) })
	}
	in.Groups, in.Machines, in.Now = observed.Groups(tenant), observed.Machines, now
	if err == nil {
		in.Groups.Quota, err = ReadAllowance(ctx, reader, key)
	}
	state.Inputs = in
	return state, err
}
