package clusterclass_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

var _ = Describe("Converting a class", func() {
	reads := func(template, expression string) *classBuilder {
		return newClass("").patch(template, fmt.Sprintf("{op: add, path: /spec/template/spec/x, valueFrom: {template: '{{ %s }}'}}", expression))
	}
	const otherControlPlane = "controlPlane: {templateRef: {apiVersion: controlplane.example.com/v1, kind: OtherControlPlaneTemplate, name: control-plane}, deletion: {nodeDrainTimeoutSeconds: 90}}"

	It("reports nothing of a plain one, and leaves it as it was", func() {
		class := newClass("").template("control-plane", "{version: v1.30.0}").build()
		profile, report := clusterclass.Profile(context.Background(), class)
		Expect(report).To(BeZero())
		Expect(profile.Name).To(Equal("prod"))
		Expect(profile.Spec.ControlPlane.Template).To(matchAsYAML("{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, spec: {}}"))
		Expect(class).To(Equal(newClass("").template("control-plane", "{version: v1.30.0}").build()))
	})

	It("enables an operation by the condition without which it would print nothing, and keeps the order", func() {
		const commands = "{op: add, path: /spec/template/spec/preKubeadmCommands"
		profile, report := newClass("variables: [{name: keys, schema: {openAPIV3Schema: {type: array, items: {type: integer}}}}]").patch("bootstrap",
			commands+", value: [a]}, "+commands+", valueFrom: {template: ' {{ range $key := .keys }}[b]{{ end }}'}}, "+commands+"/-, value: c}").convert()
		Expect(report.Differences).To(BeEmpty())
		Expect(profile.Spec.Patches).To(HaveExactElements(
			HaveField("EnabledIf", ""), HaveField("EnabledIf", "{{ if .keys }}true{{ end }}"), HaveField("EnabledIf", "")))
	})

	DescribeTable("names what would differ", func(class func() *classBuilder, want string) {
		_, report := class().convert()
		Expect(report.Differences).To(ContainElement(ContainSubstring(want)))
	},
		Entry("an external patch", func() *classBuilder {
			return newClass("patches: [{name: net, external: {generatePatchesExtension: generate.net}}]")
		}, "spec.patches[net].external: Tenantry calls no Runtime Extension"),
		Entry("an external upgrade plan", func() *classBuilder { return newClass("upgrade: {external: {generateUpgradePlanExtension: plan.net}}") }, "spec.upgrade.external"),
		Entry("OnDelete", func() *classBuilder { return newClass("").worker("rollout: {strategy: {type: OnDelete}}") }, "no OnDelete"),
		Entry("a class's failure domain", func() *classBuilder { return newClass("").worker("failureDomain: a") }, "failureDomains: [a]"),
		Entry("a class's autoscaler bounds", func() *classBuilder {
			return newClass("").worker("metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: '9'}}")
		}, "bounds belong to a pool"),
		Entry("an annotation that looks like a placeholder", func() *classBuilder {
			return newClass("").worker("metadata: {annotations: {note: $(pool.name)}}")
		}, "metadata.annotations[note]: it is left out"),
		Entry("a count", func() *classBuilder { return reads("bootstrap", ".builtin.machineDeployment.replicas") }, "builtin.machineDeployment.replicas"),
		Entry("metadata", func() *classBuilder { return reads("infrastructure", `index .builtin.cluster.metadata.labels "a"`) }, "builtin.cluster.metadata"),
		Entry("the UID, by way of its parent", func() *classBuilder { return reads("infrastructure", `index .builtin.cluster "uid"`) }, "builtin.cluster"),
		Entry("a whole group of builtins", func() *classBuilder { return reads("infrastructure", `.builtin.cluster | toJson`) }, "as a whole"),
		Entry("a machine template's own name", func() *classBuilder { return reads("machine", ".builtin.machineDeployment.infrastructureRef.name") }, "infrastructureRef"),
		Entry("a function that gives another result each time", func() *classBuilder { return reads("bootstrap", `shuffle "abc"`) }, "shuffle"),
		Entry("the name of a renamed class", func() *classBuilder {
			return reads("bootstrap", ".builtin.machineDeployment.class").worker("class: Big_Worker")
		}, "builtin.machineDeployment.class becomes big-worker-"),
		Entry("a patch of replicas", func() *classBuilder {
			return newClass("").patch("control-plane", "{op: add, path: /spec/template/spec/replicas, value: 3}")
		}, "replicas are a TenantCluster's"),
		Entry("a computed value over the class's own field", func() *classBuilder {
			return newClass("controlPlane: {deletion: {nodeDrainTimeoutSeconds: 90}}").patch("control-plane", "{op: add, path: /spec/template/spec, valueFrom: {template: '{}'}}")
		}, "it overwrites /spec/template/spec/machineTemplate/spec/deletion/nodeDrainTimeoutSeconds"),
		Entry("what admission would refuse", func() *classBuilder {
			return newClass("variables: [{name: two words, schema: {openAPIV3Schema: {type: boolean}}}]")
		}, "the TenantProfile would be refused: spec.params[0].name"),
	)

	DescribeTable("makes a param of a variable", func(variable, want string, warnings OmegaMatcher) {
		profile, report := newClass("variables: [" + variable + "]").convert()
		Expect(report.Differences).To(BeEmpty())
		Expect(report.Warnings).To(warnings)
		Expect(profile.Spec.Params[0]).To(matchAsYAML(want))
	},
		Entry("an unbounded string", "{name: a, required: true, schema: {openAPIV3Schema: {type: string, description: Text}}}",
			"{name: a, type: string, description: Text, pattern: '(?s).*', perPool: true}", ConsistOf(ContainSubstring("may set a to any text"))),
		Entry("a pattern, which must not become anchored", "{name: a, required: false, schema: {openAPIV3Schema: {type: string, pattern: ^v}}}",
			"{name: a, type: string, schema: {pattern: ^v}, optional: true, perPool: true}", BeEmpty()),
		Entry("a format that checks nothing", "{name: a, required: true, schema: {openAPIV3Schema: {type: string, format: zone}}}",
			"{name: a, type: string, pattern: '(?s).*', schema: {format: zone}, perPool: true}", HaveLen(1)),
		Entry("an enum with a default", "{name: a, required: false, schema: {openAPIV3Schema: {type: string, enum: [b, c], default: c}}}",
			"{name: a, type: string, enum: [b, c], default: c, perPool: true}", BeEmpty()),
		Entry("nested strings", "{name: a, required: true, schema: {openAPIV3Schema: {type: array, items: {type: object, properties: {b: {type: string}, c: {type: string, format: ipv4}}}}}}",
			"{name: a, type: array, perPool: true, schema: {items: {type: object, properties: {b: {type: string, pattern: '(?s).*'}, c: {type: string, format: ipv4}}}}}",
			ConsistOf(ContainSubstring("may set a[*].b to any text"))),
		Entry("an object that takes anything", "{name: a, required: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}",
			"{name: a, type: object, perPool: true, schema: {x-kubernetes-preserve-unknown-fields: true}}", ConsistOf(ContainSubstring("may set a to any"))),
	)

	It("gives the network another param if a variable has its name", func() {
		profile, report := newClass("variables: [{name: clusterNetwork, schema: {openAPIV3Schema: {type: boolean}}}]").convert()
		Expect(report).To(BeZero())
		Expect(profile.Spec.ClusterNetwork.ServiceDomain).To(Equal("$(params.clusterNetwork2.serviceDomain)"))
	})

	It("moves text that looks like a placeholder into the first patch", func() {
		profile, report := newClass("").template("infrastructure", "{a/b: [ok, $(params.x)], keys: {$(pool.name): 1}, one: {text: $(cluster.id)}, shell: $(date)}").convert()
		Expect(report).To(BeZero())
		Expect(profile.Spec.Infrastructure.Template.Spec).To(matchAsYAML(`{a/b: [], keys: {}, one: {text: ""}, shell: $(date)}`))
		Expect(profile.Spec.Patches[0].Definitions).To(matchAsYAML(`[{target: Infrastructure, jsonPatches: [
  {op: replace, path: /spec/template/spec/a~1b, value: [ok, $(params.x)]}, {op: replace, path: /spec/template/spec/keys, value: {$(pool.name): 1}},
  {op: replace, path: /spec/template/spec/one/text, value: $(cluster.id)}]}]`))
	})

	DescribeTable("writes the control plane's machineTemplate as its contract does", func(crdLabels map[string]string, spec, want string, warnings OmegaMatcher) {
		class := newClass(otherControlPlane).template("control-plane", spec).build()
		class.ControlPlaneCRDLabels = crdLabels
		profile, report := clusterclass.Profile(context.Background(), class)
		Expect(report.Differences).To(BeEmpty())
		Expect(report.Warnings).To(warnings)
		Expect(profile.Spec.ControlPlane.Template.Spec).To(matchAsYAML("machineTemplate: " + want))
	},
		Entry("v1beta1, by the CRD", map[string]string{"cluster.x-k8s.io/v1beta1": "v0_v1"}, "{}", "{infrastructureRef: {}, nodeDrainTimeout: 1m30s}", BeEmpty()),
		Entry("v1beta2, by the CRD", map[string]string{"cluster.x-k8s.io/v1beta1": "v1", "cluster.x-k8s.io/v1beta2": "v1"}, "{}",
			"{spec: {deletion: {nodeDrainTimeoutSeconds: 90}}}", BeEmpty()),
		Entry("v1beta1, by the template", nil, "{machineTemplate: {infrastructureRef: {name: old}}}", "{infrastructureRef: {}, nodeDrainTimeout: 1m30s}", BeEmpty()),
		Entry("a guess, which it owns up to", nil, "{}", "{infrastructureRef: {}, nodeDrainTimeout: 1m30s}", ConsistOf(ContainSubstring("is taken to follow"))),
	)

	DescribeTable("leaves an empty endpoint to the provider, as the topology controller does", func(jsonPatch, want string) {
		class := newClass("").template("infrastructure", `{controlPlaneEndpoint: {host: "", port: 0}}`)
		if jsonPatch != "" {
			class.patch("infrastructure", jsonPatch)
		}
		profile, _ := class.convert()
		tenant := parse[*v1.TenantCluster]("{metadata: {name: shop, namespace: team-a}, spec: {profile: prod, version: v1.35.0}}")
		bp, errs := blueprint.Resolve(blueprint.Inputs{Tenant: tenant, Profile: &profile.Spec})
		Expect(errs).To(BeEmpty())
		Expect(bp.Infrastructure()).To(HaveField("Object", HaveKeyWithValue("spec", matchAsYAML(want))))
	},
		Entry("without patches", "", "{}"),
		Entry("with a patch of the port", "{op: replace, path: /spec/template/spec/controlPlaneEndpoint/port, value: 443}", "controlPlaneEndpoint: {port: 443}"),
		Entry("with a patch of the host", "{op: replace, path: /spec/template/spec/controlPlaneEndpoint/host, value: a}", "controlPlaneEndpoint: {host: a}"),
	)

	It("takes a class with no workers", func() {
		class := newClass("")
		class.class.Spec.Workers.MachineDeployments = nil
		profile, report := class.convert()
		Expect(report).To(BeZero())
		Expect(profile.Spec.Bootstrap).To(BeZero())
	})

	It("gives classes whose names differ only in what a name cannot have two machine types", func() {
		class := newClass("").worker("class: GPU")
		workers := &class.class.Spec.Workers.MachineDeployments
		for _, name := range []string{"gpu", "Gpu", "_", strings.Repeat("a", 200)} {
			*workers = append(*workers, (*workers)[0])
			(*workers)[len(*workers)-1].Class = name
		}
		profile, report := class.convert()
		Expect(report.Differences).To(BeEmpty())
		Expect(profile.Spec.MachineTypes).To(HaveLen(6))
		Expect(profile.Spec.MachineTypes[1].Name).To(Equal("gpu"))
	})

	It("leaves out the labels by which a tool would prune the built objects", func() {
		class := newClass("").build()
		class.Templates[class.Spec.ControlPlane.MachineInfrastructure.TemplateRef].SetLabels(map[string]string{"kustomize.toolkit.fluxcd.io/name": "classes", "size": "s"})
		profile, _ := clusterclass.Profile(context.Background(), class)
		Expect(profile.Spec.MachineTypes[0].Template.Metadata).To(matchAsYAML("labels: {size: s}"))
	})

	DescribeTable("warns of a secret without printing it", func(class func() *classBuilder, field string) {
		_, report := class().convert()
		Expect(report.Warnings).To(ContainElement(And(ContainSubstring(field), ContainSubstring("looks like a secret"))))
		Expect(report.Warnings).NotTo(ContainElement(ContainSubstring("hunter22")))
	},
		Entry("in a field", func() *classBuilder { return newClass("").template("bootstrap", "{users: [{passwd: hunter22}]}") }, "users[0].passwd"),
		Entry("in a script", func() *classBuilder { return newClass("").template("bootstrap", "{run: export API_TOKEN=hunter22}") }, "spec.run"),
		Entry("in a URL", func() *classBuilder {
			return newClass("").template("machine", "{image: 'https://me:hunter22@example.com'}")
		}, "spec.image"),
		Entry("in a patch", func() *classBuilder {
			return newClass("").patch("bootstrap", "{op: add, path: /spec/template/spec/password, value: hunter22}")
		}, "spec.patches[p0]"),
		Entry("in a variable", func() *classBuilder {
			return newClass("variables: [{name: vcenterPassword, schema: {openAPIV3Schema: {type: string, default: hunter22}}}]")
		}, "spec.variables[vcenterPassword]"),
	)

	It("does not take a reference to a secret for one", func() {
		_, report := newClass("").template("bootstrap", `{secretName: creds, secretRef: {key: {token: api-token}}, passwdFrom: {secret: {name: a, key: password}}, tokenTTL: 1h, run: "login --token=$TOKEN"}`).convert()
		Expect(report).To(BeZero())
	})
})
