package blueprint_test

import (
	"fmt"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

// at returns a part of an object as YAML.
func at(object *unstructured.Unstructured, path ...string) string {
	GinkgoHelper()
	value, _, err := unstructured.NestedFieldNoCopy(object.Object, path...)
	Expect(err).NotTo(HaveOccurred())
	text, err := yaml.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func innerSpec(template *unstructured.Unstructured, path ...string) string {
	GinkgoHelper()
	return at(template, append([]string{"spec", "template", "spec"}, path...)...)
}

// valid resolves a cluster of a profile that admission would accept.
func valid(profile, tenant string) *blueprint.Blueprint {
	GinkgoHelper()
	Expect(blueprint.ValidateProfile(bt.Profile(profile))).To(BeEmpty())
	bp, errs := blueprint.Resolve(bt.Inputs(bt.Profile(profile), bt.Tenant(tenant)))
	Expect(errs).To(BeEmpty())
	return bp
}

func infrastructure(bp *blueprint.Blueprint) *unstructured.Unstructured {
	GinkgoHelper()
	object, err := bp.Infrastructure()
	Expect(err).NotTo(HaveOccurred())
	return object
}

func poolTemplates(bp *blueprint.Blueprint, index int) blueprint.Templates {
	GinkgoHelper()
	pool := bp.Pools[index]
	templates, err := bp.PoolTemplates(pool, "", "md-"+pool.Name, string(pool.Version))
	Expect(err).NotTo(HaveOccurred())
	return templates
}

const patchParams = `
params:
- {name: text, type: string, pattern: "(?s).*", optional: true, perPool: true}
- {name: count, type: integer, default: 1}
- {name: servers, type: array, optional: true, schema: {items: {type: object, properties: {port: {type: integer, default: 53}}}}}
`

// patch is a profile with one patch, named p, that has one definition.
func patch(target, operations string) string {
	return patchParams + fmt.Sprintf("patches: [{name: p, definitions: [{target: %s, jsonPatches: [%s]}]}]", target, operations)
}

func addFrom(valueFrom string) string {
	return "{op: add, path: /spec/template/spec/x, valueFrom: {" + valueFrom + "}}"
}

var _ = Describe("patches", func() {
	It("run in order, after placeholders, and replace none themselves", func() {
		bp := valid(`
infrastructure: {template: {spec: {tags: [$(cluster.name)], old: 1}}}
patches:
- name: z
  definitions:
  - {target: Infrastructure, jsonPatches: [{op: add, path: /spec/template/spec/tags/-, value: $(cluster.name)}, {op: remove, path: /spec/template/spec/old}]}
  - {target: Infrastructure, jsonPatches: [{op: replace, path: /spec/template/spec/region, value: us}]}
- name: a
  definitions:
  - {target: Infrastructure, jsonPatches: [{op: add, path: /spec/template/spec/tags/0, value: first}, {op: add, path: /spec/template/spec/tags/-, value: last}]}
  - {target: Infrastructure, jsonPatches: [{op: add, path: /spec/template/metadata/labels/example.com~1a, value: b}]}`, ``)
		Expect(at(infrastructure(bp), "spec")).To(MatchYAML(`{region: us, tags: [first, shop, $(cluster.name), last]}`))
		Expect(infrastructure(bp).GetLabels()).To(Equal(map[string]string{"example.com/a": "b"}))
	})

	It("run before a tenant's overrides", func() {
		object, _, err := valid(patch("ControlPlane", `{op: add, path: /spec, value: {template: {spec: {kubeadmConfigSpec: {clusterConfiguration: {
			apiServer: {extraArgs: [{name: a, value: patch}, {name: b, value: patch}]}}}}}}}`), `controlPlane: {apiServer: {args: [{name: b, value: tenant}]}}`).ControlPlane()
		Expect(err).NotTo(HaveOccurred())
		Expect(at(object, "spec", "kubeadmConfigSpec", "clusterConfiguration", "apiServer", "extraArgs")).To(MatchYAML(`[{name: a, value: patch}, {name: b, value: tenant}]`))
	})

	DescribeTable("take a value from",
		func(valueFrom, want string) {
			bp := valid(patch("Infrastructure", addFrom(valueFrom)), `params: {count: 1000000, servers: [{port: 1}, {}], text: "a: b"}`)
			Expect(at(infrastructure(bp), "spec", "x")).To(MatchYAML(want))
		},
		Entry("a variable, with its defaults", `variable: servers`, `[{port: 1}, {port: 53}]`),
		Entry("a part of a variable", `variable: "servers[1].port"`, `53`),
		Entry("a variable's string, as it is", `variable: text`, `"a: b"`),
		Entry("a version's param", `variable: image`, `os-1.35`),
		Entry("a builtin", `variable: builtin.cluster.name`, `shop`),
		Entry("a template, whose numbers are floats", `template: "[{{ .count }}, '{{ .count }}']"`, `[1000000, "1e+06"]`),
		Entry("an empty template", `template: "{{ if false }}a{{ end }}"`, `null`),
	)

	DescribeTable("are enabled only by true",
		func(enabledIf string, want bool) {
			bp := valid(patchParams+`patches: [{name: p, enabledIf: '`+enabledIf+`', definitions: [{target: Infrastructure, jsonPatches: [`+addFrom("variable: count")+`]}]}]`, ``)
			Expect(infrastructure(bp).Object["spec"].(map[string]any)["x"] != nil).To(Equal(want))
		},
		Entry(nil, `{{ if .count }} true {{ end }}`, true),
		Entry(nil, `{{ ne .text "" }}`, true),
		Entry(nil, `{{ if .text }}true{{ end }}`, false),
		Entry(nil, `{{ .text }}`, false),
		Entry(nil, `{{ .count }}`, false),
		Entry(nil, `"true"`, false),
	)

	It("see each target's own params, machine type and version", func() {
		bp := valid(patchParams+`
patches:
- name: p
  enabledIf: '{{ ne .text "off" }}'
  definitions:
  - {target: Machine, machineTypes: ["sm*"], jsonPatches: [`+addFrom(`template: "{{ .text }} {{ .image }} {{ .builtin.cluster.topology.version }}"`)+`]}
  - {target: ControlPlaneMachine, jsonPatches: [`+addFrom(`variable: text`)+`]}`, `
params: {text: all}
controlPlane: {params: {text: cp}}
workers: [{name: a}, {name: b, version: v1.34.0, params: {text: own}}, {name: c, params: {text: "off"}}, {name: d, machineType: large}]`)
		for i, want := range []string{"all os-1.35 v1.35.0", "own os-1.34 v1.34.0", "null", "null"} {
			Expect(innerSpec(poolTemplates(bp, i).Machine, "x")).To(MatchYAML(want))
		}
		_, templates, err := bp.ControlPlane()
		Expect(err).NotTo(HaveOccurred())
		Expect(innerSpec(templates.Machine, "x")).To(MatchYAML("cp"))
	})

	It("see the builtins that neither scaling nor a move changes", func() {
		all := addFrom("variable: builtin")
		bp := valid(`
clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/16]}, serviceDomain: $(cluster.name).local}
patches: [{name: p, definitions: [{target: ControlPlane, jsonPatches: [`+all+`]}, {target: Machine, jsonPatches: [`+all+`]}, {target: Bootstrap, jsonPatches: [`+all+`]}]}]`,
			`{controlPlane: {replicas: 3}, workers: [{name: web, replicas: 2}]}`)
		const cluster = `cluster: {name: shop, namespace: team, topology: {version: v1.35.0, class: dev, classRef: {name: dev}},
			network: {pods: [10.0.0.0/16], serviceDomain: shop.local}}`
		const pool = `name: md-web, topologyName: web, class: small, version: v1.35.0`
		templates := poolTemplates(bp, 0)
		Expect(innerSpec(templates.Machine, "x")).To(MatchYAML(`{` + cluster + `, machineDeployment: {` + pool + `}}`))
		Expect(innerSpec(templates.Bootstrap, "x")).To(MatchYAML(`{` + cluster + `, machineDeployment: {` + pool + `, infrastructureRef: {name: ` + templates.Machine.GetName() + `}}}`))
		object, templates, err := bp.ControlPlane()
		Expect(err).NotTo(HaveOccurred())
		Expect(at(object, "spec", "x")).To(MatchYAML(`{` + cluster + `,
			controlPlane: {name: shop, version: v1.35.0, machineTemplate: {infrastructureRef: {name: ` + templates.Machine.GetName() + `}}}}`))
	})

	It("rename a template only if they change it", func() {
		tenant := `workers: [{name: web}]`
		plain := poolTemplates(valid(``, tenant), 0)
		Expect(poolTemplates(valid(patch("Machine", `{op: replace, path: /spec/template/spec/cpus, value: 2}`), tenant), 0)).To(Equal(plain))
		changed := poolTemplates(valid(patch("Machine", `{op: replace, path: /spec/template/spec/cpus, value: 3}`), tenant), 0)
		Expect(changed.Machine.GetName()).NotTo(Equal(plain.Machine.GetName()))
		Expect(changed.Bootstrap).To(Equal(plain.Bootstrap))
	})

	It("give each caller its own object", func() {
		bp := valid(patch("Infrastructure", addFrom("variable: servers")), `params: {servers: [{port: 1}]}`)
		infrastructure(bp).Object["spec"].(map[string]any)["x"].([]any)[0] = "changed"
		Expect(at(infrastructure(bp), "spec", "x")).To(MatchYAML(`[{port: 1}]`))
	})

	DescribeTable("that fail for a cluster's values refuse it",
		func(target, operation, tenant, path, text string) {
			profile := bt.Profile(patch(target, operation))
			Expect(blueprint.ValidateProfile(profile)).To(BeEmpty())
			_, errs := blueprint.Resolve(bt.Inputs(profile, bt.Tenant(tenant)))
			Expect(errs).To(oneError(path, text))
		},
		Entry("for an unset variable", "Infrastructure", addFrom("variable: text"), ``, "spec.params[text]", `patch "p" fails with param text: definitions[0].jsonPatches[0]: variable text is not set`),
		Entry("for a short list", "ControlPlane", addFrom(`variable: "servers[1]"`), `params: {servers: [{}]}`, "spec.params[servers]", "servers has 1 items"),
		Entry("for a function's error", "ControlPlaneMachine", addFrom(`template: "{{ .count }}{{ semver .text }}"`), `params: {text: a}`,
			"spec.params[text]", `patch "p" fails with params count, text`),
		Entry("for one pool's string", "Bootstrap", addFrom(`template: "a: {{ .text }}\nb: {{ .count }}"`), `{params: {text: a, count: 2}, workers: [{name: z, params: {text: "a\nc: d"}}, {name: a}]}`,
			"spec.workers[0].params[text]", `pool z cannot be built: KubeadmConfigTemplate: patch "p" fails with param text: definitions[0].jsonPatches[0]: a string would add or change keys`),
		Entry("for a loop that a tenant's number makes long", "Machine", addFrom(`template: "{{ range int .count }}{{ end }}"`), `{params: {count: 9000000000}, workers: [{name: a}]}`,
			"spec.params[count]", "too much work"),
		Entry("for a path that is not there", "Infrastructure", `{op: replace, path: /spec/template/spec/none, value: 1}`, ``, "spec.profile", `patch "p" fails: definitions[0]: replace`),
		Entry("for a label of Tenantry's own", "Infrastructure", `{op: add, path: /spec/template/metadata/annotations, valueFrom: {template: "{{ .text }}: a"}}`,
			`params: {text: cluster.x-k8s.io/paused}`, "spec.profile", "controls Tenantry itself"),
		Entry("for replicas", "ControlPlane", `{op: add, path: /spec/template/spec, value: {replicas: 3}}`, ``, "spec.profile", "initialReplicas"),
		Entry("for no spec", "Infrastructure", `{op: remove, path: /spec/template}`, ``, "spec.profile", "no object at /spec/template/spec"),
	)

	It("take a string with structure from the platform, and not from a tenant", func() {
		profile := bt.Profile(patch("Infrastructure", addFrom(`template: "{{ .text }}"`)))
		in := bt.Inputs(profile, bt.Tenant(`params: {text: "a: b"}`))
		_, errs := blueprint.Resolve(in)
		Expect(errs).To(oneError("spec.params[text]", "would add or change keys"))
		in.NamespaceParams = in.Tenant.Spec.Params
		bp, errs := blueprint.Resolve(in)
		Expect(errs).To(BeEmpty())
		Expect(at(infrastructure(bp), "spec", "x")).To(MatchYAML(`a: b`))
	})

	It("let no string that resolves add a key or an item, also by way of the cluster's network", func() {
		pieces := []string{"a", " ", "\n", ": ", "- ", ", ", "'", "#", "[", "]", "\nc: d", "', 'e"}
		profile := bt.Profile(patch("Infrastructure", addFrom(`template: "a: {{ .builtin.cluster.network.serviceDomain }}\nb: ['{{ .text }}']"`)),
			`clusterNetwork: {serviceDomain: x$(params.text)}`)
		random, resolved := rand.New(rand.NewPCG(14, 1)), 0
		for range 300 {
			text := pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]
			if bp, errs := blueprint.Resolve(bt.Inputs(profile, bt.Tenant(fmt.Sprintf(`params: {text: %q}`, text)))); len(errs) == 0 {
				resolved++
				Expect(infrastructure(bp).Object["spec"]).To(HaveKeyWithValue("x", And(HaveLen(2),
					HaveKeyWithValue("a", BeAssignableToTypeOf("")), HaveKeyWithValue("b", ConsistOf(BeAssignableToTypeOf(""))))), "%q", text)
			}
		}
		Expect(resolved).To(And(BeNumerically(">", 10), BeNumerically("<", 290)))
	})

	const operation = "spec.patches[0].definitions[0].jsonPatches[0]"
	DescribeTable("refuse their profile for",
		func(profile, path, text string) {
			Expect(blueprint.ValidateProfile(bt.Profile(profile))).To(oneError(path, text))
		},
		Entry("a template that does not parse", patch("Machine", addFrom(`template: "{{ if }}"`)), operation+".valueFrom.template", `patch "p": template`),
		Entry("a function with a clock", patch("Machine", addFrom(`template: "{{ now }}"`)), operation+".valueFrom.template", `"now" is not available`),
		Entry("an endless loop", patch("Machine", addFrom(`template: "{{ range 9000000000 }}{{ end }}"`)), operation+".valueFrom.template", "too much work"),
		Entry("replicas", patch("Bootstrap", addFrom(`template: "{{ with .builtin.machineDeployment }}{{ .replicas }}{{ end }}"`)),
			operation+".valueFrom.template", "builtin.machineDeployment.replicas"),
		Entry("the UID", patch("Infrastructure", addFrom(`variable: builtin.cluster.uid`)), operation+".valueFrom.variable", "not available"),
		Entry("a template's own name", patch("Machine", addFrom(`variable: builtin.machineDeployment.infrastructureRef.name`)), operation+".valueFrom.variable", "not available"),
		Entry("an unknown variable", patch("Machine", addFrom(`variable: txet.a`)), operation+".valueFrom.variable", `"text"`),
		Entry("a malformed variable", patch("Machine", addFrom(`variable: "servers]0["`)), operation+".valueFrom.variable", "NAME[INDEX]"),
		Entry("two sources", patch("Machine", addFrom(`variable: text, template: a`)), operation+".valueFrom", "not both"),
		Entry("no value", patch("Machine", `{op: add, path: /spec/a}`), operation, "set value or valueFrom"),
		Entry("a path outside the spec", patch("Machine", `{op: remove, path: /metadata/name}`), operation+".path", "must start with /spec"),
		Entry("an index", patch("Machine", `{op: remove, path: /spec/template/spec/disks/0}`), operation+".path", "only add can index"),
		Entry("the control plane's version", patch("ControlPlane", `{op: add, path: /spec/template/spec/version, value: a}`), operation+".path", "each TenantCluster"),
		Entry("an unknown machine type", patch("Machine, machineTypes: ['*x']", addFrom("variable: text")), "spec.patches[0].definitions[0].machineTypes[0]", `"small"`),
		Entry("one name twice", `patches: [{name: a, definitions: []}, {name: a, definitions: []}]`, "spec.patches[1].name", "Duplicate"),
	)
})
