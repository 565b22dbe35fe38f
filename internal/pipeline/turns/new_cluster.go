package turns

import (
	"maps"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// stageRevision names the one that most clusters of a stage run. It is empty in a stage that goes by approvals.
func (in Inputs) stageRevision() string {
	if s := in.stage(); !s.requiresApproval {
		return statusOf(in.Profile, s).Revision
	}
	return ""
}

// runsWhatItsStageRuns is true of a cluster that need not be hurried to a newer revision, even if it is new.
func (in Inputs) runsWhatItsStageRuns() bool {
	return in.Recorded != nil && in.Recorded.Name != in.Revision && in.Recorded.Name == in.stageRevision()
}

// chooseForNewCluster prefers what the cluster's stage runs to a revision that has not reached the stage.
func (in Inputs) chooseForNewCluster() (Choice, error) {
	if err := in.CheckApproved(); err != nil {
		return Choice{}, err
	}
	if revision := in.StageRevisions[in.stageRevision()]; revision != nil && revision.Name != in.Revision {
		from := in.latestOf(revision)
		if choice, err := choose(from); err == nil && len(blueprint.ValidateChange(from, nil)) == 0 && len(impact.Refuse(nil, choice.Blueprint).Errors()) == 0 {
			choice.Rollout = v1.ClusterRolloutStatus{Target: targetOf(in.latest()), State: v1.RolloutPassedOver}
			choice.Why = "it is being built from the revision that its stage runs"
			return choice, nil
		}
	}
	return choose(in.Latest())
}

// commonRevision is the one that most of these clusters have been Ready on. A tie goes to the newest, and then by name.
func commonRevision(members []*member, profile, newest string) string {
	counts := map[string]int{}
	for _, m := range members {
		if status := &m.tenant.Status; status.Revision != "" && !status.Provisioning && snapshot.ReportedProfile(m.tenant) == profile {
			counts[status.Revision]++
		}
	}
	var common string
	for _, revision := range append([]string{newest}, slices.Sorted(maps.Keys(counts))...) {
		if counts[revision] > counts[common] {
			common = revision
		}
	}
	return common
}
