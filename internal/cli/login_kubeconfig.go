package cli

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/login"
)

// loginContext is a context that login wrote.
type loginContext struct {
	name string
	// management is the context through which it renews its certificate.
	management string
}

// addLoginContext writes into the file, or else into the kubeconfig in use, and makes the context the current one there.
func (c *connection) addLoginContext(program string, cluster client.ObjectKey, role v1.AccessRole, granted *login.Login, file string) (loginContext, error) {
	management, _, err := c.currentContext(c.loader())
	if err != nil {
		return loginContext{}, err
	}
	// Two management clusters may each have a cluster of this name.
	added := loginContext{name: fmt.Sprintf("%s@%s", cluster, management), management: management}
	plugin, err := c.credentialPlugin(program, cluster, role, management)
	if err != nil {
		return added, err
	}

	files := clientcmd.NewDefaultPathOptions()
	files.LoadingRules.ExplicitPath = cmp.Or(file, c.kubeconfig)
	config, err := files.GetStartingConfig()
	if err != nil {
		return added, err
	}
	config.Clusters[added.name] = &clientcmdapi.Cluster{Server: granted.Server, CertificateAuthorityData: []byte(granted.CertificateAuthority)}
	config.AuthInfos[added.name] = &clientcmdapi.AuthInfo{Exec: plugin}
	// A context that exists keeps its namespace.
	context := cmp.Or(config.Contexts[added.name], clientcmdapi.NewContext())
	context.Cluster = added.name
	context.AuthInfo = added.name
	config.Contexts[added.name] = context
	config.CurrentContext = added.name
	return added, clientcmd.ModifyConfig(files, *config, false)
}

// credentialPlugin names the management cluster in full, since kubectl runs it with the workload cluster's kubeconfig.
func (c *connection) credentialPlugin(program string, cluster client.ObjectKey, role v1.AccessRole, management string) (*clientcmdapi.ExecConfig, error) {
	// kubectl takes a relative path as relative to the kubeconfig.
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("finding this program, for kubectl to call: %w", err)
	}
	kubeconfigs := slices.Clone(c.loader().ConfigAccess().GetLoadingPrecedence())
	for i := range kubeconfigs {
		if kubeconfigs[i], err = filepath.Abs(kubeconfigs[i]); err != nil {
			return nil, err
		}
	}

	args := []string{credentialCommand, cluster.Name, "--namespace=" + cluster.Namespace, "--role=" + string(role), "--context=" + management}
	if user := c.overrides.AuthInfo.Impersonate; user != "" {
		args = append(args, "--as="+user)
	}
	for _, group := range c.overrides.AuthInfo.ImpersonateGroups {
		args = append(args, "--as-group="+group)
	}
	return &clientcmdapi.ExecConfig{
		APIVersion: clientauthv1.SchemeGroupVersion.String(), Command: path, Args: args,
		Env:         []clientcmdapi.ExecEnvVar{{Name: clientcmd.RecommendedConfigPathEnvVar, Value: strings.Join(kubeconfigs, string(filepath.ListSeparator))}},
		InstallHint: "Install tenantry, and run tenantry login again.",
		// The management cluster's own plugin may ask for a password.
		InteractiveMode: clientcmdapi.IfAvailableExecInteractiveMode,
	}, nil
}

func (c *connection) currentContext(loader clientcmd.ClientConfig) (name string, context *clientcmdapi.Context, err error) {
	config, err := loader.RawConfig()
	if err != nil {
		return "", nil, err
	}
	name = cmp.Or(c.overrides.CurrentContext, config.CurrentContext)
	if config.Contexts[name] == nil {
		return "", nil, fmt.Errorf("the kubeconfig has no context %q: pass the management cluster's with --context", name)
	}
	return name, config.Contexts[name], nil
}

// leaveLogin goes back to the management cluster if the current context is an earlier login's, so that one login can follow another.
func (c *connection) leaveLogin() error {
	config, err := c.loader().RawConfig()
	context := config.Contexts[config.CurrentContext]
	if err != nil || context == nil || c.overrides.CurrentContext != "" {
		return err
	}
	user := config.AuthInfos[context.AuthInfo]
	if user == nil || user.Exec == nil || len(user.Exec.Args) == 0 || user.Exec.Args[0] != credentialCommand {
		return nil
	}
	flags := pflag.NewFlagSet(credentialCommand, pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	management := flags.String("context", "", "")
	if err := flags.Parse(user.Exec.Args); err != nil || config.Contexts[*management] == nil {
		return fmt.Errorf("the current context is a login through the context %q, which has gone: pass the management cluster's with --context", *management)
	}
	c.overrides.CurrentContext = *management
	return nil
}
