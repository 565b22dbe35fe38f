package manager

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

func TestManager(t *testing.T) {
	RegisterFailHandler(Fail)
	log.SetLogger(GinkgoLogr)
	RunSpecs(t, "Manager")
}

var _ = Describe("a webhook's request that is under way", func() {
	var (
		stopManager, leave context.CancelFunc
		request            context.Context
	)

	BeforeEach(func() {
		// This server only lends its port, its certificate and a client that trusts it.
		lender := httptest.NewTLSServer(nil)
		lender.Close()
		useCertificate := func(config *tls.Config) {
			config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &lender.TLS.Certificates[0], nil }
		}
		address := lender.Listener.Addr().(*net.TCPAddr)
		server := &drainingServer{Server: webhook.NewServer(webhook.Options{Host: address.IP.String(), Port: address.Port, TLSOpts: []func(*tls.Config){useCertificate}})}

		arrived := make(chan context.Context, 1)
		specEnded := make(chan struct{})
		DeferCleanup(func() { close(specEnded) })
		server.Register("/", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			arrived <- r.Context()
			<-specEnded
		}))

		var running, asking context.Context
		running, stopManager = context.WithCancel(context.Background())
		DeferCleanup(stopManager)
		go func() {
			defer GinkgoRecover()
			Expect(server.Start(running)).To(Succeed())
		}()
		Eventually(server.StartedChecker(), "30s").WithArguments(&http.Request{}).Should(Succeed())

		asking, leave = context.WithCancel(context.Background())
		DeferCleanup(leave)
		ask, err := http.NewRequestWithContext(asking, http.MethodGet, lender.URL, nil)
		Expect(err).NotTo(HaveOccurred())
		go func() {
			if response, err := lender.Client().Do(ask); err == nil {
				_ = response.Body.Close()
			}
		}()
		Eventually(arrived, "30s").Should(Receive(&request))
	})

	It("goes on when the manager stops", func() {
		stopManager()
		Consistently(request.Done()).ShouldNot(BeClosed())
	})

	It("ends when its client leaves", func() {
		leave()
		Eventually(request.Done(), "10s").Should(BeClosed())
	})
})
