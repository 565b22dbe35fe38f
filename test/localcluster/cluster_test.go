package localcluster

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestLocalCluster(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Local cluster")
}

var _ = Describe("A detached cluster", Ordered, func() {
	var (
		options Options
		cluster *Cluster
	)
	BeforeAll(func(ctx context.Context) {
		options = Options{Dir: GinkgoT().TempDir(), Detach: true, Audit: true}
		DeferCleanup(Down, options.Dir)
		var err error
		cluster, err = Start(ctx, options)
		Expect(err).NotTo(HaveOccurred())
	})

	It("limits a ServiceAccount to its roles, and logs its requests", func(ctx context.Context) {
		config, err := cluster.ServiceAccountConfig(ctx, "kube-system", "nobody")
		Expect(err).NotTo(HaveOccurred())
		nobody, err := NewClient(config)
		Expect(err).NotTo(HaveOccurred())
		for range 2 {
			log, err := cluster.Requests()
			Expect(err).NotTo(HaveOccurred())
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "mine"}}
			Expect(nobody.Create(ctx, secret)).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
			Eventually(log.Read, "10s").WithArguments(Request.IsWrite).Should(ConsistOf(HaveField("Object.Resource", "secrets")))
		}
	})

	It("names a port that is taken, and once it is free starts only what is not running", func(ctx context.Context) {
		kept := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "kept"}}
		Expect(cluster.Client.Create(ctx, kept)).To(Succeed())
		etcd, port := cluster.Etcd.PID(), cluster.APIServer.ports[0]
		Expect(cluster.APIServer.Stop()).To(Succeed())

		squatter, err := net.Listen("tcp", address(port))
		Expect(err).NotTo(HaveOccurred())
		Expect(Start(ctx, options)).Error().To(MatchError(ContainSubstring("port %d, which kube-apiserver needs, is taken", port)))
		Expect(squatter.Close()).To(Succeed())

		Expect(Start(ctx, options)).To(HaveField("Etcd.PID()", etcd))
		Expect(cluster.Client.Get(ctx, client.ObjectKeyFromObject(kept), kept)).To(Succeed())
	})

	It("goes down with all that is its own, and nothing else", func() {
		stranger := exec.Command("sleep", "60")
		Expect(stranger.Start()).To(Succeed())
		DeferCleanup(stranger.Process.Kill)
		Expect(os.WriteFile(filepath.Join(cluster.Dir, "manager.pid"), fmt.Appendln(nil, stranger.Process.Pid), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(cluster.Dir, "bench.json"), nil, 0o600)).To(Succeed())
		ours := []int{cluster.Etcd.PID(), cluster.APIServer.PID()}
		Expect(ours).NotTo(ContainElement(Satisfy(ended)))

		Expect(Down(cluster.Dir)).To(Succeed())

		Expect(ours).To(HaveEach(Satisfy(ended)))
		Expect(ended(stranger.Process.Pid)).To(BeFalse())
		Expect(os.ReadDir(cluster.Dir)).To(ConsistOf(HaveField("Name()", "bench.json")))
	})
})

var _ = It("says how to build a missing program", func(ctx context.Context) {
	empty := GinkgoT().TempDir()
	GinkgoT().Setenv("XDG_CACHE_HOME", empty)
	GinkgoT().Setenv("HOME", empty)
	GinkgoT().Setenv("KUBEBUILDER_ASSETS", "")
	Expect(Start(ctx, Options{})).Error().To(MatchError(ContainSubstring("etcd is not built: run `make tools`")))
})
