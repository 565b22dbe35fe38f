package model

// mended are histories that once showed the breach that is named above each.
var mended = []string{
	// unwarnedLoss, by withdrawing the patch that stood in for an expired one
	`platform has v1.34.1 expire now
		a creates its cluster + names the version v1.34
		platform withdraws v1.34.0`,
	// aboveQuota, by a waiting pool that the quota first counted as its new type
	`a creates its cluster + asks for a second pool of 2 small
		platform gives small the image without a network
		a makes its first pool large
		platform gives team-a a quota of 10 CPUs and no GPU
		platform changes two pools at a time`,
	// aboveQuota, by a pool that got its room before the quota had counted a neighbour
	`a creates its cluster
		c creates its cluster
		a makes its first pool large + names the version v1.35.0, and at once
		platform gives team-a a quota of 10 CPUs and no GPU`,
	// unwarnedLoss, by an edit that removes what the newer revision would refuse
	`a creates its cluster
		a sets motd to text with a quote
		platform echoes motd on each machine
		a removes motd`,
	// unwarnedLoss, by an edit that has a passed-over cluster fit again
	`a creates its cluster + sets a flag of the API server
		platform withdraws the override args + echoes motd on each machine
		a removes its flag`,
	// unwarnedLoss, by an edit that has a cluster follow a patch that is on its way
	`a creates its cluster
		platform offers v1.34.1, and at once
		a names the version v1.34`,
	// wakesWithoutRoom, for a pool that was waiting for room under the quota, in a window that was refused
	`a creates its cluster
		platform gives team-a a quota of 24Gi
		a leaves out the size of its first pool + asks for a second pool of 1 gpu
		a sleeps daily from 9 to 12
		platform waits two hours
		a hibernates
		a ends its hibernation`,
	// wakesWithoutRoom, for a pool that was waiting for room under the limit
	`a creates its cluster
		a leaves out the size of its first pool
		a scales its first group by hand to 4
		a asks for a second pool of 2 small
		a hibernates
		a ends its hibernation`,
	// adoptionRemediates, by a revision that was waiting for approval
	`b creates its cluster
		platform approves the present revision for team-a, after team-b + checks the health of workers
		c adopts a running cluster
		platform approves the present revision for team-a`,
	// adoptionRemediates
	`platform checks the health of workers
		c adopts a running cluster`,
	// aboveLimitOfLeftProfile
	`a creates its cluster
		a pauses its TenantCluster + names the profile roomy
		a scales its first group by hand to 7`,
	// turnIsKept, by a pool with no Node that went back to a minor at which none can join
	`a creates its cluster + has its first pool roll with no surge, 2 at a time
		b creates its cluster
		platform finds that no worker of v1.35.0 boots
		a names the version v1.36.0
		platform checks the health of workers
		a pins its first pool to v1.34.0
		platform waits two hours`,
	// turnIsKept, by a pinned pool that cannot grow
	`a creates its cluster + pins its first pool to v1.34.0
		a makes its first pool large
		a names the version v1.35.0 + scales its first pool to 3
		c creates its cluster
		a asks for a second pool of 0 small
		platform gives small the image without a network
		platform waits two hours`,
	// wakesWithoutRoom, for a removed pool's drain that is blocked
	`a creates its cluster
		a scales its first pool to 1
		a blocks its drains
		platform waits two hours
		platform sets the limit to 2
		a renames its first pool
		a sleeps daily from 9 to 12
		platform waits two hours`,
	// aboveQuota, by a pool that is in mid-rollout when its first quota comes
	`a creates its cluster + asks for a second pool of 2 small
		platform gives small the image without a network
		a names the version v1.36.0 + asks for a second pool of 1 gpu, and at once
		platform gives team-a a quota of 10 CPUs and no GPU`,
	// wakesWithoutRoom, after the edit that begins the sleep
	`a creates its cluster
		a autoscales its first pool from 1 to 5
		a scales its first group by hand to 4
		a asks for a second pool of 2 small + hibernates
		a ends its hibernation`,
	// pausedStatusIsAhead
	`a creates its cluster
		a pauses its TenantCluster + names the profile roomy`,
	// failureSpreadsFromSleeper
	`a creates its cluster
		b creates its cluster
		platform gives small the image broken
		platform waits two hours
		a hibernates
		platform waits two hours`,
	// failureSpreads
	`a creates its cluster
		b creates its cluster
		platform gives small the image broken
		platform waits two hours
		a pauses its TenantCluster + names the profile roomy
		platform waits two hours`,
	// revertMissesTurn
	`b creates its cluster
		platform gives small the image broken + withdraws v1.35.0
		platform has v1.34.0 expire now
		platform gives small the image os-1
		platform waits two hours`,
	// revertPassesOver
	`platform gives small the image broken
		a creates its cluster
		platform waits two hours
		platform gives small the image os-1`,
	// turnIsKeptByPause
	`a creates its cluster
		b creates its cluster
		a blocks its drains
		platform gives small the image os-2
		a pauses its Cluster
		platform waits two hours`,
	// turnIsKeptByDrain
	`a creates its cluster
		b creates its cluster
		a blocks its drains
		platform gives small the image os-2
		platform waits two hours`,
	// turnIsKeptByBound
	`a creates its cluster
		b creates its cluster
		platform gives team-a a quota of 24Gi
		platform gives small the image os-2 + corrects the memory of small to 9Gi
		platform waits two hours`,
	// uncheckedTextRunsAsCode
	`a creates its cluster + sets motd to text with a quote
		platform echoes motd on each machine`,
	// forbiddenIsBuiltFirst
	`a creates its cluster + makes its first pool large, and at once
		platform allows team-a only small`,
	// withdrawnIsBuilt
	`a creates its cluster
		platform holds the rollout + gives small the image os-2 + withdraws large
		a makes its first pool large`,
	// wakesWithoutRoom
	`a creates its cluster + sleeps daily from 9 to 12
		platform gives team-a a quota of 24Gi
		platform corrects the memory of small to 9Gi
		platform waits two hours
		platform waits two hours`,
	// aboveQuotaOnOldTemplate
	`platform gives team-a a quota of 10 CPUs and no GPU
		a creates its cluster + asks for a second pool of 0 gpu
		a names the version v1.35.0 + asks for a second pool of 2 small`,
	// upgradePassesFailure
	`platform finds that no worker of v1.35.0 boots
		a creates its cluster + has its first pool roll with no surge, 2 at a time
		a names the version v1.36.0`,
	// unwarnedWhileGrowing
	`a creates its cluster
		a scales its first group by hand to 4, and at once
		a makes its first pool large`,
	// stallsOnExpiry
	`a creates its cluster
		platform withdraws v1.35.0 + has v1.34.0 expire now`,
	// unaskedUpgrade
	`a creates its cluster + names the version v1.34
		platform has v1.34.1 expire now`,
	// withdrawnIsBuilt
	`a creates its cluster + names the profile typo
		platform approves the present revision for team-a
		platform withdraws large
		a names the profile std + asks for a second pool of 1 large`,
	// wakesWithoutRoom
	`a creates its cluster
		a leaves out the size of its first pool + hibernates
		a ends its hibernation, and at once
		platform sets the limit to 2`,
	// upgradePassesFailure
	`platform changes two pools at a time
		a creates its cluster
		platform finds that no worker of v1.35.0 boots
		a names the version v1.36.0 + asks for a second pool of 2 small
		a scales its first pool to 0`,
	// upgradePassesFailure
	`platform finds that no worker of v1.35.0 boots
		a creates its cluster
		a has its first pool roll with no surge, 2 at a time + names the version v1.36.0
		platform withdraws v1.35.0`,
	// failureSpreads
	`a creates its cluster
		b creates its cluster
		platform gives small the image broken
		a pauses its TenantCluster
		platform waits two hours
		a pauses its Cluster`,
	// failureSpreadsFromSleeper
	`a creates its cluster
		b creates its cluster
		platform gives small the image without a network
		platform corrects the memory of small to 9Gi
		a sleeps daily from 9 to 12
		platform waits two hours`,
	// failureSpreads
	`platform builds small and large as MachinePools
		a creates its cluster
		b creates its cluster
		platform gives small the image broken
		a pauses its TenantCluster
		platform waits two hours
		a pauses its Cluster`,
	// wrongStatus
	`platform builds small and large as MachinePools
		a creates its cluster + scales its first pool to 3
		platform gives team-a a quota of 10 CPUs and no GPU
		a autoscales its first pool from 1 to 2 + makes its first pool large
		a loses a worker`,
	// stalls
	`a creates its cluster + names the profile roomy
		a sets a flag of the API server
		a names the profile std, and at once
		platform withdraws the override args`,
	// stalls
	`a creates its cluster
		a names the version v1.35
		platform has v1.35.0 expire now
		platform withdraws v1.35.0
		platform has v1.35.0 expire now + approves the present revision for team-a
		a names the version v1.35.0, and at once
		platform withdraws v1.35.0`,
	// stalls
	`a creates its cluster + names the version v1.35.0
		platform has v1.35.0 expire now
		a names the version v1.35, and at once
		platform withdraws v1.35.0`,
	// aboveQuota
	`platform gives small the image os-2
		a creates its cluster
		a scales its control plane to 3
		a names the profile roomy + makes its first pool large, and at once
		platform gives team-a a quota of 10 CPUs and no GPU`,
	// wakesWithoutRoom
	`a creates its cluster
		a scales its first group by hand to 4, and at once
		a hibernates + leaves out the size of its first pool
		a ends its hibernation + asks for a second pool of 2 small`,
	// wakesWithoutRoom
	`a creates its cluster
		platform waits two hours
		a sleeps daily from 9 to 12
		platform gives team-a a quota of 24Gi
		c creates its cluster + leaves out the size of its first pool
		platform waits two hours`,
	// neverRests
	`platform builds small and large as MachinePools
		a creates its cluster
		a makes its first pool large, and a moment later
		a pauses its Cluster`,
	// unwarnedLoss
	`a creates its cluster
		a sleeps daily from 9 to 12
		a adds a webhook that blocks waking
		platform waits two hours
		a makes its first pool large`,
}

