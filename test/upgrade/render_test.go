package upgrade

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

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
var _ = DescribeTable("A cluster of a profile that the release shipped renders the same names and specs", Label("static"),
	func(ctx context.Context, profile, version string) {
		variables := map[string]string{
			"CLUSTER_NAME": "shop", "KUBERNETES_VERSION": version, "CONTROL_PLANE_MACHINE_COUNT": "3", "WORKER_MACHINE_COUNT": "3",
			"AWS_REGION": "eu-west-1", "CONTROL_PLANE_ENDPOINT_IP": "192.0.2.10",
		}
		templates := filepath.Join(released.Source, "templates")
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
	Entry(nil, "dev", "v1.35.0"),
	Entry(nil, "k0smotron-openstack", "v1.35.1+k0s.0"),
	Entry(nil, "kamaji-kubevirt", "v1.35.0"),
	Entry(nil, "kubeadm-aws", "v1.35.0"),
	Entry(nil, "kubeadm-docker", "v1.35.0"),
	Entry(nil, "kubeadm-vsphere", "v1.35.0"),
	Entry(nil, "steward-kubevirt", "v1.35.0"),
)
