package admit_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

var _ = Describe("Hibernation", func() {
	const (
		pool    = "workers: [{name: a, replicas: 2}]\n"
		enabled = "\nhibernation: {enabled: true}"
		nightly = "\nhibernation: {windows: [{start: '0 20 * * *', duration: 12h}]}"
	)
	atNoon := func(before, after string, profileEdits ...string) admit.ClusterRequest {
		req := editingRunning(before, after, profileEdits...)
		req.Now = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
		return req
	}
	older := pinned(`replicas: 2`)

	DescribeTable("says what it costs", judgeCluster,
		Entry("now", atNoon(pool, pool+enabled), onlyWarned("spec.workers[0]: this removes 2 machines of pool a")),
		Entry("in a window that is open", atNoon(pool, pool+`hibernation: {windows: [{start: "0 11 * * *", duration: 2h}]}`), onlyWarned("spec.workers[0]: this removes 2 machines of pool a")),
		Entry("in a later one", atNoon(pool, pool+nightly), warned("spec.hibernation.windows", "removes the machines of every pool at 2027-01-01T20:00:00Z")),
		Entry("once", atNoon(pool+nightly, "workers: [{name: a, replicas: 3}]"+nightly), admitted()),
		Entry("above the limit", atNoon(pool, pool+enabled, `limits: {maxNodesTotal: 2}`), warned("needs 3 nodes", "wakes with no more")),
		Entry("if it covers every maintenance window", atNoon(pool, pool+nightly, `rollout: {windows: [{start: "0 22 * * *", duration: 4h}]}`), warned("could never start")),
		Entry("but not if one outlasts it", atNoon(pool+nightly, pool+`maintenanceWindows: [{start: "0 7 * * MON", duration: 2h}]`+nightly), admitted()),
	)

	DescribeTable("is refused", judgeCluster,
		Entry("for a bad cron line", atNoon(pool, pool+`hibernation: {windows: [{start: evenings, duration: 2h}]}`), refused("spec.hibernation.windows[0].start", "cron line")),
		Entry("for a day that never comes", atNoon(pool, pool+`hibernation: {windows: [{start: "0 0 30 2 *", duration: 2h}]}`), refused("spec.hibernation.windows[0].start", "no such day")),
		Entry("but not for a rare one", atNoon(pool, pool+`hibernation: {windows: [{start: "0 0 24 12 *", duration: 200h}]}`), warned("2027-12-24")),
		Entry("for a kubeadm pool on an older minor", atNoon(older, older+enabled), refused("spec.hibernation", "pool a", "older minor")),
		Entry("in windows too", atNoon(older, older+nightly), refused("spec.hibernation", "pool a")),
		Entry("unless that has no machines", atNoon(pinned(`replicas: 0`), pinned(`replicas: 0`)+enabled), admitted()),
		Entry("with an upgrade that leaves a pool behind", atNoon(pool+nightly, "version: v1.36.0\nworkers: [{name: a, replicas: 2, version: v1.35.0}]"+nightly), refused("spec.hibernation", "pool a")),
		Entry("for a surge that the limit would not let grow", atNoon(`workers: [{name: a, replicas: 2, rollout: {maxSurge: 5}}]`, `workers: [{name: a, replicas: 2, rollout: {maxSurge: 5}}]`+enabled),
			refused("spec.hibernation", "maxSurge comes to 5")),
		Entry("never where it is stored", atNoon(older+nightly, pinned(`replicas: 1`)+nightly), warned("spec.hibernation", "pool a")),
		Entry("never where it ends", atNoon(older+enabled, older), HaveField("Errors", BeEmpty())),
	)
})
