package render_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// told reads a MachineDeployment's annotations as cluster-autoscaler does.
func told(md clusterv1.MachineDeployment) (labels map[string]string, taints []string) {
	const prefix = "capacity.cluster-autoscaler.kubernetes.io/"
	labels = map[string]string{}
	for pair := range strings.SplitSeq(md.Annotations[prefix+"labels"], ",") {
		key, value, _ := strings.Cut(pair, "=")
		labels[key] = value
	}
	return labels, strings.FieldsFunc(md.Annotations[prefix+"taints"], func(r rune) bool { return r == ',' })
}

func toldLabels(desired *render.Desired) map[string]string {
	labels, _ := told(deployments(desired)[0])
	return labels
}

// ownRegistration is a merge patch, by bootstrap kind, with which the profile's own template labels and taints its Nodes.
var ownRegistration = map[string]string{
	"KubeadmConfigTemplate": `joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: node-labels, value: "example.com/pool=$(pool.name),tier=profile"}],
		taints: [{key: example.com/spot, value: "true", effect: NoSchedule}]}}`,
	"K0sWorkerConfigTemplate": `args: ["--labels example.com/pool=$(pool.name)", "--labels='tier=profile'", "--taints=example.com/spot=true:NoSchedule"]`,
	"NodeadmConfigTemplate": `kubelet: {flags: ["--node-labels=example.com/pool=$(pool.name),tier=profile"],
		config: {registerWithTaints: [{key: example.com/spot, value: "true", effect: NoSchedule}]}}`,
}

// csiZoneKeys are by infrastructure kind.
var csiZoneKeys = map[string][]string{
	"AWSCluster": {"topology.ebs.csi.aws.com/zone"}, "AWSManagedCluster": {"topology.ebs.csi.aws.com/zone"},
	"OpenStackCluster": {"topology.cinder.csi.openstack.org/zone", "topology.manila.csi.openstack.org/zone"},
	"VSphereCluster":   {"topology.csi.vmware.com/k8s-zone"},
}

// shipped reads a profile and its cluster template.
func shipped(file string) (*v1.TenantProfile, *v1.TenantCluster) {
	read := func(file string) string {
		text, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		documents := strings.Split(string(text), "\n---\n")
		return documents[slices.IndexFunc(documents, func(document string) bool { return strings.Contains(document, "\nkind: Tenant") })]
	}
	profile := bt.Parse[*v1.TenantProfile](read(file))
	variables := map[string]string{
		"CLUSTER_NAME": "shop", "KUBERNETES_VERSION": "v1.35.0", "CONTROL_PLANE_MACHINE_COUNT": "3", "WORKER_MACHINE_COUNT": "3",
		"AWS_REGION": "eu-west-1", "CONTROL_PLANE_ENDPOINT_IP": "192.0.2.10",
	}
	if len(profile.Spec.Versions) > 0 {
		variables["KUBERNETES_VERSION"] = string(profile.Spec.Versions[0].Version)
	}
	tenant := bt.Parse[*v1.TenantCluster](os.Expand(read(strings.Replace(file, "profile-", "cluster-template-", 1)), func(name string) string { return variables[name] }))
	tenant.Namespace = "team"
	return profile, tenant
}

