package localcluster

import (
	"context"
	"fmt"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/programs"
)

// checkCAPDPorts looks at CAPD's debug port and at that of its first workload cluster. No flag moves them.
func checkCAPDPorts() error {
	for _, port := range []int{19000, 20000} {
		if taken(port) {
			return fmt.Errorf("port %d is taken, and CAPD can use no other: if a local management cluster is up, run `make down`; otherwise stop what listens there", port)
		}
	}
	return nil
}

func providerManifest(provider programs.Program) (manifest, error) {
	path, err := provider.Manifest()
	if err != nil {
		return nil, err
	}
	return readManifest(path)
}

func (c *Cluster) installProviders(ctx context.Context) error {
	for _, provider := range c.options.ProviderCRDs {
		objects, err := providerManifest(provider)
		if err != nil {
			return err
		}
		if err := c.apply(ctx, objects.unserved()); err != nil {
			return err
		}
	}
	for _, provider := range slices.Sorted(maps.Keys(c.options.Providers)) {
		if err := c.installProvider(ctx, provider); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) installProvider(ctx context.Context, provider programs.Program) error {
	fmt.Fprintf(c.options.Progress, "Installing the manifests of %s\n", provider)
	objects, err := providerManifest(provider)
	if err != nil {
		return err
	}
	c.installed[provider] = objects
	if objects, err = objects.servedAt(c.port(string(provider)+"/webhook"), c.cert); err != nil {
		return err
	}
	return c.apply(ctx, objects)
}

func (c *Cluster) startProviders(ctx context.Context) error {
	for _, provider := range slices.Sorted(maps.Keys(c.options.Providers)) {
		if err := c.startProvider(ctx, provider, c.options.Providers[provider]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) startProvider(ctx context.Context, provider programs.Program, args []string) error {
	p, err := c.pinnedProcess(provider)
	if err != nil {
		return err
	}
	if err := c.waitForAggregation(ctx, c.installed[provider]); err != nil {
		return err
	}
	if _, err := c.wireController(ctx, p, c.installed[provider]); err != nil {
		return err
	}
	p.Args = args
	if provider != programs.CABPK {
		p.wiring = append(p.wiring, "--feature-gates=ClusterTopology=true")
	}
	if provider == programs.CAPD {
		// The in-memory backend needs no Docker, and must not find the user's.
		p.Env = append(p.Env, "POD_IP="+loopback, "DOCKER_HOST=unix://"+c.state("no-docker"))
		if !p.Running() {
			if err := checkCAPDPorts(); err != nil {
				return err
			}
		}
	}
	return c.launch(ctx, p)
}

// wireController gives a provider or a manager its ServiceAccount and its ports. It returns the ServiceAccount.
func (c *Cluster) wireController(ctx context.Context, p *Process, objects manifest) (client.ObjectKey, error) {
	account, err := objects.account()
	if err != nil {
		return account, err
	}
	kubeconfig, err := c.ServiceAccountKubeconfig(ctx, account.Namespace, account.Name)
	if err != nil {
		return account, err
	}
	health := address(p.listen("health"))
	p.readyURL = "http://" + health + "/readyz"
	// Cluster API's providers have no flag for the webhook's host, so that one port of theirs is on every interface.
	p.wiring = []string{
		"--kubeconfig=" + kubeconfig, "--health-addr=" + health,
		fmt.Sprint("--webhook-port=", p.listen("webhook")), "--webhook-cert-dir=" + c.state(),
		"--diagnostics-address=" + address(p.listen("metrics")), "--insecure-diagnostics",
	}
	return account, nil
}

// waitForAggregation waits until a provider's aggregated roles have rules: before that it may read nothing.
func (c *Cluster) waitForAggregation(ctx context.Context, objects manifest) error {
	for _, object := range objects.only("ClusterRole") {
		err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(ctx context.Context) (bool, error) {
			role := &rbacv1.ClusterRole{}
			err := c.Client.Get(ctx, client.ObjectKeyFromObject(&object), role)
			return len(role.Rules) > 0, err
		})
		if err != nil {
			return fmt.Errorf("waiting for the rules of the ClusterRole %s: %w", object.GetName(), err)
		}
	}
	return nil
}

// StartProvider runs a provider that is among the cluster's ProviderCRDs, or that StopProvider stopped.
// With StopProvider on another cluster, it takes the machine's one CAPD from that API server to this one.
func (c *Cluster) StartProvider(ctx context.Context, provider programs.Program, args ...string) error {
	if err := c.installProvider(ctx, provider); err != nil {
		return err
	}
	return c.startProvider(ctx, provider, args)
}

// StopProvider stops a provider and takes its webhooks away, so that its objects can still be written.
func (c *Cluster) StopProvider(ctx context.Context, provider programs.Program) error {
	objects, err := providerManifest(provider)
	if err != nil {
		return err
	}
	for _, configuration := range objects.only(webhookKinds...) {
		if err := client.IgnoreNotFound(c.Client.Delete(ctx, &configuration)); err != nil {
			return err
		}
	}
	if err := c.apply(ctx, objects.unserved()); err != nil {
		return err
	}
	c.forget(string(provider))
	return c.newProcess(string(provider)).Kill()
}
