package render_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// CHANGING THIS TEST WOULD ROLL EVERY USER'S MACHINES.
//
// A release that names these inputs otherwise replaces the machines of every cluster that it manages, as soon as it
// is installed. If the test fails, fix the code. The inputs are its own, so that no other file can move them.
const (
	wouldRoll = "a new name would roll every user's machines: fix the code, not this test"

	goldenProfile = `
versions: [{version: v1.35.0, params: {image: os-1.35}}, {version: v1.34.0, params: {image: os-1.34}}]
params: [{name: disk, type: integer, default: 40}, {name: spot, type: boolean, default: false}]
infrastructure:
  template: {apiVersion: infrastructure.example.com/v1, kind: CloudCluster, spec: {name: $(cluster.id)}}
controlPlane:
  allowedOverrides: [args, env]
  template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane}
bootstrap:
  template:
    apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
    kind: KubeadmConfigTemplate
    spec: {template: {spec: {preKubeadmCommands: ["test -d /a && echo <$(pool.name)> é"]}}}
machineTypes:
- name: small
  template:
    apiVersion: infrastructure.example.com/v1
    kind: CloudMachineTemplate
    spec: {template: {spec: {image: $(params.image), disk: $(params.disk), spot: $(params.spot), share: 0.5, zone: $(pool.failureDomain)}}}
healthCheck: {checks: {nodeStartupTimeoutSeconds: 600}}
`
	goldenTenant = `
controlPlane:
  apiServer: {args: [{name: b, value: "$1"}, {name: a, value: "2"}], env: [{name: B, value: "1"}, {name: A, value: "2"}]}
workers:
- name: web
- name: batch-with-a-name-so-long-that-it-is-cut-short
  version: v1.34.0
  failureDomains: [EU/1a]
  labels: {tier: batch, node.cluster.x-k8s.io/team: a}
  taints: [{key: b, effect: NoSchedule}, {key: a, value: "1", effect: NoExecute}]
`
)

var _ = Describe("what fixed inputs give, which no release may change", func() {
	profile := &v1.TenantProfile{Spec: bt.Parse[v1.TenantProfileSpec](goldenProfile)}
	profile.Name = "golden"
	tenant := &v1.TenantCluster{Spec: bt.Patched[v1.TenantClusterSpec](`{profile: golden, version: v1.35.0}`, goldenTenant)}
	tenant.Namespace, tenant.Name = "team-a", "shop"

	It("is these names of objects", func() {
		Expect(names(rendered(profile, tenant))).To(ConsistOf(
			"CloudCluster shop",
			"CloudMachineTemplate shop-control-plane-56ddc0e9",
			"KubeadmControlPlane shop",
			"Cluster shop",
			"CloudMachineTemplate shop-batch-with-a-name-so-long-that-it-is-cfbe0619-a537b955",
			"KubeadmConfigTemplate shop-batch-with-a-name-so-long-that-it-is-cfbe0619-df46d814",
			"MachineDeployment shop-batch-with-a-name-so-long-that-it-is-cfbe0619",
			"MachineHealthCheck shop-batch-with-a-name-so-long-that-it-is-d71c1a7c",
			"CloudMachineTemplate shop-web-a9106034-56ddc0e9",
			"KubeadmConfigTemplate shop-web-a9106034-5ed14d54",
			"MachineDeployment shop-web-a9106034",
			"MachineHealthCheck shop-web-adc6f6c4",
		), wouldRoll)
	})

	It("is this cluster.id", func() {
		Expect(bt.Resolve(profile, tenant).Values).To(HaveKeyWithValue("cluster.id", "894a32f0"), wouldRoll)
	})

	It("is this revision, and this target", func() {
		revision := revisions.Of(profile).Name
		Expect(revision).To(Equal("golden-42270d0b"), "a stored revision would no longer have the name of its spec")
		Expect(snapshot.Record{Revision: revision, Params: bt.Parse[v1.Params](`disk: 80`)}.Target()).To(Equal("golden-42270d0b+d9430654"))
	})

	It("is this kubeadm config, which has no name to show a change", func() {
		Expect(only(rendered(profile, tenant), "KubeadmControlPlane").Object["spec"]).To(HaveKeyWithValue("kubeadmConfigSpec", tree(`
clusterConfiguration:
  apiServer:
    extraArgs: [{name: a, value: "2"}, {name: b, value: "$$1"}]
    extraEnvs: [{name: A, value: "2"}, {name: B, value: "1"}]`)), wouldRoll)
	})
})
