package blueprint_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

const structuredParams = `
params:
- {name: key, type: string, pattern: "[a-z]+", optional: true, immutable: true, perPool: true}
- {name: proxy, type: object, optional: true, unique: true, schema: {properties: {url: {type: string, format: uri}, port: {type: integer}}}}
- {name: disk, type: integer, default: 50, perPool: true, schema: {x-kubernetes-validations: [{rule: self >= oldSelf, message: a disk cannot shrink}]}}
`

func structured(tenant string) blueprint.Inputs {
	return bt.Inputs(bt.Profile(structuredParams), bt.Tenant(tenant))
}

var _ = Describe("an optional param", func() {
	const profile = structuredParams + `
infrastructure:
  template:
    metadata: {labels: {key: $(params.key)}}
    spec: {keys: [$(params.key)], proxy: $(params.proxy), net: {url: $(params.proxy.url), port: $(params.proxy.port)}, empty: {}}
bootstrap: {template: {spec: {template: {spec: {format: $(params.key)}}}}}
clusterNetwork: {pods: {cidrBlocks: [$(params.key)]}}`

	It("that is unset removes its key or item, and what that leaves empty", func() {
		bp := valid(profile, `{params: {key: null}, workers: [{name: a}]}`)
		Expect(at(infrastructure(bp), "spec")).To(MatchYAML(`{region: eu, empty: {}}`))
		Expect(infrastructure(bp).GetLabels()).To(BeEmpty())
		Expect(at(poolTemplates(bp, 0).Bootstrap, "spec")).To(MatchYAML(`template: {spec: {}}`))
		Expect(bp.Cluster()).To(HaveField("Spec.ClusterNetwork", BeZero()))
	})

	It("that is set keeps its type, and a field that it lacks is removed", func() {
		bp := valid(profile, `{params: {key: a, proxy: {port: 1}}, workers: [{name: a, params: {key: b}}]}`)
		Expect(at(infrastructure(bp), "spec")).To(MatchYAML(`{region: eu, empty: {}, keys: [a], proxy: {port: 1}, net: {port: 1}}`))
		Expect(innerSpec(poolTemplates(bp, 0).Bootstrap)).To(MatchYAML(`format: b`))
	})

	It("must be set if it is part of a text", func() {
		_, errs := blueprint.Resolve(bt.Inputs(bt.Profile(structuredParams, `infrastructure: {template: {spec: {a: "use $(params.proxy.url)"}}}`), bt.Tenant()))
		Expect(errs).To(oneError("spec.params[proxy]", "$(params.proxy.url) is part of a text, and is not set"))
	})
})

