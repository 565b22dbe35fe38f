package upgrade

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

const (
	platformFile = "testdata/first/platform.yaml"
	clustersFile = "testdata/first/clusters.yaml"
	// drainHook keeps a Machine from being deleted, and so stops a rollout half-way.
	drainHook = clusterv1.PreDrainDeleteHookAnnotationPrefix + "/upgrade-test"
)

// firstVersion gives the manifests as they were first applied. The edit to what they say now leaves one pool above
// its autoscaling bounds, sets a surge with which Cluster API could not have created a pool, and starts a rollout.
var firstVersion = strings.NewReplacer(
	"autoscaling: {min: 0, max: 1}", "replicas: 2",
	"maxSurge: 2147483647", "maxSurge: 1",
	"startupDuration: 200ms", "startupDuration: 150ms",
)

var _ = Describe("A management cluster that is upgraded from the releases", Ordered, func() {
	var (
		options localcluster.Options
		before  inventory
		team    = newTeam()

		fleet   = &tenancyv1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "fleet"}}
		store   = fixtures.Tenant("team-a", "store", "fleet").Build()
		lab     = fixtures.Tenant("team-a", "lab", "lab").Build()
		rolling = fixtures.Tenant("team-3", "shop-124", "fleet").Build()
		waiting = fixtures.Tenant("team-46", "shop-667", "fleet").Build()
	)
	tenantry := func(ctx context.Context, program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = []string{"KUBECONFIG=" + management.Kubeconfig, "HOME=" + GinkgoT().TempDir()}
		return cmd
	}
	pools := func(ctx context.Context, tenant *tenancyv1.TenantCluster, pool string) func() ([]clusterv1.MachineDeployment, error) {
		return func() ([]clusterv1.MachineDeployment, error) {
			list := &clusterv1.MachineDeploymentList{}
			err := admin.List(ctx, list, client.InNamespace(tenant.Namespace), client.MatchingLabels{tenancyv1.PoolLabel: pool})
			return list.Items, err
		}
	}
	workers := func(ctx context.Context, tenant *tenancyv1.TenantCluster) func() ([]clusterv1.Machine, error) {
		return fixtures.Machines(ctx, admin, client.InNamespace(tenant.Namespace), client.HasLabels{tenancyv1.PoolLabel})
	}
	editWorkers := func(ctx context.Context, tenant *tenancyv1.TenantCluster, edit func(*clusterv1.Machine)) {
		GinkgoHelper()
		machines, err := workers(ctx, tenant)()
		Expect(err).NotTo(HaveOccurred())
		for _, machine := range machines {
			Expect(fixtures.Edit(ctx, admin, &machine, edit)).To(Succeed())
		}
	}
	changes := func(ctx context.Context) func() string {
		return func() string { return takeInventory(ctx, admin).changesSince(before) }
	}
	// takeOver installs a release's manifests and restarts only the manager, as make up does.
	takeOver := func(ctx context.Context, release programs.Release, args ...string) {
		GinkgoHelper()
		old, apiServer := management.Manager.PID(), management.APIServer.PID()
		options.Dir, options.Source, options.ManagerPath, options.ManagerArgs = management.Dir, release.Source, release.Manager, args
		upgraded, err := localcluster.Start(ctx, options)
		Expect(err).NotTo(HaveOccurred())
		management = upgraded
		findKinds(ctx)
		Expect(management.Manager.PID()).NotTo(BeElementOf(0, old))
		Expect(management.APIServer.PID()).To(Equal(apiServer))
	}
	expectMidRollout := func(ctx context.Context) {
		GinkgoHelper()
		Eventually(fixtures.Live(ctx, admin, store)).Should(And(readyWith(8), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))
		Eventually(fixtures.Live(ctx, admin, rolling)).Should(HaveField("Status.Rollout.State", tenancyv1.RolloutRolling))
		Eventually(fixtures.Live(ctx, admin, waiting)).Should(And(readyWith(2), HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting)))
	}

	BeforeAll(func(ctx context.Context) {
		format.MaxLength = 20_000
		options = localcluster.FullStack()
		options.Progress, options.DirectWebhook = GinkgoWriter, true
		options.Source, options.ManagerPath = first.Source, first.Manager
		// A cluster falls asleep only once its autoscaler's Deployment reports that it has no pod.
		options.Controllers = []string{"deployment"}
		var err error
		management, err = localcluster.Start(ctx, options)
		Expect(err).NotTo(HaveOccurred())
		admin = management.Client
		findKinds(ctx)
		DeferCleanup(func() {
			if dir := os.Getenv("TENANTRY_TEST_LOGS"); dir != "" {
				Expect(management.CopyLogs(dir)).To(Succeed())
			}
			Expect(management.Stop()).To(Succeed())
		})
	})

	JustAfterEach(func() {
		if CurrentSpecReport().Failed() && management != nil {
			GinkgoWriter.Printf("The manager's log ends:\n%s\n", management.LogTail(localcluster.ManagerName, 30))
		}
	})

	It("has clusters that the first release built, one in the middle of its turn and one waiting", func(ctx context.Context) {
		kubectl(ctx, "apply", "-f", filepath.Join(first.Source, "templates", "profile-dev.yaml"))
		for _, file := range []string{platformFile, clustersFile} {
			applyEarlier(ctx, file, firstVersion)
		}

		By("scaling the pools that have no replicas, as an autoscaler would")
		for pool, replicas := range map[string]int32{"free": 2, "elastic": 1} {
			var found []clusterv1.MachineDeployment
			Eventually(func() (_ []clusterv1.MachineDeployment, err error) {
				found, err = pools(ctx, store, pool)()
				return found, err
			}).ShouldNot(BeEmpty())
			Expect(fixtures.Scale(ctx, admin, &found[0], replicas)).To(Succeed())
		}
		for tenant, nodes := range map[*tenancyv1.TenantCluster]int{store: 8, rolling: 3, waiting: 2} {
			Eventually(fixtures.Live(ctx, admin, tenant)).Should(readyWith(nodes))
		}
		Eventually(fixtures.MachineUIDs(ctx, admin, lab)).Should(HaveLen(1))
		recordDelivery(ctx, admin, lab)

		By("starting a rollout whose first old Machine cannot drain")
		editWorkers(ctx, rolling, func(machine *clusterv1.Machine) { metav1.SetMetaDataAnnotation(&machine.ObjectMeta, drainHook, "") })
		kubectl(ctx, "apply", "-f", platformFile, "-f", clustersFile)
		Eventually(workers(ctx, rolling)).Should(And(HaveLen(3), ContainElement(HaveField("DeletionTimestamp", Not(BeNil())))))
		expectMidRollout(ctx)
		Expect(fixtures.Pool(ctx, admin, store, "outside")()).To(And(
			fixtures.HaveReplicas(2), HaveField("Annotations", HaveKeyWithValue(clusterv1.AutoscalerMaxSizeAnnotation, "1"))))

		before = settledInventory(ctx, admin)
		Expect(before.only("/Machine/")).To(HaveLen(15))
		Expect(before.only("team-a/Secret/lab-addon-database")).To(HaveLen(4))
		Expect(before.only("/ClusterResourceSetBinding/store", "/ClusterResourceSetBinding/shop")).To(HaveLen(3))
	})

	// This manager reconciles only the team's namespace, so the other clusters stay as the first release stored them.
	It("has a quota, a sleeping and an adopted cluster, a soak, resources and autoscalers, which the last release built", func(ctx context.Context) {
		takeOver(ctx, released, "--namespace="+teamNamespace)
		team.build(ctx)
		before = settledInventory(ctx, admin)
		team.expectBuilt(before)
	})

	It("is taken over as by make up: today's manifests are installed, and only the manager restarts", func(ctx context.Context) {
		takeOver(ctx, current)
	})

	It("keeps every Machine, count, name, spec, turn and soak, and delivers no add-on again", func(ctx context.Context) {
		By("waiting until the new manager has reconciled all eight clusters and is idle")
		Eventually(func(g Gomega) {
			metrics, err := management.Manager.Metrics(ctx)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(metrics.Sum("controller_runtime_reconcile_total", `controller="tenantcluster"`)).To(BeNumerically(">=", 8))
			g.Expect(metrics.Sum("controller_runtime_active_workers")).To(BeZero())
		}).MustPassRepeatedly(2).Should(Succeed())
		Consistently(changes(ctx)).Should(BeEmpty())
		expectMidRollout(ctx)
		team.expectAsLeft(ctx)
	})

	It("repairs drift in every pool, whatever values it has stored, and changes nothing else", func(ctx context.Context) {
		list := &clusterv1.MachineDeploymentList{}
		Expect(admin.List(ctx, list)).To(Succeed())
		Expect(list.Items).To(HaveLen(9 + teamPools))
		for _, md := range list.Items {
			Expect(fixtures.Edit(ctx, admin, &md, func(md *clusterv1.MachineDeployment) { delete(md.Spec.Template.Labels, tenancyv1.ShapeLabel) })).To(Succeed())
		}
		Eventually(changes(ctx)).Should(BeEmpty())
		expectMidRollout(ctx)
	})

	It("takes the old manifests again, client-side and server-side, and changes nothing", func(ctx context.Context) {
		for _, side := range []string{"--server-side=false", "--server-side=true"} {
			kubectl(ctx, "apply", side, "-f", platformFile, "-f", clustersFile, "-f", teamPlatformFile, "-f", teamClustersFile,
				"-f", filepath.Join(released.Source, "templates", "profile-dev.yaml"))
		}
		Consistently(changes(ctx)).Should(BeEmpty())
		team.expectAsLeft(ctx)
	})

	It("admits every profile that a release shipped", func(ctx context.Context) {
		for _, release := range []programs.Release{first, released} {
			files, err := filepath.Glob(filepath.Join(release.Source, "templates", "profile-*.yaml"))
			Expect(files, err).NotTo(BeEmpty())
			kubectl(ctx, "apply", "--dry-run=server", "-f", strings.Join(files, ","))
		}
	})

	It("finishes the rollout in order, and replaces only the Machines that were outdated", func(ctx context.Context) {
		outdated := sets.New[string]()
		for _, tenant := range []*tenancyv1.TenantCluster{rolling, waiting} {
			machines, err := workers(ctx, tenant)()
			Expect(err).NotTo(HaveOccurred())
			for _, machine := range machines {
				if _, hooked := machine.Annotations[drainHook]; hooked || tenant == waiting {
					outdated.Insert(machine.Namespace + "/Machine/" + machine.Name)
				}
			}
		}
		Expect(outdated).To(HaveLen(3))

		editWorkers(ctx, rolling, func(machine *clusterv1.Machine) { delete(machine.Annotations, drainHook) })
		Eventually(fixtures.Live(ctx, admin, waiting)).ShouldNot(HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting))
		Expect(workers(ctx, rolling)()).To(HaveLen(2), "the second turn began before the first had ended")
		Eventually(fixtures.Live(ctx, admin, fleet)).Should(HaveField("Status.Clusters", &tenancyv1.ClusterCounts{Total: 3, UpToDate: 3}))
		Eventually(fixtures.Live(ctx, admin, rolling)).Should(readyWith(3))
		Eventually(fixtures.Live(ctx, admin, waiting)).Should(readyWith(2))

		after := takeInventory(ctx, admin)
		Expect(sets.KeySet(before.only("/Machine/")).Difference(sets.KeySet(after))).To(Equal(outdated))
		Expect(after.only("/Machine/")).To(HaveLen(14 + teamMachines))
		untouched := []string{"team-a/", teamNamespace + "/", "/Secret/", "/ClusterResourceSet", "/KubeadmControlPlane/"}
		Expect(after.only(untouched...).changesSince(before.only(untouched...))).To(BeEmpty())
	})

	DescribeTable("runs the release's commands, with its command line and with today's",
		func(ctx context.Context, command, want string) {
			var outputs []string
			for _, program := range []string{released.CLI, current.CLI} {
				outputs = append(outputs, suite.Output(tenantry(ctx, program, strings.Fields(command)...)))
			}
			Expect(outputs).To(HaveEach(ContainSubstring(want)))
			if strings.HasSuffix(command, "-o json") {
				Expect(sets.List(jsonKeys(outputs[0]).Difference(jsonKeys(outputs[1])))).To(BeEmpty(), "today's JSON lacks keys")
			}
		},
		func(command, _ string) string { return command },
		Entry(nil, "describe store -n team-a", "NamespacedTenantProfile team-a/fleet"),
		Entry(nil, "describe store -n team-a -o json", `"outside"`),
		Entry(nil, "describe nightly -n team-b", "the cluster is hibernated"),
		Entry(nil, "rollout status staged", "Soaking"),
		Entry(nil, "autoscaler manifest store -n team-a --image registry.example.com/autoscaler:1", "--max-nodes-total=9"),
	)

	It("plans nothing for the old manifests but the turn that waits for the soak", func(ctx context.Context) {
		type change struct{ Machines []string }
		type cluster struct {
			Name    string
			Changes []change
		}
		plan := func(program string) []cluster {
			GinkgoHelper()
			cmd := tenantry(ctx, program, "plan", "-f", platformFile, "-f", clustersFile, "-f", teamPlatformFile, "-f", teamClustersFile, "-o", "json")
			cmd.Stderr = GinkgoWriter
			out, err := cmd.Output()
			Expect(cmd.ProcessState.ExitCode()).To(Equal(1), "something is to change: %v", err)
			var planned struct{ Clusters []cluster }
			Expect(json.Unmarshal(out, &planned)).To(Succeed())
			Expect(planned.Clusters).To(HaveLen(8))
			return planned.Clusters
		}
		waits := And(HaveField("Name", team.prod.Name), HaveField("Changes", ContainElement(HaveField("Machines", HaveLen(1)))))
		Expect(plan(current.CLI)).To(And(ContainElement(waits), HaveEach(Or(waits, HaveField("Changes", BeEmpty())))))

		By("asking the release, which would also remove the annotations that it does not know")
		keepsMachines := HaveField("Changes", Not(ContainElement(HaveField("Machines", Not(BeEmpty())))))
		Expect(plan(released.CLI)).To(HaveEach(Or(waits, keepsMachines)))
	})

	DescribeTable("refuses, when it is newly set, a value that the first release stored",
		func(ctx context.Context, field string, edit func(*tenancyv1.TenantCluster)) {
			Expect(fixtures.Edit(ctx, admin, store, edit, client.DryRunAll)).To(MatchError(ContainSubstring(field)))
		},
		Entry("the largest surge", "spec.workers[0].rollout.maxSurge", func(t *tenancyv1.TenantCluster) {
			t.Spec.Workers[0].Rollout.MaxSurge = t.Spec.Workers[1].Rollout.MaxSurge
		}),
		Entry("a line separator in an arg", "spec.controlPlane.apiServer.args[oidc-client-id]", func(t *tenancyv1.TenantCluster) {
			t.Spec.ControlPlane.APIServer.Args[0].Value = t.Spec.ControlPlane.APIServer.Args[1].Value
		}),
	)

	It("ends the soak, wakes the sleeper within the quota and follows a rotated Secret, and replaces only the outdated Machine", func(ctx context.Context) {
		team.carryOn(ctx)
	})

	It("admits edits of clusters whose stored values are now refused, and a new cluster from the release's manifests", func(ctx context.Context) {
		machines := takeInventory(ctx, admin).only("/Machine/")
		for _, tenant := range []*tenancyv1.TenantCluster{store, rolling, waiting} {
			Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
				t.Spec.Workers = append([]tenancyv1.Pool{{Name: "added", Replicas: new(int32(0))}}, t.Spec.Workers...)
			})).To(Succeed())
		}
		demo := filepath.Join(released.Source, "test", "demo")
		kubectl(ctx, "apply", "-f", filepath.Join(demo, "team-limit.yaml"), "-f", filepath.Join(demo, "shop.yaml"))

		Eventually(fixtures.Pool(ctx, admin, fixtures.Tenant("team-a", "shop", "dev").Build(), "web")).Should(fixtures.HaveReplicas(2))
		for _, tenant := range []*tenancyv1.TenantCluster{store, rolling, waiting} {
			Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
			Expect(pools(ctx, tenant, "added")()).To(HaveLen(1))
		}
		Expect(takeInventory(ctx, admin).only(sets.List(sets.KeySet(machines))...).changesSince(machines)).To(BeEmpty())
	})
})

