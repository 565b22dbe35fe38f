package autoscaler

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
)

// ignoreFlag takes one label: the autoscaler does not split it at commas.
const ignoreFlag = "--balancing-ignore-label="

// Args returns cluster-autoscaler's flags for one cluster, in a stable order.
func Args(namespace, name, infrastructureKind string, limit *int32, ignoreLabels []string) []string {
	args := []string{
		"--cloud-provider=clusterapi",
		fmt.Sprintf("--node-group-auto-discovery=clusterapi:namespace=%s,clusterName=%s", namespace, name),
	}
	if limit != nil {
		// After a refused scale-up the autoscaler backs off for minutes and tries no smaller step.
		args = append(args, fmt.Sprintf("--max-nodes-total=%d", *limit))
	}
	args = append(args, "--balance-similar-node-groups")
	for _, key := range sets.List(ignoredOn(infrastructureKind, ignoreLabels)) {
		args = append(args, ignoreFlag+key)
	}
	return args
}