var _ = Describe("a pool's params", func() {
	DescribeTable("are refused",
		func(tenant, path, text string) {
			_, errs := blueprint.Resolve(structured(tenant))
			Expect(errs).To(oneError(path, text))
		},
		Entry("unless they are perPool", `workers: [{name: a, params: {proxy: {}}}]`, "spec.workers[0].params[proxy]", "perPool"),
		Entry("if they are not valid", `workers: [{name: a, params: {disk: a}}]`, "spec.workers[0].params[disk]", "an integer"),
		Entry("if they are unknown, as the control plane's are", `controlPlane: {params: {dsk: 1}}`, "spec.controlPlane.params[dsk]", `"disk"`),
	)

	It("cannot override the namespace's", func() {
		in := bt.Inputs(bt.Profile(structuredParams, `bootstrap: {template: {spec: {template: {spec: {disk: $(params.disk)}}}}}`), bt.Tenant(`workers: [{name: a, params: {disk: 70}}]`))
		in.NamespaceParams = bt.Parse[v1.Params](`disk: 60`)
		Expect(blueprint.ValidateChange(in, nil)).To(oneError("spec.workers[0].params[disk]", "NamespacedTenantProfile team/dev sets this param"))
		Expect(blueprint.ValidateChange(in, in.Tenant)).To(BeEmpty())
		bp, errs := blueprint.Resolve(in)
		Expect(errs).To(BeEmpty())
		Expect(innerSpec(poolTemplates(bp, 0).Bootstrap, "disk")).To(MatchYAML("60"))
	})

	It("are immutable if the param is, but in a new pool", func() {
		Expect(blueprint.ChangedImmutables(structured(`workers: [{name: a}]`), structured(`workers: [{name: a, params: {key: b}}]`))).To(ConsistOf("key"))
		Expect(blueprint.ChangedImmutables(structured(`workers: [{name: a}]`), structured(`workers: [{name: b, params: {key: b}}]`))).To(BeEmpty())
	})

	It("follow the schema's transition rules, as the cluster's do", func() {
		Expect(blueprint.ValidateChange(structured(`params: {disk: 60}`), bt.Tenant())).To(BeEmpty())
		Expect(blueprint.ValidateChange(structured(`params: {disk: 40}`), nil)).To(BeEmpty())
		Expect(blueprint.ValidateChange(structured(`params: {disk: 40}`), bt.Tenant())).To(oneError("spec.params[disk]", "a disk cannot shrink"))
		Expect(blueprint.ValidateChange(structured(`workers: [{name: a}]`), bt.Tenant(`workers: [{name: a, params: {disk: 90}}]`))).
			To(oneError("spec.workers[0].params[disk]", "a disk cannot shrink"))
	})
})

var _ = Describe("a unique param", func() {
	It("has one spelling, and none if it is unset", func() {
		Expect(structured(`params: {proxy: {url: "http://a", port: 1.0}, key: a}`).UniqueValues()).To(Equal(map[string]string{"proxy": `{"port":1,"url":"http://a"}`}))
		Expect(structured(``).UniqueValues()).To(BeEmpty())
	})
})

var _ = Describe("placeholders", func() {
	It("give the cluster's and the pool's facts", func() {
		bp := valid(`
clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/16, "fd00::/48"]}}
controlPlane: {template: {spec: {secret: $(pool.machineTemplate)-json}}}
bootstrap: {template: {spec: {template: {spec: {a: [$(pool.machineType), $(pool.machineTemplate), $(cluster.minorVersion), $(cluster.podCIDR), $(cluster.longID)]}}}}}`,
			`workers: [{name: web, machineType: large, version: v1.34.0}]`)
		templates := poolTemplates(bp, 0)
		// The long id is the start of: printf team/shop | sha256sum
		Expect(innerSpec(templates.Bootstrap, "a")).To(MatchYAML(`[large, ` + templates.Machine.GetName() + `, v1.34, 10.0.0.0/16, "9b4be56421a879d5276a1089"]`))
		object, templates, err := bp.ControlPlane()
		Expect(err).NotTo(HaveOccurred())
		Expect(at(object, "spec", "secret")).To(MatchYAML(templates.Machine.GetName() + "-json"))
	})

	It("give add-ons the endpoint and all pod CIDRs, once they are known", func() {
		bp := valid(``, ``)
		Expect(bp.AddonInput().Values).To(And(HaveKeyWithValue("cluster.endpoint.url", BeNil()), HaveKeyWithValue("cluster.podCIDRs", BeNil())))
		bp.Assigned = blueprint.Assigned{Endpoint: clusterv1.APIEndpoint{Host: "::1", Port: 16443}, PodCIDRs: []string{"10.0.0.0/16", "fd00::/48"}}
		Expect(bp.AddonInput().Values.Text("$(cluster.endpoint.url) $(cluster.podCIDRs) $(cluster.podCIDRv6)")).To(Equal("https://[::1]:16443 10.0.0.0/16,fd00::/48 fd00::/48"))
		bp.Assigned = blueprint.Assigned{Endpoint: clusterv1.APIEndpoint{Host: "a.example", Port: 443}, PodCIDRs: []string{"10.0.0.0/16"}}
		Expect(bp.AddonInput().Values).To(And(HaveKeyWithValue("cluster.endpoint.url", "https://a.example:443"), HaveKeyWithValue("cluster.podCIDRv6", placeholders.Unset{})))
	})

	DescribeTable("refuse their profile for",
		func(value, text string) {
			profile := bt.Profile(structuredParams, `infrastructure: {template: {spec: {a: "`+value+`"}}}`)
			Expect(blueprint.ValidateProfile(profile)).To(oneError("spec.infrastructure.template.spec.a", text))
		},
		Entry("a field that the schema lacks", "$(params.proxy.uri)", "params.proxy.url"),
		Entry("a field of a number", "$(params.disk.size)", "unknown placeholder"),
		Entry("an object in a text", "use $(params.proxy)", "make it a whole value"),
		Entry("a pod CIDR that the profile does not give", "$(cluster.podCIDR)", "unknown placeholder"),
		Entry("a machine template outside a pool", "$(pool.machineTemplate)", "unknown placeholder"),
	)

	It("are searched for the short id", func() {
		Expect(structured(``).UsesID()).To(BeFalse())
		for _, profile := range []string{
			`infrastructure: {template: {spec: {a: lb-$(cluster.id)}}}`, `clusterMetadata: {labels: {a: $(cluster.id)}}`,
			`resources: [{name: a, objectName: $(cluster.id), copyOf: {secret: {namespace: a, name: a}}}]`,
		} {
			Expect(valid(profile, ``).UsesID()).To(BeTrue(), profile)
		}
	})
})

