package controlplane_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

var _ = Describe("a tenant's control plane", func() {
	const (
		env       = `{env: [{name: A}]}`
		resources = `{resources: {requests: {cpu: 2}}}`
	)
	DescribeTable("is refused by name",
		func(kind, template, tenant, path string) {
			Expect(controlplane.Validate(input(kind, template, tenant))).To(ConsistOf(HaveField("Field", "spec.controlPlane."+path)))
		},
		Entry("kubeadm: scheduling", kubeadm, ``, `scheduling: {nodeSelector: {a: b}}`, "scheduling"),
		Entry("kubeadm: resources", kubeadm, ``, `scheduler: `+resources, "scheduler.resources"),
		Entry("kubeadm: an even count", kubeadm, ``, `replicas: 2`, "replicas"),
		Entry("kubeadm: too few to roll without surge", kubeadm, `rollout: {strategy: {rollingUpdate: {maxSurge: 0}}}`, ``, "replicas"),
		Entry("kubeadm: a template in an arg", kubeadm, ``, `apiServer: {args: [{name: a, value: "{{ ds }}"}]}`, "apiServer.args[0].value"),
		Entry("kubeadm: a template in env", kubeadm, ``, `apiServer: {env: [{name: A, value: "{% if"}]}`, "apiServer.env[0].value"),
		Entry("kubeadm: a value too long once escaped", kubeadm, ``, `apiServer: {args: [{name: a, value: `+strings.Repeat("$", 513)+`}]}`, "apiServer.args[0].value"),
		Entry("kubeadm: Cluster API's label", kubeadm, ``, `labels: {cluster.x-k8s.io/cluster-name: a}`, "labels[cluster.x-k8s.io/cluster-name]"),
		Entry("Steward: env", steward, ``, `apiServer: `+env, "apiServer.env"),
		Entry("Steward: its selector", steward, ``, `labels: {steward.butlerlabs.dev/name: a}`, "labels[steward.butlerlabs.dev/name]"),
		Entry("Kamaji: its selector", kamaji, ``, `labels: {kamaji.clastix.io/name: a}`, "labels[kamaji.clastix.io/name]"),
		Entry("Kamaji: a ReplicaSet's selector", kamaji, ``, `labels: {pod-template-hash: a}`, "labels[pod-template-hash]"),
		Entry("Kamaji: Tenantry's label", kamaji, ``, `labels: {tenancy.cluster.x-k8s.io/built-for: a}`, "labels[tenancy.cluster.x-k8s.io/built-for]"),
		Entry("Kamaji: a request above the profile's limit", kamaji, `apiServer: {resources: {limits: {cpu: 1}}}`, `apiServer: `+resources, "apiServer.resources.requests[cpu]"),
		Entry("k0smotron: one component's env", k0smotron, ``, `scheduler: `+env, "scheduler.env"),
		Entry("k0smotron: one component's resources", k0smotron, ``, `controllerManager: `+resources, "controllerManager.resources"),
		Entry("k0smotron: the variable with its config", k0smotron, ``, `apiServer: {env: [{name: K0SMOTRON_K0S_YAML}]}`, "apiServer.env[0]"),
		Entry("k0smotron: the marker for its data store", k0smotron, ``, `apiServer: {args: [{name: a, value: __K0SMOTRON_KINE}]}`, "apiServer.args[0].value"),
		Entry("k0smotron: its selector", k0smotron, ``, `labels: {app: a}`, "labels[app]"),
		Entry("k0smotron: what the profile adds to its selector", k0smotron, `kubeconfigSecretMetadata: {labels: {team: a}}`, `labels: {team: b}`, "labels[team]"),
		Entry("any other: scheduling", other, ``, `scheduling: {tolerations: [{key: a}]}`, "scheduling"),
		Entry("any other: args", other, ``, `apiServer: {args: [{name: a}]}`, "apiServer.args"),
		Entry("any other: labels, with no machines to put them on", other, ``, `labels: {a: b}`, "labels"),
	)

	DescribeTable("may keep, but not set",
		func(kind, tenant, path string) {
			in := input(kind, ``, tenant)
			Expect(controlplane.Validate(in)).To(BeEmpty())
			Expect(controlplane.ValidateNew(in)).To(ConsistOf(HaveField("Field", "spec.controlPlane."+path)))
		},
		Entry("Steward: an empty value", steward, `apiServer: {args: [{name: v, value: "2"}, {name: audit-log-path}]}`, "apiServer.args[audit-log-path]"),
		Entry("Steward: another cluster's data", steward, `apiServer: {args: [{name: etcd-prefix, value: /other}]}`, "apiServer.args[etcd-prefix]"),
		Entry("Steward: a flag that it would ignore", steward, `scheduler: {args: [{name: kubeconfig, value: a}]}`, "scheduler.args[kubeconfig]"),
		Entry("Kamaji: an empty value for the scheduler", kamaji, `{apiServer: {args: [{name: a}]}, scheduler: {args: [{name: a}]}}`, "scheduler.args[a]"),
		Entry("Kamaji: a data store flag with an underscore", kamaji, `apiServer: {args: [{name: etcd_prefix, value: /other}]}`, "apiServer.args[etcd_prefix]"),
		Entry("Kamaji: a flag that it would ignore", kamaji, `apiServer: {args: [{name: enable-admission-plugins, value: a}]}`, "apiServer.args[enable-admission-plugins]"),
		Entry("k0smotron: another data store", k0smotron, `apiServer: {args: [{name: a}, {name: etcd-servers, value: a}]}`, "apiServer.args[etcd-servers]"),
	)

	const (
		issuer, client = `{name: oidc-issuer-url, value: "https://id.example.com"}`, `{name: oidc-client-id, value: shop}`
		noIssuer       = "spec.controlPlane.apiServer.args[oidc-issuer-url]"
		noClient       = "spec.controlPlane.apiServer.args[oidc-client-id]"
	)
	DescribeTable("needs a whole set of oidc-* flags, the profile's included",
		func(kind, profile, args string, paths ...string) {
			var refused []string
			for _, err := range controlplane.ValidateNew(input(kind, profile, `apiServer: {args: [`+args+`]}`)) {
				refused = append(refused, err.Field)
			}
			Expect(refused).To(ConsistOf(paths))
		},
		Entry("both", kubeadm, ``, issuer+","+client),
		Entry("a client alone", kubeadm, ``, client, noIssuer),
		Entry("an issuer alone", kamaji, ``, issuer, noClient),
		Entry("an empty client", kubeadm, ``, issuer+`, {name: oidc-client-id}`, noClient),
		Entry("neither, beside another with an underscore", k0smotron, ``, `{name: oidc_groups_claim, value: groups}`, noIssuer, noClient),
		Entry("an issuer that is not https", kubeadm, ``, client+`, {name: oidc-issuer-url, value: id.example.com}`, noIssuer),
		Entry("both, beside a file", kubeadm, ``, issuer+","+client+`, {name: authentication-config, value: /a}`, "spec.controlPlane.apiServer.args"),
		Entry("kubeadm's issuer, and the tenant's client", kubeadm, `kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs: [`+issuer+`]}}}`, client),
		Entry("Kamaji's issuer, and the tenant's client", kamaji, `apiServer: {extraArgs: ["--oidc-issuer-url=https://id.example.com"]}`, client),
		Entry("Steward's issuer alone", steward, `apiServer: {extraArgs: ["--oidc-issuer-url=https://id.example.com"]}`, ``, noClient),
		Entry("k0smotron's issuer, and the tenant's client", k0smotron, `k0sConfig: {spec: {api: {extraArgs: {oidc-issuer-url: "https://id.example.com"}}}}`, client),
	)

	It("may set any arg on its own machines", func() {
		Expect(controlplane.ValidateNew(input(kubeadm, ``, `apiServer: {args: [{name: etcd-prefix}]}`))).To(BeEmpty())
	})

	It("stays within allowedOverrides, of which replicas needs none", func() {
		in := input(steward, ``, `{replicas: 2, labels: {a: b}, scheduler: {args: [{name: oidc-a}, {name: v}]}}`)
		in.Profile.AllowedOverrides = []v1alpha1.AllowedOverride{"args.oidc-*"}
		Expect(controlplane.Validate(in)).To(ConsistOf(HaveField("Field", "spec.controlPlane.labels"), HaveField("Field", "spec.controlPlane.scheduler.args[1]")))
	})

	It("may be even where kubeadm's etcd is external", func() {
		Expect(controlplane.Validate(input(kubeadm, `kubeadmConfigSpec: {clusterConfiguration: {etcd: {external: {endpoints: [a]}}}}`, `replicas: 2`))).To(BeEmpty())
	})

	DescribeTable("needs a name that the provider can use",
		func(kind, good, bad string) {
			in := input(kind, ``, ``)
			in.Name = good
			Expect(controlplane.Validate(in)).To(BeEmpty())
			in.Name = bad
			Expect(controlplane.Validate(in)).To(ConsistOf(HaveField("Field", "metadata.name")))
		},
		Entry("k0smotron", k0smotron, strings.Repeat("a", 35), strings.Repeat("a", 36)),
		Entry("Kamaji", kamaji, "a1", "1a"),
		Entry("Steward", steward, "a-b", "a.b"),
	)
})

