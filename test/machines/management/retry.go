package management

import (
	"context"
	"fmt"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RetryProviderIDs runs until the context ends, and names each retry in the log.
//
// Now and then the Docker provider stops trying to set the provider ID of a Node that has joined. Any change of the DevMachine
// makes it go on. This is the only failure that is retried.
func (c Cluster) RetryProviderIDs(ctx context.Context, log io.Writer) {
	const patience = 30 * time.Second
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		var machines infrav1.DevMachineList
		if c.Client.List(ctx, &machines) != nil {
			return
		}
		for _, machine := range machines.Items {
			joined := conditions.Get(&machine, infrav1.DevMachineBootstrapCompletedCondition)
			hasJoined := joined != nil && joined.Status == metav1.ConditionTrue
			if !hasJoined || machine.Spec.ProviderID != "" || time.Since(joined.LastTransitionTime.Time) < patience {
				continue
			}
			patch := client.MergeFrom(machine.DeepCopy())
			metav1.SetMetaDataAnnotation(&machine.ObjectMeta, "example.com/retried", time.Now().Format(time.RFC3339))
			if c.Client.Patch(ctx, &machine, patch) == nil {
				fmt.Fprintf(log, "Retried the Docker provider's write of the provider ID of %s.\n", machine.Name)
			}
		}
	}, patience/2)
}
