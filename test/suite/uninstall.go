package suite

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

// UninstallCommands runs the commands of "Uninstall, and keep the clusters" as the manual gives them.
type UninstallCommands struct{ env []string }

// NewUninstallCommands runs them as the administrator of a cluster.
func NewUninstallCommands(cluster *localcluster.Cluster) UninstallCommands {
	GinkgoHelper()
	kubectl, err := programs.Kubectl.Path()
	Expect(err).NotTo(HaveOccurred())
	path := filepath.Dir(kubectl) + string(os.PathListSeparator) + os.Getenv("PATH")
	return UninstallCommands{env: []string{"KUBECONFIG=" + cluster.Kubeconfig, "PATH=" + path}}
}

// DeleteCRDs runs the first step, which ends once every cluster is orphaned.
func (u UninstallCommands) DeleteCRDs(ctx context.Context) error {
	return u.run(ctx, "kubectl delete crd")
}

// RemoveFinalizers runs the command for when the manager went first.
func (u UninstallCommands) RemoveFinalizers(ctx context.Context) error {
	return u.run(ctx, `"finalizers":null`)
}

func (u UninstallCommands) run(ctx context.Context, part string) error {
	GinkgoHelper()
	commands := slices.Concat(manual.Blocks("docs/start/install.md")...)
	commands = slices.DeleteFunc(commands, func(command manual.Command) bool { return !strings.Contains(command.Text, part) })
	Expect(commands).To(HaveLen(1))
	shell := exec.CommandContext(ctx, "sh", "-c", commands[0].Text)
	shell.Env = append(slices.Clone(u.env), "HOME="+GinkgoT().TempDir())
	if out, err := shell.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", commands[0], err, out)
	}
	return nil
}
