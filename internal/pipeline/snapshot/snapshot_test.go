package snapshot_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var _ = Describe("a snapshot", func() {
	const (
		deployment = `{metadata: {name: shop-web-a9106034, generation: 2, labels: {tenancy.cluster.x-k8s.io/built-for: shop, tenancy.cluster.x-k8s.io/pool: web}},
  spec: {replicas: 2, template: {spec: {version: v1.36.0}}},
  status: {observedGeneration: 2, replicas: 2, readyReplicas: 2, upToDateReplicas: 2}}`
		currentSet  = `{spec: {replicas: 2, template: {spec: {version: v1.36.0}}}, status: {replicas: 2}}`
		emptyOldSet = `{metadata: {labels: {cluster.x-k8s.io/deployment-name: shop-web-a9106034}}, spec: {replicas: 0, template: {spec: {version: v1.35.0}}}}`
	)
	DescribeTable("tells whether a MachineDeployment is rolled out, and its oldest version",
		func(ofDeployment, ofSet string, rolledOut bool, version string) {
			observed := &snapshot.Observed{
				MachineDeployments: []clusterv1.MachineDeployment{bt.Patched[clusterv1.MachineDeployment](deployment, ofDeployment)},
				MachineSets:        []clusterv1.MachineSet{bt.Patched[clusterv1.MachineSet](emptyOldSet, currentSet), bt.Patched[clusterv1.MachineSet](emptyOldSet, ofSet)},
			}
			group := observed.Groups(bt.Tenant()).Get(snapshot.GroupID{Pool: "web"})
			Expect(group.RolledOut).To(Equal(rolledOut))
			Expect(group.OldestVersion()).To(Equal(version))
		},
		Entry("when all is done", ``, ``, true, "v1.36.0"),
		Entry("with kubelets that add a suffix", `status: {upToDateReplicas: 0, versions: [{version: v1.36.0+k0s}]}`, ``, true, "v1.36.0"),
		Entry("whose pool label someone has changed", `metadata: {labels: {tenancy.cluster.x-k8s.io/pool: other}}`, ``, true, "v1.36.0"),
		Entry("with a status of an older spec", `status: {observedGeneration: 1}`, ``, false, "v1.36.0"),
		Entry("with a machine that is not ready", `status: {readyReplicas: 1}`, ``, false, "v1.36.0"),
		Entry("with an old machine in its status", `status: {replicas: 3, versions: [{version: v1.35.0}]}`, ``, false, "v1.35.0"),
		Entry("with an old machine that only its MachineSet shows", ``, `status: {replicas: 1}`, false, "v1.35.0"),
		Entry("with a machine of another template", ``, `spec: {replicas: 1, template: {spec: {version: v1.36.0, infrastructureRef: {name: a}}}}`, false, "v1.36.0"),
		Entry("beside another pool's old machine", ``, `{metadata: {labels: {cluster.x-k8s.io/deployment-name: b}}, spec: {replicas: 1}}`, true, "v1.36.0"),
	)

	DescribeTable("tells whether Tenantry built an object",
		func(metadata string, want bool) {
			Expect(snapshot.IsManaged(new(bt.Parse[metav1.ObjectMeta](metadata)), "shop")).To(Equal(want))
		},
		Entry("by its label", `labels: {tenancy.cluster.x-k8s.io/built-for: shop}`, true),
		Entry("by its field manager", `managedFields: [{manager: tenantry, operation: Apply}]`, true),
		Entry("not by Cluster API's label", `labels: {cluster.x-k8s.io/cluster-name: shop}`, false),
		Entry("not for another cluster", `labels: {tenancy.cluster.x-k8s.io/built-for: other}`, false),
		Entry("not once it is orphaned", `{labels: {tenancy.cluster.x-k8s.io/built-for: shop}, annotations: {tenancy.cluster.x-k8s.io/orphaned: ""}}`, false),
	)

	DescribeTable("tells what pauses a cluster",
		func(tenant, cluster, want string) {
			Expect(snapshot.PauseReason(new(bt.Parse[v1.TenantCluster](tenant)), new(bt.Parse[clusterv1.Cluster](cluster)))).To(MatchRegexp(want))
		},
		Entry("nothing", `{}`, `spec: {paused: false}`, `^$`),
		Entry("the TenantCluster's annotation", `metadata: {annotations: {cluster.x-k8s.io/paused: ""}}`, `{}`, `annotation cluster.x-k8s.io/paused`),
		Entry("a move", `metadata: {annotations: {clusterctl.cluster.x-k8s.io/delete-for-move: ""}}`, `{}`, `moving`),
		Entry("the Cluster's field", `{}`, `{metadata: {name: shop}, spec: {paused: true}}`, `Cluster shop is paused`),
		Entry("the Cluster's annotation", `{}`, `metadata: {name: shop, annotations: {cluster.x-k8s.io/paused: ""}}`, `Cluster shop is paused`),
	)
})
