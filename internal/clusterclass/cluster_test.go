package clusterclass_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
)

var _ = Describe("Converting a Cluster", func() {
	// newCluster takes more fields of the Cluster, and those of its MachineDeployments.
	newCluster := func(fields string, machineDeployments ...string) *clusterv1.Cluster {
		GinkgoHelper()
		cluster := parse[*clusterv1.Cluster]("{metadata: {name: shop, namespace: team-a}, spec: {topology: {classRef: {name: prod}, version: v1.35.0}}}")
		Expect(yaml.UnmarshalStrict([]byte(fields), cluster)).To(Succeed())
		for _, md := range machineDeployments {
			workers := &cluster.Spec.Topology.Workers
			workers.MachineDeployments = append(workers.MachineDeployments, parse[clusterv1.MachineDeploymentTopology]("{class: worker, "+md+"}"))
		}
		return cluster
	}
	convert := func(cluster *clusterv1.Cluster, class *classBuilder) (*v1.TenantCluster, clusterclass.Report) {
		target := clusterclass.Target{Name: "prod"}
		if class != nil {
			target.Profile, _ = class.convert()
			target.Class = class.class
		}
		return clusterclass.Cluster(context.Background(), cluster, target)
	}
	const minSize, maxSize = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size", "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"

	It("says no more than the topology does", func() {
		tenant, report := convert(newCluster("", "name: web"), newClass(""))
		Expect(report).To(BeZero())
		Expect(tenant).To(matchAsYAML(`{apiVersion: tenancy.cluster.x-k8s.io/v1alpha1, kind: TenantCluster, metadata: {name: shop, namespace: team-a},
  spec: {profile: prod, version: v1.35.0, workers: [{name: web, machineType: worker}]}}`))
	})

	It("gives a pool the failure domain and the autoscaler's bounds of its class", func() {
		class := newClass("").worker("{failureDomain: a, metadata: {annotations: {" + minSize + ": '1', " + maxSize + ": '3'}}}")
		tenant, report := convert(newCluster("", "name: web, metadata: {annotations: {"+maxSize+": '9'}}"), class)
		Expect(report).To(BeZero())
		Expect(tenant.Spec.Workers).To(matchAsYAML("[{name: web, machineType: worker, failureDomains: [a], autoscaling: {min: 1, max: 9}}]"))
	})

	It("keeps the class's rollout from showing through a pool's", func() {
		class := newClass("").worker("rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 3}}}")
		tenant, _ := convert(newCluster("", "name: web, rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}}"), class)
		Expect(tenant.Spec.Workers[0].Rollout).To(matchAsYAML("{maxSurge: 2, maxUnavailable: 0}"))
	})

	DescribeTable("names what would differ, with its class or without", func(fields, md, want string) {
		for _, class := range []*classBuilder{nil, newClass("").worker("healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}")} {
			_, report := convert(newCluster(fields, "name: web, "+md), class)
			Expect(report.Differences).To(ConsistOf(ContainSubstring(want)))
		}
	},
		Entry("the API server's port", "spec: {clusterNetwork: {apiServerPort: 8443}}", "", "spec.clusterNetwork"),
		Entry("a third range", "spec: {clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16, 10.2.0.0/16, 10.3.0.0/16]}}}", "", "spec.clusterNetwork"),
		Entry("an endpoint", "spec: {controlPlaneEndpoint: {host: example.com, port: 443}}", "", "spec.controlPlaneEndpoint"),
		Entry("availability gates", "spec: {availabilityGates: [{conditionType: A}]}", "", "spec.availabilityGates"),
		Entry("a health check that is turned off", "", "healthCheck: {enabled: false}", "machineDeployments[web].healthCheck"),
		Entry("a label that stays on the Machines", "", "metadata: {labels: {team: a}}", "machineDeployments[web].metadata.labels"),
		Entry("a time to roll out", "", "rollout: {after: '2026-01-01T00:00:00Z'}", "rollout.after: it is left out: remove it, and set rollout.after in the TenantCluster"),
		Entry("a deferred upgrade", "", "metadata: {annotations: {topology.cluster.x-k8s.io/defer-upgrade: ''}}", "defer-upgrade"),
		Entry("replicas beside the autoscaler's bounds", "", "replicas: 2, metadata: {annotations: {"+minSize+": '1', "+maxSize+": '3'}}", "replicas or autoscaling"),
		Entry("one bound alone", "", "metadata: {annotations: {"+minSize+": '1'}}", "it needs both"),
	)

	It("carries the Cluster's own metadata and the control plane's timeouts, and nothing that a tool wrote", func() {
		tenant, report := convert(newCluster(`{metadata: {labels: {cni: calico, app.kubernetes.io/instance: fleet}, annotations: {owner: a, k0smotron.io/cluster-id: b}},
  spec: {topology: {controlPlane: {deletion: {nodeDrainTimeoutSeconds: 1}}}}}`), nil)
		Expect(report.Differences).To(BeEmpty())
		Expect(tenant.Spec.ClusterMetadata).To(matchAsYAML("{labels: {cni: calico}, annotations: {owner: a}}"))
		Expect(tenant.Spec.ControlPlane).To(matchAsYAML("{deletion: {nodeDrainTimeoutSeconds: 1}}"))
	})

	It("names a label that a given profile does not allow", func() {
		_, report := convert(newCluster("metadata: {labels: {cni: calico}}"), newClass(""))
		Expect(report.Differences).To(ConsistOf(And(ContainSubstring("labels[cni]"), ContainSubstring("allowedClusterMetadata"))))
	})

	It("names a value that the profile refuses", func() {
		class := newClass("variables: [{name: size, required: true, schema: {openAPIV3Schema: {type: integer, maximum: 5}}}]")
		_, report := convert(newCluster("spec: {topology: {variables: [{name: size, value: 6}]}}"), class)
		Expect(report.Differences).To(ConsistOf(HavePrefix("the TenantCluster would be refused: spec.params[size]")))
	})

	It("names a string that would not stay text on a machine", func() {
		class := newClass("variables: [{name: key, required: true, schema: {openAPIV3Schema: {type: string}}}]").template("bootstrap", "{users: [{name: a}]}").
			patch("bootstrap", "{op: add, path: /spec/template/spec/users/0/gecos, valueFrom: {variable: key}}")
		_, report := convert(newCluster("spec: {topology: {variables: [{name: key, value: 'a: b'}]}}", "name: web"), class)
		Expect(report.Differences).To(ConsistOf(HavePrefix("the TenantCluster would be refused: spec.params[key]")))
	})

	It("leaves out Cluster API's record of an upgrade that is under way", func() {
		annotations := "{topology.internal.cluster.x-k8s.io/upgrade-step: v1.35.1, runtime.cluster.x-k8s.io/pending-hooks: AfterClusterUpgrade}"
		_, report := convert(newCluster("metadata: {annotations: "+annotations+"}"), nil)
		Expect(report.Differences).To(BeEmpty())
	})

	It("warns that a Cluster that exists is not taken over", func() {
		_, report := convert(newCluster("{metadata: {uid: '1', labels: {topology.cluster.x-k8s.io/owned: ''}}, spec: {controlPlaneEndpoint: {host: a, port: 1}}}"), nil)
		Expect(report.Differences).To(BeEmpty())
		Expect(report.Warnings).To(ConsistOf(ContainSubstring("does not adopt it")))
	})

	Describe("with a profile of its own", func() {
		It("keeps the profile to the cluster's namespace", func() {
			class := newClass("").worker("failureDomain: a").build()
			cluster := newCluster("metadata: {labels: {cni: calico}}", "name: web, metadata: {labels: {team: a}}")
			before := cluster.DeepCopy()
			profile, tenant, onClass, onCluster := clusterclass.ClusterWithProfile(context.Background(), cluster, class)
			Expect([]clusterclass.Report{onClass, onCluster}).To(HaveEach(BeZero()))
			Expect([]string{profile.Name, tenant.Spec.Profile}).To(HaveEach("team-a-shop"))
			Expect(profile.Spec.NamespaceSelector).To(matchAsYAML("matchLabels: {kubernetes.io/metadata.name: team-a}"))
			Expect(profile.Spec.ClusterMetadata).To(matchAsYAML("labels: {cni: calico}"))
			Expect(profile.Spec.PoolDefaults).To(matchAsYAML("metadata: {labels: {team: a}}"))
			Expect(tenant.Spec.Workers[0].FailureDomains).To(ConsistOf("a"))
			Expect(cluster).To(Equal(before))
		})

		It("names what two MachineDeployments of one class do not share", func() {
			cluster := newCluster("", "name: web, metadata: {labels: {team: a}}", "name: db")
			profile, _, _, report := clusterclass.ClusterWithProfile(context.Background(), cluster, newClass("").build())
			Expect(profile.Spec.PoolDefaults).To(BeZero())
			Expect(report.Differences).To(ConsistOf(ContainSubstring("machineDeployments[web].metadata.labels")))
		})
	})
})
