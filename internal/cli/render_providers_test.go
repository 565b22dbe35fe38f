package cli_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("tenantry render, with a profile for", func() {
	const (
		kubeadmControlPlane = "template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, spec: {}}"
		kubeadmBootstrap    = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, spec: {template: {spec: {}}}}"
	)
	render := func(controlPlane, bootstrap, profile, tenant string) result {
		return run(fmt.Sprintf(`
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata: {name: p}
spec:
  infrastructure: {template: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: CloudCluster, spec: {}}}
  controlPlane: {%s}
  bootstrap: {template: %s}
  machineTypes: [{name: small, template: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: CloudMachineTemplate, spec: {template: {spec: {}}}}}]
  limits: {maxNodesTotal: 4}
  %s
---
{apiVersion: tenancy.cluster.x-k8s.io/v1alpha1, kind: TenantCluster, metadata: {name: shop}, spec: {profile: p, version: v1.35.0, %s}}`,
			controlPlane, bootstrap, profile, tenant), "render", "-f", "-")
	}
	prints := func(pattern string) OmegaMatcher {
		return And(HaveField("Err", ""), HaveField("Out", MatchRegexp(pattern)))
	}

	DescribeTable("a control plane on machines, counts them and names their template:", func(controlPlane, reference string) {
		Expect(render(controlPlane, kubeadmBootstrap, "", "controlPlane: {replicas: 9}")).To(failWith("allows 4"))
		Expect(render(controlPlane, kubeadmBootstrap, "", "controlPlane: {replicas: 3}")).To(prints(reference))
	},
		Entry("Talos", "template: {apiVersion: controlplane.cluster.x-k8s.io/v1alpha3, kind: TalosControlPlane, spec: {}}",
			`infrastructureTemplate:\s+apiVersion: \S+\s+kind: CloudMachineTemplate\s+name: shop-`),
		Entry("Talos, with a template of its own",
			"template: {apiVersion: controlplane.cluster.x-k8s.io/v1alpha3, kind: TalosControlPlane, spec: {infrastructureTemplate: {kind: CloudMachineTemplate, name: own}}}",
			`infrastructureTemplate:\s+kind: CloudMachineTemplate\s+name: own\n`),
		Entry("RKE2, with a template of its own",
			"template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: RKE2ControlPlane, spec: {infrastructureRef: {name: own}}}",
			`spec:\s+infrastructureRef:\s+name: own\s+replicas: 3\s+version`),
		Entry("k3s, with a template of its own",
			"template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KThreesControlPlane, spec: {infrastructureTemplate: {name: own}}}",
			`spec:\s+infrastructureTemplate:\s+name: own\s+replicas: 3\s+version`),
		Entry("k3s", "template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KThreesControlPlane, spec: {}}",
			`machineTemplate:\s+infrastructureRef:\s+apiVersion: \S+\s+kind: CloudMachineTemplate`),
		Entry("RKE2", "template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: RKE2ControlPlane, spec: {}}",
			`spec:\s+infrastructureRef:\s+apiGroup: \S+\s+kind: CloudMachineTemplate`),
	)

	DescribeTable("an agent, gives it a pool's labels and taints:", func(kind string) {
		bootstrap := "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: " + kind +
			", spec: {template: {spec: {agentConfig: {nodeLabels: [team=none, site=a], nodeTaints: ['gpu=no:NoSchedule']}}}}}"
		Expect(render(kubeadmControlPlane, bootstrap, "", "workers: [{name: ml, labels: {team: ml}, taints: [{key: gpu, value: a100, effect: NoSchedule}]}]")).
			To(prints(`nodeLabels:\s+- site=a\s+- team=ml\s+nodeTaints:\s+- gpu=a100:NoSchedule\n`))
	},
		Entry("RKE2", "RKE2ConfigTemplate"),
		Entry("k3s", "KThreesConfigTemplate"),
	)

	It("ROSA, writes the version with no v", func() {
		Expect(render("template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: ROSAControlPlane, spec: {}}", kubeadmBootstrap, "", "")).To(prints(`version: 1\.35\.0\n`))
	})

	It("kubeadm at v1beta1, builds v1beta2 with a tenant's overrides", func() {
		controlPlane := "allowedOverrides: [args], template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, " +
			"spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs: {profiling: 'false'}}}}}}"
		ran := render(controlPlane, kubeadmBootstrap, "", "controlPlane: {apiServer: {args: [{name: v, value: '2'}]}, deletion: {nodeDrainTimeoutSeconds: 7}}")
		Expect(ran).To(And(prints(`- name: profiling\s+value: "false"\s+- name: v\n`), prints(`nodeDrainTimeoutSeconds: 7\n`), prints(`v1beta2\nkind: KubeadmControlPlane\n`)))
	})

	It("a pool that scales from zero, keeps the labels that its annotation has", func() {
		const key = "capacity.cluster-autoscaler.kubernetes.io/labels"
		ran := render(kubeadmControlPlane, kubeadmBootstrap, "poolDefaults: {metadata: {annotations: {"+key+": 'team=ml,kubernetes.io/arch=arm64'}}}",
			"workers: [{name: ml, autoscaling: {min: 0, max: 2}}]")
		Expect(ran).To(And(prints(key+`: .*kubernetes.io/arch=arm64`), prints(key+`: .*team=ml`)))
	})

	Describe("a tenant's labels on its Cluster,", func() {
		withMetadata := func(profile, metadata string) result {
			return render(kubeadmControlPlane, kubeadmBootstrap, profile, "clusterMetadata: "+metadata)
		}

		It("takes the allowed ones as text", func() {
			Expect(withMetadata("allowedClusterMetadata: [cni, example.com/*]", "{labels: {cni: calico}, annotations: {example.com/note: $(cluster.name)}}")).
				To(And(prints(`cni: calico\n`), prints(`example.com/note: \$\(cluster.name\)\n`)))
		})

		DescribeTable("refuses", func(profile, metadata, want string) {
			Expect(withMetadata(profile, metadata)).To(failWith(want))
		},
			Entry("any by default", "", "{labels: {cni: calico}}", `spec.clusterMetadata.labels\[cni\].*allowedClusterMetadata`),
			Entry("Cluster API's", "allowedClusterMetadata: ['*']", "{annotations: {cluster.x-k8s.io/paused: ''}}", "belongs to Cluster API"),
			Entry("its upgrade hook", "allowedClusterMetadata: ['*']", "{annotations: {before-upgrade.hook.cluster.cluster.x-k8s.io/a: ''}}", "belongs to Cluster API"),
			Entry("Tenantry's", "allowedClusterMetadata: ['*']", "{annotations: {tenancy.cluster.x-k8s.io/orphaned: 'true'}}", "belongs to Cluster API"),
			Entry("a GitOps tool's", "allowedClusterMetadata: ['*']", "{labels: {app.kubernetes.io/instance: a}}", "belongs to Cluster API"),
			Entry("one that the profile sets", "allowedClusterMetadata: [cni]\n  clusterMetadata: {labels: {cni: cilium}}", "{labels: {cni: calico}}", "the profile sets it"),
			Entry("a value that no label can have", "allowedClusterMetadata: [cni]", "{labels: {cni: a b}}", `spec.clusterMetadata.labels\[cni\]`),
		)
	})
})
