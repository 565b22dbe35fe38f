package overrides_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

func parse[T any](text string) (value T) {
	GinkgoHelper()
	Expect(yaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return value
}

var _ = Describe("merging", func() {
	DescribeTable("args",
		func(before, with, after string) {
			args := strings.Fields(before)
			Expect(overrides.Args(args, parse[[]v1alpha1.Arg](with))).To(Equal(strings.Fields(after)))
			Expect(args).To(Equal(strings.Fields(before)))
		},
		Entry("adds new ones in name order", "run", `[{name: z, value: a}, {name: b, value: c}]`, "run --b=c --z=a"),
		Entry("replaces in place", "--a=1 --ab=2", `[{name: a, value: x}]`, "--a=x --ab=2"),
		Entry("keeps a single dash", "-v=1", `[{name: v, value: "4"}]`, "-v=4"),
		Entry("replaces a flag and its separate value", "--port 80 --b", `[{name: port, value: "81"}]`, "--port=81 --b"),
		Entry("keeps the word after a switch", "--debug serve", `[{name: debug, value: "false"}]`, "--debug=false serve"),
		Entry("leaves one of a repeated flag", "--a=1 --b --a=2", `[{name: a, value: x}]`, "--a=x --b"),
		Entry("stays before --", "--a=1 -- --b=2", `[{name: b, value: x}]`, "--a=1 --b=x -- --b=2"),
		Entry("keeps the kubelet from expanding a value", "--a=$(OWN)", `[{name: b, value: $(SECRET)}]`, "--a=$(OWN) --b=$$(SECRET)"),
	)

	It("replaces env by name, with its source, and adds the rest in name order", func() {
		env := parse[[]corev1.EnvVar](`[{name: M, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: K, value: k}]`)
		Expect(overrides.Env(env, parse[[]v1alpha1.EnvVar](`[{name: Z, value: $(K)}, {name: M, value: m}, {name: A}]`))).
			To(Equal(parse[[]corev1.EnvVar](`[{name: M, value: m}, {name: K, value: k}, {name: A}, {name: Z, value: $$(K)}]`)))
		Expect(env[0].ValueFrom).NotTo(BeNil())
	})

	It("replaces one quantity and keeps the others", func() {
		profile := parse[corev1.ResourceRequirements](`{requests: {cpu: 1, memory: 1Gi}}`)
		Expect(overrides.Resources(profile, parse[v1alpha1.Resources](`{requests: {cpu: 2}}`))).
			To(Equal(parse[corev1.ResourceRequirements](`{requests: {cpu: 2, memory: 1Gi}}`)))
		Expect(profile.Requests.Cpu().String()).To(Equal("1"))
	})

	DescribeTable("scheduling",
		func(before, with, after string) {
			pod := parse[corev1.PodSpec](before)
			overrides.Schedule(&pod, parse[v1alpha1.Scheduling](with))
			Expect(pod).To(Equal(parse[corev1.PodSpec](after)))
		},
		Entry("adds nothing for nothing", `{}`, `{nodeSelector: {}, tolerations: []}`, `{}`),
		Entry("merges the node selector by key", `{nodeSelector: {a: a, b: b}, tolerations: [{key: t}]}`, `{nodeSelector: {b: c}}`,
			`{nodeSelector: {a: a, b: c}, tolerations: [{key: t}]}`),
		Entry("appends tolerations once", `{tolerations: [{key: a}]}`, `{tolerations: [{key: b}, {key: a}]}`, `{tolerations: [{key: a}, {key: b}]}`),
		Entry("replaces the affinity", `{affinity: {podAffinity: {}}}`, `{affinity: {nodeAffinity: {}}}`, `{affinity: {nodeAffinity: {}}}`),
		Entry("replaces the spread", `{topologySpreadConstraints: [{maxSkew: 1}]}`, `{topologySpreadConstraints: [{maxSkew: 2}]}`,
			`{topologySpreadConstraints: [{maxSkew: 2}]}`),
	)
})
