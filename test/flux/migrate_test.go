package flux

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = DescribeTable("The manual's migration from ClusterClass moves a fleet with the same Clusters and Machines,", func(ctx context.Context, removesFilesFirst bool) {
	useFullStack(ctx)
	admin := management.Client
	repository, kustomization := followRepository(ctx, "./")
	terminal := suite.NewTerminal(ctx, management, suite.Namespace(ctx, management))
	shell := func(command string) string {
		GinkgoHelper()
		out, err := terminal.Run(ctx, manual.RoleNone, command)
		Expect(err).NotTo(HaveOccurred(), out)
		return out
	}
	// sync has Flux apply what was last pushed, and returns its revision.
	remote := GinkgoT().TempDir()
	sync := func() string {
		archive := filepath.Join(GinkgoT().TempDir(), "fleet.tar.gz")
		shell("git -C " + remote + " archive -o " + archive + " main")
		return publish(ctx, repository, suite.Read(archive))
	}
	awaitApplied := func(revision string) {
		GinkgoHelper()
		Eventually(fixtures.Live(ctx, admin, kustomization)).Should(fixtures.HaveCondition("Ready", metav1.ConditionTrue, fixtures.WithMessage(revision)))
	}
	// follow runs the one command of the page that has the text.
	follow := func(text string) (string, error) {
		GinkgoHelper()
		commands := slices.DeleteFunc(slices.Concat(manual.Blocks("docs/tasks/migrate.md")...), func(c manual.Command) bool { return !strings.Contains(c.Text, text) })
		Expect(commands).To(HaveLen(1))
		return terminal.Run(ctx, commands[0].Role, commands[0].Text)
	}
	// uids are those of all Clusters and Machines that are not being deleted.
	uids := func() map[string]types.UID {
		found := map[string]types.UID{}
		for _, kind := range []string{"Cluster", "Machine"} {
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(kind + "List"))
			Expect(admin.List(ctx, list)).To(Succeed())
			for _, object := range list.Items {
				if object.DeletionTimestamp == nil {
					found[kind+" "+object.Namespace+"/"+object.Name] = object.UID
				}
			}
		}
		return found
	}
	moving := []*tenancyv1.TenantCluster{
		fixtures.Tenant("team-a", "shop", "").Build(), fixtures.Tenant("team-b", "bank", "").Build(), fixtures.Tenant("team-b", "shop", "").Build(),
	}
	staying := fixtures.Tenant("team-b", "manual", "").Build()

	By("running the fleet from Git")
	Expect(os.CopyFS(terminal.Dir, os.DirFS(filepath.Join("testdata", "repository")))).To(Succeed())
	shell("git init -q --bare " + remote + " && git init -q -b main && git config user.name test && git config user.email test@example.com && " +
		"git remote add origin " + remote + " && git add platform && git commit -m classes && git push -u origin main")
	awaitApplied(sync())
	shell("git add old-clusters && git commit -m clusters && git push")
	awaitApplied(sync())
	Eventually(uids).Should(HaveLen(12))
	for _, tenant := range append(moving, staying) {
		Eventually(fixtures.Live(ctx, admin, fixtures.ClusterFor(tenant))).Should(And(
			fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue), fixtures.HaveCondition(clusterv1.ClusterWorkerMachinesReadyCondition, metav1.ConditionTrue)))
	}
	before := uids()

	By("importing it")
	out, err := follow("tenantry import")
	Expect(err).To(MatchError("exit status 2"))
	Expect(out).To(And(MatchRegexp(`team-b +manual +.*OnDelete`), ContainSubstring("3 of 4 Clusters imported")))
	Expect(filepath.Glob(filepath.Join(terminal.Dir, "fleet", "profiles", "*"))).To(HaveLen(2))
	Expect(follow("git add")).Error().NotTo(HaveOccurred())
	awaitApplied(sync())
	for _, tenant := range moving {
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonAdoptionRefused))
	}

	removeOldFiles := func() string {
		shell("git mv old-clusters/manual.yaml platform/")
		Expect(follow("git rm")).Error().NotTo(HaveOccurred())
		return sync()
	}
	if removesFilesFirst {
		removeOldFiles()
		Eventually(fixtures.Live(ctx, admin, kustomization)).Should(fixtures.HaveCondition("Ready", metav1.ConditionFalse, fixtures.WithMessage("guards this Cluster")))
	}

	By("detaching it")
	Eventually(func() string { out, _ := follow("detach -A --dry-run"); return out }).Should(ContainSubstring("3 of 4 Clusters would be detached"))
	out, _ = follow("detach -A --yes")
	Expect(out).To(And(MatchRegexp(`team-b +manual +.*OnDelete`), ContainSubstring("3 of 4 Clusters detached")))
	for _, tenant := range moving {
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
	}
	shell("git commit --allow-empty -m again && git push")
	awaitApplied(sync())
	if !removesFilesFirst {
		awaitApplied(removeOldFiles())
	}
	Consistently(uids, "10s").Should(Equal(before))
	Expect(fixtures.Live(ctx, admin, fixtures.ClusterFor(staying))()).To(HaveField("Spec.Topology.ClassRef.Name", "legacy"))
	Expect(fixtures.Live(ctx, admin, fixtures.ClusterFor(moving[1]))()).To(And(HaveField("Spec.Topology", BeZero()), HaveField("Labels", HaveKeyWithValue("tier", "gold"))))

	By("taking one cluster back")
	Expect(follow("attach shop -n team-a --dry-run")).Error().NotTo(HaveOccurred())
	Expect(follow("attach shop -n team-a --yes")).Error().NotTo(HaveOccurred())
	shell("git rm fleet/clusters/team-a/shop.yaml && git commit -m back && git push")
	awaitApplied(sync())
	Consistently(uids, "10s").Should(Equal(before))
	Expect(fixtures.Live(ctx, admin, fixtures.ClusterFor(moving[0]))()).To(HaveField("Spec.Topology.ClassRef.Name", "named"))
},
	Entry("if the old files leave Git last", false),
	Entry("if they leave it before detach", true),
)
