package blueprint_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

// oneError matches a list that holds just one error, of that field and with that text.
func oneError(path, text string) types.GomegaMatcher {
	return ConsistOf(And(HaveField("Field", path), MatchError(ContainSubstring(text))))
}

var _ = Describe("resolving a TenantCluster", func() {
	It("fills in the defaults, and sorts pools and failure domains", func() {
		tenant := bt.Tenant(`{version: 1.35.0, workers: [{name: web, failureDomains: [b, a]}, {name: batch, machineType: large, version: 1.34.0}]}`)
		given := tenant.DeepCopy()
		bp := bt.Resolve(bt.Profile(), tenant)
		Expect(bp.Version).To(Equal("v1.35.0"))
		Expect(bp.ControlPlaneMachineType.Name).To(Equal("small"))
		Expect(bp.Pools).To(HaveExactElements(
			HaveField("Pool", v1.Pool{Name: "batch", MachineType: "large", Version: "v1.34.0"}),
			HaveField("Pool", v1.Pool{Name: "web", MachineType: "small", Version: "v1.35.0", FailureDomains: []string{"a", "b"}}),
		))
		Expect(tenant).To(Equal(given))
	})

	It("takes a deprecated version and a count above the limit, so that such a cluster is still repaired", func() {
		_, errs := blueprint.Resolve(bt.Inputs(
			bt.Profile(`{limits: {maxNodesTotal: 1}, versions: [{version: v1.35.0, deprecated: true}]}`), bt.Tenant(`workers: [{name: web, replicas: 5}]`)))
		Expect(errs).To(BeEmpty())
	})

	const anyVersion = `versions: null`
	DescribeTable("refuses",
		func(profile, tenant, path, text string) {
			bp, errs := blueprint.Resolve(bt.Inputs(bt.Profile(profile), bt.Tenant(tenant)))
			Expect(errs).To(oneError(path, text))
			Expect(bp).To(BeNil())
		},
		Entry("an unknown version", ``, `version: v1.33.0`, "spec.version", `"v1.34.0", "v1.35.0", "v1.36.0"`),
		Entry("an unknown version, and offers no deprecated one", `versions: [{version: v1.33.0, deprecated: true}, {version: v1.34.0}]`, ``,
			"spec.version", `supported values: "v1.34.0"`),
		Entry("what is not a version", anyVersion, `version: v1.035.0`, "spec.version", "semantic version"),
		Entry("no version", anyVersion, `version: ""`, "spec.version", "semantic version"),
		Entry("an unknown machine type", ``, `workers: [{name: b}, {name: a, machineType: huge}]`, "spec.workers[1].machineType", `"small", "large"`),
		Entry("a pool at an unknown version", ``, `workers: [{name: a, version: v1.34.1}]`, "spec.workers[0].version", `"v1.34.0"`),
		Entry("a pool newer than its control plane", ``, `workers: [{name: a, version: v1.36.0}]`, "spec.workers[0].version", "use v1.35.0 or older"),
		Entry("a pool with a newer suffix", anyVersion, `{version: v1.35.0+k0s.9, workers: [{name: a, version: v1.35.0+k0s.10}]}`, "spec.workers[0].version", "newer"),
		Entry("a pool four minors behind", anyVersion, `workers: [{name: a, version: v1.31.9}]`, "spec.workers[0].version", "3 minors at most"),
		Entry("a failure domain that a shell would run", ``, `workers: [{name: a, failureDomains: ["a;b"]}]`, "spec.workers[0].failureDomains[0]", "must be letters"),
		Entry("a rollout that could never begin", ``, `workers: [{name: a, rollout: {maxSurge: 0}}]`, "spec.workers[0].rollout.maxSurge", "above 0"),
		Entry("an even count of etcd members", ``, `controlPlane: {replicas: 2}`, "spec.controlPlane.replicas", "use 1 or 3"),
	)

	It("lets a pool trail by three minors", func() {
		Expect(bt.Resolve(bt.Profile(anyVersion), bt.Tenant(`workers: [{name: a, version: v1.32.0}]`)).Pools).To(ConsistOf(HaveField("Version", v1.Version("v1.32.0"))))
	})

	It("refuses a name that cannot be a host name", func() {
		tenant := bt.Tenant()
		tenant.Name = "shop.eu"
		_, errs := blueprint.Resolve(bt.Inputs(bt.Profile(), tenant))
		Expect(errs).To(oneError("metadata.name", "at most 63 lower-case letters"))
	})
})

