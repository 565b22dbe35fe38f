package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/login"
)

// credentialCommand is what a login's kubeconfig runs. Its name and flags are stored in people's kubeconfigs.
const credentialCommand = "credential"

func newLogin(connection *connection, program string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login NAME",
		Short: "Log in to one cluster under your own name",
		Long: `Add a context for a TenantCluster's workload cluster to your kubeconfig, and switch to it.

The context holds no secret. kubectl calls this program for a short-lived certificate in your name, and renews that for as
long as you have the verb admin or view on the TenantCluster. The key stays in your cache folder.`,
		Example: `  tenantry login shop -n team-a
  tenantry login shop -n team-a --role viewer --out-file shop.kubeconfig`,
		Args:              oneName,
		ValidArgsFunction: connection.completeTenants,
	}
	role := addRole(cmd, "admin or viewer; by default the highest that you may have")
	file := cmd.Flags().String("out-file", "", "kubeconfig file to add the context to, in place of your own")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := connection.leaveLogin(); err != nil {
			return err
		}
		s, tenant, err := connection.openTenant(cmd, args[0])
		if err != nil {
			return err
		}
		c, err := s.writer()
		if err != nil {
			return err
		}
		cluster := client.ObjectKeyFromObject(tenant)
		if role.value == "" {
			if role.value, err = login.HighestRole(cmd.Context(), c, cluster); err != nil {
				return err
			}
		}
		granted, err := connection.logIn(cmd, c, cluster, role.value)
		if err != nil {
			return err
		}
		added, err := connection.addLoginContext(program, cluster, role.value, granted, *file)
		if err != nil {
			return fmt.Errorf("writing the kubeconfig: %w", err)
		}

		out := cmd.OutOrStdout()
		fmt.Fprintf(out, "Logged in to %s as %s, with the role %s.\n", cluster, printable(granted.User), role)
		if *file != "" {
			fmt.Fprintf(out, "Use it with: kubectl --kubeconfig %s\n", *file)
		} else {
			fmt.Fprintf(out, "The current context is now %s. To go back: kubectl config use-context %s\n", added.name, added.management)
		}
		return nil
	}
	return cmd
}

func newCredential(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:    credentialCommand + " NAME",
		Short:  "Print a login's credential, for kubectl",
		Args:   oneName,
		Hidden: true,
	}
	role := addRole(cmd, "admin or viewer")
	utilruntime.Must(cmd.MarkFlagRequired("role"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster := client.ObjectKey{Namespace: connection.overrides.Context.Namespace, Name: args[0]}
		cache, err := connection.loginCache(cluster, role.value)
		if err != nil {
			return err
		}
		credential := cache.Read()
		if credential == nil {
			s, err := connection.open()
			if err != nil {
				return err
			}
			c, err := s.writer()
			if err != nil {
				return err
			}
			granted, err := connection.logIn(cmd, c, cluster, role.value)
			if err != nil {
				return s.explain(err)
			}
			credential = granted.Credential
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(credential)
	}
	return cmd
}

// logIn gets a new certificate. One that cannot be cached still works.
func (c *connection) logIn(cmd *cobra.Command, management client.Client, cluster client.ObjectKey, role v1.AccessRole) (*login.Login, error) {
	granted, err := login.Request(cmd.Context(), management, cluster, role)
	if err != nil {
		return nil, err
	}
	cache, err := c.loginCache(cluster, role)
	if err == nil {
		err = cache.Write(granted.Credential)
	}
	if err != nil {
		warn(cmd, "each call of kubectl logs in anew, since the key cannot be cached: %s", err)
	}
	return granted, nil
}

// loginCache tells logins apart by all that is known of the user without a request.
func (c *connection) loginCache(cluster client.ObjectKey, role v1.AccessRole) (login.Cache, error) {
	loader := c.loader()
	config, err := loader.ClientConfig()
	if err != nil {
		return "", fmt.Errorf("reading the management cluster's context: %w", err)
	}
	_, context, err := c.currentContext(loader)
	if err != nil {
		return "", err
	}
	as := config.Impersonate
	return login.CacheFor(config.Host, context.LocationOfOrigin, context.AuthInfo, as.UserName, strings.Join(as.Groups, ","), cluster.String(), string(role))
}

// roleFlag is an AccessRole in any case.
type roleFlag struct{ value v1.AccessRole }

func addRole(cmd *cobra.Command, usage string) *roleFlag {
	role := &roleFlag{}
	cmd.Flags().Var(role, "role", usage)
	utilruntime.Must(cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions([]string{"admin", "viewer"}, cobra.ShellCompDirectiveNoFileComp)))
	return role
}

// Set implements pflag.Value.
func (f *roleFlag) Set(text string) error {
	for _, role := range []v1.AccessRole{v1.AccessRoleAdmin, v1.AccessRoleViewer} {
		if strings.EqualFold(text, string(role)) {
			f.value = role
			return nil
		}
	}
	return errors.New("it must be admin or viewer")
}

func (f *roleFlag) String() string { return strings.ToLower(string(f.value)) }

// Type implements pflag.Value.
func (f *roleFlag) Type() string { return "role" }
