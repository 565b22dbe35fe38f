package status_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
)

var _ = DescribeTable("A change of a new cluster's status", func(change func(*v1.TenantClusterStatus), isProgress bool) {
	before := &v1.TenantClusterStatus{
		Provisioning: true, Nodes: &v1.NodesStatus{Desired: 3}, Workers: []v1.PoolStatus{{Name: "web", Desired: 2}},
		Conditions: []metav1.Condition{{Type: v1.ReadyCondition, Status: metav1.ConditionFalse, Reason: v1.ReasonWaitingForControlPlane}},
	}
	after := before.DeepCopy()
	change(after)
	Expect(status.OnlyProgress(before, after)).To(Equal(isProgress))

	before.Provisioning, after.Provisioning = false, false
	Expect(status.OnlyProgress(before, after)).To(BeFalse(), "a cluster that has been Ready reports everything at once")
},
	Entry("is progress if machines became ready", func(s *v1.TenantClusterStatus) { s.Nodes.Ready, s.Workers[0].Ready = 2, 1 }, true),
	Entry("is progress if it waits for the next part", func(s *v1.TenantClusterStatus) {
		s.Conditions[0].Reason, s.Conditions[0].Message = v1.ReasonWaitingForWorkers, "pool web"
	}, true),
	Entry("is more if it is Ready", func(s *v1.TenantClusterStatus) { s.Conditions[0].Status = metav1.ConditionTrue }, false),
	Entry("is more if a write was refused", func(s *v1.TenantClusterStatus) { s.Conditions[0].Reason = v1.ReasonApplyRefused }, false),
	Entry("is more if it answers an edit", func(s *v1.TenantClusterStatus) { s.ObservedGeneration++ }, false),
	Entry("is more if it asks for other nodes", func(s *v1.TenantClusterStatus) { s.Nodes.Desired++ }, false),
	Entry("is more if there is a kubeconfig", func(s *v1.TenantClusterStatus) { s.KubeconfigSecretRef.Name = "shop-kubeconfig" }, false),
	Entry("is more if its turn changed", func(s *v1.TenantClusterStatus) { s.Rollout.State = v1.RolloutWaiting }, false),
)
