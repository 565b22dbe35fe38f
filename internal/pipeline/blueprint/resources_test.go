package blueprint_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

const sourceParams = `
params:
- {name: cni, type: string, enum: [calico, cilium], default: calico}
- {name: vault, type: string, setBy: Platform, default: main}
- {name: mtu, type: integer, default: 1500}
- {name: free, type: string, pattern: ".*", default: a}
`

var _ = Describe("resources", func() {
	const profile = sourceParams + `
resources:
- {name: credentials, copyOf: {secret: {namespace: platform, name: $(params.vault)-$(cluster.namespace)}}}
- name: chart
  enabledIf: '{{ eq .cni "cilium" }}'
  objectName: $(cluster.name)-$(params.free)
  waitForReady: true
  object: {apiVersion: example.com/v1, kind: Chart, metadata: {labels: {mtu: $(params.mtu)}}, spec: {mtu: $(params.mtu)}}
- {name: settings, object: {apiVersion: v1, kind: ConfigMap, data: {mtu: $(params.mtu)}}}`

	It("are built for the cluster, if they are enabled", func() {
		Expect(valid(profile, ``).Resources()).To(HaveExactElements(HaveField("Name", "credentials"), HaveField("Name", "settings")))
		resources, err := valid(profile, `params: {cni: cilium}`).Resources()
		Expect(err).NotTo(HaveOccurred())
		Expect(resources).To(HaveExactElements(
			And(HaveField("Kind.Kind", "Secret"), HaveField("ObjectName", "shop-credentials"), HaveField("CopyOf", &addons.SourceKey{Secret: true, Namespace: "platform", Name: "main-team"})),
			And(HaveField("Kind.Group", "example.com"), HaveField("WaitForReady", true)),
			HaveField("WaitForReady", false)))
		Expect(at(resources[1].Object)).To(MatchYAML(`{apiVersion: example.com/v1, kind: Chart, metadata: {name: shop-a, labels: {mtu: "1500"}, annotations: {}}, spec: {mtu: 1500}}`))
		Expect(at(resources[2].Object, "data")).To(MatchYAML(`mtu: "1500"`))
	})

	It("refuse a cluster whose values give no name, or one name twice", func() {
		_, errs := blueprint.Resolve(bt.Inputs(bt.Profile(profile), bt.Tenant(`params: {cni: cilium, free: A/b}`)))
		Expect(errs).To(oneError("spec.profile", `resource chart: $(cluster.name)-$(params.free) gives "shop-A/b"`))
		_, errs = blueprint.Resolve(bt.Inputs(bt.Profile(sourceParams, `resources: [{name: a, object: {apiVersion: v1, kind: Service}},
			{name: b, objectName: $(cluster.name)-$(params.free), object: {apiVersion: v1, kind: Service}}]`), bt.Tenant()))
		Expect(errs).To(oneError("spec.profile", "resources a and b are both Service shop-a"))
	})

	DescribeTable("refuse their profile for",
		func(resource, path, text string) {
			Expect(blueprint.ValidateProfile(bt.Profile(sourceParams, `resources: [{name: a, `+resource+`}]`))).To(oneError("spec.resources[0]."+path, text))
		},
		Entry("a Secret in the open", `object: {apiVersion: v1, kind: Secret}`, "object.kind", "use copyOf"),
		Entry("machines beside the pools", `object: {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool}`, "object.kind", "its machines"),
		Entry("a kind that a param chooses", `object: {apiVersion: v1, kind: $(params.free)}`, "object.kind", "without placeholders"),
		Entry("no apiVersion", `object: {kind: Service}`, "object.apiVersion", "Required"),
		Entry("another namespace", `object: {apiVersion: v1, kind: Service, metadata: {namespace: a}}`, "object", "only labels and annotations"),
		Entry("an unknown placeholder", `object: {apiVersion: v1, kind: Service, spec: {a: $(pool.name)}}`, "object.spec.a", "unknown placeholder"),
		Entry("a bad name", `objectName: A, object: {apiVersion: v1, kind: Service}`, "objectName", "not a valid name"),
		Entry("a bad condition", `enabledIf: "{{ now }}", object: {apiVersion: v1, kind: Service}`, "enabledIf", "not available"),
		Entry("a source that a tenant's param names", `copyOf: {secret: {namespace: a, name: $(params.free)}}`, "copyOf.secret", "a tenant could choose"),
		Entry("a source that the cluster's name names", `copyOf: {secret: {namespace: $(cluster.name), name: a}}`, "copyOf.secret", "a tenant could choose"),
	)
})

var _ = Describe("add-ons", func() {
	const profile = sourceParams + `
addons:
- name: cni
  manifests:
  - configMap: {namespace: platform, name: $(params.cni)-$(cluster.minorVersion)}
  - {enabledIf: '{{ gt .mtu 1500.0 }}', secret: {namespace: $(cluster.namespace), name: jumbo}}
- {name: hubble, enabledIf: '{{ eq .cni "cilium" }}', allowedOverrides: [replicas], manifests: [{configMap: {namespace: platform, name: hubble}}]}
- {name: nothing, manifests: [{enabledIf: "false", configMap: {namespace: platform, name: nothing}}]}`

	It("are those that are enabled, with their sources' names", func() {
		const overrides = `addons: [{name: hubble, components: [{name: ui, replicas: 2}]}]`
		Expect(valid(profile, overrides).AddonInput()).To(And(HaveField("Overrides", BeEmpty()),
			HaveField("Addons", bt.Parse[[]v1.Addon](`[{name: cni, manifests: [{configMap: {namespace: platform, name: calico-v1.35}}]}]`))))

		bp := valid(profile, `{params: {cni: cilium, mtu: 9000}, `+overrides+`}`)
		Expect(bp.AddonInput().Overrides).To(HaveLen(1))
		Expect(bp.EnabledAddons()).To(And(Equal(bp.Addons), Equal(bt.Parse[[]v1.Addon](`[
			{name: cni, manifests: [{configMap: {namespace: platform, name: cilium-v1.35}}, {secret: {namespace: team, name: jumbo}}]},
			{name: hubble, allowedOverrides: [replicas], manifests: [{configMap: {namespace: platform, name: hubble}}]}]`))))
	})

	It("refuse a cluster for which a condition fails", func() {
		_, errs := blueprint.Resolve(bt.Inputs(bt.Profile(sourceParams, `addons: [{name: a, enabledIf: "{{ semver .free }}", manifests: []}]`), bt.Tenant()))
		Expect(errs).To(oneError("spec.params[free]", "add-on a fails with param free: enabledIf"))
	})

	It("refuse their profile for a source that a tenant names", func() {
		Expect(blueprint.ValidateProfile(bt.Profile(sourceParams, `addons: [{name: a, manifests: [{secret: {namespace: a, name: $(params.free)}}]}]`))).
			To(oneError("spec.addons[0].manifests[0].secret", "a tenant could choose"))
	})
})
