package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

// setting is a request of a user with no verb. With no old spec it is a create.
func setting(old, now string, parent *v1.TenantProfile, tenants ...*v1.TenantCluster) admit.NamespacedRequest {
	req := admit.NamespacedRequest{Namespaced: namespaced(now), Parent: parent, Tenants: tenants, User: holding()}
	if old != "" {
		req.Old = namespaced(old)
	}
	return req
}

func exceeding(nodes int) string { return "exceedParent: true\n" + limit(nodes) }

func capped(req admit.NamespacedRequest) admit.NamespacedRequest {
	req.Namespaced.Annotations = map[string]string{v1.CappedAnnotation: ""}
	return req
}

func builtWith(params v1.Params) *v1.TenantCluster {
	t := tenant()
	t.Status.Revision, t.Status.NamespaceParams = "dev-1", params
	return t
}

var _ = DescribeTable("A NamespacedTenantProfile", func(req admit.NamespacedRequest, want types.GomegaMatcher) {
	Expect(verdict(admit.Namespaced(req))).To(want)
},
	Entry("may have its parent's limit", setting("", limit(20), profile()), admitted()),
	Entry("may not go above it", setting("", limit(21), profile()), refused("spec.limits.maxNodesTotal", "use 20 or less", "exceedParent")),
	Entry("may be created again above it, once capped", capped(setting("", limit(21), profile())), warned("allows 20, so that is the limit in force")),
	Entry("may not rise because it is capped", capped(setting(limit(21), limit(22), profile())), refused("exceedParent")),
	Entry("may be edited while its parent is below it", setting(limit(30), limit(25), profile()), warned("limit in force")),
	Entry("may be lowered under exceedParent by anyone", setting(exceeding(30), exceeding(25), profile()), admitted()),
	Entry("may come before its parent", setting("", `params: {anything: a}`, nil), warned("there is no TenantProfile dev")),
	Entry("must fit its clusters' minimums", setting("", limit(6), profile(`limits: null`), tenant(pools(7, 9))), refused("team/shop needs 8")),
	Entry("must fit them when it falls back to its parent's", setting(exceeding(30), "{}", profile(), tenant(pools(25, 25))), refused("team/shop needs 26")),
	Entry("may go below their desired nodes", setting("", limit(6), profile(), at(10, tenant(pools(2, 12)))), warned("team/shop has 10")),
	Entry("sets only its parent's params", setting("", `params: {typo: a}`, profile(byPlatform)), refused("spec.params[typo]", "network")),
	Entry("may keep a param that its parent has lost", setting(`params: {lost: a}`, `params: {lost: a, network: b}`, profile(byPlatform)), admitted()),
	Entry("is warned of taking a param from a cluster", setting(`params: {network: a}`, "{}", profile(byPlatform), builtWith(param("network", "a"))), warned("will lack spec.params[network]")),
	Entry("cannot change an immutable param under a cluster", setting(`params: {region: us}`, `params: {region: eu}`, profile(immutable), builtWith(param("region", "us"))),
		refused("immutable", "team/shop")),
	Entry("cannot do so by arriving", setting("", `params: {region: us}`, profile(immutable), builtWith(nil)), refused("immutable")),
	Entry("may arrive with what its cluster was built with", setting("", `params: {region: us}`, profile(immutable), builtWith(param("region", "us"))), admitted()),
	Entry("may arrive after its cluster in a move", setting("", `params: {region: us}`, profile(immutable), tenant()), admitted()),
)

var _ = DescribeTable("Going above the parent needs raise-limits", func(req admit.NamespacedRequest) {
	Expect(verdict(admit.Namespaced(req))).To(refused("raise-limits"))
	req.User = holding(v1.VerbRaiseLimits)
	Expect(verdict(admit.Namespaced(req))).To(admitted())
},
	Entry("from the start", setting("", exceeding(30), profile())),
	Entry("by setting exceedParent on a value that is within it", setting(limit(5), exceeding(5), profile())),
	Entry("by raising the value", setting(exceeding(30), exceeding(31), profile())),
	Entry("by giving a first value", setting(`exceedParent: true`, exceeding(31), profile())),
)