var _ = Describe("a profile's warnings", func() {
	It("are none for a shell's own substitutions", func() {
		Expect(blueprint.ProfileWarnings(bt.Profile(structuredParams, `infrastructure: {template: {spec: {a: "$(hostname) $(cat params.txt) $(params.key)"}}}`))).To(BeEmpty())
	})

	DescribeTable("name",
		func(profile, text string) {
			Expect(blueprint.ValidateProfile(bt.Profile(profile))).To(BeEmpty())
			Expect(blueprint.ProfileWarnings(bt.Profile(profile))).To(ConsistOf(HavePrefix(text)))
		},
		Entry("a misspelt prefix", `bootstrap: {template: {spec: {a: $(param.x)}}}`, "spec.bootstrap.template.spec: $(param.x) is not a placeholder"),
		Entry("a prefix in upper case", `clusterMetadata: {annotations: {a: $(Cluster.name)}}`, "spec.clusterMetadata: $(Cluster.name) is not a placeholder"),
		Entry("a placeholder in a default", `params: [{name: a, type: string, setBy: Platform, default: $(cluster.name)-a}]`, "spec.params[0].default: placeholders are not replaced here"),
		Entry("one in a field's default", `params: [{name: a, type: object, setBy: Platform, schema: {properties: {b: {type: string, default: $(cluster.name)}}}}]`,
			"spec.params[0].schema.properties[b].default: placeholders are not"),
		Entry("one in a version's param", `versions: [{version: v1.35.0, params: {image: os-$(cluster.version)}}]`, "spec.versions[0].params[image]: placeholders are not"),
		Entry("one in a patch", patch("Machine", `{op: add, path: /spec/a, value: $(params.text)}`), "spec.patches[0]: placeholders are not"),
		Entry("an unknown param in a condition", `patches: [{name: a, enabledIf: "{{ .cilum }}", definitions: []}]`, "spec.patches[0].enabledIf: the profile has no param cilum"),
		Entry("a tenant's map of anything", `params: [{name: a, type: object, schema: {additionalProperties: true}}]`, "spec.params[0].schema: a tenant can put any keys"),
		Entry("a tenant's free object", `params: [{name: a, type: object, schema: {x-kubernetes-preserve-unknown-fields: true}}]`, "spec.params[0].schema: a tenant can put any keys"),
		Entry("one name for all clusters", `resources: [{name: a, objectName: b, copyOf: {secret: {namespace: a, name: a}}}]`, "spec.resources[0].objectName: two clusters"),
	)
})
