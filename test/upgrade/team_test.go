package upgrade

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

const (
	teamPlatformFile = "testdata/last/platform.yaml"
	teamClustersFile = "testdata/last/clusters.yaml"
	teamNamespace    = "team-b"
	// teamPools and teamMachines count the team's MachineDeployments and Machines while nightly sleeps.
	teamPools    = 5
	teamMachines = 7
)

// teamFirstVersion gives the team's manifests as they were first applied. The edit to what they say now puts nightly
// to sleep, and starts a rollout in stages.
var teamFirstVersion = strings.NewReplacer("enabled: true", "enabled: false", "prepare --new", "prepare")

// team is a namespace that uses what the last release added.
type team struct {
	quota  *tenancyv1.TenantQuota
	staged *tenancyv1.TenantProfile
	// canary soaks and prod waits for it. nightly sleeps, and legacy was adopted.
	canary, prod, nightly, legacy *tenancyv1.TenantCluster
	// soakEnd is when the last release said that the soak would end.
	soakEnd metav1.Time
}

func newTeam() *team {
	return &team{
		quota:   fixtures.Quota(teamNamespace),
		staged:  &tenancyv1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "staged"}},
		canary:  fixtures.Tenant(teamNamespace, "canary", "staged").Build(),
		prod:    fixtures.Tenant(teamNamespace, "prod", "staged").Build(),
		nightly: fixtures.Tenant(teamNamespace, "nightly", "pinned").Build(),
		legacy:  fixtures.Tenant(teamNamespace, "legacy", "dev").Build(),
	}
}

// build has the running manager build the team's clusters, and leaves them as expectAsLeft finds them.
func (t *team) build(ctx context.Context) {
	GinkgoHelper()
	Expect(admin.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: teamNamespace}})).To(Succeed())
	plain := fixtures.PlainCluster(teamNamespace, t.legacy.Name)
	plain.Workers("legacy-md-0", 1)
	Expect(plain.Apply(ctx, admin, "helm")).To(Succeed())
	applyEarlier(ctx, teamPlatformFile, teamFirstVersion)
	Eventually(fixtures.Live(ctx, admin, plain.Cluster)).Should(fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue))
	applyEarlier(ctx, teamClustersFile, teamFirstVersion)

	By("scaling a pool, as its autoscaler would, to a size that only hibernation's record will hold")
	Eventually(func() error { return t.scaleBatch(ctx, 1) }).Should(Succeed())
	for tenant, nodes := range map[*tenancyv1.TenantCluster]int{t.canary: 2, t.prod: 2, t.nightly: 3, t.legacy: 2} {
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(readyWith(nodes))
	}

	By("putting one cluster to sleep, and rolling a change out to the first stage")
	kubectl(ctx, "apply", "-f", teamPlatformFile, "-f", teamClustersFile)
	Eventually(func(g Gomega) {
		profile, err := fixtures.Live(ctx, admin, t.staged)()
		g.Expect(profile, err).To(HaveField("Status.Stages", HaveExactElements(HaveField("State", tenancyv1.StageSoaking), HaveField("State", tenancyv1.StagePending))))
		t.soakEnd = profile.Status.Stages[0].SoakEndTime
	}).Should(Succeed())
	Expect(t.soakEnd.Time).To(BeTemporally("~", time.Now().Add(24*time.Hour), time.Hour))
	t.expectAsLeft(ctx)
}

// expectBuilt makes sure that the inventory has what the upgrade is meant to be tried on.
func (t *team) expectBuilt(all inventory) {
	GinkgoHelper()
	Expect(all.only(teamNamespace + "/Machine/")).To(HaveLen(teamMachines))
	for _, name := range []string{
		"TenantQuota/team", "Secret/canary-credentials", "ConfigMap/prod-settings", "Deployment/canary-autoscaler", "Role/canary-autoscaler",
		"Deployment/nightly-autoscaler", "MachineDeployment/legacy-md-0", "KubeadmControlPlane/legacy-masters", "ClusterResourceSetBinding/nightly",
	} {
		Expect(all).To(HaveKey(teamNamespace + "/" + name))
	}
}

func (t *team) expectAsLeft(ctx context.Context) {
	GinkgoHelper()
	Eventually(fixtures.Live(ctx, admin, t.canary)).Should(And(readyWith(2), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))
	Eventually(fixtures.Live(ctx, admin, t.prod)).Should(And(readyWith(2), HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting)))
	Eventually(fixtures.Live(ctx, admin, t.nightly)).Should(And(fixtures.BeHibernated(), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))
	Eventually(fixtures.Live(ctx, admin, t.legacy)).Should(And(readyWith(2), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))
	Eventually(fixtures.Live(ctx, admin, t.quota)).Should(And(fixtures.BeReady(), HaveField("Status.Summary", "nodes: 7/20, cpu: 14/18")))
	Eventually(fixtures.Live(ctx, admin, t.staged)).Should(HaveField("Status.Stages", ContainElement(And(
		HaveField("State", tenancyv1.StageSoaking), HaveField("SoakEndTime.Time", BeTemporally("==", t.soakEnd.Time))))))
}

// carryOn uses each of the last release's records.
func (t *team) carryOn(ctx context.Context) {
	GinkgoHelper()
	machines := func() sets.Set[string] {
		return sets.KeySet(takeInventory(ctx, admin).only(teamNamespace + "/Machine/"))
	}
	before := machines()

	By("waking the sleeper, which fills the quota")
	Expect(fixtures.SetAsleep(ctx, admin, t.nightly, false)).To(Succeed())
	By("shortening the soak to less than it has lasted")
	Expect(fixtures.Edit(ctx, admin, t.staged, func(p *tenancyv1.TenantProfile) {
		p.Spec.Rollout.Stages[0].Soak.Duration = time.Second
	})).To(Succeed())
	By("rotating the source of a copied Secret")
	source := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "platform", Name: "cloud-" + teamNamespace}}
	Expect(fixtures.Edit(ctx, admin, source, func(s *corev1.Secret) { s.Data["password"] = []byte("second") })).To(Succeed())

	Eventually(fixtures.Live(ctx, admin, t.nightly)).Should(And(fixtures.BeAwake(), readyWith(3)))
	Expect(fixtures.PoolSizes(ctx, admin, t.nightly)()).To(Equal(map[string]int32{"fixed": 1, "batch": 1}))
	Expect(t.scaleBatch(ctx, 2, client.DryRunAll)).To(MatchError(ContainSubstring("TenantQuota team-b/team allows 18 cpu")))

	copied := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: teamNamespace, Name: "canary-credentials"}}
	Eventually(fixtures.Live(ctx, admin, copied)).Should(HaveField("Data", source.Data))

	Eventually(fixtures.Live(ctx, admin, t.staged)).Should(HaveField("Status.Clusters", &tenancyv1.ClusterCounts{Total: 2, UpToDate: 2}))
	Eventually(fixtures.Live(ctx, admin, t.prod)).Should(readyWith(2))
	Eventually(func() []string { return sets.List(before.Difference(machines())) }).Should(ConsistOf(ContainSubstring("/prod-web-")))
}

func (t *team) scaleBatch(ctx context.Context, replicas int32, options ...client.SubResourcePatchOption) error {
	pool, err := fixtures.Pool(ctx, admin, t.nightly, "batch")()
	if err != nil {
		return err
	}
	return fixtures.Scale(ctx, admin, pool, replicas, options...)
}
