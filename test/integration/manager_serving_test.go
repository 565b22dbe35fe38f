package integration

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certutil "k8s.io/client-go/util/cert"

	"github.com/tenantry-io/tenantry/test/fixtures"
)

// Each spec runs a manager of its own, which no webhook call reaches. Serial keeps the suite's manager the leader.
var _ = Describe("A manager's ports", Serial, func() {
	const system = "tenantry-system"
	var volume, webhook, health, diagnostics string

	// issue puts a new certificate into the volume as the kubelet does, by turning one link, and returns a client's trust in it.
	issue := func() *tls.Config {
		cert, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		dir, err := os.MkdirTemp(volume, "..")
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, "tls.crt"), cert, 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600)).To(Succeed())
		old, _ := os.Readlink(filepath.Join(volume, "..data"))
		Expect(os.Symlink(dir, filepath.Join(volume, "..next"))).To(Succeed())
		Expect(os.Rename(filepath.Join(volume, "..next"), filepath.Join(volume, "..data"))).To(Succeed())
		Expect(os.RemoveAll(old)).To(Succeed())
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(cert)
		return &tls.Config{RootCAs: roots}
	}
	start := func(ctx context.Context, account string, args ...string) *gexec.Session {
		kubeconfig, err := management.ServiceAccountKubeconfig(ctx, system, account)
		Expect(err).NotTo(HaveOccurred())
		host, port, err := net.SplitHostPort(webhook)
		Expect(err).NotTo(HaveOccurred())
		cmd := exec.Command(management.Manager.Path, append(args, "--leader-elect", "--kubeconfig="+kubeconfig, "--webhook-cert-dir="+volume,
			"--webhook-host="+host, "--webhook-port="+port, "--health-addr="+health, "--diagnostics-address="+diagnostics)...)
		cmd.Env = []string{"POD_NAMESPACE=" + system}
		session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Kill().Wait("1m") })
		return session
	}
	get := func(url, token string) (int, error) {
		request, err := http.NewRequest(http.MethodGet, url, nil)
		Expect(err).NotTo(HaveOccurred())
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		// The diagnostics port makes a certificate of its own.
		response, err := (&http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}
	probe := func(path string) func() (int, error) {
		return func() (int, error) { return get("http://"+health+path, "") }
	}
	handshake := func(config *tls.Config) error {
		connection, err := tls.Dial("tcp", webhook, config)
		if err != nil {
			return err
		}
		return connection.Close()
	}
	bind := func(ctx context.Context, account, role string) {
		create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: account},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: system, Name: account}},
		})
	}

	BeforeEach(func() {
		volume = GinkgoT().TempDir()
		webhook, health, diagnostics = management.Address("serving/webhook"), management.Address("serving/health"), management.Address("serving/diagnostics")
		for _, name := range []string{"tls.crt", "tls.key"} {
			Expect(os.Symlink(filepath.Join("..data", name), filepath.Join(volume, name))).To(Succeed())
		}
	})

	It("serve a renewed certificate without a restart", func(ctx context.Context) {
		first := issue()
		session := start(ctx, "tenantry-manager")
		Eventually(probe("/readyz")).Should(Equal(http.StatusOK))
		Expect(handshake(first)).To(Succeed())
		Eventually(handshake).WithArguments(issue()).Should(Succeed())
		Expect(handshake(first)).NotTo(Succeed())
		Expect(session).NotTo(gexec.Exit())
	})

	It("are never ready without a certificate", func(ctx context.Context) {
		session := start(ctx, "tenantry-manager")
		Eventually(func() *gexec.Session {
			code, _ := probe("/readyz")()
			Expect(code).NotTo(Equal(http.StatusOK))
			return session
		}).Should(gexec.Exit(1))
		Expect(session.Err).To(gbytes.Say("tls.crt"))
	})

	It("are alive but not ready until the cache is filled", func(ctx context.Context) {
		account := fixtures.UniqueName("unbound")
		trust := issue()
		start(ctx, account)
		Eventually(handshake).WithArguments(trust).Should(Succeed())
		Eventually(probe("/healthz")).Should(Equal(http.StatusOK))
		Consistently(probe("/readyz")).ShouldNot(Equal(http.StatusOK))
		bind(ctx, account, "tenantry-manager-role")
		Eventually(probe("/readyz")).Should(Equal(http.StatusOK))
	})

	It("follow Cluster API's flags for diagnostics, TLS and logging", func(ctx context.Context) {
		trust := issue()
		session := start(ctx, "tenantry-manager", "--tls-min-version=VersionTLS13", "--logging-format=json")
		Eventually(probe("/readyz")).Should(Equal(http.StatusOK))
		Expect(session.Err).To(gbytes.Say(`(?m)^\{"ts":.*"msg":`))
		Expect(handshake(trust)).To(Succeed())
		trust.MaxVersion = tls.VersionTLS12
		Expect(handshake(trust)).To(MatchError(ContainSubstring("protocol version")))

		token := func(account string) string {
			config, err := management.ServiceAccountConfig(ctx, system, account)
			Expect(err).NotTo(HaveOccurred())
			return config.BearerToken
		}
		metrics, scraper := fmt.Sprintf("https://%s/metrics", diagnostics), fixtures.UniqueName("prometheus")
		bind(ctx, scraper, "system:monitoring")
		Eventually(get).WithArguments(metrics, "").Should(Equal(http.StatusUnauthorized))
		Expect(get(metrics, token(fixtures.UniqueName("stranger")))).To(Equal(http.StatusForbidden))
		Eventually(get).WithArguments(metrics, token(scraper)).Should(Equal(http.StatusOK))
	})
})
