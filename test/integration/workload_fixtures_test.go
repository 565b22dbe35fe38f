package integration

import (
	"context"
	"encoding/pem"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/cluster-api/util/secret"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// providerUser is who the manager is in a workload cluster of startWorkload.
const providerUser = "system:serviceaccount:default:provider"

// startWorkload starts a second API server with some of its controllers. The kubeconfig is an administrator's whose requests are audited.
func startWorkload(ctx context.Context, controllers ...string) (workload *localcluster.Cluster, kubeconfig []byte) {
	GinkgoHelper()
	workload = suite.Workload(ctx, localcluster.Options{Audit: true, SignsClients: true, Controllers: controllers})
	Expect(workload.Client.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "provider"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: providerUser}},
	})).To(Succeed())
	var path string
	Eventually(func() (err error) {
		path, err = workload.ServiceAccountKubeconfig(ctx, metav1.NamespaceDefault, "provider")
		return err
	}).Should(Succeed())
	return workload, suite.Read(path)
}

// serveAsWorkload returns the kubeconfig of a server that is no API server.
func serveAsWorkload(handler http.HandlerFunc) []byte {
	server := httptest.NewTLSServer(handler)
	DeferCleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return current(func() ([]byte, error) {
		return clientcmd.Write(clientcmdapi.Config{
			Clusters: map[string]*clientcmdapi.Cluster{"only": {
				Server: server.URL, CertificateAuthorityData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			}},
			Contexts:       map[string]*clientcmdapi.Context{"only": {Cluster: "only"}},
			CurrentContext: "only",
		})
	})
}

// giveKubeconfig writes the Secret as the control plane's provider would.
func giveKubeconfig(ctx context.Context, tenant *tenancyv1.TenantCluster, kubeconfig []byte) {
	GinkgoHelper()
	written := kubeconfigOf(ctx, tenant)
	written.Data[secret.KubeconfigDataName] = kubeconfig
	create(ctx, written)
}