// drawPool changes the profile at random, and returns a pool of it with the labels and taints that its Nodes get in any zone.
func drawPool(random *rand.Rand, profile *v1.TenantProfileSpec) (pool v1.Pool, labels map[string]string, taints []string) {
	sometimes := func() bool { return random.IntN(2) == 0 }
	machineType := &profile.MachineTypes[random.IntN(len(profile.MachineTypes))]
	machineType.Use, machineType.Architecture = "", []string{"amd64", "arm64"}[random.IntN(2)]
	pool = v1.Pool{Name: "batch", MachineType: machineType.Name, Autoscaling: &v1.Autoscaling{Max: 6}, Labels: v1.Labels{}, FailureDomains: []string{"a", "b", "c"}[:random.IntN(4)]}
	labels = map[string]string{
		"kubernetes.io/os": "linux", "beta.kubernetes.io/os": "linux", "kubernetes.io/arch": machineType.Architecture, "beta.kubernetes.io/arch": machineType.Architecture,
	}
	if template := &profile.Bootstrap.Template; sometimes() {
		Expect(ownRegistration).To(HaveKey(template.Kind))
		raw, err := json.Marshal(bt.Patched[any](string(template.Spec.Raw), `template: {spec: {`+strings.ReplaceAll(ownRegistration[template.Kind], "\t", " ")+`}}`))
		Expect(err).NotTo(HaveOccurred())
		template.Spec.Raw, labels["example.com/pool"], labels["tier"] = raw, "batch", "profile"
		taints = append(taints, "example.com/spot=true:NoSchedule")
	}
	for _, key := range []string{"tier", "example.com/team", "node-role.kubernetes.io/batch", "node.cluster.x-k8s.io/team", "node.kubernetes.io/disk"} {
		if sometimes() {
			labels[key] = []string{"", "a", "b.c"}[random.IntN(3)]
			pool.Labels[key] = v1.LabelValue(labels[key])
		}
	}
	for i, effect := range []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute} {
		if sometimes() {
			pool.Taints, taints = append(pool.Taints, v1.Taint{Key: fmt.Sprint("t", i), Value: "v", Effect: effect}), append(taints, fmt.Sprintf("t%d=v:%s", i, effect))
		}
	}
	if sometimes() {
		machineType.Labels, labels["cluster-api/accelerator"] = v1.Labels{"cluster-api/accelerator": "t4"}, "t4"
		machineType.Taints, taints = []v1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}, append(taints, "gpu:NoSchedule")
	}
	if sometimes() {
		// Cluster API puts only the first of these labels on the Node.
		profile.PoolDefaults.Metadata.Labels = map[string]v1.MetadataValue{"node-restriction.kubernetes.io/cluster": "$(cluster.name)", "example.com/cost-center": "7"}
		profile.PoolDefaults.MachineTaints = []clusterv1.MachineTaint{{Key: "in-place", Effect: corev1.TaintEffectPreferNoSchedule, Propagation: clusterv1.MachineTaintPropagationAlways}}
		labels["node-restriction.kubernetes.io/cluster"], taints = "shop", append(taints, "in-place:PreferNoSchedule")
	}
	if sometimes() {
		profile.Autoscaler.NodeLabels = map[string]v1.MetadataValue{"node.kubernetes.io/instance-type": "$(pool.machineType)"}
		labels["node.kubernetes.io/instance-type"] = machineType.Name
	}
	return pool, labels, taints
}

