package integration

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

const raceWriters, raceRoom = 8, 5

// growthAttempt is one way to ask that an empty pool have one machine.
type growthAttempt func(context.Context, *clusterv1.MachineDeployment) error

func growForReal(ctx context.Context, md *clusterv1.MachineDeployment) error {
	return fixtures.Scale(ctx, admin, md, 1)
}

func growDryRun(ctx context.Context, md *clusterv1.MachineDeployment) error {
	return fixtures.Scale(ctx, admin, md, 1, client.DryRunAll)
}

// growInVain is refused by Cluster API's webhook, which the API server calls at the same time as Tenantry's.
func growInVain(ctx context.Context, md *clusterv1.MachineDeployment) error {
	return admin.Patch(ctx, md.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":1,"template":{"spec":{"version":"vNone"}}}}`)))
}

// newRacetrack has an empty pool for each writer, and room for some of them.
func newRacetrack(ctx context.Context) *limited {
	GinkgoHelper()
	var pools []tenancyv1.Pool
	for i := range raceWriters {
		pools = append(pools, poolBetween(fmt.Sprint("p", i), 0, 1))
	}
	return newLimited(ctx, 1+raceRoom, pools...)
}

// race makes the attempts at once, each on its own pool. It returns their errors and the machines that were won, and
// empties the pools again. Nothing shrinks before they are counted, so the count is the highest of the round.
func (l *limited) race(ctx context.Context, attempts []growthAttempt, afterFirstAnswer func()) (errs []error, won int) {
	GinkgoHelper()
	var writers sync.WaitGroup
	errs, once := make([]error, len(attempts)), sync.OnceFunc(afterFirstAnswer)
	for i, attempt := range attempts {
		writers.Go(func() {
			defer GinkgoRecover()
			errs[i] = attempt(ctx, l.pools[fmt.Sprint("p", i)])
			once()
		})
	}
	writers.Wait()

	pools, err := fixtures.MachineDeployments(ctx, admin, l.tenant)()
	Expect(err).NotTo(HaveOccurred())
	for _, md := range pools {
		if won += int(*md.Spec.Replicas); *md.Spec.Replicas > 0 {
			writers.Go(func() {
				defer GinkgoRecover()
				Expect(fixtures.Scale(ctx, admin, &md, 0)).To(Succeed())
			})
		}
	}
	writers.Wait()
	return errs, won
}

// touch moves a pool on, as any write of its status would, which closes the reservation of a request that failed.
func (l *limited) touch(ctx context.Context, pool int) {
	GinkgoHelper()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"example.com/touched":%q}}}`, fixtures.UniqueName("at"))
	Expect(admin.Patch(ctx, l.pools[fmt.Sprint("p", pool)].DeepCopy(), client.RawPatch(types.MergePatchType, patch))).To(Succeed())
}

var _ = Describe("Node limits: races through two managers", Serial, Ordered, func() {
	var l, abandoned *limited
	var second *localcluster.Manager
	allForReal := func() []growthAttempt {
		attempts := make([]growthAttempt, raceWriters)
		for i := range attempts {
			attempts[i] = growForReal
		}
		return attempts
	}

	BeforeAll(func(ctx context.Context) {
		l, abandoned = newRacetrack(ctx), newLimited(ctx, 2, poolBetween("a", 0, 1), poolBetween("b", 0, 1))
		// From here on only the webhooks matter, and writing a status after every move would slow the rounds down.
		const noCluster = "--watch-filter=none"
		management.Manager.Args = []string{noCluster}
		Expect(management.Manager.Restart(ctx)).To(Succeed())
		var err error
		second, err = management.AddManager(ctx, "second", noCluster)
		Expect(err).NotTo(HaveOccurred())
	})

	It("reserve nothing for a dry run, and keep the room of a request that may still succeed", func(ctx context.Context) {
		Expect(growDryRun(ctx, abandoned.pools["a"])).To(Succeed())
		Expect(growDryRun(ctx, abandoned.pools["b"])).To(Succeed())
		Expect(growInVain(ctx, abandoned.pools["a"])).To(beRefusedSaying("spec.template.spec.version"))
		Expect(growForReal(ctx, abandoned.pools["b"])).To(beRefusedSaying("allows 2"))
	})

	It("never pass the limit in 500 rounds, and give out all the room that is free", func(ctx context.Context) {
		random, before := rand.New(rand.NewPCG(1, 0)), management.Manager.Admissions()
		var restart sync.WaitGroup
		DeferCleanup(restart.Wait)
		var cutOff int
		for round := range 500 {
			attempts, meanwhile, undisturbed := allForReal(), func() {}, true
			odd := random.IntN(raceWriters)
			// A kill may come after the manager has answered, so there are more until one has met a request.
			kill := round%200 == 100 || (cutOff == 0 && round > 300 && round%20 == 0)
			switch {
			case kill:
				restart.Wait()
				undisturbed, meanwhile = false, func() { Expect(second.Kill()).To(Succeed()) }
			case round%4 == 1:
				attempts[odd], attempts[(odd+3)%raceWriters] = growDryRun, growDryRun
			case round%4 == 2:
				undisturbed, attempts[odd] = false, growInVain
			}

			errs, won := l.race(ctx, attempts, meanwhile)
			Expect(won).To(BeNumerically("<=", raceRoom), "round %d passed the limit", round)
			if undisturbed {
				Expect(won).To(Equal(raceRoom), "round %d left room unused: %v", round, errs)
			}
			for i, err := range errs {
				if err != nil && strings.Contains(err.Error(), "failed calling webhook") {
					cutOff++
					l.touch(ctx, i)
				}
			}
			switch {
			case kill:
				restart.Go(func() {
					defer GinkgoRecover()
					Expect(second.Start(ctx)).To(Succeed())
				})
			case !undisturbed:
				l.touch(ctx, odd)
			}
		}
		restart.Wait()
		AddReportEntry("admissions", fmt.Sprintf("first %d, second %d, cut off %d", management.Manager.Admissions()-before, second.Admissions(), cutOff))
		Expect(cutOff).To(BeNumerically(">", 0), "no kill met a request")
		Expect(min(management.Manager.Admissions()-before, second.Admissions())).To(BeNumerically(">", 500), "one manager had hardly a part in it")
	})

	It("give back the room of a failed request once no request can last so long", func(ctx context.Context) {
		Eventually(growForReal, "80s", "1s").WithArguments(ctx, abandoned.pools["b"]).Should(Succeed())
	})

	It("pass the limit if the managers share no reservations", func(ctx context.Context) {
		elsewhere := metav1.ObjectMeta{Namespace: newNamespace(ctx), Name: "leases"}
		create(ctx, &rbacv1.Role{ObjectMeta: elsewhere, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"coordination.k8s.io"}, Resources: []string{"leases"}, Verbs: []string{"*"}},
		}})
		create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: elsewhere, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: elsewhere.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "tenantry-system", Name: "tenantry-manager"}},
		})
		second.Env = []string{"POD_NAMESPACE=" + elsewhere.Namespace}
		Expect(second.Restart(ctx)).To(Succeed())

		Eventually(func() int {
			_, won := l.race(ctx, allForReal(), func() {})
			return won
		}).WithPolling(0).Should(BeNumerically(">", raceRoom))
	})
})
