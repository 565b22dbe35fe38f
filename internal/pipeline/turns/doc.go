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
package turns
