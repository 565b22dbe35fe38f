package localcluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
	pollInterval = 50 * time.Millisecond
)

// Process is one program of a cluster. A change of Path, Args or Env takes effect at its next start.
type Process struct {
	// Name is the name of the pid file and of the log.
	Name string
	// Path is the program.
	Path string
	// Args follow those that wire the program into the cluster, so they win over them.
	Args []string
	// Env is the program's whole environment.
	Env []string

	cluster  *Cluster
	wiring   []string
	ports    []int
	readyURL string
	starting atomic.Bool
}

func (c *Cluster) newProcess(name string) *Process { return &Process{Name: name, cluster: c} }

// launch starts a process and makes it one of the cluster's, in place of any earlier one of that name.
func (c *Cluster) launch(ctx context.Context, p *Process) error {
	c.forget(p.Name)
	c.processes = append(c.processes, p)
	if err := c.savePorts(); err != nil {
		return err
	}
	return p.Start(ctx)
}

func (c *Cluster) forget(name string) {
	c.processes = slices.DeleteFunc(c.processes, func(p *Process) bool { return p.Name == name })
}

// listen gives the process a port for a purpose.
func (p *Process) listen(purpose string) int {
	port := p.cluster.port(p.Name + "/" + purpose)
	p.ports = append(p.ports, port)
	return port
}

// Start starts the process unless it is running, and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	if p.Running() {
		return p.waitReady(ctx, nil)
	}
	p.starting.Store(true)
	defer p.starting.Store(false)
	for _, port := range p.ports {
		if taken(port) {
			return fmt.Errorf("port %d, which %s needs, is taken: stop what listens there, or run `make down` to have new ports picked", port, p.Name)
		}
	}
	fmt.Fprintf(p.cluster.options.Progress, "Starting %s\n", p.Name)
	log, err := os.OpenFile(p.LogFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(p.Path, slices.Concat(p.wiring, p.Args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.cluster.Dir, log, log
	// Nothing is inherited: a KUBECONFIG or a proxy of the user's must not lead a controller to another cluster.
	cmd.Env = append([]string{"HOME=" + p.cluster.state()}, p.Env...)
	exited, err := spawn(cmd, p.cluster.options.Detach)
	if err != nil {
		return fmt.Errorf("starting %s: %w", p.Name, err)
	}
	if err := os.WriteFile(p.pidFile(), fmt.Appendln(nil, cmd.Process.Pid), 0o644); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return p.waitReady(ctx, exited)
}

func (p *Process) waitReady(ctx context.Context, exited <-chan error) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(p.cluster.cert)
	probe := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	defer probe.CloseIdleConnections()
	err := wait.PollUntilContextTimeout(ctx, 2*pollInterval, startTimeout, true, func(context.Context) (bool, error) {
		select {
		case err := <-exited:
			return false, errors.Join(errors.New("it exited"), err)
		default:
		}
		response, err := probe.Get(p.readyURL)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK, nil
	})
	if err != nil {
		return fmt.Errorf("%s did not become ready: %w\nIts log ends:\n%s", p.Name, err, p.cluster.LogTail(p.Name, 20))
	}
	return nil
}

// Stop asks the process to end, as a kubelet would, and waits until it has. It is an error if it must be killed.
func (p *Process) Stop() error {
	if err := p.signal(syscall.SIGTERM); err != nil {
		return errors.Join(err, p.Kill())
	}
	return nil
}

// Kill ends the process at once, and waits until it has gone.
func (p *Process) Kill() error { return p.signal(syscall.SIGKILL) }

// Restart stops the process and starts it again.
func (p *Process) Restart(ctx context.Context) error {
	if err := p.Stop(); err != nil {
		return err
	}
	return p.Start(ctx)
}

func (p *Process) signal(signal syscall.Signal) error {
	pid := p.PID()
	if pid == 0 {
		return nil
	}
	if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
		return err
	}
	gone := func(context.Context) (bool, error) { return ended(pid), nil }
	if err := wait.PollUntilContextTimeout(context.Background(), pollInterval/5, stopTimeout, true, gone); err != nil {
		return fmt.Errorf("%s (pid %d) still runs %s after the signal %q", p.Name, pid, stopTimeout, signal)
	}
	return nil
}

// Running says whether the process runs.
func (p *Process) Running() bool { return p.PID() != 0 }

// PID is the id of the running process, or 0. Ids are reused, so the one in the pid file counts
// only while its command line names this cluster's state, as that of each of our processes does.
func (p *Process) PID() int {
	text, err := os.ReadFile(p.pidFile())
	if err != nil {
		return 0
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || pid <= 0 || !strings.Contains(commandLine(pid), "="+p.cluster.state()+"/") {
		return 0
	}
	return pid
}

func (p *Process) pidFile() string { return filepath.Join(p.cluster.Dir, p.Name+".pid") }

// LogFile is the path of the process's output, over all its starts.
func (p *Process) LogFile() string { return filepath.Join(p.cluster.Dir, p.Name+".log") }

// LogTail is the end of a process's log. With words, it keeps only the lines that contain one of them.
func (c *Cluster) LogTail(name string, lines int, words ...string) string {
	log, err := os.ReadFile(c.newProcess(name).LogFile())
	if err != nil {
		return err.Error()
	}
	var kept []string
	for line := range strings.Lines(string(log)) {
		if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) }) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept[max(0, len(kept)-lines):], "")
}

// CopyLogs copies the log of every process into dir.
func (c *Cluster) CopyLogs(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, p := range c.processes {
		log, err := os.ReadFile(p.LogFile())
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, p.Name+".log"), log, 0o644); err != nil {
			return err
		}
	}
	return nil
}
