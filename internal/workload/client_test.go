package workload

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestWorkload(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Workload")
}

func kubeconfig(cluster, user string) []byte {
	return fmt.Appendf(nil, `{kind: Config, apiVersion: v1, current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}],
		clusters: [{name: c, cluster: {%s}}], users: [{name: c, user: {%s}}]}`, cluster, user)
}

var _ = DescribeTable("A kubeconfig is refused", func(cluster, user string) {
	Expect(Connect(kubeconfig("server: 'https://127.0.0.1:1', "+cluster, user))).Error().To(MatchError("its kubeconfig would run a program or read a file"))
},
	Entry("for a credential plugin", "", "exec: {command: 'true', apiVersion: client.authentication.k8s.io/v1}"),
	Entry("for an auth provider", "", "auth-provider: {name: oidc}"),
	Entry("for a token's file", "", "tokenFile: token"),
	Entry("for a key's file", "", "client-key: key"),
	Entry("for a certificate's file", "", "client-certificate: certificate"),
	Entry("for an authority's file", "certificate-authority: ca", ""),
)

var _ = Describe("A server that is no API server", func() {
	var requests atomic.Int64
	budgetsOf := func(ctx context.Context, handler http.HandlerFunc) error {
		requests.Store(0)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			handler(w, r)
		}))
		defer server.Close()
		c, err := Connect(kubeconfig("server: '"+server.URL+"'", ""))
		Expect(err).NotTo(HaveOccurred())
		defer c.Close()
		_, err = c.BlockingBudgets(ctx)
		return err
	}
	answer := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}

	It("cannot redirect the client", func(ctx context.Context) {
		Expect(budgetsOf(ctx, http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP)).To(MatchError(ContainSubstring("with 302")))
		Expect(requests.Load()).To(BeEquivalentTo(1))
	})

	It("cannot have a small answer decode into a large one", func(ctx context.Context) {
		Expect(budgetsOf(ctx, answer(`{"items":[`+strings.Repeat("{},", 100_000)+`{}]}`))).To(MatchError(ContainSubstring("too large")))
	})

	It("cannot send pages without end", func(ctx context.Context) {
		Expect(budgetsOf(ctx, answer(`{"metadata":{"continue":"on"}}`+strings.Repeat(" ", 3<<20)))).To(MatchError(ContainSubstring("too large")))
		Expect(requests.Load()).To(BeEquivalentTo(11))
	})

	It("has no budgets if it does not serve them", func(ctx context.Context) {
		Expect(budgetsOf(ctx, http.NotFound)).To(Succeed())
	})
})
