package status

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// waitingForResources names the resources that lack their source, and those that are waited for and are not ready.
// In a cluster that is asleep they may have no Node to be ready on.
func (in Input) waitingForResources() *stall.Error {
	var waiting []string
	for _, resource := range in.Desired.Resources {
		if resource.MissingSource != nil {
			waiting = append(waiting, fmt.Sprintf("resource %s: there is no %s to copy", resource.Name, resource.MissingSource))
		} else if live := in.Live.ByKey[resource.Key]; resource.WaitForReady && live != nil && !in.Asleep() {
			if why := notReady(live); why != "" {
				waiting = append(waiting, fmt.Sprintf("resource %s: waiting for %s: %s", resource.Name, resource.Key, snapshot.OneLine(why)))
			}
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return stall.Wait(v1.ReasonWaitingForResources, "%s", stall.FirstFew(waiting, "; "))
}

// notReady says why an object is not ready, or is empty. kstatus takes a custom resource with no status for ready, so
// one of those needs a Ready condition too.
func notReady(object *unstructured.Unstructured) string {
	result, err := kstatus.Compute(object)
	switch {
	case err != nil:
		return "its status cannot be read"
	case result.Status != kstatus.CurrentStatus:
		return cmp.Or(result.Message, string(result.Status))
	case kstatus.GetLegacyConditionsFn(object) != nil:
		return ""
	}
	ready, _ := conditions.UnstructuredGet(object, v1.ReadyCondition)
	if ready == nil || ready.Status != metav1.ConditionTrue || (ready.ObservedGeneration != 0 && ready.ObservedGeneration < object.GetGeneration()) {
		return "it does not report Ready yet" + detail(ready)
	}
	return ""
}
