package workload

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
)

// findings are sentences, of which as many are kept as a status can hold.
type findings sets.Set[string]

func (f findings) add(format string, args ...any) {
	const maxFindings, maxLength = 10, 400
	if len(f) < maxFindings {
		f[excerpt.Of(fmt.Sprintf(format, args...), maxLength)] = sets.Empty{}
	}
}

func (f findings) sorted() []string { return slices.Sorted(maps.Keys(f)) }

// budget is a PodDisruptionBudget.
type budget struct {
	name     string
	selector labels.Selector
	// isNeverMet is true if it allows no eviction even while all its pods are healthy.
	isNeverMet bool
}

// BlockingBudgets names the disruption budgets under which a pod can never be evicted. It returns what it found before an error.
func (c *Client) BlockingBudgets(ctx context.Context) ([]string, error) {
	byNamespace := map[string][]budget{}
	err := each(ctx, c, request{path: "/apis/policy/v1/poddisruptionbudgets"}, func(pdb *policyv1.PodDisruptionBudget) {
		selector, err := metav1.LabelSelectorAsSelector(pdb.Spec.Selector)
		if pdb.Spec.Selector == nil || err != nil {
			return // It selects no pod.
		}
		isNeverMet := pdb.Status.ExpectedPods > 0 && pdb.Status.DesiredHealthy >= pdb.Status.ExpectedPods
		byNamespace[pdb.Namespace] = append(byNamespace[pdb.Namespace], budget{name: pdb.Name, selector: selector, isNeverMet: isNeverMet})
	})
	if err != nil {
		return nil, err
	}

	found := findings{}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		budgets := byNamespace[namespace]
		if len(budgets) == 1 && !budgets[0].isNeverMet {
			continue
		}
		// An eviction heeds the budgets only for a pod that runs.
		running := url.Values{"fieldSelector": {"status.phase=" + string(corev1.PodRunning)}}
		pods := request{path: inNamespace("/api/v1", namespace, "pods"), query: running, metadataOnly: true}
		if err := each(ctx, c, pods, func(pod *metav1.PartialObjectMetadata) { found.checkPod(pod, budgets) }); err != nil {
			return found.sorted(), err
		}
	}
	return found.sorted(), nil
}

func (f findings) checkPod(pod *metav1.PartialObjectMetadata, budgets []budget) {
	if !isEvictedByDrain(pod) {
		return
	}
	var selecting []budget
	for _, b := range budgets {
		if b.selector.Matches(labels.Set(pod.Labels)) {
			selecting = append(selecting, b)
		}
	}
	if len(selecting) > 1 {
		f.add("PodDisruptionBudgets %[1]s/%[2]s and %[1]s/%[3]s select the same pod, which can then never be evicted", pod.Namespace, selecting[0].name, selecting[1].name)
	} else if len(selecting) == 1 && selecting[0].isNeverMet {
		f.add("PodDisruptionBudget %s/%s allows no eviction even while all its pods are healthy", pod.Namespace, selecting[0].name)
	}
}

// isEvictedByDrain is false of the pods that Cluster API leaves on a Node that it drains, or only waits for.
func isEvictedByDrain(pod *metav1.PartialObjectMetadata) bool {
	owner := metav1.GetControllerOf(pod)
	isOfDaemonSet := owner != nil && owner.Kind == "DaemonSet"
	_, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	_, isExempt := pod.Labels[clusterv1.PodDrainLabel]
	return pod.DeletionTimestamp == nil && !isOfDaemonSet && !isMirror && !isExempt
}
