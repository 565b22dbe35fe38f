package conformance

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"github.com/tenantry-io/tenantry/test/classspecs"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/providerspecs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("An imported ClusterClass builds what the topology controller builds:", Label("classes"), func() {
	const randomCases = 5

	DescribeTable("a provider's class", func(ctx context.Context, provider, name string) {
		providerspecs.Install(ctx, admin, append(realCRDs(provider), clusterTemplateCRDs()...)...)
		class := classspecs.Install(ctx, management, suite.Read(data("classes", provider+".yaml")))
		Expect(class.Differences).To(BeEmpty())

		clusters := classspecs.Clusters(suite.Read(data("classes", "clusters.yaml")), name)
		for _, cluster := range clusters {
			for _, profile := range []classspecs.Profile{classspecs.FromFiles, classspecs.FromServer, classspecs.OwnProfile} {
				Expect(class.Compare(ctx, cluster, profile)).To(Equal(classspecs.Same))
			}
		}
		class.CompareRandom(ctx, clusters[1], randomCases)
	},
		Entry("vSphere", "vsphere", "vsphere"),
		Entry("OpenStack", "openstack", "dev-test"),
	)

	const templates, e2e = "infrastructure/docker/templates/", "e2e/data/infrastructure-docker/main/"

	DescribeTable("a class of Cluster API's test module", func(ctx context.Context, classFile, clusterFile string) {
		class := classspecs.Install(ctx, management, fromTestModule(classFile))
		Expect(class.Differences).To(BeEmpty())

		cluster := classspecs.Clusters(fromTestModule(clusterFile), "")[0]
		Expect(class.Compare(ctx, cluster, classspecs.FromFiles)).To(Equal(classspecs.Same))
		Expect(class.Compare(ctx, cluster, classspecs.FromServer)).To(Equal(classspecs.Same))
		if len(class.Spec.Variables) > 0 {
			class.CompareRandom(ctx, cluster, randomCases)
		}
	},
		Entry("in-memory", templates+"clusterclass-in-memory.yaml", templates+"cluster-template-in-memory.yaml"),
		Entry("quick-start", templates+"clusterclass-quick-start.yaml", templates+"cluster-template-development.yaml"),
	)

	It("but for in-memory, of the end-to-end tests, whose Runtime Extensions are named", func(ctx context.Context) {
		file := suite.Write(fromTestModule(e2e+"clusterclass-in-memory.yaml"), GinkgoT().TempDir(), "class.yaml")
		Expect(fixtures.Tenantry(ctx, nil, "import", "class", "-f", file)).To(And(HaveField("Code", 2),
			HaveField("Err", And(ContainSubstring("spec.patches[test-patch].external"), ContainSubstring("spec.upgrade.external")))))
	})

	It("quick-start, of the end-to-end tests, with a Cluster that overrides much of it", func(ctx context.Context) {
		class := classspecs.Install(ctx, management, fromTestModule(e2e+"clusterclass-quick-start.yaml"))
		Expect(class.Differences).To(BeEmpty())

		cluster := classspecs.Clusters(fromTestModule(e2e+"bases/cluster-with-topology.yaml"), "")[0]
		Expect(class.Compare(ctx, cluster, classspecs.OwnProfile)).To(Equal(classspecs.Same))
		class.CompareRandom(ctx, classspecs.Clusters(fromTestModule(templates+"cluster-template-in-memory.yaml"), "")[0], randomCases)
	})
})

func clusterTemplateCRDs() []apiextensionsv1.CustomResourceDefinition {
	GinkgoHelper()
	objects, err := utilyaml.ToUnstructured(suite.Read(data("classes", "crds.yaml")))
	Expect(err).NotTo(HaveOccurred())
	crds := make([]apiextensionsv1.CustomResourceDefinition, len(objects))
	for i, object := range objects {
		Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crds[i])).To(Succeed())
	}
	return crds
}

// fromTestModule returns a file of Cluster API's test module, with its variables substituted by clusterctl.
func fromTestModule(file string) []byte {
	GinkgoHelper()
	module := strings.TrimSpace(suite.Output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api/test")))
	clusterctl, err := programs.Clusterctl.Path()
	Expect(err).NotTo(HaveOccurred())
	cmd, home := exec.Command(clusterctl, "generate", "yaml", "--from", filepath.Join(module, file)), GinkgoT().TempDir()
	cmd.Env = []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + home, "CLUSTERCTL_DISABLE_VERSIONCHECK=true",
		"CLUSTER_NAME=shop", "NAMESPACE=default", "KUBERNETES_VERSION=v1.35.0", "CONTROL_PLANE_MACHINE_COUNT=3", "WORKER_MACHINE_COUNT=0",
		"DOCKER_SERVICE_CIDRS=10.128.0.0/12", "DOCKER_POD_CIDRS=192.168.0.0/16", "DOCKER_SERVICE_DOMAIN=cluster.local",
	}
	return []byte(suite.Output(cmd))
}
