package observe

import (
	"context"
	"slices"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/kubeadm"
)

// State is all that is read of one cluster before its revision is chosen.
type State struct {
	Inputs   snapshot.Inputs
	Observed *snapshot.Observed
	// Placement is nil once the Cluster is built from the profile, and while the profile does not exist.
	Placement *snapshot.Placement
}

// ReadState reads what a TenantCluster is built from, and its machines, at the given time.
func ReadState(ctx context.Context, reader Reader, tenant *v1.TenantCluster, now time.Time) (State, error) {
	key := client.ObjectKeyFromObject(tenant)
	observed, err := ReadMachines(ctx, reader, tenant.Namespace, tenant.Name)
	if err != nil {
		return State{}, err
	}
	if observed.Autoscaler, err = ReadAutoscaler(ctx, reader, observed.Cluster); err != nil {
		return State{}, err
	}
	if err := readProviderPools(ctx, reader, observed); err != nil {
		return State{}, err
	}
	in, err := ReadInputs(ctx, reader, tenant, observed.Cluster)
	if err != nil {
		return State{}, err
	}

	var placement *snapshot.Placement
	if in.Profile != nil {
		if err := readUnreferencedControlPlane(ctx, reader, observed, in); err != nil {
			return State{}, err
		}
		isNewToProfile := observed.Cluster == nil || observed.Adoption(tenant).IsPending() || in.FormerLimit != nil
		if isNewToProfile {
			if placement, err = ReadPlacement(ctx, PlacementReaders{reader, reader, reader}, tenant, in.Profile); err != nil {
				return State{}, err
			}
		}
	}
	if snapshot.RecordOf(tenant, observed.Cluster).TurnChecks.HealthChecks {
		checks, err := HealthChecks(ctx, reader, key)
		if err != nil {
			return State{}, err
		}
		in.HealthChecks = slices.DeleteFunc(checks, func(check clusterv1.MachineHealthCheck) bool { return !snapshot.IsManaged(&check, tenant.Name) })
	}

	in.Now = now
	in.Machines = observed.Machines
	in.Groups = observed.Groups(tenant)
	in.Groups.Now = now
	in.Groups.Lingering = limits.Lingering(in.Groups.Scalables, now)
	if in.Groups.Quota, err = ReadAllowance(ctx, reader, key, now); err != nil {
		return State{}, err
	}
	return State{Inputs: in, Observed: observed, Placement: placement}, nil
}

// readUnreferencedControlPlane looks for the control plane by its name, since it is created before the Cluster that refers to it.
func readUnreferencedControlPlane(ctx context.Context, reader Reader, observed *snapshot.Observed, in snapshot.Inputs) error {
	key := client.ObjectKeyFromObject(in.Tenant)
	adoption := observed.Adoption(in.Tenant)
	if adoption != nil {
		key.Name = adoption.ControlPlane
	}
	isRead := observed.ControlPlane != nil && observed.ControlPlane.Object.GetName() == key.Name
	if isRead || adoption.IsPending() {
		return nil
	}
	return readControlPlane(ctx, reader, observed, kubeadm.BuiltKind(in.Profile.Spec.ControlPlane.Template.GroupVersionKind()), key)
}
