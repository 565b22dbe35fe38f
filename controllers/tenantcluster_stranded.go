package controllers

import (
	"context"
	"errors"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// releaseStranded finishes the deletion of a Cluster whose infrastructure CRD was deleted. Cluster API would wait for ever
// to read objects that cannot exist, and lets no one remove the reference. It still deletes all else, in its own order.
func (r *TenantCluster) releaseStranded(ctx context.Context, cluster *clusterv1.Cluster) error {
	if gone, err := r.uninstalled(ctx, cluster.Spec.InfrastructureRef); !gone {
		return err
	}
	// A finalizer cannot be put back, so the cache may not decide this.
	left, err := observe.ReadMachines(ctx, r.Client, cluster.Namespace, cluster.Name)
	if err != nil {
		return err
	}
	for i := range left.Machines {
		err = errors.Join(err, r.releaseMachine(ctx, &left.Machines[i]))
	}
	if err != nil || left.ControlPlane != nil || len(left.Scalables()) > 0 {
		return err
	}
	return r.editMetadata(ctx, cluster, func() { controllerutil.RemoveFinalizer(cluster, clusterv1.ClusterFinalizer) })
}

func (r *TenantCluster) releaseMachine(ctx context.Context, machine *clusterv1.Machine) error {
	if machine.DeletionTimestamp == nil {
		return nil
	}
	if gone, err := r.uninstalled(ctx, machine.Spec.InfrastructureRef); !gone {
		return err
	}
	return r.editMetadata(ctx, machine, func() { controllerutil.RemoveFinalizer(machine, clusterv1.MachineFinalizer) })
}

// uninstalled reports whether the CRD is missing under the name by which Cluster API looks for it.
func (r *TenantCluster) uninstalled(ctx context.Context, ref clusterv1.ContractVersionedObjectReference) (bool, error) {
	for _, reader := range []client.Reader{r.Cache, r.Client} {
		if crd, err := readCRD(ctx, reader, contract.CalculateCRDName(ref.APIGroup, ref.Kind)); err != nil || crd != nil {
			return false, err
		}
	}
	return ref.IsDefined(), nil
}
