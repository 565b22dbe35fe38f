package schedule_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

func march(day, hour int) time.Time { return time.Date(2027, time.March, day, hour, 0, 0, 0, time.UTC) }

var _ = Describe("freezes", func() {
	freezes := schedule.Freezes{
		{From: metav1.NewTime(march(4, 0)), To: metav1.NewTime(march(6, 0))},
		{From: metav1.NewTime(march(2, 0)), To: metav1.NewTime(march(5, 0))},
	}

	DescribeTable("do not count toward a deadline", func(start, want time.Time) {
		Expect(freezes.After(start, 2*time.Hour)).To(Equal(want))
	},
		Entry("that passes before them", march(1, 22), march(2, 0)),
		Entry("that they interrupt", march(1, 23), march(6, 1)),
		Entry("that begins in them", march(3, 0), march(6, 2)),
		Entry("that begins after them", march(7, 0), march(7, 2)),
	)

	It("close the windows that fall into them", func() {
		windows, _ := schedule.Parse(nil, []v1.Window{{Start: "0 22 * * *", Duration: metav1.Duration{Duration: time.Hour}}})
		Expect(schedule.Calendar{Windows: windows, Freezes: freezes}.Next(march(2, 12))).To(BeTemporally("==", march(6, 22)))
	})
})

var _ = Describe("a window with an end", func() {
	It("closes by the clock across a change of daylight saving time", func() {
		weekend := v1.Hibernation{Windows: []v1.Window{{Start: "0 20 * * FRI", End: "0 8 * * MON", TimeZone: "Europe/Berlin"}}}
		Expect(schedule.ValidateHibernation(nil, weekend.Windows)).To(BeEmpty())
		for at, asleep := range map[time.Time]bool{march(26, 18): false, march(26, 19): true, march(29, 5): true, march(29, 6): false} {
			Expect(schedule.Asleep(weekend, at)).To(Equal(asleep), at.String())
		}
		wakes, _ := schedule.NextChange(weekend, march(27, 0))
		Expect(wakes).To(BeTemporally("==", march(29, 6)))
	})

	DescribeTable("is refused", func(window v1.Window, text string) {
		Expect(schedule.Validate(nil, []v1.Window{window}).ToAggregate()).To(MatchError(ContainSubstring(text)))
	},
		Entry("with a duration too", v1.Window{Start: "0 1 * * *", End: "0 3 * * *", Duration: metav1.Duration{Duration: time.Hour}}, "keep one"),
		Entry("if it is too short", v1.Window{Start: "* * * * *", End: "* * * * *"}, "from 1h to 336h"),
		Entry("if it is too long", v1.Window{Start: "0 1 * * *", End: "0 3 1 1 *"}, "from 1h to 336h"),
		Entry("if it never ends", v1.Window{Start: "0 1 * * *", End: "0 3 31 2 *"}, "from 1h to 336h"),
		Entry("if that is no cron line", v1.Window{Start: "0 1 * * *", End: "soon"}, "cron line"),
	)
})
