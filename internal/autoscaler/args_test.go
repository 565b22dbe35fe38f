package autoscaler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

var _ = Describe("The autoscaler's flags", func() {
	It("give discovery, the limit, and one flag for each label of the cloud and of the profile", func() {
		Expect(autoscaler.Args("team-a", "shop", "OpenStackCluster", new(int32(8)), []string{"example.com/rack"})).To(Equal([]string{
			"--cloud-provider=clusterapi",
			"--node-group-auto-discovery=clusterapi:namespace=team-a,clusterName=shop",
			"--max-nodes-total=8",
			"--balance-similar-node-groups",
			"--balancing-ignore-label=example.com/rack",
			"--balancing-ignore-label=node.cluster.x-k8s.io/shape",
			"--balancing-ignore-label=topology.cinder.csi.openstack.org/zone",
			"--balancing-ignore-label=topology.manila.csi.openstack.org/zone",
		}))
	})

	It("set no maximum where there is no limit", func() {
		Expect(autoscaler.Args("a", "b", "DevCluster", nil, nil)).NotTo(ContainElement(HavePrefix("--max-nodes-total")))
	})

	It("hide spot against on-demand only if the profile asks", func() {
		const flag = "--balancing-ignore-label=lifecycle"
		Expect(autoscaler.Args("a", "b", "AWSCluster", nil, nil)).NotTo(ContainElement(flag))
		Expect(autoscaler.Args("a", "b", "AWSCluster", nil, []string{"lifecycle"})).To(ContainElement(flag))
	})

	It("repeat no label, and none that the autoscaler ignores by itself", func() {
		Expect(autoscaler.Args("a", "b", "GCPCluster", nil, []string{"topology.gke.io/zone", "kubernetes.io/hostname"})).
			To(Equal(autoscaler.Args("a", "b", "GCPCluster", nil, nil)))
	})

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
