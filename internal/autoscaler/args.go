package autoscaler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	// ignoreFlag takes one label: the autoscaler does not split it at commas.
	ignoreFlag     = "--balancing-ignore-label="
	byShapeFlag    = "--balancing-label=" + v1.ShapeLabel
	limitFlag      = "--max-nodes-total="
	kubeconfigFlag = "--kubeconfig="
)

// Args returns cluster-autoscaler's flags for one cluster, in a stable order.
func Args(namespace, name string, limit *int32, profile *v1.TenantProfileSpec) []string {
	args := []string{
		"--cloud-provider=clusterapi",
		fmt.Sprintf("--node-group-auto-discovery=clusterapi:namespace=%s,clusterName=%s", namespace, name),
	}
	if limit != nil {
		// After a refused scale-up the autoscaler backs off, and tries no smaller step.
		args = append(args, fmt.Sprint(limitFlag, *limit))
	}
	args = append(args,
		// By default that backoff lasts 5 to 30 minutes, though room may be made at any time.
		"--initial-node-group-backoff-duration=30s", "--max-node-group-backoff-duration=4m",
		// By default it remembers a pool's last Node for ten years, whatever the annotations say since.
		"--node-info-cache-expire-time=1m",
		// It reads each group's /scale many times in a loop, and the default is 5 requests a second.
		"--kube-client-qps=50", "--kube-client-burst=100",
		"--balance-similar-node-groups",
	)
	for _, key := range sets.List(ignoredIn(profile)) {
		args = append(args, ignoreFlag+key)
	}
	for _, key := range startupTaintsOf(profile) {
		args = append(args, "--startup-taint="+key)
	}
	return args
}

// startupTaintsOf are the keys of a profile's machineTaints that go once a Node is ready. Since 1.36 the autoscaler reads
// machineTaints itself, and would find that no pod fits a pool at zero.
func startupTaintsOf(profile *v1.TenantProfileSpec) []string {
	taints := slices.Clone(profile.PoolDefaults.MachineTaints)
	for _, machineType := range profile.MachineTypes {
		taints = append(taints, machineType.PoolDefaults.MachineTaints...)
	}
	keys := sets.New[string]()
	for _, taint := range taints {
		if isStartupTaint(taint.Key) {
			keys.Insert(taint.Key)
		}
	}
	return sets.List(keys)
}

// LimitOf returns the node limit that the flags give, or 0 for none.
func LimitOf(args []string) int32 {
	limit, _ := strconv.ParseInt(lastValue(args, limitFlag), 10, 32)
	return int32(limit)
}

// IsByShape reports whether the flags compare pools by the shape label.
func IsByShape(args []string) bool { return slices.Contains(args, byShapeFlag) }

// lastValue returns the value of a flag, which ends in "=", whether that or a space is before the value.
func lastValue(args []string, flag string) (value string) {
	for i, arg := range args {
		if rest, found := strings.CutPrefix(arg, flag); found {
			value = rest
		} else if arg+"=" == flag && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}
