package bootstrap_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
)

var (
	kubeadm = schema.GroupKind{Group: "bootstrap.cluster.x-k8s.io", Kind: "KubeadmConfigTemplate"}
	k0s     = schema.GroupKind{Group: "bootstrap.cluster.x-k8s.io", Kind: "K0sWorkerConfigTemplate"}
	nodeadm = schema.GroupKind{Group: "bootstrap.cluster.x-k8s.io", Kind: "NodeadmConfigTemplate"}
	other   = schema.GroupKind{Group: "bootstrap.cluster.x-k8s.io", Kind: "OtherConfigTemplate"}
)

func parse[T any](text string) (value T) {
	GinkgoHelper()
	Expect(yaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return value
}

func registration(fields string) string {
	return `template: {spec: {joinConfiguration: {nodeRegistration: {` + fields + `}}}}`
}

var _ = Describe("a pool's labels and taints", func() {
	build := func(kind schema.GroupKind, spec map[string]any, text string) (map[string]any, error) {
		pool := parse[v1alpha1.Pool](text)
		return bootstrap.Spec(kind, spec, pool.Labels, pool.Taints)
	}

	DescribeTable("reach the bootstrap config",
		func(kind schema.GroupKind, before, pool, after string) {
			spec := parse[map[string]any](before)
			Expect(build(kind, spec, pool)).To(Equal(parse[map[string]any](after)))
			Expect(spec).To(Equal(parse[map[string]any](before)))
		},
		Entry("not at all if they change in place", other, `{a: b}`, `labels: {node-role.kubernetes.io/web: "", node.cluster.x-k8s.io/tier: a}`, `{a: b}`),
		Entry("of kubeadm, in key order", kubeadm, `{}`, `labels: {z: "", topology.kubernetes.io/zone: b, node-role.kubernetes.io/web: ""}`,
			registration(`kubeletExtraArgs: [{name: node-labels, value: "topology.kubernetes.io/zone=b,z="}]`)),
		Entry("of kubeadm, over the profile's labels", kubeadm,
			registration(`kubeletExtraArgs: [{name: node-labels, value: "a=1,ab={{ ds.rack }}"}, {name: v, value: "2"}]`), `labels: {a: x}`,
			registration(`kubeletExtraArgs: [{name: node-labels, value: "ab={{ ds.rack }},a=x"}, {name: v, value: "2"}]`)),
		Entry("of kubeadm, over the profile's taints", kubeadm,
			registration(`taints: [{key: a, value: old, effect: NoSchedule}, {key: a, effect: NoExecute}]`),
			`taints: [{key: b, effect: NoSchedule}, {key: a, value: new, effect: NoSchedule}]`,
			registration(`taints: [{key: a, effect: NoExecute}, {key: a, value: new, effect: NoSchedule}, {key: b, effect: NoSchedule}]`)),
		Entry("of k0s, after the profile's flags", k0s, `template: {spec: {args: [--debug, "--taints=ba:NoSchedule"]}}`,
			`{labels: {b: c, a: b}, taints: [{key: g, value: x, effect: NoExecute}, {key: a, effect: NoSchedule}]}`,
			`template: {spec: {args: [--debug, "--taints=ba:NoSchedule", "--labels=a=b,b=c", "--taints=a:NoSchedule,g=x:NoExecute"]}}`),
		Entry("of nodeadm, in a template with no spec", nodeadm, `template: {}`, `{labels: {b: c, a: b}, taints: [{key: g, value: x, effect: NoExecute}]}`,
			`template: {spec: {kubelet: {flags: ["--node-labels=a=b,b=c", "--register-with-taints=g=x:NoExecute"]}}}`),
		Entry("of nodeadm, with the taints of the profile's flag", nodeadm,
			`template: {spec: {kubelet: {flags: ["--register-with-taints=a=old:NoSchedule,b:NoSchedule"]}}}`, `taints: [{key: a, value: new, effect: NoSchedule}]`,
			`template: {spec: {kubelet: {flags: ["--register-with-taints=a=old:NoSchedule,b:NoSchedule", "--register-with-taints=b:NoSchedule,a=new:NoSchedule"]}}}`),
		Entry("of nodeadm, with the taints of the profile's kubelet config", nodeadm,
			`template: {spec: {kubelet: {config: {registerWithTaints: [{key: b, effect: NoExecute}]}}}}`, `taints: [{key: a, effect: NoSchedule}]`,
			`template: {spec: {kubelet: {config: {registerWithTaints: [{key: b, effect: NoExecute}]}, flags: ["--register-with-taints=b:NoExecute,a:NoSchedule"]}}}`),
	)

	It("change in place where Cluster API syncs them", func() {
		Expect(bootstrap.InPlaceLabels(v1alpha1.Labels{"a": "b", "x.node-restriction.kubernetes.io/pci": "yes"})).
			To(Equal(map[string]string{"x.node-restriction.kubernetes.io/pci": "yes"}))
	})

	DescribeTable("are refused",
		func(kind schema.GroupKind, text, path string) {
			pool := parse[v1alpha1.Pool](text)
			Expect(bootstrap.Validate(field.NewPath("p"), kind, pool.Labels, pool.Taints)).To(ConsistOf(HaveField("Field", path)))
			Expect(build(kind, nil, text)).Error().To(HaveOccurred())
		},
		Entry("with a flag in a value", kubeadm, `labels: {a: "b --v=9"}`, "p.labels[a]"),
		Entry("with a second label in a value", kubeadm, `labels: {a: "b,c=d"}`, "p.labels[a]"),
		Entry("with a flag in a key", k0s, `labels: {"a --debug": b}`, "p.labels[a --debug]"),
		Entry("with shell in a taint's value", k0s, `taints: [{key: a, value: "$(id)", effect: NoSchedule}]`, "p.taints[0].value"),
		Entry("with shell in a taint's key", k0s, `taints: [{key: "a;id", effect: NoSchedule}]`, "p.taints[0].key"),
		Entry("with a flag in a taint's effect", k0s, `taints: [{key: a, effect: "NoSchedule --debug"}]`, "p.taints[0].effect"),
		Entry("as Tenantry's", kubeadm, `labels: {tenancy.cluster.x-k8s.io/pool: a}`, "p.labels[tenancy.cluster.x-k8s.io/pool]"),
		Entry("as the shape", kubeadm, `labels: {node.cluster.x-k8s.io/shape: a}`, "p.labels[node.cluster.x-k8s.io/shape]"),
		Entry("as Cluster API's", kubeadm, `labels: {cluster.x-k8s.io/cluster-name: a}`, "p.labels[cluster.x-k8s.io/cluster-name]"),
		Entry("as a taint that Cluster API removes", kubeadm, `taints: [{key: node.cluster.x-k8s.io/uninitialized, effect: NoSchedule}]`, "p.taints[0].key"),
		Entry("as the control plane's role", kubeadm, `labels: {node-role.kubernetes.io/control-plane: ""}`, "p.labels[node-role.kubernetes.io/control-plane]"),
		Entry("where a kubelet would not start", kubeadm, `labels: {app.kubernetes.io/name: a}`, "p.labels[app.kubernetes.io/name]"),
		Entry("where the kind has no field for labels", other, `labels: {a: b}`, "p.labels[a]"),
		Entry("where the kind has no field for taints", other, `taints: [{key: a, effect: NoSchedule}]`, "p.taints"),
	)

	DescribeTable("are never lost to the profile",
		func(kind schema.GroupKind, spec, pool, message string) {
			Expect(build(kind, parse[map[string]any](spec), pool)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("that gives k0s the same taint", k0s, `template: {spec: {args: ["--taints=a=b:NoSchedule"]}}`,
			`taints: [{key: a, effect: NoSchedule}]`, "already sets the taint a:NoSchedule"),
		Entry("that gives the kubelet its labels past k0s", k0s, `template: {spec: {args: ['--kubelet-extra-args="--node-labels=x=z"']}}`,
			`labels: {a: b}`, "--node-labels"),
		Entry("that leaves no room in kubeadm's flag", kubeadm,
			registration(fmt.Sprintf(`kubeletExtraArgs: [{name: node-labels, value: %s}]`, strings.Repeat("x", 1021))), `labels: {a: b}`, "1024 characters"),
	)

	It("need a version of kubeadm's whose fields are known", func() {
		template := v1alpha1.Template{APIVersion: "bootstrap.cluster.x-k8s.io/v1alpha4", Kind: kubeadm.Kind}
		Expect(bootstrap.ValidateProfile(field.NewPath("t"), template)).To(ConsistOf(HaveField("Field", "t.apiVersion")))
	})
})
