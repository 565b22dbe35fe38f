package localcluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/programs"
)

const (
	// ManagerName names the first manager's pid file and log.
	ManagerName = "manager"
	// ManagerNamespace is where config/default puts the manager.
	ManagerNamespace = "tenantry-system"
	// ManagerUser is the user that the manager is to the API server.
	ManagerUser = "system:serviceaccount:" + ManagerNamespace + ":tenantry-manager"
)

// Manager is a process of Tenantry's manager, under the ServiceAccount and the roles of config/default.
// It takes part in leader election unless its Args include --leader-elect=false.
type Manager struct {
	*Process
	// MetricsURL and ProfilerURL serve /metrics and /debug/pprof, with no authentication.
	MetricsURL, ProfilerURL string

	webhook    string
	admissions atomic.Int64
}

// Admissions is the number of webhook calls that the balancer has had this manager answer.
func (m *Manager) Admissions() int64 { return m.admissions.Load() }

func (c *Cluster) installTenantry(ctx context.Context) error {
	if !c.options.Tenantry {
		return nil
	}
	fmt.Fprintln(c.options.Progress, "Installing config/default")
	text, err := programs.Kustomize(ctx, filepath.Join(cmp.Or(c.options.Source, programs.Root()), "config", "default"))
	if err != nil {
		return err
	}
	if c.tenantry, err = utilyaml.ToUnstructured(text); err != nil {
		return err
	}
	port := c.port(ManagerName + "/webhook")
	if !c.options.DirectWebhook && !c.options.Detach {
		port = c.port("balancer")
		if c.balancer == nil {
			if c.balancer, err = c.startBalancer(port); err != nil {
				return err
			}
		}
	}
	objects, err := c.tenantry.servedAt(port, c.cert)
	if err != nil {
		return err
	}
	return c.applyTenantry(ctx, objects)
}

func (c *Cluster) applyTenantry(ctx context.Context, objects manifest) error {
	// A policy that comes before the kind of its params is served can take half a minute to come into force.
	if err := c.apply(ctx, objects.without(policyBindingKind)); err != nil {
		return err
	}
	if err := c.awaitKind(ctx, tenancyv1.GroupVersion.WithKind("TenantCluster")); err != nil {
		return err
	}
	return c.apply(ctx, objects.only(policyBindingKind))
}

func (c *Cluster) startFirstManager(ctx context.Context) (err error) {
	if !c.options.Tenantry {
		return nil
	}
	if c.options.ManagerPath == "" {
		fmt.Fprintln(c.options.Progress, "Building the manager")
		if c.options.ManagerPath, err = programs.Manager(ctx); err != nil {
			return err
		}
	}
	if err := c.stopOutdatedManager(); err != nil {
		return fmt.Errorf("replacing the running manager: %w", err)
	}
	c.Manager, err = c.startManager(ctx, ManagerName, c.options.ManagerArgs)
	return err
}

// stopOutdatedManager stops a manager that an earlier Start ran from another build, and records the present one.
// The path says nothing, since every commit builds to bin/manager.
func (c *Cluster) stopOutdatedManager() error {
	program, err := os.ReadFile(c.options.ManagerPath)
	if err != nil {
		return err
	}
	checksum, record := fmt.Appendf(nil, "%x\n", sha256.Sum256(program)), c.state("manager.sha256")
	recorded, err := os.ReadFile(record)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if bytes.Equal(recorded, checksum) {
		return nil
	}
	if err := c.newProcess(ManagerName).Stop(); err != nil {
		return err
	}
	return os.WriteFile(record, checksum, 0o600)
}

// AddManager starts one more manager behind the same webhook address.
func (c *Cluster) AddManager(ctx context.Context, name string, args ...string) (*Manager, error) {
	if c.balancer == nil {
		return nil, errors.New("a manager can be added only in the process that started the cluster, and not with DirectWebhook or Detach")
	}
	return c.startManager(ctx, name, args)
}

func (c *Cluster) startManager(ctx context.Context, name string, args []string) (*Manager, error) {
	p := c.newProcess(name)
	account, err := c.wireController(ctx, p, c.tenantry)
	if err != nil {
		return nil, err
	}
	profiler := address(p.listen("profiler"))
	p.Path, p.Args, p.Env = c.options.ManagerPath, slices.Clone(args), []string{"POD_NAMESPACE=" + account.Namespace}
	p.wiring = append(p.wiring, "--leader-elect", "--webhook-host="+loopback, "--profiler-address="+profiler)
	m := &Manager{
		Process:     p,
		MetricsURL:  c.MetricsURL(name),
		ProfilerURL: "http://" + profiler + "/debug/pprof",
		webhook:     c.Address(name + "/webhook"),
	}
	if err := c.launch(ctx, p); err != nil {
		return nil, err
	}
	if c.balancer != nil {
		c.balancer.add(m)
	}
	return m, nil
}

// MetricsURL is where a manager or a provider serves its metrics. After Connect it knows those started before.
func (c *Cluster) MetricsURL(name string) string {
	return "http://" + address(c.ports[name+"/metrics"]) + "/metrics"
}

// Reset undoes what a test did to the processes: added managers are removed, the first runs
// the program and the args that it began with, and whatever was stopped runs again.
func (c *Cluster) Reset(ctx context.Context) error {
	if c.balancer != nil {
		for _, m := range c.balancer.keepFirst() {
			c.forget(m.Name)
			if err := m.Stop(); err != nil {
				return err
			}
		}
	}
	if m := c.Manager; m != nil && (m.Path != c.options.ManagerPath || !slices.Equal(m.Args, c.options.ManagerArgs)) {
		m.Path, m.Args = c.options.ManagerPath, slices.Clone(c.options.ManagerArgs)
		if err := m.Stop(); err != nil {
			return err
		}
	}
	return c.Resume(ctx)
}
