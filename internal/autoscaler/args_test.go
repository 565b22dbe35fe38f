package autoscaler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/validate/content"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

// profileOn has an infrastructure kind, and more labels to ignore.
func profileOn(kind string, ignoreLabels ...string) *v1.TenantProfileSpec {
	profile := &v1.TenantProfileSpec{Autoscaler: v1.ProfileAutoscaler{BalancingIgnoreLabels: ignoreLabels}}
	profile.Infrastructure.Template.Kind = kind
	return profile
}

var _ = Describe("The autoscaler's flags", func() {
	It("give discovery, the limit, and one flag for each label of the cloud and of the profile", func() {
		Expect(autoscaler.Args("team-a", "shop", new(int32(8)), profileOn("OpenStackCluster", "example.com/rack"))).To(Equal([]string{
			"--cloud-provider=clusterapi",
			"--node-group-auto-discovery=clusterapi:namespace=team-a,clusterName=shop",
			"--max-nodes-total=8",
			"--initial-node-group-backoff-duration=30s",
			"--max-node-group-backoff-duration=4m",
			"--node-info-cache-expire-time=1m",
			"--kube-client-qps=50",
			"--kube-client-burst=100",
			"--balance-similar-node-groups",
			"--balancing-ignore-label=example.com/rack",
			"--balancing-ignore-label=node.cluster.x-k8s.io/shape",
			"--balancing-ignore-label=topology.cinder.csi.openstack.org/zone",
			"--balancing-ignore-label=topology.manila.csi.openstack.org/zone",
		}))
	})

	It("set no maximum where there is no limit", func() {
		Expect(autoscaler.Args("a", "b", nil, profileOn("DevCluster"))).NotTo(ContainElement(HavePrefix("--max-nodes-total")))
	})

	It("hide spot against on-demand only if the profile asks", func() {
		const flag = "--balancing-ignore-label=lifecycle"
		Expect(autoscaler.Args("a", "b", nil, profileOn("AWSCluster"))).NotTo(ContainElement(flag))
		Expect(autoscaler.Args("a", "b", nil, profileOn("AWSCluster", "lifecycle"))).To(ContainElement(flag))
	})

	It("repeat no label, and none that the autoscaler ignores by itself", func() {
		Expect(autoscaler.Args("a", "b", nil, profileOn("GCPCluster", "topology.gke.io/zone", "kubernetes.io/hostname"))).
			To(Equal(autoscaler.Args("a", "b", nil, profileOn("GCPCluster"))))
	})

	It("go by the bootstrap kind too, be it a machine type's", func() {
		const flag = "--balancing-ignore-label=k0smotron.io/machine-name"
		profile := profileOn("VSphereCluster")
		Expect(autoscaler.Args("a", "b", nil, profile)).To(And(ContainElement("--balancing-ignore-label=topology.csi.vmware.com/k8s-zone"), Not(ContainElement(flag))))
		profile.MachineTypes = []v1.MachineType{{Bootstrap: &v1.TemplateHolder{Template: v1.Template{Kind: "K0sWorkerConfigTemplate"}}}}
		Expect(autoscaler.Args("a", "b", nil, profile)).To(ContainElement(flag))
	})

	DescribeTable("give back their limit", func(want int, args ...string) { Expect(autoscaler.LimitOf(args)).To(BeEquivalentTo(want)) },
		Entry("after an equals sign", 5, "--max-nodes-total=5"),
		Entry("after a space, and the last of two", 7, "--max-nodes-total=5", "--max-nodes-total", "7"),
		Entry("or 0", 0, "--max-nodes-total"),
	)

	It("come from a table that has a reason and a source for each label", func() {
		Expect(autoscaler.Clouds()).NotTo(BeEmpty())
		for _, cloud := range autoscaler.Clouds() {
			Expect(cloud.Kinds).NotTo(BeEmpty(), cloud.Name)
			for _, label := range cloud.Labels {
				Expect(content.IsLabelKey(label.Key)).To(BeEmpty(), label.Key)
				Expect(label.Reason).To(HaveSuffix("."), label.Key)
				Expect(label.Source).To(HavePrefix("https://"), label.Key)
			}
		}
	})
})
