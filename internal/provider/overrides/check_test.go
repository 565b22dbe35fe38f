package overrides_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

var _ = Describe("checking", func() {
	check := func(text, allowed string) field.ErrorList {
		return overrides.Check(field.NewPath("c"), parse[v1alpha1.ComponentOverrides](text), parse[[]v1alpha1.AllowedOverride](allowed))
	}

	DescribeTable("against allowedOverrides",
		func(text, enough, tooLittle, path string) {
			Expect(check(text, enough)).To(BeEmpty())
			Expect(check(text, tooLittle)).To(ConsistOf(HaveField("Field", path)))
		},
		Entry("scheduling", `scheduling: {tolerations: [{key: a}]}`, `[scheduling]`, `[labels]`, "c.scheduling"),
		Entry("replicas, even 0", `replicas: 0`, `[replicas]`, `[]`, "c.replicas"),
		Entry("labels", `labels: {a: b}`, `[labels]`, `[args]`, "c.labels"),
		Entry("resources", `resources: {limits: {cpu: 1}}`, `[resources]`, `[env]`, "c.resources"),
		Entry("any arg", `args: [{name: a.b}]`, `[args]`, `["env.*"]`, "c.args[0]"),
		Entry("one arg", `args: [{name: audit}]`, `[args.audit]`, `[args.aud]`, "c.args[0]"),
		Entry("args by prefix", `args: [{name: oidc-ca}]`, `["args.oidc-*"]`, `["args.oidc-client*"]`, "c.args[0]"),
		Entry("env", `env: [{name: A}]`, `["env.*"]`, `[args.A]`, "c.env[0]"),
	)

	It("says what is allowed and what to ask for", func() {
		Expect(check(`args: [{name: v}]`, `[labels, "args.oidc-*"]`).ToAggregate()).To(MatchError(
			"c.args[0]: Forbidden: the profile allows only labels, args.oidc-*: remove it, or ask for args.v in allowedOverrides"))
	})

	const (
		required = "requiredDuringSchedulingIgnoredDuringExecution"
		spread   = "{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}"
	)
	DescribeTable("what is invalid in a pod",
		func(text, path string) {
			Expect(check(text, `[scheduling, labels, resources]`)).To(ConsistOf(HaveField("Field", path)))
		},
		Entry("a label key", `labels: {"a b": c}`, "c.labels[a b]"),
		Entry("a selector value", `scheduling: {nodeSelector: {a: "b,c"}}`, "c.scheduling.nodeSelector[a]"),
		Entry("a toleration with no key", `scheduling: {tolerations: [{value: a}]}`, "c.scheduling.tolerations[0].key"),
		Entry("a value with Exists", `scheduling: {tolerations: [{key: a, operator: Exists, value: b}]}`, "c.scheduling.tolerations[0].value"),
		Entry("an unknown effect", `scheduling: {tolerations: [{key: a, effect: noSchedule}]}`, "c.scheduling.tolerations[0].effect"),
		Entry("seconds without NoExecute", `scheduling: {tolerations: [{key: a, tolerationSeconds: 1}]}`, "c.scheduling.tolerations[0].effect"),
		Entry("no skew", `scheduling: {topologySpreadConstraints: [{topologyKey: a, whenUnsatisfiable: ScheduleAnyway}]}`,
			"c.scheduling.topologySpreadConstraints[0].maxSkew"),
		Entry("one spread twice", `scheduling: {topologySpreadConstraints: [`+spread+`,`+spread+`]}`, "c.scheduling.topologySpreadConstraints[1].topologyKey"),
		Entry("In with no values", `scheduling: {affinity: {nodeAffinity: {`+required+`: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}}}`,
			"c.scheduling.affinity.nodeAffinity."+required+".nodeSelectorTerms[0].matchExpressions[0].values"),
		Entry("a field other than the name", `scheduling: {affinity: {nodeAffinity: {`+required+`: {nodeSelectorTerms: [{matchFields: [{key: a, operator: In, values: [b]}]}]}}}}`,
			"c.scheduling.affinity.nodeAffinity."+required+".nodeSelectorTerms[0].matchFields[0].key"),
		Entry("an unknown operator in a preference", `scheduling: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: Is}]}}]}}}`,
			"c.scheduling.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].matchExpressions[0].operator"),
		Entry("no weight", `scheduling: {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {topologyKey: a}}]}}}`,
			"c.scheduling.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight"),
		Entry("a request above its limit", `resources: {requests: {cpu: 2}, limits: {cpu: 1}}`, "c.resources.requests[cpu]"),
		Entry("a negative quantity", `resources: {limits: {cpu: -1}}`, "c.resources.limits[cpu]"),
		Entry("an unknown resource", `resources: {limits: {mem: 1Gi}}`, "c.resources.limits[mem]"),
	)
})
