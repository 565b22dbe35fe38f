package limits_test

import (
	"math"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

var _ = Describe("A quota", func() {
	named := func(name, hard string) v1.TenantQuota {
		return v1.TenantQuota{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name}, Spec: v1.TenantQuotaSpec{Hard: bt.Parse[corev1.ResourceList](hard)}}
	}
	sized := func(replicas int64, capacity string) limits.Scalable {
		s := limits.Scalable{Ref: limits.Ref{Kind: limits.KindMachineDeployment, Name: "web"}, UID: "web", ResourceVersion: "5", Replicas: replicas}
		if capacity != "" {
			s.Capacity = limits.AmountsOf(bt.Parse[corev1.ResourceList](capacity))
		}
		return s
	}

	It("is reported in the units that it was written in, for each TenantQuota", func() {
		quota := limits.QuotaOf(named("b", `{cpu: 1500m}`), named("a", `{memory: 800Gi, nvidia.com/gpu: 4, cpu: 2000, nodes: 30}`))
		Expect(quota.Usages(quota.Use([]limits.Scalable{sized(3, `{cpu: 500m, memory: 4Gi}`)}))).To(HaveExactElements(
			HaveField("Summary", "nodes: 3/30, cpu: 1500m/2000, memory: 12Gi/800Gi, nvidia.com/gpu: 0/4"),
			HaveField("Summary", "cpu: 1500m/1500m"),
		))
	})

	DescribeTable("judges a write", func(old, now limits.Scalable, verdict OmegaMatcher) {
		quota := limits.QuotaOf(named("a", `{cpu: 20, memory: 1Ti, nvidia.com/gpu: 0}`))
		gpu := limits.Scalable{Ref: limits.Ref{Kind: limits.KindMachineDeployment, Name: "gpu"}, Replicas: 1, Capacity: limits.Amounts{"nvidia.com/gpu": 1}}
		live := limits.View{Clusters: map[string][]limits.Scalable{"shop": {old}, "lab": {gpu}}}
		claim := limits.Claim{Cluster: "shop", Object: now, Old: old, Reservation: limits.Reserve(now, time.Unix(1, 0))}
		Expect(limits.SharedLedger{}.Check(live, quota, claim)).To(verdict)
	},
		Entry("that fills it, by the resources that it adds alone", sized(1, `{cpu: 2}`), sized(10, `{cpu: 2}`), BeNil()),
		Entry("of one machine more", sized(1, `{cpu: 2}`), sized(11, `{cpu: 2}`), HaveField("Needs", int64(22000))),
		Entry("of larger machines", sized(3, `{cpu: 2}`), sized(3, `{cpu: 8}`), HaveField("Needs", int64(24000))),
		Entry("of fewer and larger machines, by what they come to", sized(8, `{cpu: 2}`), sized(2, `{cpu: 10}`), BeNil()),
		Entry("of machines with no capacity", sized(1, ``), sized(2, ``), HaveField("UnknownCapacity", true)),
		Entry("whose product would overflow", sized(1, `{memory: 512Gi}`), sized(math.MaxInt32, `{memory: 512Gi}`), HaveField("Bound.Resource", corev1.ResourceMemory)),
	)
})
