package limits_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
)

var _ = DescribeTable("The limit in force", func(parent, own int32, exceedParent bool, want string) {
	profile := &v1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "dev"}}
	namespaced := &v1.NamespacedTenantProfile{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "dev"}}
	if parent > 0 {
		profile.Spec.Limits.MaxNodesTotal = &parent
	}
	if namespaced.Spec.ExceedParent = exceedParent; own > 0 {
		namespaced.Spec.Limits.MaxNodesTotal = &own
	}
	Expect(limits.InForce(profile, namespaced).String()).To(Equal(want))
},
	Entry("is none if neither is set", int32(0), int32(0), false, "there is no limit"),
	Entry("is the parent's alone", int32(20), int32(0), true, "TenantProfile dev allows 20"),
	Entry("is the namespace's alone", int32(0), int32(8), false, "NamespacedTenantProfile a/dev allows 8"),
	Entry("is the namespace's if smaller", int32(20), int32(8), false, "NamespacedTenantProfile a/dev allows 8"),
	Entry("is the parent's if smaller", int32(20), int32(30), false, "TenantProfile dev allows 20"),
	Entry("is the namespace's under exceedParent", int32(20), int32(30), true, "NamespacedTenantProfile a/dev allows 30"),
)

var _ = DescribeTable("A pool's surge", func(maxSurge string, pool v1.Pool, want int) {
	if maxSurge != "" {
		pool.Rollout.MaxSurge = new(intstr.Parse(maxSurge))
	}
	Expect(limits.PoolSurge(&pool, limits.Limit{Nodes: new(int32(20))})).To(BeEquivalentTo(want))
},
	Entry("is 1 by default", "", v1.Pool{}, 1),
	Entry("is a number as given", "3", v1.Pool{Replicas: new(int32(1))}, 3),
	Entry("rounds a percentage up", "25%", v1.Pool{Replicas: new(int32(5))}, 2),
	Entry("is of the largest failure domain", "100%", v1.Pool{Replicas: new(int32(5)), FailureDomains: []string{"a", "b"}}, 3),
	Entry("is of the autoscaler's maximum", "50%", v1.Pool{Autoscaling: &v1.Autoscaling{Max: 8}}, 4),
	Entry("is of the limit where anyone may scale", "50%", v1.Pool{}, 10),
)
