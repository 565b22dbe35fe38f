package render_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

func tree(text string) map[string]any { return bt.Parse[map[string]any](text) }

func rendered(profile *v1.TenantProfile, tenant *v1.TenantCluster) *render.Desired {
	GinkgoHelper()
	desired, err := render.NewCluster(bt.Resolve(profile, tenant), render.Dependencies{})
	Expect(err).NotTo(HaveOccurred())
	return desired
}

// fresh renders a new cluster from patches over the tests' profile and TenantCluster.
func fresh(profile, tenant string) *render.Desired {
	GinkgoHelper()
	return rendered(bt.Profile(profile), bt.Tenant(tenant))
}

func names(desired *render.Desired) (out []string) {
	for _, object := range desired.Objects {
		out = append(out, object.Key().String())
	}
	return out
}

func ofKind(desired *render.Desired, kind string) []render.Object {
	return slices.DeleteFunc(slices.Clone(desired.Objects), func(o render.Object) bool { return o.GetKind() != kind })
}

func only(desired *render.Desired, kind string) render.Object {
	GinkgoHelper()
	Expect(ofKind(desired, kind)).To(HaveLen(1))
	return ofKind(desired, kind)[0]
}

func deployments(desired *render.Desired) (out []clusterv1.MachineDeployment) {
	GinkgoHelper()
	for _, object := range ofKind(desired, "MachineDeployment") {
		var md clusterv1.MachineDeployment
		Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &md)).To(Succeed())
		out = append(out, md)
	}
	return out
}

var _ = Describe("a count", func() {
	replicas := func(n int64) types.GomegaMatcher { return HaveKeyWithValue("replicas", n) }
	DescribeTable("is rendered",
		func(kind, tenant string, want types.GomegaMatcher) {
			Expect(only(fresh(``, tenant), kind).Object["spec"]).To(want)
		},
		Entry("not at all for a control plane that omits it", "KubeadmControlPlane", ``, Not(HaveKey("replicas"))),
		Entry("as 1 for a control plane", "KubeadmControlPlane", `controlPlane: {replicas: 1}`, replicas(1)),
		Entry("as 3 for a control plane", "KubeadmControlPlane", `controlPlane: {replicas: 3}`, replicas(3)),
		Entry("not at all for a pool that omits it", "MachineDeployment", `workers: [{name: a}]`, Not(HaveKey("replicas"))),
		Entry("not at all under autoscaling", "MachineDeployment", `workers: [{name: a, autoscaling: {min: 2, max: 4}}]`, Not(HaveKey("replicas"))),
		Entry("as 0 for a pool", "MachineDeployment", `workers: [{name: a, replicas: 0}]`, replicas(0)),
		Entry("as 2 for a pool", "MachineDeployment", `workers: [{name: a, replicas: 2}]`, replicas(2)),
	)

	It("is 2 for a hosted control plane, which has no machine template", func() {
		desired := fresh(`controlPlane: {template: {apiVersion: controlplane.cluster.x-k8s.io/v1alpha2, kind: KamajiControlPlane}}`, `controlPlane: {replicas: 2}`)
		Expect(only(desired, "KamajiControlPlane").Object["spec"]).To(replicas(2))
		Expect(ofKind(desired, "CloudMachineTemplate")).To(BeEmpty())
	})

	It("is split over failure domains in name order, as are bounds", func() {
		share := func(domain string, want types.GomegaMatcher) types.GomegaMatcher {
			return And(HaveField("Spec.Template.Spec.FailureDomain", domain), want)
		}
		bounds := func(lower, upper string) types.GomegaMatcher {
			return HaveField("Annotations", And(HaveKeyWithValue(clusterv1.AutoscalerMinSizeAnnotation, lower), HaveKeyWithValue(clusterv1.AutoscalerMaxSizeAnnotation, upper)))
		}
		Expect(deployments(fresh(``, `workers: [{name: a, replicas: 3, failureDomains: [us, eu]}, {name: b, autoscaling: {min: 1, max: 5}, failureDomains: [us, eu]}]`))).To(HaveExactElements(
			share("eu", HaveField("Spec.Replicas", new(int32(2)))), share("us", HaveField("Spec.Replicas", new(int32(1)))),
			share("eu", bounds("1", "3")), share("us", bounds("0", "2")),
		))
	})
})

