package localcluster

import (
	"context"
	"os/exec"

	"github.com/tenantry-io/tenantry/test/programs"
)

// MoveCommand is the real clusterctl move of a namespace to another cluster. It reads none of the user's configuration.
func (c *Cluster) MoveCommand(ctx context.Context, namespace string, target *Cluster) (*exec.Cmd, error) {
	clusterctl, err := programs.Clusterctl.Path()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, clusterctl, "move", "-n", namespace, "--kubeconfig", c.Kubeconfig, "--to-kubeconfig", target.Kubeconfig)
	command.Env = []string{"HOME=" + c.state(), "XDG_CONFIG_HOME=" + c.state(), "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
	return command, nil
}
