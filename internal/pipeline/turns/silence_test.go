package turns_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

var _ = Describe("a cluster that does not report", func() {
	var silence *turns.UnresponsiveClusters
	start := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	at := func(after time.Duration, given, reports string) turns.Fleet {
		in := fleetOf(1, given, reports)
		in.Unresponsive, in.Now = silence, start.Add(after)
		return turns.Grant(in)
	}
	BeforeEach(func() { silence = &turns.UnresponsiveClusters{} })

	DescribeTable("is passed over and named after a bounded time",
		func(given, reports, before string) {
			fleet := at(0, given, reports)
			Expect(turnNames(fleet.Turns)).To(Equal(before))
			Expect(fleet.Recheck).To(Equal(start.Add(turns.SilenceTimeout)))

			fleet = at(turns.SilenceTimeout, given, reports)
			Expect(turnNames(fleet.Turns)).To(Equal("a/b"))
			Expect(fleet).To(And(HaveField("Unresponsive", ConsistOf("a/a")), HaveField("Counts.PassedOver", int32(1)), HaveField("Recheck", BeZero())))
		},
		Entry("on a new revision", "", "a/a:UpToDate@old a/b:Waiting", ""),
		Entry("after a restore", "", "a/a:restored a/b:Waiting", ""),
		Entry("on the turn that it was given", "a/a", "a/a:Waiting a/b:Waiting", "a/a"),
		Entry("in the middle of an earlier turn", "a/a", "a/a:Rolling@old a/b:Waiting", "a/a"),
	)

	It("is not given the turn again until it has reported", func() {
		at(0, "a/a", "a/a:Waiting")
		Expect(at(time.Minute, "a/a", "a/a:Waiting").Turns).To(BeEmpty())
		Expect(at(time.Hour, "", "a/a:Waiting").Turns).To(BeEmpty())
		at(time.Hour, "", "a/a:PassedOver")
		Expect(at(time.Hour, "", "a/a:Waiting").Turns).To(HaveLen(1))
	})

	It("is waited for while the others' reports are still arriving", func() {
		at(0, "", "a/a:UpToDate@old a/b:UpToDate@old")
		at(20*time.Second, "", "a/a:UpToDate@old a/b:Waiting")
		Expect(at(40*time.Second, "", "a/a:UpToDate@old a/b:Waiting").Turns).To(BeEmpty())
	})

	It("does not lose a turn that it is rolling in", func() {
		at(0, "a/a", "a/a:Rolling a/b:Waiting")
		Expect(turnNames(at(time.Hour, "a/a", "a/a:Rolling a/b:Waiting").Turns)).To(Equal("a/a"))
	})
})