var _ = Describe("what the autoscaler is told of a pool at zero", func() {
	It("is what its Node turns out to be, for every shipped profile and seeded pools", func() {
		files, err := filepath.Glob("../../../templates/profile-*.yaml")
		Expect(files, err).NotTo(BeEmpty())
		random := rand.New(rand.NewPCG(17, 0))
		for _, file := range files {
			for range 25 {
				profile, tenant := shipped(file)
				// A MachinePool gets the same annotations from the same function.
				profile.Spec.MachineTypes = slices.DeleteFunc(profile.Spec.MachineTypes, func(t v1.MachineType) bool { return t.MachinePool != nil })
				if len(profile.Spec.MachineTypes) == 0 {
					break
				}
				pool, labels, taints := drawPool(random, &profile.Spec)
				tenant.Spec.Workers = []v1.Pool{pool}
				groups := deployments(rendered(profile, tenant))
				Expect(groups).To(HaveLen(max(1, len(pool.FailureDomains))))
				for _, md := range groups {
					want := maps.Clone(labels)
					want[v1.ShapeLabel] = md.Spec.Template.Labels[v1.ShapeLabel]
					for _, key := range append(slices.Clone(csiZoneKeys[profile.Spec.Infrastructure.Template.Kind]), corev1.LabelTopologyZone) {
						if zone := md.Spec.Template.Spec.FailureDomain; zone != "" {
							want[key] = zone
						}
					}
					gotLabels, gotTaints := told(md)
					Expect(gotLabels).To(Equal(want), "%s: %+v", file, pool)
					Expect(gotTaints).To(ConsistOf(taints), "%s: %+v", file, pool)
				}
			}
		}
	})

	const zoned = `workers: [{name: batch, autoscaling: {min: 0, max: 2}, failureDomains: ["1"]}]`
	kubeadm := func(registration string) string {
		return `bootstrap: {template: {spec: {template: {spec: {joinConfiguration: {nodeRegistration: ` + registration + `}}}}}}`
	}

	It("changes with nodeLabels, os and architecture, which replace no machine", func() {
		profile := bt.Profile(`{infrastructure: {template: {kind: AzureCluster}}, autoscaler: {nodeLabels: {topology.kubernetes.io/zone: "westeurope-$(pool.failureDomain)"}}}`)
		profile.Spec.MachineTypes[0].OS, profile.Spec.MachineTypes[0].Architecture = "windows", "arm64"
		desired := rendered(profile, bt.Tenant(zoned))
		Expect(toldLabels(desired)).To(And(HaveKeyWithValue(corev1.LabelTopologyZone, "westeurope-1"), HaveKeyWithValue("topology.disk.csi.azure.com/zone", "westeurope-1"),
			HaveKeyWithValue(corev1.LabelOSStable, "windows"), HaveKeyWithValue(corev1.LabelArchStable, "arm64")))
		Expect(deployments(desired)[0].Spec).To(Equal(deployments(fresh(``, zoned))[0].Spec))
	})

	It("has no zone where the profile says that the cloud sets none", func() {
		Expect(toldLabels(fresh(`autoscaler: {nodeLabels: {topology.kubernetes.io/zone: ""}}`, zoned))).NotTo(HaveKey(corev1.LabelTopologyZone))
	})

	It("leaves out what no Node has once it has started", func() {
		labels, taints := told(deployments(fresh(kubeadm(`{kubeletExtraArgs: [{name: node-labels, value: "a=b,host={{ ds.meta_data.hostname }}"}],
  taints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]}`), `workers: [{name: batch, autoscaling: {min: 0, max: 2}, failureDomains: [EU/1a]}]`))[0])
		Expect(labels).To(And(HaveKeyWithValue("a", "b"), Not(HaveKey("host")), Not(HaveKey(corev1.LabelTopologyZone))))
		Expect(taints).To(BeEmpty())
	})

	It("has the architecture that the provider reports, unless the machine type gives one", func() {
		for declared, want := range map[string]string{"": "arm64", "s390x": "s390x"} {
			profile := bt.Profile()
			profile.Spec.MachineTypes[0].Architecture = declared
			bp := bt.Resolve(profile, bt.Tenant(zoned))
			step, err := pace.End(bp, snapshot.Groups{})
			Expect(err).NotTo(HaveOccurred())
			step.Workers()[0].Reported = autoscaler.Platform{Architecture: "arm64"}
			Expect(render.Objects(step, render.Dependencies{})).To(WithTransform(toldLabels, HaveKeyWithValue(corev1.LabelArchStable, want)))
		}
	})

	It("stays while the pool keeps its old templates, waiting for an upgrade", func() {
		tenant := bt.Tenant(zoned)
		observed := pacetest.Running(bt.Resolve(bt.Profile(kubeadm(`{kubeletExtraArgs: [{name: node-labels, value: a=old}]}`)), tenant))
		bp := bt.Resolve(bt.Profile(kubeadm(`{kubeletExtraArgs: [{name: node-labels, value: a=new}]}`)), bt.Tenant(zoned, `version: v1.36.0`))
		step, err := pace.Next(bp, observed.Groups(tenant))
		Expect(err).NotTo(HaveOccurred())
		Expect(render.Objects(step, render.Dependencies{})).To(WithTransform(toldLabels, HaveKeyWithValue("a", "old")))
	})
})
