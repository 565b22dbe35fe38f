package limits_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenantry-io/tenantry/internal/limits"
)

var _ = DescribeTable("A Machine in deletion counts against growth, with its pool's capacity,",
	func(age time.Duration, wantNodes int) {
		now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
		pool := limits.Scalable{Ref: limits.Ref{Kind: limits.KindMachineDeployment, Name: "web"}, Replicas: 2, Capacity: limits.Amounts{"cpu": 4}}
		set := limits.Scalable{Ref: limits.Ref{Kind: limits.KindMachineSet, Name: "web-a"}, Replicas: 2, Controlled: true, Parent: pool.Ref}
		machine := limits.Scalable{
			Ref: limits.Ref{Kind: limits.KindMachine, Name: "web-a-1"}, Replicas: 1, Controlled: true, Parent: set.Ref,
			Deleting: true, DeletionTimestamp: new(metav1.NewTime(now.Add(-age))),
		}

		objects := limits.WithLingering([]limits.Scalable{pool, set, machine}, now)
		Expect(limits.Desired(objects)).To(BeEquivalentTo(wantNodes))
		Expect(limits.Quota{{Resource: "cpu", Max: 100}}.Use(objects)["cpu"]).To(BeEquivalentTo(4 * wantNodes))
	},
	Entry("not in its first 2 minutes", 119*time.Second, 2),
	Entry("from then on", 2*time.Minute, 3),
)
