package upgrade

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("A rolling update from the release", Ordered, func() {
	const limit = 3
	var (
		cluster       *localcluster.Cluster
		raced, team   string
		race          *fixtures.Race
		profile       *tenancyv1.TenantProfile
		tenant        *tenancyv1.TenantCluster
		firstRevision string
	)
	source := func(mode string) *corev1.ConfigMap {
		return fixtures.ManifestConfigMap(team, "cni", "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: cni}, data: {mode: "+mode+"}}")
	}
	revisions := func(ctx context.Context) ([]tenancyv1.TenantProfileRevision, error) {
		list := &tenancyv1.TenantProfileRevisionList{}
		err := cluster.Client.List(ctx, list, client.MatchingLabels{tenancyv1.ProfileLabel: profile.Name})
		return list.Items, err
	}
	secrets := func(ctx context.Context) ([]corev1.Secret, error) {
		list := &corev1.SecretList{}
		err := cluster.Client.List(ctx, list, client.InNamespace(team))
		return list.Items, err
	}

	BeforeAll(func(ctx context.Context) {
		options := localcluster.WithoutMachines()
		options.Progress = GinkgoWriter
		options.Source = released.Source
		options.ManagerPath = released.Manager
		var err error
		cluster, err = localcluster.Start(ctx, options)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)

		raced = suite.Namespace(ctx, cluster)
		limited := fixtures.Profile().Limit(limit).Build()
		Expect(cluster.Client.Create(ctx, limited)).To(Succeed())
		Expect(cluster.Client.Create(ctx, fixtures.Tenant(raced, "shop", limited.Name).Build())).To(Succeed())
		race, err = fixtures.NewRace(ctx, cluster.Client, raced, "shop")
		Expect(err).NotTo(HaveOccurred())

		team = suite.Namespace(ctx, cluster)
		profile = fixtures.Profile().Addons(team, `[{name: cni, manifests: [{configMap: {namespace: PLATFORM, name: cni}}]}]`).Build()
		tenant = fixtures.Tenant(team, "blog", profile.Name).Build()
		for _, object := range []client.Object{source("first"), profile, tenant} {
			Expect(cluster.Client.Create(ctx, object)).To(Succeed())
		}
		Eventually(secrets).WithArguments(ctx).Should(HaveLen(1))
		stored, err := revisions(ctx)
		Expect(stored, err).To(ConsistOf(HaveField("Sources", BeEmpty())))
		firstRevision = stored[0].Name
	})

	It("never lets a race pass the limit, though the old manager is killed as soon as the new one is ready", func(ctx context.Context) {
		var namespaceAtHandOver *corev1.Namespace
		update := func() error {
			if _, err := cluster.BeginRollingUpdate(ctx, current); err != nil {
				return err
			}
			var err error
			namespaceAtHandOver, err = fixtures.Live(ctx, cluster.Client, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: raced}})()
			if err != nil {
				return err
			}
			return cluster.Manager.Kill()
		}
		round := func() int {
			GinkgoHelper()
			nodes, err := race.Round(ctx)
			Expect(nodes, err).To(BeNumerically("<=", limit))
			return nodes
		}
		rounds := func(count int) (nodes []int) {
			for range count {
				nodes = append(nodes, round())
			}
			return nodes
		}

		Expect(rounds(fixtures.RaceRounds() / 2)).To(ContainElement(limit))
		updated := make(chan error, 1)
		go func() { updated <- update() }()
		during := 0
		for ; len(updated) == 0; during++ {
			round()
		}
		Expect(<-updated).To(Succeed())
		Expect(namespaceAtHandOver.Labels).To(HaveKey(tenancyv1.ManagedLabel))
		Expect(rounds(fixtures.RaceRounds() / 2)).To(ContainElement(limit))
		AddReportEntry("rounds during the update", during)
	})

	It("makes no revision of a profile with no scope, and pins its sources from their first change", func(ctx context.Context) {
		Eventually(fixtures.Live(ctx, cluster.Client, profile)).Should(HaveField("Annotations", HaveKey(tenancyv1.DeferredRevisionAnnotation)))

		By("raising the limit, which shows that the cluster has been reconciled")
		Expect(fixtures.Edit(ctx, cluster.Client, profile, func(p *tenancyv1.TenantProfile) { p.Spec.Limits.MaxNodesTotal = new(int32(21)) })).To(Succeed())
		Eventually(fixtures.Live(ctx, cluster.Client, profile)).Should(HaveField("Status.ObservedGeneration", profile.Generation))
		Eventually(fixtures.Live(ctx, cluster.Client, tenant)).Should(And(
			HaveField("Status.Nodes.Limit", HaveValue(BeEquivalentTo(21))), HaveField("Status.Revision", firstRevision)))
		Expect(revisions(ctx)).To(HaveLen(1))
		Expect(secrets(ctx)).To(HaveLen(1))

		By("changing the source, of which the cluster then keeps a copy")
		Expect(cluster.Client.Update(ctx, source("second"))).To(Succeed())
		Eventually(revisions).WithArguments(ctx).Should(ConsistOf(HaveField("Name", firstRevision), HaveField("Sources", HaveLen(1))))
		Eventually(secrets).WithArguments(ctx).Should(And(HaveLen(2), HaveEach(HaveField("Data", ContainElement(ContainSubstring("second"))))))
		Eventually(fixtures.Live(ctx, cluster.Client, profile)).ShouldNot(HaveField("Annotations", HaveKey(tenancyv1.DeferredRevisionAnnotation)))
	})
})
