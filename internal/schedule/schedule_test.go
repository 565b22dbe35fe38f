package schedule_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

func declared(text string) (windows []v1.Window) {
	GinkgoHelper()
	Expect(yaml.UnmarshalStrict([]byte("["+text+"]"), &windows)).To(Succeed())
	return windows
}

func utc(text string) time.Time {
	GinkgoHelper()
	at, err := time.Parse("2006-01-02 15:04", text)
	Expect(err).NotTo(HaveOccurred())
	return at
}

var _ = Describe("windows", func() {
	const (
		weeknights = `{start: "0 22 * * MON-FRI", duration: 4h, timeZone: Europe/Berlin}`
		berlin     = `{start: "30 2 * * *", duration: 1h, timeZone: Europe/Berlin}`
		newYork    = `{start: "30 2 * * *", duration: 1h, timeZone: America/New_York}`
	)
	// In 2027 Berlin's clocks change at 01:00 UTC on 28 March and on 31 October, and New York's at 07:00 UTC on 14 March.
	DescribeTable("next open, in UTC",
		func(text, from, want string) {
			windows, errs := schedule.Parse(nil, declared(text))
			Expect(errs).To(BeEmpty())
			Expect(windows.Next(utc(from))).To(BeTemporally("==", utc(want)))
			Expect(windows.IsOpen(utc(from))).To(Equal(from == want))
		},
		Entry("at once if there are none", "", "2027-01-08 12:00", "2027-01-08 12:00"),
		Entry("in the evening", weeknights, "2027-01-08 12:00", "2027-01-08 21:00"),
		Entry("at the start itself", weeknights, "2027-01-08 21:00", "2027-01-08 21:00"),
		Entry("across midnight into Saturday", weeknights, "2027-01-09 00:59", "2027-01-09 00:59"),
		Entry("on Monday once Friday's has ended", weeknights, "2027-01-09 01:00", "2027-01-11 21:00"),
		Entry("an hour earlier in summer", weeknights, "2027-03-27 12:00", "2027-03-29 20:00"),
		Entry("at 03:30 on the day that has no 02:30", berlin, "2027-03-27 12:00", "2027-03-28 01:30"),
		Entry("at 03:30 on that day west of Greenwich too", newYork, "2027-03-13 12:00", "2027-03-14 07:30"),
		Entry("at the first 02:30 of the day that has two", berlin, "2027-10-30 12:00", "2027-10-31 00:30"),
		Entry("and not at the second", berlin, "2027-10-31 01:30", "2027-11-01 01:30"),
		Entry("for the whole duration across a change", `{start: "0 22 * * *", duration: 6h, timeZone: Europe/Berlin}`, "2027-03-28 02:59", "2027-03-28 02:59"),
		Entry("at the earlier of two", weeknights+`, {start: "0 6 * * SUN", duration: 1h}`, "2027-01-09 12:00", "2027-01-10 06:00"),
	)

	DescribeTable("are refused, naming the field",
		func(text, path string) {
			Expect(schedule.Validate(field.NewPath("windows"), declared(text))).To(ConsistOf(HaveField("Field", path)))
		},
		Entry("with words for a cron line", `{start: at night, duration: 1h}`, "windows[0].start"),
		Entry("with hour 25", `{start: "0 25 * * *", duration: 1h}`, "windows[0].start"),
		Entry("with seconds", `{start: "0 0 22 * * *", duration: 1h}`, "windows[0].start"),
		Entry("with an interval", `{start: "@every 1h", duration: 1h}`, "windows[0].start"),
		Entry("with a zone in the line", `{start: "TZ=UTC", duration: 1h}`, "windows[0].start"),
		Entry("with an unknown zone", weeknights+`, {start: "0 2 * * *", duration: 1h, timeZone: Europe/Berlim}`, "windows[1].timeZone"),
		Entry("with the host's zone", `{start: "0 2 * * *", duration: 1h, timeZone: Local}`, "windows[0].timeZone"),
		Entry("if shorter than an hour", `{start: "0 2 * * *", duration: 59m}`, "windows[0].duration"),
		Entry("if monthly", `{start: "0 2 1 * *", duration: 4h}`, "windows"),
		Entry("if they leave December out", `{start: "0 2 * 1-11 *", duration: 4h}`, "windows"),
		Entry("on 30 February", `{start: "0 2 30 2 *", duration: 4h}`, "windows"),
	)

	It("may open often enough only together", func() {
		Expect(schedule.Validate(nil, declared(`{start: "0 2 1,15 * *", duration: 1h}, {start: "0 2 25 * *", duration: 1h}`))).To(BeEmpty())
		Expect(schedule.Validate(nil, declared(weeknights))).To(BeEmpty())
	})
})
