package controlplane

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// State is how a live control plane stands.
type State struct {
	// Replicas is the count in the spec, or nil if the kind has none.
	Replicas *int32
	// Ready is the number of ready replicas.
	Ready int32
	// Version is the version in the spec, with its v. BareVersion is true if the spec has it without.
	Version     string
	BareVersion bool
	// Running are the versions that it reports, oldest first, each with a v and a patch number. A managed service
	// that has reached the version in its spec counts as running exactly that, whichever patch it has applied since.
	Running []string
	// MachineTemplate names the infrastructure machine template, if there is one.
	MachineTemplate string
	// Pending is empty once this spec is rolled out. Until then it says what is missing, as in "it is not initialized".
	Pending string
	// Cause is the provider's own explanation of Pending, on one line. It is empty if the provider gives none.
	Cause string
	// Refused is true if the provider has not been able to pass this spec on, so that nothing of it runs.
	Refused bool
	// MayBeOutdated is true while it has replicas of an earlier spec, or its provider has yet to say.
	MayBeOutdated bool
}

// Read reads a control plane of either contract. It reads nil as one that has not been created.
func Read(live *unstructured.Unstructured) State {
	if live == nil {
		return State{Pending: "it has not been created"}
	}
	var s State
	spec, _ := live.Object["spec"].(map[string]any)
	status, _ := live.Object["status"].(map[string]any)
	if replicas, ok := count(spec, "replicas"); ok {
		s.Replicas = &replicas
	}
	s.Ready, _ = count(status, "readyReplicas")
	written, _ := spec["version"].(string)
	s.Version = version.Normalize(v1alpha1.Version(written))
	s.BareVersion = written != s.Version
	s.MachineTemplate, _ = MachineTemplateRef(live)["name"].(string)
	k := kindOf(live.GroupVersionKind())
	isManaged := !k.hosted && !k.onMachines && s.MachineTemplate == ""
	s.Running = running(status, s.Version, isManaged)
	s.Pending = s.pending(k, live.GetGeneration(), status)
	if s.Pending != "" {
		s.MayBeOutdated = stale(live.GetGeneration(), status, condition(status, k.readyCondition)) || hasOutdatedReplicas(status)
		s.Cause = cause(k, status)
		s.Refused = isRefused(k, live.GetGeneration(), status)
	}
	return s
}

func hasOutdatedReplicas(status map[string]any) bool {
	replicas, _ := count(status, "replicas")
	return slices.ContainsFunc([]string{"upToDateReplicas", "updatedReplicas"}, func(name string) bool {
		upToDate, isReported := count(status, name)
		return isReported && upToDate < replicas
	})
}

func (s State) pending(k kind, generation int64, status map[string]any) string {
	initialized, _, _ := unstructured.NestedBool(status, "initialization", "controlPlaneInitialized")
	ready := condition(status, k.readyCondition)
	switch {
	case !initialized && status["initialized"] != true:
		return "it is not initialized"
	case stale(generation, status, ready):
		return "its provider has not caught up with the latest change"
	case len(s.Running) == 0:
		return "it reports no version yet"
	}
	for _, reported := range s.Running {
		if !version.Reached(reported, s.Version) {
			return fmt.Sprintf("it runs %s, not yet %s", reported, s.Version)
		}
	}
	if phrase := s.pendingReplicas(k, status); phrase != "" {
		return phrase
	}
	switch {
	case condition(status, clusterv1.RollingOutCondition)["status"] == "True", condition(status, "MachinesSpecUpToDate")["status"] == "False":
		return "it is rolling out"
	case ready["status"] == "False":
		return "it is not available"
	}
	return ""
}

func (s State) pendingReplicas(k kind, status map[string]any) string {
	if s.Replicas == nil {
		return ""
	}
	want := *s.Replicas
	total, _ := count(status, "replicas")
	upToDate, reported := count(status, "upToDateReplicas")
	if !reported {
		upToDate, reported = count(status, "updatedReplicas")
	}
	switch {
	case s.Ready < want:
		return fmt.Sprintf("%d of %d replicas are ready", s.Ready, want)
	case upToDate < want && (reported || k.countsUpToDate):
		return fmt.Sprintf("%d of %d replicas are up to date", upToDate, want)
	case total > want:
		return fmt.Sprintf("it has %d replicas, and is to have %d", total, want)
	}
	return ""
}

// stale reports whether the status describes an older generation. The hosted kinds say so only in their conditions, of
// which some are written early in a reconcile that then fails, and some never again: only the last one tells.
func stale(generation int64, status, ready map[string]any) bool {
	for _, fields := range []map[string]any{status, ready} {
		if observed, ok := fields["observedGeneration"].(int64); ok && observed < generation {
			return true
		}
	}
	return false
}

func running(status map[string]any, want string, isManaged bool) []string {
	var versions []string
	entries, _ := status["versions"].([]any)
	for _, entry := range append(slices.Clip(entries), status) {
		fields, _ := entry.(map[string]any)
		v, _ := fields["version"].(string)
		if isManaged && version.ReachedByManaged(v, want) {
			v = want
		}
		v = version.Complete(v)
		if v != "" && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	slices.SortFunc(versions, version.Compare)
	return versions
}

func condition(status map[string]any, conditionType string) map[string]any {
	conditions, _ := status["conditions"].([]any)
	for _, entry := range conditions {
		if c, _ := entry.(map[string]any); c["type"] == conditionType {
			return c
		}
	}
	return nil
}

func count(fields map[string]any, key string) (int32, bool) {
	n, ok := fields[key].(int64)
	return int32(n), ok //nolint:gosec // The contract makes every count an int32.
}

// isRefused tells the refusal of a provider's own webhook from a failure that may pass, after which the spec would run.
func isRefused(k kind, generation int64, status map[string]any) bool {
	accepted := condition(status, k.acceptedCondition)
	message, _ := accepted["message"].(string)
	return accepted["status"] == "False" && !stale(generation, nil, accepted) && strings.Contains(message, "denied the request")
}
