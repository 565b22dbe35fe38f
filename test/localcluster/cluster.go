// Package localcluster runs a management cluster as local processes: etcd, an API server with RBAC, and as many of
// kube-controller-manager, Cluster API's providers and Tenantry's manager as are asked for. No pod runs in it.
// It imports no test framework, so the commands of make use it as the suites do.
package localcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/programs"
)

// Options say what a cluster runs. The zero value is a bare API server.
type Options struct {
	// Dir holds the kubeconfig, a pid file and a log for each process, and the cluster's state. Empty, it is temporary.
	Dir string
	// Detach lets the processes outlive this one. A later Start in the same Dir, by this commit or a newer one, starts
	// those that are not running, installs its own manifests, and restarts the manager if its program has changed.
	Detach bool
	// Progress is told what is being started.
	Progress io.Writer

	// Untuned runs Kubernetes and Cluster API with their own defaults, as a benchmark must. Otherwise they are set to
	// use less CPU and more memory.
	Untuned bool
	// APIServerArgs are added to kube-apiserver's.
	APIServerArgs []string
	// Audit logs the requests of ServiceAccounts and of logins, for Requests to read.
	Audit bool
	// Controllers are those of kube-controller-manager to run. Providers and Tenantry bring BaseControllers themselves.
	Controllers []string
	// SignsClients has the API server trust the client certificates that the controller csrsigning issues.
	SignsClients bool
	// Scheduler runs kube-scheduler.
	Scheduler bool

	// Providers are the Cluster API providers to run, each with the args to add.
	Providers map[programs.Program][]string
	// ProviderCRDs are the providers of which only the CRDs and roles are installed.
	ProviderCRDs []programs.Program
	// Manifests are files to apply before any controller starts, such as other providers' CRDs.
	Manifests []string

	// Tenantry installs config/default and runs the manager.
	Tenantry bool
	// Source is the source tree whose config/default is installed. Empty, it is this clone.
	Source string
	// ManagerArgs are added to the manager's.
	ManagerArgs []string
	// ManagerPath is the manager to run. Empty, it is built from this clone.
	ManagerPath string
	// DirectWebhook has the API server call the first manager with no balancer between. Detach implies it.
	DirectWebhook bool
}

// FullStack is Tenantry with Cluster API, the kubeadm providers and CAPD's in-memory backend. CAPD's ports are fixed,
// so one runs on a machine at a time. Concurrency is low, since the providers' defaults swamp a small machine.
func FullStack() Options {
	return Options{Tenantry: true, Providers: map[programs.Program][]string{
		programs.CAPI: {
			"--cluster-concurrency=4", "--machinedeployment-concurrency=4", "--machineset-concurrency=4", "--machine-concurrency=8",
		},
		programs.CABPK: {"--kubeadmconfig-concurrency=4"},
		programs.KCP:   {"--kubeadmcontrolplane-concurrency=4"},
		programs.CAPD:  {"--devcluster-concurrency=4", "--devmachine-concurrency=8"},
	}}
}

// WatchFilter is the value of the label cluster.x-k8s.io/watch-filter that Cluster API's controllers
// look for in a cluster WithoutMachines.
const WatchFilter = "cluster-api"

// WithoutMachines is Tenantry with Cluster API's core webhooks and the other providers' CRDs.
// No controller of Cluster API touches an object unless it is labelled with WatchFilter.
func WithoutMachines() Options {
	return Options{
		Tenantry:     true,
		Providers:    map[programs.Program][]string{programs.CAPI: {"--watch-filter=" + WatchFilter}},
		ProviderCRDs: []programs.Program{programs.CABPK, programs.KCP, programs.CAPD},
	}
}

// Cluster is a running cluster. Its processes are controlled from one goroutine at a time.
type Cluster struct {
	// Dir holds the pid files and logs.
	Dir string
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	// Config and Client act as the administrator, with no rate limit and no cache.
	Config *rest.Config
	Client client.WithWatch

	// Etcd, APIServer and Manager are set where the cluster was started, and nil after Connect.
	Etcd, APIServer *Process
	Manager         *Manager

	options   Options
	ports     map[string]int
	cert      []byte
	processes []*Process
	installed map[programs.Program]manifest
	tenantry  manifest
	balancer  *balancer
}

// Start starts a cluster and returns once every process is ready.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	c := &Cluster{options: options, installed: map[programs.Program]manifest{}}
	if err := c.prepareDir(); err != nil {
		return nil, err
	}
	if err := c.start(ctx); err != nil {
		// A detached cluster may hold someone's work, and its logs say what went wrong.
		if !options.Detach {
			err = errors.Join(err, c.Stop())
		}
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) error {
	if _, ok := c.options.Providers[programs.CAPD]; ok && !c.newProcess(string(programs.CAPD)).Running() {
		if err := checkCAPDPorts(); err != nil {
			return err
		}
	}
	// The garbage collector looks for new kinds only twice a minute, so every CRD comes before it.
	for _, step := range []func(context.Context) error{
		c.startEtcd, c.startAPIServer, c.installProviders, c.installManifests, c.installTenantry,
		c.startControllerManager, c.startScheduler, c.startProviders, c.startFirstManager,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Connect gives the clients, logs and requests of a cluster that another process started in dir.
func Connect(dir string) (*Cluster, error) {
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	return c, errors.Join(c.loadPorts(), c.connect())
}

func (c *Cluster) connect() (err error) {
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return err
	}
	c.Config.QPS = -1
	c.Config.WarningHandler = rest.NoWarnings{}
	c.Client, err = NewClient(c.Config)
	return err
}

// Process is the process that has this name in its pid file, such as "capi", or nil.
func (c *Cluster) Process(name string) *Process {
	if i := slices.IndexFunc(c.processes, func(p *Process) bool { return p.Name == name }); i >= 0 {
		return c.processes[i]
	}
	return nil
}

// Resume starts every process that is not running.
func (c *Cluster) Resume(ctx context.Context) error {
	for _, p := range c.processes {
		if err := p.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Stop ends every process and removes the cluster's files.
func (c *Cluster) Stop() error {
	var err error
	if c.balancer != nil {
		err = c.balancer.server.Close()
	}
	return errors.Join(err, Down(c.Dir))
}

// Down ends the processes of the cluster in dir, whoever started them, and removes its files.
// A pid that has passed to another process is left alone, and so are other files in dir.
func Down(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	c := &Cluster{Dir: dir}
	files := []string{c.state(), filepath.Join(dir, "kubeconfig")}
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".pid" {
			p := c.newProcess(name[:len(name)-len(".pid")])
			if err := p.Kill(); err != nil {
				return fmt.Errorf("stopping %s: %w", p.Name, err)
			}
			files = append(files, p.pidFile(), p.LogFile())
		}
	}
	for _, file := range files {
		if err := os.RemoveAll(file); err != nil {
			return err
		}
	}
	if rest, err := os.ReadDir(dir); err != nil || len(rest) > 0 {
		return err
	}
	return os.Remove(dir)
}
