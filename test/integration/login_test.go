package integration

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509/pkix"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/access"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/suite"
)

func accessRequest(tenant *tenancyv1.TenantCluster, user string, role tenancyv1.AccessRole) *tenancyv1.TenantAccessRequest {
	GinkgoHelper()
	_, request, err := access.NewKey(user, role)
	Expect(err).NotTo(HaveOccurred())
	return &tenancyv1.TenantAccessRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: tenant.Namespace, GenerateName: "login-"},
		Spec:       tenancyv1.TenantAccessRequestSpec{Cluster: tenant.Name, Role: role, CertificateRequest: string(request)},
	}
}

func beUnsigned(reason, message string) OmegaMatcher {
	return And(HaveField("Status.Certificate", ""), HaveField("Status.Conditions", ConsistOf(And(fixtures.WithReason(reason), fixtures.WithMessage(message)))))
}

// bindGroup gives a group a ClusterRole in a namespace, and returns a client of its member once that is in force.
func bindGroup(ctx context.Context, namespace, group, role string) (*rbacv1.RoleBinding, client.Client) {
	GinkgoHelper()
	binding := create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: group},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: group}},
	})
	config := rest.CopyConfig(management.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: "member", Groups: []string{group}}
	member := current(func() (client.WithWatch, error) { return localcluster.NewClient(config) })
	Eventually(member.List).WithArguments(ctx, &tenancyv1.TenantClusterList{}, client.InNamespace(namespace)).Should(Succeed())
	return binding, member
}

