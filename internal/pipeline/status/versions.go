package status

import (
	"fmt"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// runningVersion keeps the last known one while the control plane is missing or says nothing.
func (in Input) runningVersion() string {
	if g := in.Groups.ControlPlane; g != nil && len(g.Joined) > 0 {
		return g.Joined[0]
	}
	return in.Tenant.Status.Version
}

// midUpgrade keeps a cluster from being Ready between two steps of an upgrade.
func (in Input) midUpgrade() *stall.Error {
	if in.Step.Destination == "" {
		return nil
	}
	if hooks := in.Step.UpgradeHooks; len(hooks) > 0 {
		return stall.Wait(v1.ReasonWaitingForCluster, "%s", pace.DescribeHooks(in.Step.Destination, hooks))
	}
	return stall.Wait(v1.ReasonWaitingForCluster, "waiting for every machine to be on %s, on the way to %s", in.Step.Blueprint.Version, in.Step.Destination)
}

// versionSupported goes by the live profile, and reports the worst of the versions that the cluster is built with.
func (in Input) versionSupported(now time.Time) verdict {
	if in.Choice.Blueprint == nil {
		return in.unknown()
	}
	worst := isTrue(v1.ReasonSupported)
	for _, used := range blueprint.NamedVersions(in.Choice.Blueprint.Tenant) {
		offer := blueprint.Offer(&in.Profile.Spec, used)
		switch {
		case blueprint.HasExpired(offer, now):
			return isFalse(v1.ReasonVersionExpired, in.expiryMessage("expired", used, offer, now))
		case blueprint.HasExpired(offer, now.Add(turns.ExpiryWarning)):
			worst = isFalse(v1.ReasonVersionExpiring, in.expiryMessage("expires", used, offer, offer.Expires.Time))
		case offer != nil && offer.Deprecated && worst.reason == v1.ReasonSupported:
			worst = isFalse(v1.ReasonVersionDeprecated, fmt.Sprintf("%s is deprecated in TenantProfile %s: plan an upgrade", used, in.Profile.Name))
		}
	}
	return worst
}

func (in Input) expiryMessage(verb, used string, offer *v1.ProfileVersion, at time.Time) string {
	outcome := "the cluster is upgraded in its next turn and window after that, unless you upgrade it first"
	successor := blueprint.Successor(&in.Profile.Spec, used, at)
	switch {
	case successor == "":
		outcome = "TenantProfile " + in.Profile.Name + " offers no later version to upgrade it to"
	case !in.offersEachMinor(used, successor):
		outcome = "TenantProfile " + in.Profile.Name + " lacks a minor on the way to " + successor + ", so the cluster cannot be upgraded"
	case !in.OpensWhileAwake():
		outcome = "the cluster is hibernated in every maintenance window, so it cannot be upgraded: upgrade it yourself, or set spec.maintenanceWindows"
	}
	return fmt.Sprintf("%s %s at %s: %s", used, verb, offer.Expires.UTC().Format(time.RFC3339), outcome)
}

func (in Input) offersEachMinor(from, to string) bool {
	for minor := version.Minor(from) + 1; minor < version.Minor(to); minor++ {
		if blueprint.NewestPatch(in.Profile.Spec.Versions, minor) == "" {
			return false
		}
	}
	return true
}
