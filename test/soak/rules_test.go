package main

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

func TestSoak(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Soak")
}

func pool(name string, replicas int32, writer string) client.Object {
	return &clusterv1.MachineDeployment{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "team", Name: name, UID: types.UID(name), ResourceVersion: writer,
			Labels: map[string]string{clusterv1.ClusterNameLabel: "shop", tenancyv1.PoolLabel: name},
		},
		Spec: clusterv1.MachineDeploymentSpec{Replicas: &replicas},
	}
}

func shop(asleep bool) client.Object {
	return fixtures.Tenant("team", "shop", "dev").Pool("fixed", 2).AutoscaledPool("auto", 1, 5).FreePool("free").
		With(func(spec *tenancyv1.TenantClusterSpec) { spec.Hibernation.Enabled = asleep }).Build()
}

// renamed is the shop with a pool that has no count in place of its fixed one.
func renamed() client.Object {
	return fixtures.Tenant("team", "shop", "dev").FreePool("new").AutoscaledPool("auto", 1, 5).FreePool("free").Build()
}

func deleted(object client.Object) client.Object {
	object.SetDeletionTimestamp(new(metav1.Now()))
	return object
}

func ofCPUs(cpus string, object client.Object) client.Object {
	object.SetAnnotations(map[string]string{tenancyv1.CapacityAnnotation: `{"cpu":"` + cpus + `"}`})
	return object
}

func readyQuota(bounds ...string) client.Object {
	quota := fixtures.Quota("team", bounds...)
	quota.Status.Conditions = []metav1.Condition{{Type: tenancyv1.ReadyCondition, Status: metav1.ConditionTrue}}
	return quota
}

var _ = DescribeTable("The soak's rules, for a cluster of 4 nodes under a limit of 10",
	func(writes []client.Object, verdict OmegaMatcher) {
		r, now := newReplay(sets.New("hand")), time.Now()
		replayAll := func(objects ...client.Object) error {
			for i, object := range objects {
				now = now.Add(2 * *grace)
				if err := r.step(event{seen: now, object: object}); err != nil {
					return fmt.Errorf("write %d: %w", i, err)
				}
			}
			return nil
		}
		Expect(replayAll(
			fixtures.Profile().Limit(10).Build(),
			shop(false),
			pool("fixed", 2, "manager"), pool("auto", 1, "manager"), pool("free", 1, "manager"),
		)).To(Succeed())
		Expect(replayAll(writes...)).To(verdict)
	},
	Entry("let drift be put back", []client.Object{pool("fixed", 4, "hand"), pool("fixed", 2, "manager")}, Succeed()),
	Entry("let a cluster reach its limit", []client.Object{pool("free", 7, "hand")}, Succeed()),
	Entry("catch growth past the limit", []client.Object{pool("free", 8, "hand")}, MatchError(ContainSubstring("11 nodes under a limit of 10"))),
	Entry("catch growth past a namespace's limit", []client.Object{fixtures.NamespacedLimit("team", "dev", 5), pool("free", 3, "hand")}, MatchError(ContainSubstring("limit of 5"))),
	Entry("let a namespace reach its quota", []client.Object{readyQuota("nodes=6", "cpu=6"), ofCPUs("2", pool("free", 3, "hand"))}, Succeed()),
	Entry("catch growth past a quota", []client.Object{readyQuota("nodes=5", "cpu=9"), pool("free", 3, "hand")}, MatchError(ContainSubstring("6 nodes under a quota of 5"))),
	Entry("catch a larger type past a quota", []client.Object{readyQuota("nodes=9", "cpu=9"), ofCPUs("2", pool("fixed", 2, "manager")), ofCPUs("8", pool("fixed", 2, "manager"))},
		MatchError(ContainSubstring("16 CPUs under a quota of 9"))),
	Entry("catch a free count that is reset", []client.Object{pool("free", 4, "hand"), pool("free", 1, "manager")}, MatchError(ContainSubstring("nobody asked"))),
	Entry("catch an autoscaled count that is reset", []client.Object{pool("auto", 4, "hand"), pool("auto", 1, "manager")}, MatchError(ContainSubstring("nobody asked"))),
	Entry("let a pool sleep and wake", []client.Object{pool("free", 4, "hand"), shop(true), pool("free", 0, "manager"), shop(false), pool("free", 4, "manager")}, Succeed()),
	Entry("catch a pool that wakes with more", []client.Object{shop(true), pool("free", 0, "manager"), shop(false), pool("free", 4, "manager")}, MatchError(ContainSubstring("nobody asked"))),
	Entry("catch growth in a cluster that is asleep", []client.Object{shop(true), pool("free", 2, "hand")}, MatchError(ContainSubstring("is asleep"))),
	Entry("let a renamed pool take its count along", []client.Object{renamed(), pool("new", 0, "manager"), pool("new", 2, "manager")}, Succeed()),
	Entry("catch a renamed pool that gets more", []client.Object{renamed(), pool("new", 3, "manager")}, MatchError(ContainSubstring("nobody asked"))),
	Entry("catch another pool that gets the count", []client.Object{renamed(), pool("free", 2, "manager")}, MatchError(ContainSubstring("nobody asked"))),
	Entry("catch a count that outlives its pool", []client.Object{renamed(), pool("new", 0, "manager"), deleted(pool("fixed", 2, "manager")), pool("new", 2, "manager")},
		MatchError(ContainSubstring("nobody asked"))),
	Entry("catch a move away from the declared count", []client.Object{pool("fixed", 3, "manager")}, MatchError(ContainSubstring("nobody asked"))),
)
