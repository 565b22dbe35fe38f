package integration

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

var _ = Describe("The manual's way out of RevisionNotFound", func() {
	var (
		profile, inGit *tenancyv1.TenantProfile
		tenant         *tenancyv1.TenantCluster
		pool           *clusterv1.MachineDeployment
		lost           string
	)

	BeforeEach(func(ctx context.Context) {
		namespace := newNamespace(ctx)
		startStandIn(management, namespace)
		profile = create(ctx, fixtures.Profile().Build())
		inGit = profile.DeepCopy()
		tenant = create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Pool("web", 1).Build())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
			p.Spec.Rollout.MaxConcurrentClusters = new(int32(0))
			p.Spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["true"]}}}`)
		})).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse))
		Eventually(fixtures.Live(ctx, admin, profile)).Should(HaveField("Status.ObservedGeneration", profile.Generation))
		live, err := fixtures.Live(ctx, admin, tenant)()
		Expect(err).NotTo(HaveOccurred())
		lost = live.Status.Revision
		pool, err = fixtures.Pool(ctx, admin, tenant, "web")()
		Expect(err).NotTo(HaveOccurred())

		Expect(admin.Delete(ctx, &tenancyv1.TenantProfileRevision{ObjectMeta: metav1.ObjectMeta{Name: lost}})).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonRevisionNotFound, fixtures.WithMessage(lost)))
	})

	It("brings the revision back from the old profile, and replaces no machine", func(ctx context.Context) {
		from := func(spec tenancyv1.TenantProfileSpec) *tenancyv1.TenantProfileRevision {
			spec.NamespaceSelector, spec.ClusterNames, spec.Limits, spec.Rollout = nil, "", tenancyv1.ProfileLimits{}, tenancyv1.ProfileRollout{}
			spec.Access = nil
			return &tenancyv1.TenantProfileRevision{ObjectMeta: metav1.ObjectMeta{Name: lost, Labels: map[string]string{tenancyv1.ProfileLabel: profile.Name}}, Spec: spec}
		}
		Expect(admin.Create(ctx, from(profile.Spec))).To(MatchError(ContainSubstring("hash of its spec")))
		create(ctx, from(inGit.Spec))
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", lost)))
		Expect(fixtures.Live(ctx, admin, pool)()).To(HaveField("Generation", pool.Generation))
	})

	It("puts the cluster on the present revision", func(ctx context.Context) {
		_, section, _ := strings.Cut(manual.Text("docs/reference/troubleshooting.md"), "### RevisionNotFound")
		_, commands, _ := strings.Cut(section, "```sh\n")
		commands, _, _ = strings.Cut(commands, "```")
		kubectl, err := programs.Kubectl.Path()
		Expect(err).NotTo(HaveOccurred())
		shell := exec.CommandContext(ctx, "sh", "-ec", strings.NewReplacer("team-a", tenant.Namespace, " dev ", " "+profile.Name+" ").Replace(commands))
		shell.Env = []string{"KUBECONFIG=" + management.Kubeconfig, "HOME=" + GinkgoT().TempDir(), "PATH=" + filepath.Dir(kubectl) + ":" + os.Getenv("PATH")}
		shell.Stderr = GinkgoWriter
		Expect(shell.Run()).To(Succeed())

		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionTrue)))
		Expect(fixtures.Live(ctx, admin, pool)()).NotTo(HaveField("Spec.Template.Spec.Bootstrap", pool.Spec.Template.Spec.Bootstrap))
	})
})
