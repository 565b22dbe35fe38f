package localcluster

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/tenantry-io/tenantry/test/programs"
)

// BaseControllers are the controllers of kube-controller-manager that a management cluster needs.
func BaseControllers() []string {
	return []string{"garbagecollector", "namespace", "resourcequota", "clusterrole-aggregation", "serviceaccount"}
}

func (c *Cluster) pinnedProcess(program programs.Program) (p *Process, err error) {
	p = c.newProcess(string(program))
	if !c.options.Untuned {
		// By default, a quarter of the API server's CPU time goes into collecting garbage.
		p.Env = []string{"GOGC=250", "GOMEMLIMIT=3GiB"}
	}
	p.Path, err = program.Path()
	return p, err
}

func (c *Cluster) startEtcd(ctx context.Context) (err error) {
	if c.Etcd, err = c.pinnedProcess(programs.Etcd); err != nil {
		return err
	}
	clients, peers := "http://"+address(c.Etcd.listen("clients")), "http://"+address(c.Etcd.listen("peers"))
	c.Etcd.readyURL = clients + "/readyz"
	c.Etcd.wiring = []string{
		"--data-dir=" + c.state("etcd"), "--unsafe-no-fsync", "--log-level=warn", "--quota-backend-bytes=8589934592",
		"--listen-client-urls=" + clients, "--advertise-client-urls=" + clients,
		"--listen-peer-urls=" + peers, "--initial-advertise-peer-urls=" + peers, "--initial-cluster=default=" + peers,
	}
	return c.launch(ctx, c.Etcd)
}

func (c *Cluster) startAPIServer(ctx context.Context) error {
	p, err := c.pinnedProcess(programs.APIServer)
	if err != nil {
		return err
	}
	c.APIServer, p.Args = p, c.options.APIServerArgs
	server := c.serveTLS(p)
	p.readyURL = server + "/readyz"
	p.wiring = append(p.wiring,
		"--etcd-servers=http://"+c.Address("etcd/clients"),
		"--authorization-mode=RBAC", "--token-auth-file="+c.state("tokens.csv"),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+c.state("signing.key"), "--service-account-signing-key-file="+c.state("signing.key"),
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		// An Endpoint cannot hold a loopback address.
		"--advertise-address="+loopback, "--endpoint-reconciler-type=none",
		// Otherwise open watches delay a stop for a minute.
		"--shutdown-watch-termination-grace-period=1s", "--shutdown-send-retry-after",
	)
	if !c.options.Untuned {
		// Every client is a test's own, and on the loopback interface: nothing needs to be queued or compressed.
		p.wiring = append(p.wiring, "--enable-priority-and-fairness=false", "--max-requests-inflight=0", "--max-mutating-requests-inflight=0",
			"--feature-gates=APIResponseCompression=false")
	}
	if c.options.SignsClients {
		if err := c.writeClientCA(); err != nil {
			return err
		}
		p.wiring = append(p.wiring, "--client-ca-file="+c.state("clients.crt"))
	}
	if c.options.Audit {
		if err := os.WriteFile(c.state("audit.yaml"), []byte(auditPolicy), 0o600); err != nil {
			return err
		}
		// The size, in megabytes, keeps the log from being rotated under a reader.
		p.wiring = append(p.wiring, "--audit-policy-file="+c.state("audit.yaml"), "--audit-log-path="+c.auditLog(), "--audit-log-maxsize=1000000")
	}
	tokens, err := os.ReadFile(c.state("tokens.csv"))
	if err != nil {
		return err
	}
	token, _, _ := strings.Cut(string(tokens), ",")
	for _, path := range []string{c.Kubeconfig, c.state("admin.kubeconfig")} {
		if err := writeKubeconfig(path, server, c.cert, token); err != nil {
			return err
		}
	}
	if err := c.launch(ctx, p); err != nil {
		return err
	}
	return c.connect()
}

func (c *Cluster) startControllerManager(ctx context.Context) error {
	controllers := c.options.Controllers
	if c.options.Tenantry || len(c.options.Providers)+len(c.options.ProviderCRDs) > 0 {
		controllers = slices.Concat(BaseControllers(), controllers)
	}
	if len(controllers) == 0 {
		return nil
	}
	args := []string{"--controllers=" + strings.Join(controllers, ",")}
	if c.options.SignsClients {
		args = append(args, "--cluster-signing-cert-file="+c.state("clients.crt"), "--cluster-signing-key-file="+c.state("clients.key"))
	}
	return c.startComponent(ctx, programs.ControllerManager, args...)
}

func (c *Cluster) startScheduler(ctx context.Context) error {
	if !c.options.Scheduler {
		return nil
	}
	return c.startComponent(ctx, programs.Scheduler)
}

func (c *Cluster) startComponent(ctx context.Context, program programs.Program, args ...string) error {
	p, err := c.pinnedProcess(program)
	if err != nil {
		return err
	}
	kubeconfig, err := c.componentKubeconfig(program)
	if err != nil {
		return err
	}
	p.readyURL = c.serveTLS(p) + "/healthz"
	p.wiring = append(p.wiring, "--kubeconfig="+kubeconfig, "--leader-elect=false", "--kube-api-qps=200", "--kube-api-burst=400")
	p.wiring = append(p.wiring, args...)
	return c.launch(ctx, p)
}

// componentKubeconfig has the administrator's rights under the component's usual name, by which the deletion guards know
// the garbage collector and the namespace controller.
func (c *Cluster) componentKubeconfig(program programs.Program) (string, error) {
	config, err := clientcmd.LoadFromFile(c.state("admin.kubeconfig"))
	if err != nil {
		return "", err
	}
	for _, user := range config.AuthInfos {
		user.Impersonate = "system:" + string(program)
		user.ImpersonateGroups = []string{"system:masters"}
	}
	path := c.state(string(program) + ".kubeconfig")
	return path, clientcmd.WriteToFile(*config, path)
}

// serveTLS gives a Kubernetes component its port and certificate, and returns its URL.
func (c *Cluster) serveTLS(p *Process) string {
	port := p.listen("https")
	p.wiring = append(p.wiring, "--bind-address="+loopback, fmt.Sprint("--secure-port=", port),
		"--tls-cert-file="+c.state("tls.crt"), "--tls-private-key-file="+c.state("tls.key"))
	return "https://" + address(port)
}