var _ = Describe("A personal login", Ordered, Label("workload", "self-service"), func() {
	var (
		cluster    *localcluster.Cluster
		kubeconfig []byte
		s          *scene
		tenant     *tenancyv1.TenantCluster
	)
	BeforeAll(func(ctx context.Context) {
		cluster, kubeconfig = startWorkload(ctx, "csrsigning", "clusterrole-aggregation")
	})
	BeforeEach(func(ctx context.Context) {
		s = newScene(context.WithoutCancel(ctx), fixtures.Profile())
		tenant = s.running(s.tenant("shop"))
		giveKubeconfig(ctx, tenant, kubeconfig)
	})
	// as is a shell of a user whose only rights are one role's in the namespace.
	as := func(ctx context.Context, role string) (run func(string) (string, error), home string, binding *rbacv1.RoleBinding) {
		binding, _ = bindGroup(ctx, s.namespace, role, role)
		terminal := suite.NewTerminal(ctx, management, s.namespace)
		terminal.ActAsGroup(management, manual.RoleTenant, role)
		return func(command string) (string, error) { return terminal.Run(ctx, manual.RoleTenant, command) }, terminal.Dir, binding
	}

	It("makes plain kubectl work under the person's name, renews by itself, and ends with the RoleBinding", func(ctx context.Context) {
		run, home, binding := as(ctx, "tenantry-tenant")
		audit := current(cluster.Requests)
		Expect(run("tenantry login shop -n " + s.namespace)).To(ContainSubstring("as member, with the role admin"))
		Expect(run("kubectl create configmap mine")).To(ContainSubstring("created"))
		Eventually(audit.Read).WithArguments(func(r localcluster.Request) bool { return r.Object.Name == "mine" }).Should(ConsistOf(HaveField("User.Name", "tenantry:member")))
		Expect(run(`kubectl config view --raw --minify`)).NotTo(Or(ContainSubstring("client-key"), ContainSubstring("token")))

		By("caching the key as ssh would, so that kubectl asks the management cluster nothing")
		cached := current(func() ([]string, error) {
			return filepath.Glob(filepath.Join(home, ".cache", "tenantry", "logins", "*"))
		})
		Expect(cached).To(HaveLen(1))
		for path, mode := range map[string]fs.FileMode{cached[0]: 0o600, filepath.Dir(cached[0]): 0o700} {
			Expect(current(func() (fs.FileInfo, error) { return os.Stat(path) }).Mode().Perm()).To(Equal(mode))
		}
		requests := func() []tenancyv1.TenantAccessRequest {
			list := &tenancyv1.TenantAccessRequestList{}
			Expect(admin.List(ctx, list, client.InNamespace(s.namespace))).To(Succeed())
			return list.Items
		}
		first := suite.Read(cached[0])
		Expect(run("kubectl get configmap mine")).Error().NotTo(HaveOccurred())
		Expect(suite.Read(cached[0])).To(Equal(first))

		By("renewing a certificate that has ended, for as long as the live profile says")
		revision := s.revise(func(*tenancyv1.TenantProfileSpec) {})
		Expect(s.revise(func(spec *tenancyv1.TenantProfileSpec) { spec.Access.MaxDuration.Duration = 20 * time.Minute })).To(Equal(revision))
		expire := `sed -i.old 's/"expirationTimestamp":"[0-9]*/"expirationTimestamp":"2001/' ` + cached[0]
		Expect(run(expire + " && kubectl get configmap mine")).Error().NotTo(HaveOccurred())
		Expect(requests()).To(ContainElement(WithTransform(func(r tenancyv1.TenantAccessRequest) (time.Time, error) {
			chain, err := certutil.ParseCertsPEM([]byte(r.Status.Certificate))
			return chain[0].NotAfter, err
		}, BeTemporally("~", time.Now().Add(20*time.Minute), 2*time.Minute))))
		Expect(management.Kubectl(ctx, "get", "tenantaccessrequests", "-n", s.namespace, "-o", "yaml")).NotTo(ContainSubstring("PRIVATE KEY"))
		left := &certificatesv1.CertificateSigningRequestList{}
		Expect(cluster.Client.List(ctx, left)).To(Succeed())
		Expect(left.Items).To(BeEmpty())

		By("logging in again from that context, into a file of its own")
		Expect(run("tenantry login shop --role viewer --out-file shop.kubeconfig -n " + s.namespace)).To(ContainSubstring("role viewer"))
		Expect(run("KUBECONFIG=shop.kubeconfig kubectl auth whoami")).To(ContainSubstring("tenantry:viewers"))

		Expect(admin.Delete(ctx, binding)).To(Succeed())
		Eventually(func() string {
			output, _ := run(expire + " && kubectl get configmap mine")
			return output
		}).Should(ContainSubstring("you may not log in"))
	})

	It("lets a viewer read, and neither write nor read Secrets, whatever the group was bound to", func(ctx context.Context) {
		binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: "tenantry:viewers"}}
		Expect(client.IgnoreNotFound(cluster.Client.Delete(ctx, binding))).To(Succeed())
		binding.RoleRef = rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"}
		Expect(cluster.Client.Create(ctx, binding)).To(Succeed())

		run, _, _ := as(ctx, "tenantry-login-viewer")
		Expect(run("tenantry login shop -n " + s.namespace)).To(ContainSubstring("with the role viewer"))
		Eventually(run).WithArguments("kubectl get services -A").Should(ContainSubstring("kubernetes"))
		for command, refusal := range map[string]string{
			"kubectl get secrets":                                `"tenantry:member" cannot list`,
			"kubectl create configmap other":                     `"tenantry:member" cannot create`,
			"tenantry login shop --role admin -n " + s.namespace: "needs the verb admin",
		} {
			output, err := run(command)
			Expect(err).To(HaveOccurred())
			Expect(output).To(ContainSubstring(refusal))
		}
	})

	It("is refused for another's name, group or cluster, a weak key and a changed request", func(ctx context.Context) {
		_, member := bindGroup(ctx, s.namespace, "team", "tenantry-tenant")
		Expect(member.Create(ctx, accessRequest(tenant, "admin", tenancyv1.AccessRoleAdmin))).To(MatchError(ContainSubstring("CN=tenantry:member")))

		asViewer := accessRequest(tenant, "member", tenancyv1.AccessRoleAdmin)
		asViewer.Spec.Role = tenancyv1.AccessRoleViewer
		Expect(member.Create(ctx, asViewer)).To(MatchError(ContainSubstring("O=tenantry:viewers")))

		weak := accessRequest(tenant, "member", tenancyv1.AccessRoleAdmin)
		key := current(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 1024) })
		weak.Spec.CertificateRequest = string(current(func() ([]byte, error) {
			return certutil.MakeCSR(key, &pkix.Name{CommonName: "tenantry:member", Organization: []string{"tenantry:admins"}}, nil, nil)
		}))
		Expect(member.Create(ctx, weak)).To(MatchError(ContainSubstring("spec.certificateRequest: Invalid value: its key must be")))

		lasting := accessRequest(tenant, "member", tenancyv1.AccessRoleAdmin)
		lasting.Finalizers = []string{"example.com/keep"}
		Expect(member.Create(ctx, lasting)).To(MatchError(ContainSubstring("metadata.finalizers")))

		By("asking from a namespace of one's own, or in the other's")
		elsewhere := accessRequest(tenant, "member", tenancyv1.AccessRoleAdmin)
		elsewhere.Namespace = newNamespace(ctx)
		Expect(member.Create(ctx, elsewhere)).To(MatchError(ContainSubstring("is forbidden")))
		_, stranger := bindGroup(ctx, elsewhere.Namespace, "strangers", "tenantry-tenant")
		Expect(stranger.Create(ctx, elsewhere)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, elsewhere)).Should(beUnsigned(tenancyv1.ReasonLoginNotOffered, "has no TenantCluster shop"))

		stored := accessRequest(tenant, "member", tenancyv1.AccessRoleViewer)
		Expect(member.Create(ctx, stored)).To(Succeed())
		Expect(s.patch(stored, "spec: {role: Admin}")).To(MatchError(ContainSubstring("cannot change")))

		By("having it answered again with another's proof")
		Eventually(fixtures.Live(ctx, admin, stored)).Should(HaveField("Status.Certificate", Not(BeEmpty())))
		Expect(s.patch(stored, "metadata: {annotations: {"+tenancyv1.AdmittedAnnotation+": '"+elsewhere.Annotations[tenancyv1.AdmittedAnnotation]+"'}}")).To(Succeed())
		Expect(admin.Status().Patch(ctx, stored, client.RawPatch(types.MergePatchType, []byte(`{"status": null}`)))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, stored)).Should(beUnsigned(tenancyv1.ReasonNotAdmitted, "not admitted"))
	})

	It("is not signed under a profile without access, nor for a Cluster that Tenantry does not manage", func(ctx context.Context) {
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).To(Succeed())
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		s.expectGone(tenant)
		Eventually(s.live(create(ctx, s.tenant("shop").Build()))).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
		Eventually(fixtures.Live(ctx, admin, create(ctx, accessRequest(tenant, "admin", tenancyv1.AccessRoleAdmin)))).
			Should(beUnsigned(tenancyv1.ReasonClusterUnreachable, "no Cluster that Tenantry manages"))

		s.revise(func(spec *tenancyv1.TenantProfileSpec) { spec.Access = nil })
		Expect(s.tenantry("login", "shop").Err).To(ContainSubstring("offers no login"))
	})

	It("says so where the signer never answers", func(ctx context.Context) {
		Expect(cluster.Process("kube-controller-manager").Stop()).To(Succeed())
		Expect(s.tenantry("login", "shop").Err).To(ContainSubstring("its control plane signed no client certificate within 5s"))
	})
})

