package release

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

const (
	tenantry = "addon-tenantry"
	docker   = "infrastructure-docker"
)

// provider is one of Cluster API's own.
type provider struct {
	label, name, kind, file string
	program                 programs.Program
}

var providers = []provider{
	{"cluster-api", "cluster-api", "CoreProvider", "core-components.yaml", programs.CAPI},
	{"bootstrap-kubeadm", "kubeadm", "BootstrapProvider", "bootstrap-components.yaml", programs.CABPK},
	{"control-plane-kubeadm", "kubeadm", "ControlPlaneProvider", "control-plane-components.yaml", programs.KCP},
	{docker, "docker", "InfrastructureProvider", "infrastructure-components.yaml", programs.CAPD},
}

// installer is the real clusterctl, in a home of its own in which every repository is a folder.
type installer struct{ home string }

// newInstaller configures Tenantry with the manual's lines.
func newInstaller(ctx context.Context) installer {
	GinkgoHelper()
	home := GinkgoT().TempDir()
	var config struct {
		Providers   []map[string]string `json:"providers"`
		CertManager map[string]string   `json:"cert-manager"`
	}
	examples := manual.Examples("type: AddonProvider", manual.Pages()...)
	Expect(examples).To(And(Not(BeEmpty()), HaveEach(HaveField("Text", examples[0].Text))), "every page gives the same lines")
	Expect(yaml.UnmarshalStrict([]byte(strings.Replace(examples[0].Text, "/path/to/tenantry/dist", dist, 1)), &config)).To(Succeed())

	pinned := strings.Fields(output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Version}} {{.Dir}}", "sigs.k8s.io/cluster-api")))
	for _, p := range providers {
		manifest, err := p.program.Manifest()
		Expect(err).NotTo(HaveOccurred())
		write(read(pinned[1], "metadata.yaml"), home, p.label, pinned[0], "metadata.yaml")
		url := write(read(manifest), home, p.label, pinned[0], p.file)
		config.Providers = append(config.Providers, map[string]string{"name": p.name, "type": p.kind, "url": url})
	}
	// The CRDs are there already. Should clusterctl still look for cert-manager, it fails here and downloads nothing.
	config.CertManager = map[string]string{"url": filepath.Join(home, "cert-manager", "latest", "cert-manager.yaml")}
	text, err := yaml.Marshal(config)
	Expect(err).NotTo(HaveOccurred())
	write(text, home, "cluster-api", "clusterctl.yaml")
	return installer{home}
}

func (i installer) run(ctx context.Context, cluster *localcluster.Cluster, args ...string) string {
	GinkgoHelper()
	return output(i.command(ctx, cluster, args...))
}

func (i installer) command(ctx context.Context, cluster *localcluster.Cluster, args ...string) *exec.Cmd {
	GinkgoHelper()
	By(fmt.Sprint("clusterctl ", strings.Join(args, " ")))
	program, err := programs.Clusterctl.Path()
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"HOME=" + i.home, "XDG_CONFIG_HOME=" + i.home, "KUBECONFIG=" + cluster.Kubeconfig, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
	return cmd
}

// init installs every provider, and points the webhooks at where they will run: CAPD's at the cluster capdHost.
func (i installer) init(ctx context.Context, cluster, capdHost *localcluster.Cluster, addon string) {
	GinkgoHelper()
	i.run(ctx, cluster, "init", "--infrastructure", "docker", "--addon", addon)
	Expect(cluster.RouteWebhooks(ctx, docker, capdHost)).To(Succeed())
	for _, label := range []string{providers[0].label, providers[1].label, providers[2].label, tenantry} {
		Expect(cluster.RouteWebhooks(ctx, label, cluster)).To(Succeed())
	}
}

func runProviders(ctx context.Context, cluster *localcluster.Cluster, which ...provider) {
	GinkgoHelper()
	for _, p := range which {
		program, err := p.program.Path()
		Expect(err).NotTo(HaveOccurred())
		// Outside a pod, these find no namespace for their Lease.
		args := slices.Concat(localcluster.FullStack().Providers[p.program], []string{"--leader-elect=false"})
		Expect(cluster.RunInstalled(ctx, p.label, program, args...)).To(Succeed())
	}
}

// releasedManager is the manager out of a release's image. Other systems than Linux cannot run that, and get a build of their own.
func releasedManager(ctx context.Context, dir string) string {
	GinkgoHelper()
	if runtime.GOOS == "linux" {
		return filepath.Join(untar(mutate.Extract(releasedImage(dir))), "manager")
	}
	program, err := programs.Manager(ctx)
	Expect(err).NotTo(HaveOccurred())
	return program
}

func runTenantry(ctx context.Context, cluster *localcluster.Cluster, manager string) {
	GinkgoHelper()
	Expect(cluster.RunInstalled(ctx, tenantry, manager, "--webhook-host=127.0.0.1")).To(Succeed())
}
