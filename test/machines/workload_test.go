package machines

import (
	"context"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("inside a workload cluster", Label("workload"), Ordered, func() {
	var (
		tenant  *tenancyv1.TenantCluster
		cluster workload
	)
	BeforeAll(func(ctx context.Context) {
		tenant = create(ctx, newTenant(newNamespace(ctx), "shop", create(ctx, copyOfShipped(ctx))).Pool("web", 1).Build())
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
		cluster = connect(ctx, tenant)
	})

	It("a login works with kubectl, under the person's name", func(ctx context.Context) {
		home := GinkgoT().TempDir()
		kubeconfig := suite.Write(suite.Read(mgmt.GetKubeconfigPath()), home, "kubeconfig")
		run := func(program string, args ...string) string {
			GinkgoHelper()
			command := exec.CommandContext(ctx, program, args...)
			command.Env = []string{"HOME=" + home, clientcmd.RecommendedConfigPathEnvVar + "=" + kubeconfig}
			return suite.Output(command)
		}
		tenantry, kubectl := must(programs.CLI(ctx)), must(programs.Kubectl.Path())
		run(tenantry, "login", tenant.Name, "-n", tenant.Namespace)
		Expect(run(kubectl, "auth", "whoami")).To(And(ContainSubstring("tenantry:kubernetes-admin"), ContainSubstring("tenantry:admins")))
		Expect(run(kubectl, "get", "nodes")).To(ContainSubstring(nodeOf(ctx, tenant, "web")))
	})

	It("a budget and a webhook are named before a machine goes, and forcing the sleep shows that the cluster does not wake", func(ctx context.Context) {
		cluster.openShop(ctx)
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "server"}}
		Expect(fixtures.Edit(ctx, cluster, budget, func(b *policyv1.PodDisruptionBudget) { b.Spec.MinAvailable = new(intstr.FromInt32(2)) })).To(Succeed())
		Eventually(ctx, fixtures.Live(ctx, cluster, budget)).Should(HaveField("Status.DesiredHealthy", int32(2)))
		// The shop's server runs on the worker. Nothing creates a Node while it does, so it is never asked.
		webhook := &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "policy"}, Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "nodes.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone), TimeoutSeconds: new(int32(1)),
			ClientConfig: registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Namespace: metav1.NamespaceDefault, Name: "server", Port: new(int32(80))}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"nodes"}},
			}},
		}}}
		Expect(cluster.Create(ctx, webhook)).To(Succeed())

		worker := nodeOf(ctx, tenant, "web")
		Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
		Eventually(ctx, live(ctx, tenant)).Should(And(fixtures.BeStalled(tenancyv1.ReasonHibernationRefused),
			fixtures.HaveCondition(tenancyv1.DrainableCondition, metav1.ConditionFalse, fixtures.WithMessage("nodes.example.com"), fixtures.WithMessage("default/server"))))
		Expect(machines(ctx, tenant)()).To(And(allReady(2), ContainElement(HaveField("Status.NodeRef.Name", worker))))

		Expect(cluster.Delete(ctx, budget)).To(Succeed())
		edit(ctx, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Hibernation.Force = true })
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeHibernated())
		Expect(fixtures.SetAsleep(ctx, admin, tenant, false)).To(Succeed())
		Eventually(ctx, func() (string, error) {
			pool := must(fixtures.Pool(ctx, admin, tenant, "web")())
			found, err := machines(ctx, tenant, client.MatchingLabels{clusterv1.MachineDeploymentNameLabel: pool.Name})()
			if len(found) == 0 {
				return "", err
			}
			log, _ := exec.CommandContext(ctx, "docker", "exec", found[0].Name, "journalctl", "-u", "kubelet").Output() // The container may be yet to start.
			return string(log), err
		}).Should(MatchRegexp(`Unable to register node.*failed calling webhook \\?"nodes.example.com`))
		Consistently(ctx, cluster.nodes(ctx)).WithTimeout(10 * time.Second).Should(HaveLen(1))

		Expect(cluster.Delete(ctx, webhook)).To(Succeed())
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeAwake())
	})
})