var _ = It("Requests for a login are bounded, count only if the webhook admitted them, and go after a kill", Serial, Label("workload", "self-service"), func(ctx context.Context) {
	s := newScene(ctx, fixtures.Profile())
	tenant := s.running(s.tenant("shop"))
	crowded := fixtures.Tenant(newNamespace(ctx), "shop", s.profile.Name).Build()
	for range access.MaxRequests {
		create(ctx, accessRequest(crowded, "admin", tenancyv1.AccessRoleViewer))
	}
	Expect(admin.Create(ctx, accessRequest(crowded, "admin", tenancyv1.AccessRoleViewer))).To(MatchError(ContainSubstring("may have no more")))

	// A dry run gets a real proof, as anyone would who can reach the webhook's port.
	proved := accessRequest(tenant, "admin", tenancyv1.AccessRoleAdmin)
	Expect(admin.Create(ctx, proved, client.DryRunAll)).To(Succeed())
	Expect(proved.Annotations).To(HaveKey(tenancyv1.AdmittedAnnotation))
	storeUnchecked := func() *tenancyv1.TenantAccessRequest {
		GinkgoHelper()
		Eventually(func() error {
			return admin.Create(ctx, accessRequest(tenant, "another", tenancyv1.AccessRoleAdmin), client.DryRunAll)
		}).Should(Succeed())
		return create(ctx, &tenancyv1.TenantAccessRequest{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, GenerateName: "login-", Annotations: proved.Annotations}, Spec: proved.Spec})
	}
	configuration := current(fixtures.Live(ctx, admin, &registrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "tenantry-mutating-webhook-configuration"}}))
	installed := configuration.DeepCopy()
	installed.ResourceVersion = ""
	DeferCleanup(func(ctx context.Context) {
		Expect(client.IgnoreAlreadyExists(admin.Create(ctx, installed))).To(Succeed())
	})

	By("storing the proved request while the webhook is left out")
	configuration.Webhooks = nil
	Expect(admin.Update(ctx, configuration)).To(Succeed())
	forged := storeUnchecked()
	Eventually(fixtures.Live(ctx, admin, forged)).Should(beUnsigned(tenancyv1.ReasonNotAdmitted, "not installed"))

	By("storing it while Tenantry is not installed, as in clusterctl upgrade")
	Expect(management.Manager.Kill()).To(Succeed())
	Expect(admin.Delete(ctx, configuration)).To(Succeed())
	replayed := storeUnchecked()
	create(ctx, installed.DeepCopy())
	management.Manager.Args = []string{"--leader-elect=false"} // The request could expire before the killed leader's Lease does.
	Expect(management.Manager.Start(ctx)).To(Succeed())
	Eventually(fixtures.Live(ctx, admin, replayed)).Should(beUnsigned(tenancyv1.ReasonNotAdmitted, "not installed"))

	for _, namespace := range []string{crowded.Namespace, s.namespace} {
		Eventually(management.Kubectl).WithArguments(ctx, "get", "tenantaccessrequests", "-o", "name", "-n", namespace).
			WithTimeout(2 * time.Minute).WithPolling(2 * time.Second).Should(BeEmpty())
	}
})
