package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
)

// Machine is one machine of a group.
type Machine struct {
	Name string
	// Spec has only the version for a machine of the control plane.
	Spec     MachineSpec
	HasNode  bool
	NotReady bool
	// Outdated is true of a machine that its control plane is going to replace.
	Outdated bool
}

// setMachines sets what the group's Machines tell: their order, the versions that have joined, and the worst condition.
func (g *Group) setMachines(machines []*clusterv1.Machine, order clusterv1.MachineSetDeletionOrder, specOf func(*clusterv1.Machine) MachineSpec) {
	machines = slices.Clone(machines)
	slices.SortFunc(machines, func(a, b *clusterv1.Machine) int {
		age := a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		switch order {
		case clusterv1.OldestMachineSetDeletionOrder:
		case clusterv1.NewestMachineSetDeletionOrder:
			age = -age
		default:
			age = 0
		}
		return cmp.Or(cmp.Compare(deletionRank(a), deletionRank(b)), age, cmp.Compare(a.Name, b.Name))
	})

	var joined []string
	var worst problem
	for _, m := range machines {
		if HasNode(m) {
			joined = append(joined, m.Spec.Version)
		}
		if m.DeletionTimestamp == nil {
			outdated := g.ID.IsControlPlane() && conditions.IsFalse(m, clusterv1.MachineUpToDateCondition)
			g.Machines = append(g.Machines, Machine{Name: m.Name, Spec: specOf(m), HasNode: HasNode(m), NotReady: NodeIsNotReady(m), Outdated: outdated})
		}
		if p := problemOf(m); p.severity > worst.severity {
			worst = p
		}
	}
	g.Joined = spelledAs(g.Spec.Version, joined)
	g.Cause = cmp.Or(g.Cause, worst.message)
}

// deletionRank is lowest for the Machines that Cluster API scales down first.
func deletionRank(m *clusterv1.Machine) int {
	if _, marked := m.Annotations[clusterv1.DeleteMachineAnnotation]; marked {
		return 0
	}
	if !m.Status.NodeRef.IsDefined() || conditions.IsFalse(m, clusterv1.MachineNodeHealthyCondition) || conditions.IsFalse(m, clusterv1.MachineHealthCheckSucceededCondition) {
		return 1
	}
	return 2
}

// HasNode errs toward yes. A move or a restore drops the status, and leaves only the provider ID to go by.
func HasNode(m *clusterv1.Machine) bool {
	if m.Annotations[v1.EtcdMemberAnnotation] != "" {
		return false // Its nodeRef names an etcd member.
	}
	node := conditions.Get(m, clusterv1.MachineNodeReadyCondition)
	knownToLackNode := node != nil && (node.Reason == clusterv1.MachineNodeDoesNotExistReason || strings.HasPrefix(node.Message, "Waiting for a Node"))
	return m.Status.NodeRef.IsDefined() || (m.Spec.ProviderID != "" && !knownToLackNode)
}

// NodeIsNotReady is false where Cluster API cannot tell, as while it cannot reach the cluster.
func NodeIsNotReady(m *clusterv1.Machine) bool {
	return conditions.IsFalse(m, clusterv1.MachineNodeReadyCondition)
}

// problem is what is wrong with one Machine. The zero value is nothing.
type problem struct {
	severity int
	message  string
}

func problemOf(m *clusterv1.Machine) problem {
	ready := conditions.Get(m, clusterv1.MachineReadyCondition)
	deleting := conditions.Get(m, clusterv1.MachineDeletingCondition)
	describe := func(severity int, state string, c *metav1.Condition) problem {
		return problem{severity, fmt.Sprintf("Machine %s %s: %s", m.Name, state, OneLine(cmp.Or(c.Message, c.Reason)))}
	}
	switch {
	case deleting != nil && deleting.Status == metav1.ConditionTrue:
		return describe(1, "is being deleted", deleting)
	case ready == nil || ready.Status == metav1.ConditionTrue:
		return problem{}
	case FailureOf(m) != "":
		return problem{4, fmt.Sprintf("Machine %s has failed: %s", m.Name, FailureOf(m))}
	case ready.Status == metav1.ConditionUnknown:
		return describe(2, "is not known to be ready", ready)
	}
	return describe(3, "is not ready", ready)
}

// OneLine puts another controller's message, which may be a bulleted list, on one line, and shortens a long one.
func OneLine(message string) string {
	const maxQuote = 2048
	return excerpt.Of(strings.TrimPrefix(strings.Join(strings.Fields(message), " "), "* "), maxQuote)
}
