package impact

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
)

// Unhealthy describes each Machine that its group's health check would find unhealthy as it stands. Of a Node's
// conditions, a Machine shows only Ready and the three on pressure.
func Unhealthy(targets *pace.Decision, machines []clusterv1.Machine) []string {
	checks := map[string]*v1.HealthCheck{}
	for _, t := range targets.Targets {
		if t.HealthCheck == nil || t.Live == nil {
			continue
		}
		for _, m := range t.Live.Machines {
			checks[m.Name] = t.HealthCheck
		}
	}

	var found []string
	for i := range machines {
		m := &machines[i]
		check := checks[m.Name]
		if check == nil || metav1.HasAnnotation(m.ObjectMeta, clusterv1.MachineSkipRemediationAnnotation) {
			continue
		}
		for _, rule := range check.Checks.UnhealthyMachineConditions {
			if c := conditions.Get(m, rule.Type); c != nil && c.Status == rule.Status {
				found = append(found, fmt.Sprintf("Machine %s: the healthCheck would replace it, since its condition %s is %s", m.Name, rule.Type, rule.Status))
			}
		}
		for _, rule := range check.Checks.UnhealthyNodeConditions {
			if mayHaveNodeCondition(m, rule.Type, rule.Status) {
				found = append(found, fmt.Sprintf("Machine %s: the healthCheck would replace it, for its Node's condition %s=%s", m.Name, rule.Type, rule.Status))
			}
		}
	}
	return found
}

func mayHaveNodeCondition(m *clusterv1.Machine, conditionType corev1.NodeConditionType, status corev1.ConditionStatus) bool {
	switch conditionType {
	case corev1.NodeReady:
		ready := conditions.Get(m, clusterv1.MachineNodeReadyCondition)
		return ready != nil && string(ready.Status) == string(status)
	case corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure:
		// NodeHealthy names each of these that is not False.
		message := conditions.GetMessage(m, clusterv1.MachineNodeHealthyCondition)
		isNamed := strings.Contains(message, "Node."+string(conditionType)) || strings.Contains(message, "Node.AllConditions")
		return isNamed == (status != corev1.ConditionFalse)
	}
	return false
}
