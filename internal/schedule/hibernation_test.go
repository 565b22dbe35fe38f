package schedule_test

import (
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

var _ = Describe("hibernation windows", func() {
	// 2027-01-01 is a Friday.
	const (
		weekend = `{start: "0 20 * * FRI", duration: 60h, timeZone: Europe/Berlin}`
		nights  = `{start: "0 20 * * *", duration: 12h, timeZone: Europe/Berlin}`
	)
	sleeping := func(windows string) v1.Hibernation { return v1.Hibernation{Windows: declared(windows)} }

	DescribeTable("say whether a cluster sleeps, and until when",
		func(windows, at string, asleep bool, until string) {
			Expect(schedule.Asleep(sleeping(windows), utc(at))).To(Equal(asleep))
			change, isFound := schedule.NextChange(sleeping(windows), utc(at))
			Expect(change).To(BeTemporally("==", utc(until)))
			Expect(isFound).To(BeTrue())
		},
		Entry("before one", weekend, "2027-01-01 18:59", false, "2027-01-01 19:00"),
		Entry("at its start", weekend, "2027-01-01 19:00", true, "2027-01-04 07:00"),
		Entry("at its end", weekend, "2027-01-04 07:00", false, "2027-01-08 19:00"),
		Entry("through one that overlaps", nights+`, {start: "0 6 * * SAT,SUN", duration: 14h}`, "2027-01-01 20:00", true, "2027-01-04 07:00"),
		Entry("through one that starts as the other ends", `{start: "0 1,2 * * *", duration: 1h}`, "2027-01-01 01:30", true, "2027-01-01 03:00"),
	)

	It("change at the time that they name, and not before, at any time of the year", func() {
		random, h := rand.New(rand.NewPCG(19, 0)), sleeping(weekend+`, {start: "30 2 * * *", duration: 5h, timeZone: America/New_York}`)
		for range 200 {
			at := utc("2027-01-01 00:00").Add(time.Duration(random.IntN(365*24*60)) * time.Minute)
			change, _ := schedule.NextChange(h, at)
			between := at.Add(time.Duration(random.Int64N(int64(change.Sub(at)))))
			was := schedule.Asleep(h, at)
			Expect([]bool{schedule.Asleep(h, between), schedule.Asleep(h, change.Add(-time.Second)), !schedule.Asleep(h, change)}).To(HaveEach(was), "from %s", at)
		}
	})

	It("that never close give a later time at which to ask again", func() {
		at := utc("2027-01-01 00:00")
		change, isFound := schedule.NextChange(sleeping(`{start: "* * * * *", duration: 1h}`), at)
		Expect(isFound).To(BeFalse())
		Expect(change).To(BeTemporally(">", at.Add(time.Hour)))
	})

	It("do not wake a cluster whose hibernation is enabled, and with none it stays awake", func() {
		at, h := utc("2027-01-01 12:00"), sleeping(weekend)
		h.Enabled = true
		Expect(schedule.Asleep(h, at)).To(BeTrue())
		change, _ := schedule.NextChange(h, at)
		Expect(change).To(BeZero())
		Expect(schedule.Asleep(v1.Hibernation{}, at)).To(BeFalse())
	})
})
