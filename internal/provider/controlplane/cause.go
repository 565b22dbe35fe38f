package controlplane

import (
	"regexp"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
)

// maxCause is the number of bytes that are quoted from a provider.
const maxCause = 512

var (
	// clientPort matches the ephemeral port in a network error, which differs on every attempt.
	clientPort = regexp.MustCompile(`:\d+->`)
	// nextItem matches the break before an item of the bulleted lists in Cluster API's messages.
	nextItem = regexp.MustCompile(`(:?)\s*\n\s*(?:\* )?`)
)

// cause returns the deepest explanation that a control plane's status gives.
func cause(k kind, status map[string]any) string {
	if message, _ := status["failureMessage"].(string); message != "" {
		return oneLine(message)
	}
	summaries := []string{k.readyCondition, "KamajiControlPlaneIsReady", clusterv1.ReadyCondition}
	for _, conditionType := range slices.Concat(k.causes, failedConditions(status), summaries) {
		c := condition(status, conditionType)
		if message, _ := c["message"].(string); message != "" && c["status"] != "True" {
			return conditionType + ": " + oneLine(message)
		}
	}
	return ""
}

// failedConditions returns the conditions that a provider on the v1beta1 contract marks as failures, by name.
func failedConditions(status map[string]any) []string {
	var failed []string
	conditions, _ := status["conditions"].([]any)
	for _, entry := range conditions {
		c, _ := entry.(map[string]any)
		conditionType, _ := c["type"].(string)
		if isFailure := c["severity"] == "Error" || c["severity"] == "Warning"; isFailure && conditionType != clusterv1.ReadyCondition {
			failed = append(failed, conditionType)
		}
	}
	slices.Sort(failed)
	return failed
}

func oneLine(message string) string {
	message = strings.TrimPrefix(strings.TrimSpace(message), "* ")
	message = nextItem.ReplaceAllStringFunc(message, func(lineBreak string) string {
		if lineBreak[0] == ':' {
			return ": "
		}
		return "; "
	})
	return excerpt.Of(clientPort.ReplaceAllString(message, "->"), maxCause)
}