var _ = Describe("a rendered cluster", func() {
	It("says nothing that nobody said", func() {
		desired := fresh(``, `workers: [{name: web}]`)
		Expect(only(desired, "Cluster").Object).To(And(Not(HaveKey("status")), HaveKeyWithValue("spec", tree(`
infrastructureRef: {apiGroup: infrastructure.example.com, kind: CloudCluster, name: shop}
controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: shop}`))))
		Expect(only(desired, "MachineDeployment").Object["spec"]).To(And(HaveLen(3), HaveKey("clusterName"), HaveKey("selector"),
			HaveKeyWithValue("template", HaveKeyWithValue("spec", And(HaveLen(4), HaveKey("clusterName"), HaveKey("version"), HaveKey("bootstrap"), HaveKey("infrastructureRef"))))))
		Expect(ofKind(desired, "MachineHealthCheck")).To(BeEmpty())
	})

	It("has Tenantry's labels everywhere, and of the TenantCluster's only the watch filter", func() {
		tenant := bt.Tenant(`workers: [{name: web}]`)
		tenant.Labels = map[string]string{clusterv1.WatchLabel: "blue", "team": "a"}
		Expect(rendered(bt.Profile(`healthCheck: {}`), tenant).Objects).To(HaveEach(And(
			HaveField("GetNamespace()", "team"), HaveField("GetOwnerReferences()", BeEmpty()),
			HaveField("GetLabels()", And(HaveKeyWithValue(clusterv1.ClusterNameLabel, "shop"), HaveKeyWithValue(v1.BuiltForLabel, "shop"),
				HaveKeyWithValue(clusterv1.WatchLabel, "blue"), Not(HaveKey("team")))))))
	})

	It("has a health check for each pool that selects its Machines and no others", func() {
		desired := fresh(`healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}`, `workers: [{name: web, failureDomains: [a, b], deletion: {nodeDrainTimeoutSeconds: 5}}]`)
		Expect(only(desired, "MachineHealthCheck").Object["spec"]).To(Equal(tree(`
clusterName: shop
checks: {nodeStartupTimeoutSeconds: 60}
selector: {matchLabels: {cluster.x-k8s.io/cluster-name: shop, tenancy.cluster.x-k8s.io/pool: web}}`)))
		Expect(deployments(desired)).To(HaveEach(And(
			HaveField("Spec.Template.ObjectMeta.Labels", HaveKeyWithValue(v1.PoolLabel, "web")),
			HaveField("Spec.Template.Spec.Deletion.NodeDrainTimeoutSeconds", new(int32(5))))))
	})

	It("keeps a tenant's text as text", func() {
		const quoted, text = `"a\"\nb: [$(cluster.name)] $(params.other)"`, "a\"\nb: [$(cluster.name)] $(params.other)"
		desired := fresh(`{params: [{name: note, type: string, pattern: "(?s).*"}], infrastructure: {template: {spec: {region: $(params.note), motd: "> $(params.note)"}}}}`,
			`params: {note: `+quoted+`}`)
		Expect(only(desired, "CloudCluster").Object["spec"]).To(Equal(map[string]any{"region": text, "motd": "> " + text}))
	})

	It("has names that do not meet, and that leave room in a host name", func() {
		long := strings.Repeat("a", 63)
		Expect(blueprint.DerivedName("a-b", "c", "")).NotTo(Equal(blueprint.DerivedName("a", "b-c", "")))
		Expect(blueprint.DerivedName(long, "b", "")).NotTo(Equal(blueprint.DerivedName(long, "c", "")))
		Expect(validation.IsDNS1123Label(blueprint.DerivedName(long, long, "EU/1") + "-12345-12345")).To(BeEmpty())
		Expect(validation.IsDNS1123Label(blueprint.DerivedName("a", "b", "EU/1."))).To(BeEmpty())
	})
})

var _ = Describe("a template's name", func() {
	const pools = `workers: [{name: a, failureDomains: [eu, us], taints: [{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule}]}, {name: b}]`
	poolB := func(fields string) string { return strings.Replace(pools, "{name: b}", "{name: b, "+fields+"}", 1) }
	DescribeTable("changes, in that many templates",
		func(profile, tenant string, want int) {
			before := names(fresh(``, pools))
			Expect(slices.DeleteFunc(names(fresh(profile, tenant)), func(name string) bool { return slices.Contains(before, name) })).To(HaveLen(want))
		},
		Entry("not for a count", ``, poolB(`replicas: 4`), 0),
		Entry("not for bounds", ``, poolB(`autoscaling: {min: 1, max: 4}`), 0),
		Entry("not for pacing", ``, poolB(`rollout: {maxSurge: 2}, deletion: {nodeDrainTimeoutSeconds: 1}`), 0),
		Entry("not for a label that Cluster API syncs", ``, poolB(`labels: {node.cluster.x-k8s.io/a: b}`), 0),
		Entry("not for a default spelt out", ``, poolB(`machineType: small, version: 1.35.0`), 0),
		Entry("not for reordered lists", ``, `workers: [{name: b}, {name: a, failureDomains: [us, eu], taints: [{key: b, effect: NoSchedule}, {key: a, effect: NoSchedule}]}]`, 0),
		Entry("not for a limit", `limits: {maxNodesTotal: 3}`, pools, 0),
		Entry("not for metadata", `bootstrap: {template: {metadata: {labels: {a: b}}, spec: {template: {metadata: {labels: {a: b}}}}}}`, pools, 0),
		Entry("not for an apiVersion", `machineTypes: [{name: small, template: {apiVersion: infrastructure.example.com/v2, kind: CloudMachineTemplate,
  spec: {template: {spec: {image: os-1.35, cpus: 2}}}}}]`, pools, 0),
		Entry("for a machine type", ``, poolB(`machineType: large`), 1),
		Entry("for a label that only the kubelet can set", ``, poolB(`labels: {a: b}`), 1),
		Entry("for a taint", ``, poolB(`taints: [{key: a, effect: NoSchedule}]`), 1),
		Entry("for a version's image", ``, poolB(`version: v1.34.0`), 1),
		Entry("for the bootstrap spec", `bootstrap: {template: {spec: {template: {spec: {verbosity: 2}}}}}`, pools, 3),
	)
})
