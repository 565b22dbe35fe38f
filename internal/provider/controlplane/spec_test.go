package controlplane_test

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

const (
	kubeadm   = "KubeadmControlPlane"
	steward   = "StewardControlPlane"
	kamaji    = "KamajiControlPlane"
	k0smotron = "K0smotronControlPlane"
	other     = "OtherControlPlane"
)

func parse[T any](text string) (value T) {
	GinkgoHelper()
	Expect(utilyaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return value
}

func tree(text string) map[string]any { return parse[map[string]any](text) }

// input is for a profile that allows every override.
func input(kind, template, tenant string) controlplane.Input {
	return controlplane.Input{
		Profile: v1alpha1.ProfileControlPlane{
			Template:         v1alpha1.Template{APIVersion: "controlplane.cluster.x-k8s.io/v1beta2", Kind: kind},
			AllowedOverrides: []v1alpha1.AllowedOverride{"scheduling", "labels", "args", "env", "resources"},
		},
		Spec: tree(template), Name: "shop", Namespace: "team", Version: "v1.35.0", Tenant: parse[v1alpha1.ControlPlane](tenant),
	}
}

const k0sConfig = `k0sConfig: {apiVersion: k0s.k0sproject.io/v1beta1, kind: ClusterConfig}`

const spread = `topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]`

var _ = Describe("a control plane's spec", func() {
	expectSpec := func(in controlplane.Input, want string) {
		GinkgoHelper()
		Expect(controlplane.Validate(in)).To(BeEmpty())
		expected := tree(want)
		expected["version"] = "v1.35.0"
		Expect(controlplane.Spec(in)).To(Equal(expected))
	}

	DescribeTable("is the template, the version and the overrides",
		func(kind, template, tenant, want string) {
			in := input(kind, template, tenant)
			expectSpec(in, want)
			Expect(in.Spec).To(Equal(tree(template)))
		},
		Entry("kubeadm: nothing more", kubeadm, ``, `replicas: 3`, `{}`),
		Entry("Steward: nothing more", steward, `addons: {coreDNS: {}}`, `replicas: 3`, `addons: {coreDNS: {}}`),
		Entry("Kamaji: nothing more", kamaji, ``, `scheduling: {nodeSelector: {}, tolerations: []}`, `{}`),
		Entry("k0smotron: nothing more than its config's type", k0smotron, ``, `apiServer: {args: []}`, k0sConfig),
		Entry("any other: nothing more", other, `size: 3`, `replicas: 3`, `size: 3`),

		Entry("kubeadm: args by name, new ones sorted", kubeadm,
			`kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs: [{name: v, value: "1"}, {name: k, value: k}]}}}`,
			`apiServer: {args: [{name: z, value: $(A)}, {name: v, value: "2"}, {name: a}]}`,
			`kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs: [{name: v, value: "2"}, {name: k, value: k}, {name: a, value: ""}, {name: z, value: $$(A)}]}}}`),
		Entry("kubeadm: env", kubeadm, ``, `scheduler: {env: [{name: A, value: b}]}`,
			`kubeadmConfigSpec: {clusterConfiguration: {scheduler: {extraEnvs: [{name: A, value: b}]}}}`),

		Entry("Steward: a node selector alone", steward, `deployment: {nodeSelector: {a: a}}`, `scheduling: {nodeSelector: {b: b}}`, `deployment: {nodeSelector: {a: a, b: b}}`),
		Entry("Steward: tolerations alone", steward, `deployment: {tolerations: [{key: a}]}`, `scheduling: {tolerations: [{key: b}]}`, `deployment: {tolerations: [{key: a}, {key: b}]}`),
		Entry("Steward: affinity alone", steward, `deployment: {affinity: {podAffinity: {}}}`, `scheduling: {affinity: {nodeAffinity: {}}}`, `deployment: {affinity: {nodeAffinity: {}}}`),
		Entry("Steward: spread alone, under a key left blank", steward, `deployment:`, `scheduling: {`+spread+`}`, `deployment: {`+spread+`}`),
		Entry("Kamaji: labels", kamaji, ``, `labels: {a: b}`, `deployment: {podAdditionalMetadata: {labels: {a: b}}}`),
		Entry("Kamaji: args", kamaji, `controllerManager: {extraArgs: [--v=1]}`, `controllerManager: {args: [{name: a, value: $(B)}, {name: v, value: "2"}]}`,
			`controllerManager: {extraArgs: [--v=2, --a=$$(B)]}`),
		Entry("Kamaji: everyone's quantities in canonical form", kamaji,
			`{apiServer: {resources: {limits: {cpu: 2}}}, kine: {resources: {limits: {memory: 1024Mi}}}}`, `apiServer: {resources: {requests: {cpu: "0.5"}}}`,
			`{apiServer: {resources: {limits: {cpu: "2"}, requests: {cpu: 500m}}}, kine: {resources: {limits: {memory: 1Gi}}}}`),
		Entry("Kamaji: lists as its full update leaves them", kamaji, `deployment: {extraContainers: [{name: a, tty: false}], tolerations: []}`, ``,
			`deployment: {extraContainers: [{name: a, resources: {}}]}`),
		Entry("Kamaji: an unknown field, for the API server to report", kamaji, `deployment: {tolerations: [{kye: a}]}`, ``, `deployment: {tolerations: [{kye: a}]}`),

		Entry("k0smotron: spread alone", k0smotron, ``, `scheduling: {`+spread+`}`, `{`+spread+`, `+k0sConfig+`}`),
		Entry("k0smotron: resources", k0smotron, `resources: {limits: {cpu: 1}}`, `apiServer: {resources: {limits: {memory: 0.5Gi}}}`,
			`{resources: {limits: {cpu: "1", memory: 512Mi}}, `+k0sConfig+`}`),
		Entry("k0smotron: args, which no kubelet expands", k0smotron, `k0sConfig: {spec: {api: {extraArgs: {k: k}}}}`,
			`{apiServer: {args: [{name: a.b, value: $(B)}]}, scheduler: {args: [{name: v, value: "2"}]}}`,
			`k0sConfig: {apiVersion: k0s.k0sproject.io/v1beta1, kind: ClusterConfig, spec: {api: {extraArgs: {k: k, a.b: $(B)}}, scheduler: {extraArgs: {v: "2"}}}}`),
	)

	DescribeTable("refers to its machine template",
		func(kind, template, want string) {
			in := input(kind, template, `labels: {a: tenant, b: tenant}`)
			in.Profile.MachineType = "small"
			in.MachineLabels = map[string]string{"b": "ours"}
			in.MachineTemplate = &corev1.ObjectReference{APIVersion: "infra.example.com/v1", Kind: "VMTemplate", Name: "t"}
			expectSpec(in, `machineTemplate: {metadata: {labels: {a: tenant, b: ours}}, `+want+`}`)
		},
		Entry("as kubeadm does", kubeadm, ``, `spec: {infrastructureRef: {apiGroup: infra.example.com, kind: VMTemplate, name: t}}`),
		Entry("by the contract v1beta2", other, ``, `spec: {infrastructureRef: {apiGroup: infra.example.com, kind: VMTemplate, name: t}}`),
		Entry("by the contract v1beta1, if the template has its key", other, `machineTemplate: {infrastructureRef: {}}`,
			`infrastructureRef: {apiVersion: infra.example.com/v1, kind: VMTemplate, name: t, namespace: team}`),
	)

	It("is not built by dropping a field of the profile", func() {
		Expect(controlplane.Spec(input(kamaji, `deployment: {tolerations: [{kye: a}]}`, `scheduling: {tolerations: [{key: b}]}`))).
			Error().To(MatchError(ContainSubstring(`spec.deployment.tolerations: unknown field "[0].kye"`)))
	})

	profilePatch := func(patchType, content string) string {
		return `patches: [{target: {kind: StatefulSet, component: control-plane}, patch: {type: ` + patchType + `, content: '` + content + `'}}]`
	}
	const (
		ownAffinity  = `affinity: {podAntiAffinity: {}}`
		ownContainer = `containers: [{name: controller, env: [{name: OWN, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]`
		own          = ownAffinity + `, ` + ownContainer
	)
	DescribeTable("patches k0smotron's pods",
		func(template, tenant, want string) {
			spec, err := controlplane.Spec(input(k0smotron, template, tenant))
			Expect(err).NotTo(HaveOccurred())
			Expect(patchedPod(spec, `{spec: {template: {spec: {`+own+`}}}}`)).To(Equal(parse[corev1.PodTemplateSpec](want)))
		},
		Entry("with labels", ``, `labels: {a: b}`, `{metadata: {labels: {a: b}}, spec: {`+own+`}}`),
		Entry("with a node selector, by key", profilePatch("strategic", `{spec: {template: {spec: {nodeSelector: {a: a, b: a}}}}}`),
			`scheduling: {nodeSelector: {b: b}}`, `spec: {nodeSelector: {a: a, b: b}, `+own+`}`),
		Entry("with the first tolerations", ``, `scheduling: {tolerations: [{key: b}]}`, `spec: {tolerations: [{key: b}], `+own+`}`),
		Entry("with tolerations after those of a merge patch", profilePatch("merge", `{spec: {template: {spec: {tolerations: [{key: a}]}}}}`),
			`scheduling: {tolerations: [{key: b}]}`, `spec: {tolerations: [{key: a}, {key: b}], `+own+`}`),
		Entry("with tolerations after those of a JSON patch", profilePatch("json", `[{op: add, path: /spec/template/spec/tolerations, value: [{key: a}]}]`),
			`scheduling: {tolerations: [{key: b}]}`, `spec: {tolerations: [{key: a}, {key: b}], `+own+`}`),
		Entry("with an affinity in place of its own", ``, `scheduling: {affinity: {nodeAffinity: {}}}`, `spec: {affinity: {nodeAffinity: {}}, `+ownContainer+`}`),
		Entry("with env, by name and as text", ``, `apiServer: {env: [{name: OWN, value: "$(B)\n: x"}]}`,
			`spec: {`+ownAffinity+`, containers: [{name: controller, env: [{name: OWN, value: "$$(B)\n: x"}]}]}`),
	)
})

// patchedPod applies spec.patches to a StatefulSet with the libraries that k0smotron uses.
func patchedPod(spec map[string]any, statefulSet string) corev1.PodTemplateSpec {
	GinkgoHelper()
	must := func(text []byte, err error) []byte {
		GinkgoHelper()
		Expect(err).NotTo(HaveOccurred())
		return text
	}
	type entry struct {
		Target map[string]string `json:"target"`
		Patch  map[string]string `json:"patch"`
	}
	object := must(yaml.YAMLToJSON([]byte(statefulSet)))
	for _, p := range parse[[]entry](string(must(json.Marshal(spec["patches"])))) {
		Expect(p.Target).To(Equal(map[string]string{"kind": "StatefulSet", "component": "control-plane"}))
		content := must(yaml.YAMLToJSON([]byte(p.Patch["content"])))
		switch p.Patch["type"] {
		case "json":
			ops, err := jsonpatch.DecodePatch(content)
			Expect(err).NotTo(HaveOccurred())
			object = must(ops.Apply(object))
		case "merge":
			object = must(jsonpatch.MergePatch(object, content))
		case "strategic":
			object = must(strategicpatch.StrategicMergePatch(object, content, appsv1.StatefulSet{}))
		}
	}
	return parse[appsv1.StatefulSet](string(object)).Spec.Template
}
