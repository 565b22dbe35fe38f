package release

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

const module = "github.com/tenantry-io/tenantry"

var _ = Describe("The command line, outside the checkout", func() {
	expectToRender := func(ctx context.Context, program string) {
		GinkgoHelper()
		dir := GinkgoT().TempDir()
		write(read(dist, "profile-dev.yaml"), dir, "profile.yaml")
		write([]byte(manual.Examples("kind: TenantCluster", "docs/kinds/tenantcluster.md")[0].Text), dir, "shop.yaml")
		render := exec.CommandContext(ctx, program, "render", "-f", "profile.yaml", "-f", "shop.yaml")
		render.Dir, render.Env = dir, []string{"HOME=" + dir}
		Expect(utilyaml.ToUnstructured([]byte(output(render)))).To(ContainElements(
			HaveField("Object", HaveKeyWithValue("kind", "Cluster")),
			HaveField("Object", HaveKeyWithValue("kind", "KubeadmControlPlane")),
			HaveField("Object", And(HaveKeyWithValue("kind", "MachineDeployment"), HaveKeyWithValue("spec", HaveKeyWithValue("replicas", BeEquivalentTo(2))))),
		))
	}

	It("knows its version and renders a shipped profile, from the release", func(ctx context.Context) {
		program := filepath.Join(dist, "tenantry-"+runtime.GOOS+"-"+runtime.GOARCH)
		Expect(output(exec.CommandContext(ctx, program, "version"))).To(ContainSubstring(version))
		expectToRender(ctx, program)
	})

	It("renders a shipped profile, after go install from a git repository", func(ctx context.Context) {
		repository, bin := GinkgoT().TempDir(), GinkgoT().TempDir()
		env := append(os.Environ(), "GOBIN="+bin, "GOPRIVATE="+filepath.Dir(module), "CGO_ENABLED=0",
			// git finds the module's URL in the local repository, and may reach nothing else.
			"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
			// The same files give the same commit, so the module cache does not gain a version with every run.
			"GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
		run := func(name string, args ...string) string {
			GinkgoHelper()
			cmd := exec.CommandContext(ctx, name, args...)
			cmd.Dir, cmd.Env = repository, env
			return strings.TrimSpace(output(cmd))
		}
		run("git", "init", "--quiet")
		run("git", "--work-tree", programs.Root(), "add", "--all")
		run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--message", "The working tree")
		run("go", "install", module+"/cmd/tenantry@"+run("git", "rev-parse", "HEAD"))
		expectToRender(ctx, filepath.Join(bin, "tenantry"))
	})
})