var _ = Describe("a profile's control plane", func() {
	profile := func(kind, version, machineType, spec string) v1alpha1.ProfileControlPlane {
		p := v1alpha1.ProfileControlPlane{MachineType: machineType, Template: v1alpha1.Template{APIVersion: "controlplane.cluster.x-k8s.io/" + version, Kind: kind}}
		p.Template.Spec.Raw = []byte(spec)
		return p
	}

	DescribeTable("is refused",
		func(p v1alpha1.ProfileControlPlane, path string) {
			Expect(controlplane.ValidateProfile(field.NewPath("c"), p)).To(ConsistOf(HaveField("Field", path)))
		},
		Entry("with replicas", profile(steward, "v1alpha1", "", `{"replicas":1}`), "c.template.spec.replicas"),
		Entry("with a version", profile(other, "v1", "", `{"version":"v1.35.0"}`), "c.template.spec.version"),
		Entry("with a machine type for pods", profile(k0smotron, "v1beta2", "small", ``), "c.machineType"),
		Entry("with machines that no limit would count", profile(other, "v1", "", `{"machineTemplate":{}}`), "c.machineType"),
		Entry("with a machine template of its own", profile(kubeadm, "v1beta2", "", `{"machineTemplate":{"spec":{"infrastructureRef":{"name":"a"}}}}`),
			"c.template.spec.machineTemplate.spec.infrastructureRef"),
		Entry("with an unknown version of kubeadm's", profile(kubeadm, "v1alpha4", "", ``), "c.template.apiVersion"),
		Entry("with a spec that is no object", profile(kubeadm, "v1beta2", "", `[]`), "c.template.spec"),
	)

	DescribeTable("runs on machines",
		func(p v1alpha1.ProfileControlPlane, want bool) {
			Expect(controlplane.ValidateProfile(field.NewPath("c"), p)).To(BeEmpty())
			Expect(controlplane.OnMachines(p)).To(Equal(want))
		},
		Entry("always with kubeadm", profile(kubeadm, "v1beta2", "", ``), true),
		Entry("never with Kamaji", profile(kamaji, "v1alpha2", "", ``), false),
		Entry("with another kind that has a machine type", profile(other, "v1", "small", `{"machineTemplate":{"infrastructureRef":{}}}`), true),
		Entry("not with another kind that has none", profile(other, "v1", "", ``), false),
	)
})
