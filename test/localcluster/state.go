package localcluster

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/cluster-api/util/certs"
)

const loopback = "127.0.0.1"

// state is the path of a file that only the cluster's owner may read.
func (c *Cluster) state(name ...string) string {
	return filepath.Join(c.Dir, "state", filepath.Join(name...))
}

// prepareDir makes the cluster's folder and keys, or reads those of an earlier start.
func (c *Cluster) prepareDir() (err error) {
	dir := c.options.Dir
	if dir == "" {
		if dir, err = os.MkdirTemp("", "tenantry-"); err != nil {
			return err
		}
	}
	if c.Dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	c.Kubeconfig = filepath.Join(c.Dir, "kubeconfig")
	if err = c.loadPorts(); errors.Is(err, fs.ErrNotExist) {
		err = c.writeKeys()
	}
	if err != nil {
		return err
	}
	c.cert, err = os.ReadFile(c.state("tls.crt"))
	return err
}

// writeKeys makes one serving certificate for every process, the ServiceAccounts' signing key and the administrator's token.
func (c *Cluster) writeKeys() error {
	if err := os.MkdirAll(c.state(), 0o700); err != nil {
		return err
	}
	cert, key, err := certutil.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err != nil {
		return err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(c.state("tls.crt"), cert, 0o600),
		os.WriteFile(c.state("tls.key"), key, 0o600),
		os.WriteFile(c.state("signing.key"), signingKey, 0o600),
		os.WriteFile(c.state("tokens.csv"), []byte(rand.Text()+",admin,admin,system:masters\n"), 0o600),
	)
}

func (c *Cluster) writeClientCA() error {
	key, err := certs.NewPrivateKey()
	if err != nil {
		return err
	}
	ca, err := certutil.NewSelfSignedCACert(certutil.Config{CommonName: "clients", NotBefore: time.Now().Add(-time.Hour)}, key)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(c.state("clients.crt"), certs.EncodeCertPEM(ca), 0o600), os.WriteFile(c.state("clients.key"), certs.EncodePrivateKeyPEM(key), 0o600))
}

// claims keep the UDP twin of each port until this process ends. So two clusters, of whichever processes, never pick
// a port that neither has bound yet.
var claims sync.Map

// port is the port kept for a purpose. Ports lie below CAPD's and below those that the kernel gives to clients,
// so that the port of a stopped process is still free when it starts again.
func (c *Cluster) port(purpose string) int {
	for c.ports[purpose] == 0 {
		port := 11000 + mathrand.IntN(8000)
		claim, err := net.ListenPacket("udp", address(port))
		if err == nil {
			claims.Store(port, claim)
		}
		if !errors.Is(err, syscall.EADDRINUSE) && !taken(port) {
			c.ports[purpose] = port
		}
	}
	return c.ports[purpose]
}

// Address is the loopback address with the port kept for a purpose.
func (c *Cluster) Address(purpose string) string { return address(c.port(purpose)) }

func (c *Cluster) loadPorts() error {
	c.ports = map[string]int{}
	saved, err := os.ReadFile(c.state("ports.json"))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(saved, &c.ports); err != nil {
		return fmt.Errorf("reading %s: %w: run `make down`", c.state("ports.json"), err)
	}
	return nil
}

func (c *Cluster) savePorts() error {
	ports, err := json.Marshal(c.ports)
	if err != nil {
		return err
	}
	return os.WriteFile(c.state("ports.json"), ports, 0o600)
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func taken(port int) bool {
	listener, err := net.Listen("tcp", address(port))
	if err == nil {
		err = listener.Close()
	}
	return errors.Is(err, syscall.EADDRINUSE)
}
