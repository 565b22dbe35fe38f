package detach

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// removeFinalizers removes those of the topology controllers, which ignore an object that has lost their label.
//
// The MachineDeployment controller applies a MachineSet with the finalizers that it has cached, and with no
// resourceVersion, so a reconcile that is under way puts a removed one back. The same write copies the
// MachineDeployment's annotations. So a finalizer is removed only while an annotation is on the MachineSet, and the
// annotation is then taken off the MachineDeployment. Once the MachineSet has neither, the controller has seen the removal.
func (j *Job) removeFinalizers(ctx context.Context) error {
	return j.await(ctx, func(observed *snapshot.Observed) (string, error) {
		waitsFor := ""
		needsAnnotation := map[string]bool{}
		for i := range observed.MachineSets {
			set := &observed.MachineSets[i]
			if controllerutil.ContainsFinalizer(set, clusterv1.MachineSetTopologyFinalizer) {
				if err := j.releaseMachineSet(ctx, set); err != nil {
					return "", fmt.Errorf("removing the finalizer of MachineSet %s: %w", set.Name, err)
				}
				needsAnnotation[reappliedBy(set)] = true
			} else if !isDetaching(set) || reappliedBy(set) == "" {
				continue
			}
			waitsFor = "Cluster API to update the annotations of MachineSet " + set.Name
		}
		for i := range observed.MachineDeployments {
			md := &observed.MachineDeployments[i]
			if err := j.releaseMachineDeployment(ctx, md, needsAnnotation[md.Name]); err != nil {
				return "", fmt.Errorf("removing the finalizer of MachineDeployment %s: %w", md.Name, err)
			}
		}
		return waitsFor, nil
	})
}

// reappliedBy names the MachineDeployment that can put a finalizer back. An object that is being deleted takes no new one.
func reappliedBy(set *clusterv1.MachineSet) string {
	if owner := metav1.GetControllerOf(set); owner != nil && set.DeletionTimestamp == nil {
		return owner.Name
	}
	return ""
}

func (j *Job) releaseMachineSet(ctx context.Context, set *clusterv1.MachineSet) error {
	return client.IgnoreNotFound(edit(ctx, j.Client, set, func(set *clusterv1.MachineSet) error {
		if isDetaching(set) || reappliedBy(set) == "" {
			controllerutil.RemoveFinalizer(set, clusterv1.MachineSetTopologyFinalizer)
		}
		return nil
	}))
}

func (j *Job) releaseMachineDeployment(ctx context.Context, md *clusterv1.MachineDeployment, annotate bool) error {
	return client.IgnoreNotFound(edit(ctx, j.Client, md, func(md *clusterv1.MachineDeployment) error {
		controllerutil.RemoveFinalizer(md, clusterv1.MachineDeploymentTopologyFinalizer)
		if annotate {
			metav1.SetMetaDataAnnotation(&md.ObjectMeta, v1.DetachingAnnotation, "true")
		} else {
			delete(md.Annotations, v1.DetachingAnnotation)
		}
		return nil
	}))
}
