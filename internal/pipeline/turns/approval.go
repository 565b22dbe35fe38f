package turns

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// Every way to a newer revision goes through Inputs.Latest, so an approval is enforced there alone.

// NeedsApproval reports whether the cluster's stage keeps the profile's newest revision from it.
func (in Inputs) NeedsApproval() bool {
	if in.Profile == nil || !slices.ContainsFunc(in.Profile.Spec.Rollout.Stages, func(s v1.RolloutStage) bool { return s.RequireApproval }) {
		return false
	}
	if s := in.stage(); !s.withholds(in.Revision) {
		return false
	}
	return !in.isBuiltFromProfile() || (in.Recorded.Name != in.Revision && in.lastRevision() != in.Revision) || in.Revision == ""
}

func (s stage) withholds(revision string) bool {
	return s.requiresApproval && (s.approved == "" || s.approved != revision)
}

// AwaitsApproval reports whether a stage requires approval, and does not approve the revision.
func AwaitsApproval(profile *v1.TenantProfile, stageName, revision string) bool {
	return slices.ContainsFunc(stagesOf(profile), func(s stage) bool { return s.name == stageName && s.withholds(revision) })
}

func (in Inputs) isBuiltFromProfile() bool { return in.Recorded != nil && !in.ChangesProfile() }

// lastRevision is the one that the cluster ran before the present one, or empty.
func (in Inputs) lastRevision() string {
	for _, target := range slices.Backward(in.record().Previous) {
		if revision, _, _ := strings.Cut(target, "+"); revision != in.Recorded.Name {
			return revision
		}
	}
	return ""
}

// allowedRevision is the one that a cluster which NeedsApproval may have. It is nil for a new cluster that has none.
func (in Inputs) allowedRevision() *v1.TenantProfileRevision {
	s := in.stage()
	approved := in.StageRevisions[s.approved]
	if !in.isBuiltFromProfile() {
		return approved
	}
	// The approved revision may have failed in an earlier stage, have been reverted, or be older than the cluster's.
	reached := statusOf(in.Profile, s).Reached
	if approved == nil || slices.Index(reached, approved.Name) <= slices.Index(reached, in.Recorded.Name) {
		return in.Recorded
	}
	return approved
}

// statusOf is zero until the profile's status has the stage.
func statusOf(profile *v1.TenantProfile, s stage) v1.StageStatus {
	if i := slices.IndexFunc(profile.Status.Stages, func(status v1.StageStatus) bool { return status.Name == s.name }); i >= 0 {
		return profile.Status.Stages[i]
	}
	return v1.StageStatus{}
}

// maxReached is how many revisions back an approval can be.
const maxReached = 16

// reached adds the present revision once the earlier stages have finished it. A return to one forgets those after it.
func (g *granter) reached(s stage, running string) []string {
	if !s.requiresApproval {
		return nil
	}
	reached := statusOf(g.Profile, s).Reached
	if len(reached) == 0 && running != "" {
		reached = []string{running}
	}
	if i := slices.Index(reached, g.Revision); i >= 0 {
		return reached[:i+1]
	}
	if g.unfinished != "" {
		return reached
	}
	if len(reached) >= maxReached {
		oldest := slices.IndexFunc(reached, func(revision string) bool { return revision != s.approved })
		reached = slices.Delete(slices.Clone(reached), oldest, oldest+1)
	}
	return append(slices.Clip(reached), g.Revision)
}

// CheckApproved returns a *stall.Error for a cluster that is new to its profile, and whose stage approves no revision.
func (in Inputs) CheckApproved() error {
	if !in.NeedsApproval() || in.allowedRevision() != nil {
		return nil
	}
	s := in.stage()
	if s.approved == "" {
		return stall.Wait(v1.ReasonWaitingForApproval, "stage %s of TenantProfile %s has no approvedRevision yet: ask the platform team to approve one", s.name, in.Profile.Name)
	}
	return stall.Wait(v1.ReasonWaitingForApproval, "stage %s of TenantProfile %s approves revision %s, which is missing: ask the platform team to approve another", s.name, in.Profile.Name, s.approved)
}

// DescribeApproval says what a cluster that NeedsApproval waits for.
func (in Inputs) DescribeApproval() string {
	return fmt.Sprintf("revision %s is not approved for stage %s", in.Revision, in.stage().name)
}

// AsIfApproved are the inputs once the profile's newest revision is approved for every stage.
func (in Inputs) AsIfApproved() Inputs {
	profile := *in.Profile
	profile.Spec.Rollout.Stages = slices.Clone(profile.Spec.Rollout.Stages)
	for i := range profile.Spec.Rollout.Stages {
		profile.Spec.Rollout.Stages[i].RequireApproval = false
	}
	in.Profile = &profile
	return in
}
