package cli

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

var _ = DescribeTable("A watched rollout shows only the times that stand still",
	func(waitsFor v1.RolloutWait, isShown bool) {
		report := rolloutStatus{Clusters: []rolloutCluster{{Place: turns.Place{WaitsFor: waitsFor, NotBefore: time.Now()}}}}
		report.dropEstimates()
		Expect(report.Clusters[0].NotBefore.IsZero()).To(Equal(!isShown))
	},
	Entry("a window", v1.WaitsForWindow, true),
	Entry("a freeze", v1.WaitsForFreeze, true),
	Entry("an earlier stage", v1.WaitsForStage, false),
	Entry("an approval", v1.WaitsForApproval, false),
	Entry("a turn", v1.WaitsForTurn, false),
)
