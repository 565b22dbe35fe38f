package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// connection is the flags that pick a cluster and a namespace.
type connection struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

func (c *connection) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&c.kubeconfig, "kubeconfig", "", "kubeconfig file to use, in place of $KUBECONFIG or ~/.kube/config")
	flags.StringVar(&c.overrides.CurrentContext, "context", "", "kubeconfig context to use")
	flags.StringVarP(&c.overrides.Context.Namespace, "namespace", "n", "", "namespace of objects that name none")
	flags.StringVar(&c.overrides.AuthInfo.Impersonate, "as", "", "user to act as")
	flags.StringArrayVar(&c.overrides.AuthInfo.ImpersonateGroups, "as-group", nil, "group to act as, with --as; repeat for more")
	flags.StringVar(&c.overrides.Timeout, "request-timeout", "1m", "how long one request may take; 0 for no end")
	utilruntime.Must(root.RegisterFlagCompletionFunc("context", c.completeContexts))
	utilruntime.Must(root.RegisterFlagCompletionFunc("namespace", c.completeNamespaces))
}

// loader returns a new one, which reads the kubeconfig once, when it is first used.
func (c *connection) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &c.overrides)
}

// session is a connection that can only read.
type session struct {
	client.Reader
	// dryRun has the API server check a write, and stores nothing.
	dryRun    client.Client
	config    *rest.Config
	mapper    meta.RESTMapper
	namespace string
}

func (c *connection) open() (*session, error) {
	loader := c.loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster to ask: pass --kubeconfig or --context, or set KUBECONFIG")
	} else if err != nil {
		return nil, err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}
	// Few requests go out at a time, and the API server's own fairness bounds them.
	config.UserAgent = "tenantry-cli/" + buildVersion()
	config.QPS = -1

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, clusterv1.AddToScheme, addonsv1.AddToScheme, v1.AddToScheme,
		registrationv1.AddToScheme, runtimev1.AddToScheme, authenticationv1.AddToScheme, authorizationv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	reader, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	return &session{Reader: reader, dryRun: client.NewDryRunClient(reader), config: config, mapper: reader.RESTMapper(), namespace: namespace}, nil
}

// openTenant also gets the TenantCluster that a command's argument names.
func (c *connection) openTenant(cmd *cobra.Command, name string) (*session, *v1.TenantCluster, error) {
	s, err := c.open()
	if err != nil {
		return nil, nil, err
	}
	tenant := &v1.TenantCluster{}
	switch err := s.Get(cmd.Context(), client.ObjectKey{Namespace: s.namespace, Name: name}, tenant); {
	case err == nil:
		return s, tenant, nil
	case client.IgnoreNotFound(err) == nil:
		return nil, nil, fmt.Errorf("namespace %s has no TenantCluster %s: check the name, or pass -n", s.namespace, name)
	default:
		return nil, nil, s.explain(err)
	}
}

// writer is for the commands that write.
func (s *session) writer() (client.Client, error) {
	return client.New(s.config, client.Options{Scheme: s.dryRun.Scheme(), Mapper: s.mapper})
}

// RESTMapper knows the cluster's kinds.
func (s *session) RESTMapper() meta.RESTMapper { return s.mapper }

// explain replaces the error of an unknown kind, which comes of asking a cluster that does not have Tenantry.
func (s *session) explain(err error) error {
	if !meta.IsNoMatchError(err) {
		return err
	}
	return fmt.Errorf("the cluster at %s does not have Tenantry: point --kubeconfig or --context at the management cluster", s.config.Host)
}

// oneName accepts the name of one TenantCluster.
func oneName(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("name one TenantCluster: %s", cmd.UseLine())
	}
	return nil
}
