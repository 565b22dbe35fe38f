package turns

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Alias stands for a cluster in its profile's status, which every user may read. The UID keeps it from being guessed.
func Alias(tenant *v1.TenantCluster) string {
	hash := sha256.Sum256([]byte(tenant.Namespace + "/" + tenant.Name + "/" + string(tenant.UID)))
	return hex.EncodeToString(hash[:12])
}

// Given returns the target of the turn that the profile's status gives to the cluster. It is empty if there is none.
func Given(profile *v1.TenantProfile, tenant *v1.TenantCluster) string {
	if len(profile.Status.Turns) == 0 {
		return ""
	}
	alias := Alias(tenant)
	for _, turn := range profile.Status.Turns {
		// A turn that v0.1 gave has the cluster's name.
		hasName := turn.Cluster == "" && turn.Namespace == tenant.Namespace && turn.Name == tenant.Name
		if turn.Cluster == alias || hasName {
			return turn.Target
		}
	}
	return ""
}

// addTurn records that a cluster has a turn.
func (g *granter) addTurn(m *member, turn v1.Turn) {
	m.standing = rolling
	g.fleet.Turns = append(g.fleet.Turns, turn)
	g.fleet.PublishedTurns = append(g.fleet.PublishedTurns, v1.Turn{Cluster: Alias(m.tenant), Target: turn.Target})
}

func (g *granter) sortTurns() {
	slices.SortFunc(g.fleet.Turns, compareTurns)
	slices.SortFunc(g.fleet.PublishedTurns, func(a, b v1.Turn) int { return cmp.Compare(a.Cluster, b.Cluster) })
}

// IsLeavingInTurn reports whether a cluster names another profile, and cannot leave its turn of this one yet.
func IsLeavingInTurn(profile *v1.TenantProfile, tenant *v1.TenantCluster) bool {
	isLeaving := tenant.Spec.Profile != profile.Name && snapshot.ReportedProfile(tenant) == profile.Name && tenant.DeletionTimestamp == nil
	return isLeaving && tenant.Status.Rollout.State == v1.RolloutRolling && Given(profile, tenant) != ""
}
