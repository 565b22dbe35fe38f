package management

import (
	"archive/tar"
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/test/framework/bootstrap"
	"sigs.k8s.io/cluster-api/test/framework/clusterctl"
	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/tenantry-io/tenantry/test/programs"
)

// provider is one of Cluster API's own. It is built from the pinned module, so the same one runs as in the other suites.
type provider struct {
	name    string
	kind    clusterctlv1.ProviderType
	program programs.Program
}

var providers = []provider{
	{"cluster-api", clusterctlv1.CoreProviderType, programs.CAPI},
	{"kubeadm", clusterctlv1.BootstrapProviderType, programs.CABPK},
	{"kubeadm", clusterctlv1.ControlPlaneProviderType, programs.KCP},
	{"docker", clusterctlv1.InfrastructureProviderType, programs.CAPD},
}

// Install builds a release, and installs it and Cluster API with clusterctl. It returns once all their pods are available.
func (c Cluster) Install(ctx context.Context) {
	dir, err := os.MkdirTemp("", "tenantry-machines")
	Expect(err).NotTo(HaveOccurred())
	defer os.RemoveAll(dir)

	config := &clusterctl.E2EConfig{Providers: []clusterctl.ProviderConfig{c.loadRelease(ctx, filepath.Join(dir, "dist"))}}
	config.Variables = map[string]string{"CLUSTER_TOPOLOGY": "true"}
	for _, p := range providers {
		config.Providers = append(config.Providers, c.loadProvider(ctx, p))
	}
	repository := clusterctl.CreateRepository(ctx, clusterctl.CreateRepositoryInput{RepositoryFolder: filepath.Join(dir, "repository"), E2EConfig: config})

	// clusterctl installs no cert-manager where it finds the CRDs.
	crds, err := os.ReadFile(filepath.Join(programs.Root(), "test", "release", "testdata", "cert-manager-crds.yaml"))
	Expect(err).NotTo(HaveOccurred())
	Expect(c.CreateOrUpdate(ctx, crds)).To(Succeed())
	Eventually(ctx, c.issueCertificates).Should(Succeed())
	installing, stop := context.WithCancel(ctx)
	defer stop()
	go wait.UntilWithContext(installing, func(ctx context.Context) {
		_ = c.issueCertificates(ctx) // The next round tries again, and the last is checked below.
	}, 2*time.Second)

	program, err := programs.Clusterctl.Path()
	Expect(err).NotTo(HaveOccurred())
	Expect(os.Setenv("CLUSTERCTL_DISABLE_VERSIONCHECK", "true")).To(Succeed())
	clusterctl.InitWithBinary(ctx, program, clusterctl.InitInput{
		LogFolder:               dir,
		ClusterctlConfigPath:    repository,
		KubeconfigPath:          c.GetKubeconfigPath(),
		InfrastructureProviders: []string{"docker"},
		AddonProviders:          []string{"tenantry"},
	})
	Eventually(ctx, c.issueCertificates).Should(Succeed())
}

// loadRelease runs make release, and loads its image into the cluster.
func (c Cluster) loadRelease(ctx context.Context, dist string) clusterctl.ProviderConfig {
	run(exec.CommandContext(ctx, "make", "-C", programs.Root(), "release", "DIST="+dist, "PLATFORMS=linux/"+runtime.GOARCH, "TRIMPATH=false"))

	nodes, err := cluster.NewProvider().ListInternalNodes(c.GetName())
	Expect(nodes, err).To(HaveLen(1))
	archive, err := os.Open(filepath.Join(dist, "tenantry-image.tar"))
	Expect(err).NotTo(HaveOccurred())
	defer archive.Close()
	Expect(nodeutils.LoadImageArchive(nodes[0], archive)).To(Succeed())

	versions, err := os.ReadDir(filepath.Join(dist, "addon-tenantry"))
	Expect(versions, err).To(HaveLen(1))
	return clusterctl.ProviderConfig{
		Name:     "tenantry",
		Type:     string(clusterctlv1.AddonProviderType),
		Files:    []clusterctl.Files{{SourcePath: filepath.Join(dist, "metadata.yaml"), TargetName: "metadata.yaml"}},
		Versions: []clusterctl.ProviderVersionSource{{Name: versions[0].Name(), Type: clusterctl.URLSource, Value: "file://" + filepath.Join(dist, "addon-components.yaml")}},
	}
}

// loadProvider makes an image of the provider's program, and loads it into the cluster.
func (c Cluster) loadProvider(ctx context.Context, p provider) clusterctl.ProviderConfig {
	program, err := p.program.Path()
	Expect(err).NotTo(HaveOccurred())
	content, err := os.ReadFile(program)
	Expect(err).NotTo(HaveOccurred())
	var layer bytes.Buffer
	files := tar.NewWriter(&layer)
	Expect(files.WriteHeader(&tar.Header{Name: "manager", Mode: 0o755, Size: int64(len(content))})).To(Succeed())
	Expect(files.Write(content)).To(Equal(len(content)))
	Expect(files.Close()).To(Succeed())

	image := "localhost/" + string(p.program) + ":" + c.GetName()
	create := exec.CommandContext(ctx, "docker", "import", "--change", `ENTRYPOINT ["/manager"]`, "-", image)
	create.Stdin = &layer
	run(create)
	Expect(bootstrap.LoadImagesToKindCluster(ctx, bootstrap.LoadImagesToKindClusterInput{
		Name:   c.GetName(),
		Images: []clusterctl.ContainerImage{{Name: image, LoadBehavior: clusterctl.MustLoadImage}},
	})).To(Succeed())
	run(exec.CommandContext(ctx, "docker", "image", "rm", image))

	manifest, err := p.program.Manifest()
	Expect(err).NotTo(HaveOccurred())
	module := run(exec.CommandContext(ctx, "go", "-C", programs.Root(), "list", "-m", "-f", "{{.Version}} {{.Dir}}", "sigs.k8s.io/cluster-api"))
	version, source, _ := strings.Cut(strings.TrimSpace(module), " ")
	return clusterctl.ProviderConfig{
		Name:  p.name,
		Type:  string(p.kind),
		Files: []clusterctl.Files{{SourcePath: filepath.Join(source, "metadata.yaml"), TargetName: "metadata.yaml"}},
		Versions: []clusterctl.ProviderVersionSource{{
			Name: version, Type: clusterctl.URLSource, Value: "file://" + manifest,
			Replacements: []clusterctl.ComponentReplacement{
				{Old: `(?m)image: \S+controller\S*$|image: \S+manager\S*$`, New: "image: " + image},
				{Old: "imagePullPolicy: Always", New: "imagePullPolicy: IfNotPresent"},
				// While nodes boot on a small machine, a provider can miss its lease or a probe's default second.
				{Old: `(?m)- --leader-elect$`, New: "- --leader-elect=false"},
				{Old: `(?m)^( +)(liveness|readiness)Probe:$`, New: "${0}\n${1}  timeoutSeconds: 20"},
			},
		}},
	}
}

// run returns the standard output of a command that must succeed.
func run(cmd *exec.Cmd) string {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred(), "%s printed:\n%s%s", cmd, out, &stderr)
	return string(out)
}
