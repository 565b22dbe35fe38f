package upgrade

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

// tunedPool continues the list of workers with which each of the release's cluster templates ends.
const tunedPool = `
  - name: tuned
    autoscaling: {min: 0, max: 4}
    failureDomains: [a, b]
    labels: {example.com/workload: batch, node-role.kubernetes.io/batch: ""}
    taints: [{key: example.com/workload, value: batch, effect: NoSchedule}]
    rollout: {maxSurge: 1, maxUnavailable: 1}
    deletion: {nodeDrainTimeoutSeconds: 600}
`

// Only the kubeadm providers run in this suite, so the others are compared offline.
var _ = DescribeTable("A cluster of a shipped profile renders the same names and specs as with the last release", Label("static"),
	func(ctx context.Context, shippedBy *programs.Release, profile, version string) {
		variables := map[string]string{
			"CLUSTER_NAME": "shop", "KUBERNETES_VERSION": version, "CONTROL_PLANE_MACHINE_COUNT": "3", "WORKER_MACHINE_COUNT": "3",
			"AWS_REGION": "eu-west-1", "CONTROL_PLANE_ENDPOINT_IP": "192.0.2.10",
		}
		templates := filepath.Join(shippedBy.Source, "templates")
		text := os.Expand(string(suite.Read(templates, "cluster-template-"+profile+".yaml")), func(name string) string { return variables[name] })
		cluster := suite.Write([]byte(text+tunedPool), GinkgoT().TempDir(), "shop.yaml")
		render := func(program string) inventory {
			out := suite.Output(exec.CommandContext(ctx, program, "render", "-f", filepath.Join(templates, "profile-"+profile+".yaml"), "-f", cluster))
			objects, err := utilyaml.ToUnstructured([]byte(out))
			Expect(err).NotTo(HaveOccurred())
			rendered := inventory{}
			rendered.add(objects...)
			return rendered
		}

		before := render(released.CLI)
		Expect(before.only("/MachineDeployment/shop-tuned")).To(HaveLen(2))
		Expect(render(current.CLI).changesSince(before)).To(BeEmpty())
	},
	Entry("dev", &released, "dev", "v1.35.0"),
	Entry("k0smotron-openstack", &released, "k0smotron-openstack", "v1.35.1+k0s.0"),
	Entry("kamaji-kubevirt", &released, "kamaji-kubevirt", "v1.35.0"),
	Entry("kubeadm-aws", &released, "kubeadm-aws", "v1.35.0"),
	Entry("kubeadm-docker", &released, "kubeadm-docker", "v1.35.0"),
	Entry("kubeadm-vsphere", &released, "kubeadm-vsphere", "v1.35.0"),
	Entry("steward-kubevirt", &released, "steward-kubevirt", "v1.35.0"),
	Entry("eks", &released, "eks", "v1.35.0"),
	Entry("the first release's k0smotron-openstack", &first, "k0smotron-openstack", "v1.35.1+k0s.0"),
	Entry("the first release's kamaji-kubevirt", &first, "kamaji-kubevirt", "v1.35.0"),
	Entry("the first release's kubeadm-aws", &first, "kubeadm-aws", "v1.35.0"),
	Entry("the first release's kubeadm-vsphere", &first, "kubeadm-vsphere", "v1.35.0"),
	Entry("the first release's steward-kubevirt", &first, "steward-kubevirt", "v1.35.0"),
)
