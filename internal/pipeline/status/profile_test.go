package status_test

import (
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

var _ = Describe("a profile's status, which every user may read,", func() {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	cluster := func(name, target string, state v1.RolloutState) *v1.TenantCluster {
		tenant := &v1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "secret-team", Name: "secret-" + name, UID: "secret-uid"}}
		tenant.Status.Rollout = v1.ClusterRolloutStatus{Target: target, State: state, Overdue: state == v1.RolloutRolling}
		tenant.Status.Conditions = []metav1.Condition{{Type: v1.ReadyCondition, Message: "draining secret-pod"}}
		return tenant
	}
	publish := func(profile *v1.TenantProfile, tenants ...*v1.TenantCluster) string {
		GinkgoHelper()
		fleet := turns.Grant(turns.GrantInput{Profile: profile, Revision: "new", Tenants: tenants, Unresponsive: &turns.UnresponsiveClusters{}, Now: now})
		profile.Status = status.Profile(profile, "new", fleet, now)
		text, err := json.Marshal(profile.Status)
		Expect(err).NotTo(HaveOccurred())
		return string(text)
	}

	It("has counts and reasons, and neither names nor quotes a cluster", func() {
		Expect(publish(bt.Profile(`rollout: {progressDeadline: 1h}`),
			cluster("a", "new", v1.RolloutRolling), cluster("b", "new", v1.RolloutPassedOver), cluster("c", "new", v1.RolloutWaiting), cluster("d", "old", v1.RolloutUpToDate),
		)).To(And(
			Not(ContainSubstring("secret")),
			ContainSubstring("explains: 1; not heard from on this revision: 1; waiting for a turn: 1; rolling: 1"),
			ContainSubstring("whose turn is overdue: 1. Run tenantry rollout status dev"),
		))
	})

	It("keeps a turn that v0.1 gave by name, and drops the name", func() {
		first, second := cluster("a", "new", v1.RolloutWaiting), cluster("b", "new", v1.RolloutWaiting)
		profile := bt.Profile()
		profile.Status.Turns = []v1.Turn{{Namespace: second.Namespace, Name: second.Name, Target: "new"}}
		Expect(publish(profile, first, second)).NotTo(ContainSubstring("secret"))
		Expect(turns.Given(profile, second)).To(Equal("new"))
		Expect(turns.Given(profile, first)).To(BeEmpty())

		second.UID = "another"
		Expect(turns.Given(profile, second)).To(BeEmpty(), "knowing a cluster's name must not be enough to find its turn")
	})
})