var _ = Describe("a param", func() {
	inputs := func(declared, ofVersion, tenant, namespace string) blueprint.Inputs {
		in := bt.Inputs(bt.Profile(`{params: [`+declared+`], versions: [{version: v1.35.0, params: {`+ofVersion+`}}]}`), bt.Tenant(`params: {`+tenant+`}`))
		in.NamespaceParams = bt.Parse[v1.Params](`{` + namespace + `}`)
		return in
	}
	const disk = `{name: disk, type: integer, default: 1}`

	DescribeTable("takes its value from",
		func(ofVersion, tenant, namespace string, want int) {
			bp, errs := blueprint.Resolve(inputs(disk, ofVersion, tenant, namespace))
			Expect(errs).To(BeEmpty())
			Expect(bp.Values).To(HaveKeyWithValue("params.disk", int64(want)))
		},
		Entry("the default", ``, ``, ``, 1),
		Entry("the version before that", `disk: 2`, ``, ``, 2),
		Entry("the tenant before that", `disk: 2`, `disk: 3`, ``, 3),
		Entry("the namespace before all", `disk: 2`, `disk: 3`, `disk: 4`, 4),
	)

	DescribeTable("is refused",
		func(declared, tenant, path, text string) {
			_, errs := blueprint.Resolve(inputs(declared, `image: a`, tenant, ``))
			Expect(errs).To(oneError(path, text))
			Expect(blueprint.WaitsForPlatform(errs)).To(BeFalse())
		},
		Entry("if unknown", disk, `dsk: 1`, "spec.params[dsk]", `"disk"`),
		Entry("if only a version sets it", ``, `image: b`, "spec.params[image]", "leave it out"),
		Entry("if missing", `{name: spot, type: boolean}`, ``, "spec.params[spot]", "give true or false"),
		Entry("as text for a number", disk, `disk: "1"`, "spec.params[disk]", "must be an integer"),
		Entry("as a fraction", disk, `disk: 1.5`, "spec.params[disk]", "must be an integer"),
		Entry("as a map", `{name: a, type: string, pattern: ".*"}`, `a: {b: c}`, "spec.params[a]", "must be a string"),
		Entry("outside its enum", `{name: a, type: string, enum: [eu, us]}`, `a: ap`, "spec.params[a]", `one of "eu", "us"`),
		Entry("if only a part matches the pattern", `{name: a, type: string, pattern: "eu|us"}`, `a: "eu\nrm"`, "spec.params[a]", "matches eu|us"),
		Entry("from a tenant, if the platform sets it", `{name: a, type: string, setBy: Platform, default: b}`, `a: c`, "spec.params[a]", "the platform team sets"),
	)

	It("is waited for, if the platform sets it", func() {
		const network = `{name: network, type: string, setBy: Platform}`
		_, errs := blueprint.Resolve(inputs(network, ``, ``, ``))
		Expect(errs).To(oneError("spec.params[network]", "NamespacedTenantProfile team/dev"))
		Expect(blueprint.WaitsForPlatform(errs)).To(BeTrue())
		_, errs = blueprint.Resolve(inputs(network, ``, ``, `network: vlan-12`))
		Expect(errs).To(BeEmpty())
	})

	const fixed = `{name: disk, type: integer, default: 1, immutable: true}`
	DescribeTable("that is immutable",
		func(after blueprint.Inputs, want ...string) {
			Expect(blueprint.ChangedImmutables(inputs(fixed, ``, ``, ``), after)).To(ConsistOf(want))
		},
		Entry("may be spelt out", inputs(fixed, ``, `disk: 1`, ``)),
		Entry("is changed by the tenant", inputs(fixed, ``, `disk: 2`, ``), "disk"),
		Entry("is changed by the namespace", inputs(fixed, ``, ``, `disk: 2`), "disk"),
		Entry("is changed by a default, though the mark goes with it", inputs(`{name: disk, type: integer, default: 2}`, ``, ``, ``), "disk"),
	)
})

var _ = Describe("a profile", func() {
	It("is valid as the tests have it", func() { Expect(blueprint.ValidateProfile(bt.Profile())).To(BeEmpty()) })

	DescribeTable("is refused for",
		func(patch, path, text string) {
			Expect(blueprint.ValidateProfile(bt.Profile(patch))).To(oneError(path, text))
		},
		Entry("an unknown placeholder", `infrastructure: {template: {spec: {tags: [$(params.team)]}}}`, "spec.infrastructure.template.spec.tags[0]", "params.image"),
		Entry("a pool's placeholder outside a pool", `clusterMetadata: {labels: {a: $(pool.name)}}`, "spec.clusterMetadata.labels", "$(pool.name)"),
		Entry("a label of Tenantry's own", `clusterMetadata: {labels: {tenancy.cluster.x-k8s.io/built-for: a}}`,
			"spec.clusterMetadata.labels[tenancy.cluster.x-k8s.io/built-for]", "leave it out"),
		Entry("a count in the control plane", `controlPlane: {template: {spec: {replicas: 3}}}`, "spec.controlPlane.template.spec.replicas", "each TenantCluster"),
		Entry("a template where an object is built", `infrastructure: {template: {kind: CloudClusterTemplate}}`, "spec.infrastructure.template.kind", "use CloudCluster"),
		Entry("an object where a template is built", `bootstrap: {template: {kind: KubeadmConfig}}`, "spec.bootstrap.template.kind", "use KubeadmConfigTemplate"),
		Entry("a kubeadm config of an unknown version", `bootstrap: {template: {apiVersion: bootstrap.cluster.x-k8s.io/v1alpha4}}`, "spec.bootstrap.template.apiVersion", "v1beta2"),
		Entry("a tenant's free text", `params: [{name: a, type: string}]`, "spec.params[0].pattern", "enum or pattern"),
		Entry("a default outside the enum", `params: [{name: a, type: string, enum: [b], default: c}]`, "spec.params[0].default", `one of "b"`),
		Entry("one version in two spellings", `versions: [{version: 1.35.0, params: {image: a}}, {version: v1.35.0, params: {image: a}}]`, "spec.versions[1].version", "Duplicate"),
		Entry("a version that lacks the others' param", `versions: [{version: v1.35.0, params: {image: a}}, {version: v1.36.0}]`, "spec.versions[1].params[image]", "set it here too"),
	)
})