// outcomes are histories in which a and b run, with the image that b must have after them.
var outcomes = []struct{ steps, image string }{
	// A sleeper takes a revert without delaying it, and takes no later change.
	{`platform gives small the image os-2; a hibernates; platform gives small the image os-1`, firstImage},
	{`platform gives small the image os-2; a hibernates; platform gives small the image os-1; platform gives small the image broken
		a ends its hibernation; platform waits two hours; a scales its first pool to 3`, brokenImage},
	// A cluster on a spec that has not come up gets the fix once that is sure.
	{`a makes its first pool large; b makes its first pool large; platform gives small the image broken; b makes its first pool small
		platform gives small the image os-2; platform waits two hours`, "os-2"},
	// A failure stands through an edit of something else, and ends with an edit of what failed.
	{`platform gives small the image broken; platform waits two hours; a hibernates; platform echoes motd on each machine; platform waits two hours`, firstImage},
	{`platform gives small the image broken; platform waits two hours; a makes its first pool large; platform gives small the image os-2; platform waits two hours`, "os-2"},
	// A cluster whose machines failed before its turn says nothing of the image, so the next one tries it.
	{`platform finds that no worker of v1.35.0 boots; a names the version v1.35.0; platform waits two hours
		platform gives small the image os-2; platform waits two hours`, "os-2"},
	{`platform finds that no worker of v1.35.0 boots; a names the version v1.35.0; platform waits two hours
		platform gives small the image broken; platform waits two hours`, brokenImage},
	// A Node that never becomes ready is a failure.
	{`platform gives small the image without a network; platform waits two hours; a hibernates; platform waits two hours`, firstImage},
	// A machine that sleep takes away while it boots is none.
	{`platform has Cluster API work slowly; platform gives small the image os-2, and a moment later; platform restarts the manager, and a moment later
		a hibernates; platform waits two hours`, "os-2"},
}
