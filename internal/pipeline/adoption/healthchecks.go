package adoption

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// ReplacedHealthChecks names the live health checks all of whose machines get one of the profile's.
func ReplacedHealthChecks(checks []clusterv1.MachineHealthCheck, observed *snapshot.Observed, end *pace.Decision) []string {
	var machines []labels.Set
	for _, m := range observed.Machines {
		machines = append(machines, m.Labels)
	}
	for _, md := range observed.MachineDeployments { // One may have no machines now.
		machines = append(machines, labels.Merge(md.Spec.Template.Labels, snapshot.Selector(md.Spec.ClusterName, format.MustFormatValue(md.Name))))
	}
	isCovered := func(machine labels.Set) bool {
		return slices.ContainsFunc(end.Targets, func(t pace.Target) bool {
			if t.ID.IsControlPlane() {
				return t.HealthCheck != nil && machine.Has(clusterv1.MachineControlPlaneLabel)
			}
			return t.HealthCheck != nil && machine[clusterv1.MachineDeploymentNameLabel] == format.MustFormatValue(t.Name)
		})
	}
	var names []string
	for i := range checks {
		selector, err := metav1.LabelSelectorAsSelector(&checks[i].Spec.Selector)
		if err != nil || snapshot.IsManaged(&checks[i], observed.Cluster.Name) {
			continue
		}
		selected := slices.DeleteFunc(slices.Clone(machines), func(machine labels.Set) bool { return !selector.Matches(machine) })
		if len(selected) > 0 && len(slices.DeleteFunc(selected, isCovered)) == 0 {
			names = append(names, checks[i].Name)
		}
	}
	return names
}
