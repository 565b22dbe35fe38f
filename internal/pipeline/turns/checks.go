package turns

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// UnprovenTurnTimeout is how long a Ready cluster keeps its turn for want of a machine on the change. Without an end,
// one tenant could stop the fleet by scaling a pool to zero.
const UnprovenTurnTimeout = time.Hour

// checks are what must be seen to work, beside Ready, before a turn ends. The Cluster records them.
type checks struct {
	// From is the target that the cluster had before its turn. Going back to it needs no proof.
	From  string      `json:"from"`
	Since metav1.Time `json:"since"`
	// MachineTypes must each have a ready machine.
	MachineTypes []string `json:"machineTypes,omitempty"`
	// HealthChecks must find every machine healthy.
	HealthChecks bool `json:"healthChecks,omitempty"`
}

// String is the annotation's value, which is empty if there is nothing to check.
func (c checks) String() string {
	if len(c.MachineTypes) == 0 && !c.HealthChecks {
		return ""
	}
	text, _ := json.Marshal(c) // It has only strings, a time and a boolean.
	return string(text)
}

func (in Inputs) checks() checks {
	var c checks
	if json.Unmarshal([]byte(in.Cluster.Annotations[v1.TurnChecksAnnotation]), &c) != nil {
		return checks{}
	}
	return c
}

// checksAfter adds a change to the checks of the turn that the cluster has, or begins those of a new one.
func (in Inputs) checksAfter(change revisionChange) checks {
	c := checks{From: targetOf(in.Current())}
	if earlier := in.checks(); in.turn() == turnTaken && earlier.From != "" {
		c = earlier
	}
	if isRevert := c.From == targetOf(in.Latest()) && c.From != targetOf(in.Current()); isRevert {
		return checks{}
	}
	c.Since, c.HealthChecks = metav1.NewTime(in.Now), c.HealthChecks || change.healthChecks
	c.MachineTypes = sets.List(sets.New(c.MachineTypes...).Insert(change.machineTypes...))
	return c
}

// failedCheck says why a Ready cluster keeps its turn, and until when at most. It is empty if nothing keeps it.
func (in Inputs) failedCheck(bp *blueprint.Blueprint) (string, time.Time) {
	if !in.isReady() {
		return "", time.Time{}
	}
	c := in.checks()
	for _, check := range in.HealthChecks {
		// A machine whose timeout is still running is neither healthy nor remediated yet.
		status := check.Status
		if c.HealthChecks && (status.ObservedGeneration < check.Generation || ptr.Deref(status.CurrentHealthy, 0) < ptr.Deref(status.ExpectedMachines, 0)) {
			return fmt.Sprintf("MachineHealthCheck %s does not find all its machines healthy", check.Name), time.Time{}
		}
	}

	unproven := in.unprovenTypes(bp)
	since := meta.FindStatusCondition(in.Tenant.Status.Conditions, v1.ReadyCondition).LastTransitionTime.Time
	if c.Since.After(since) {
		since = c.Since.Time
	}
	if deadline := since.Add(UnprovenTurnTimeout); len(unproven) > 0 && in.Now.Before(deadline) {
		return fmt.Sprintf("no machine of type %s runs on it, so nothing shows that it works: scale such a pool up, or the turn passes on at %s",
			strings.Join(sets.List(unproven), ", "), deadline.UTC().Format(time.RFC3339)), deadline
	}
	return "", time.Time{}
}

// unprovenTypes are the machine types of the turn's checks of which no ready machine runs.
func (in Inputs) unprovenTypes(bp *blueprint.Blueprint) sets.Set[string] {
	unproven := sets.New(in.checks().MachineTypes...)
	for i := range bp.Pools {
		if slices.ContainsFunc(in.Groups.OfPool(&bp.Pools[i].Pool), runsMachines) {
			unproven.Delete(bp.Pools[i].MachineType)
		}
	}
	return unproven
}
