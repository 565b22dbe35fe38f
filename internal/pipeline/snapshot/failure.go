package snapshot

import (
	"regexp"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
)

// failedBootstrap matches the report of Cluster API's Docker provider on a bootstrap command that it will not run again.
var failedBootstrap = regexp.MustCompile(`(?s)BootstrapCompleted:.*\]( failed: |\n[ *]*ERROR: )`)

// FailureOf quotes the provider if it has given a Machine up, and is otherwise empty. The contract v1beta2 has no field for that.
func FailureOf(m *clusterv1.Machine) string {
	if old := m.Status.Deprecated; old != nil && old.V1Beta1 != nil && old.V1Beta1.FailureMessage != nil { //nolint:staticcheck // Providers still set it.
		return OneLine(*old.V1Beta1.FailureMessage) //nolint:staticcheck // As above.
	}
	if message := conditions.GetMessage(m, clusterv1.MachineInfrastructureReadyCondition); failedBootstrap.MatchString(message) {
		return OneLine(message)
	}
	return ""
}
