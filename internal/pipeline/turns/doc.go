// Package turns decides which revision of its profile each cluster is built from, and whose turn it is to replace
// machines. Choose decides for one cluster, which reports the result in its status.rollout. Grant reads those reports,
// and hands out the turns in the profile's status.
//
//   - A turn is a cluster's permission to move to the newest revision. It lasts until the cluster is Ready on that.
//     Past its deadline it is kept only while it is evidence against the change.
//   - A target names what a cluster is to be built from: a revision, the namespace's params and the expired versions.
//   - A stage that requires approval has the approved revision in the place of the newest.
//   - A cluster is passed over if it cannot take a turn now, so that the others do not wait for it.
//   - A cluster has proved a change once its machines have run it. A stage waits for one such cluster, if any could.
//
// It is pure, and imports schedule, impact and what that imports.
//
// # States
//
//	              the profile gives a turn            the revision is written
//	UpToDate --> Waiting ---------------> (offered) ------------------------> Rolling --> UpToDate
//	    ^  newer  |  ^                       |        or someone asks: turn=now   |   Ready, and its
//	    | revision v  | can roll again       | cannot roll                        |   checks have passed
//	    +----- PassedOver <------------------+          a newer revision: stays Rolling
//
// A turn is stored in three places, each with one writer. Only Inputs.turn reads them together.
//
//   - The TenantCluster's status.rollout has the state, since the profile's controller reads no Cluster. It names no other
//     cluster, so a turn does not rewrite every status.
//   - The profile's status.turns says who may roll. It is written under its resourceVersion, so the number of turns holds across
//     restarts and managers. An entry is a hash with the TenantCluster's UID, since every user may read it.
//   - The Cluster's annotations turn and turn-checks say that it is rolling, and what must be seen to work. They are written with
//     the revision, and a move or a restore carries them. The annotation rollout is a copy of the soak's times.
//
// For how long a cluster has been silent is kept only in memory: time without a manager must not count against the cluster.
//
// # Finer rules
//
// Every turn in the fleet counts toward a stage's maxConcurrentClusters, also a turn by turn=now. A cluster checks its window
// again before it takes a turn. An unhealthy cluster is not passed over if the change replaces a spec of which no machine has
// come up. A cluster that was created on the revision does not soak. An expiry makes no revision, but changes the target, so that
// every stage has reported before a turn is given.
//
// A cluster takes the newest revision with no turn if it has never come up and has no provisioned machine, or if it is new, has
// no ready Node, and the edit replaces no machine. Neither applies if other clusters of its stage run its revision.
//
// # Add-on sources
//
// Under AllChanges, a revision pins each source by its digest. The copies are in each cluster's namespace, because a revision may
// hold no secret and a move takes one namespace. A copy is used only if it has the digest. The manager keeps an approved
// revision's sources in its own namespace. A profile that an earlier release left unpinned records, in an annotation, the name of
// the revision that would pin its sources. It stays on its old revision while that name stays the same.
//
// # Judging a turn
//
// A turn ends once the cluster is Ready and the change is seen to work:
//
//   - Each changed machine type has a ready machine.
//   - A changed health check finds every machine healthy.
//   - A changed hosted control plane has stayed ready for 15 seconds.
//
// An overdue turn is blamed on the change if a new machine fails its health check or has no ready Node for 10 minutes, or if the
// hosted control plane is down. A cluster that is only scaling counts as healthy until a machine has lacked a Node for 30
// minutes.
//
// # Approvals
//
// In a stage that requires approval, running clusters wait until the earlier stages have finished the approved revision and any
// later edit. They never get a revision that was reverted.
//
// # Clusters that cannot take a revision
//
// A cluster is passed over if a kubeadm pool is pinned to an older minor, a maxSurge is too large for Cluster API, a pool would
// need another kind of MachinePool, an immutable param would change, or admission would refuse the cluster under the new
// revision.
package turns