func kubectl(ctx context.Context, args ...string) {
	GinkgoHelper()
	_, err := management.Kubectl(ctx, args...)
	Expect(err).NotTo(HaveOccurred())
}

// applyEarlier applies a file as it was before an edit.
func applyEarlier(ctx context.Context, file string, undo *strings.Replacer) {
	GinkgoHelper()
	kubectl(ctx, "apply", "-f", suite.Write([]byte(undo.Replace(string(suite.Read(file)))), GinkgoT().TempDir(), "first.yaml"))
}

func readyWith(nodes int) OmegaMatcher {
	return And(fixtures.BeReady(), HaveField("Status.Nodes", HaveValue(HaveField("Ready", BeEquivalentTo(nodes)))))
}

// jsonKeys are the paths of all keys in a JSON document. The items of a list share its path.
func jsonKeys(text string) sets.Set[string] {
	GinkgoHelper()
	var document any
	Expect(json.Unmarshal([]byte(text), &document)).To(Succeed())
	keys := sets.New[string]()
	var walk func(path string, value any)
	walk = func(path string, value any) {
		keys.Insert(path)
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				walk(path+"."+key, item)
			}
		case []any:
			for _, item := range value {
				walk(path, item)
			}
		}
	}
	walk("", document)
	return keys
}
