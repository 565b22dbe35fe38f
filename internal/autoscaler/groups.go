package autoscaler

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Group is the Nodes of one owner, or one Node that has none.
type Group struct {
	// Name is the owner's kind and name, such as MachineSet/shop-web-x7k2p, or Node/NAME.
	Name  string   `json:"name"`
	Nodes []string `json:"nodes"`

	traits traits
}

// groupNodes sorts Nodes into groups, in name order. It leaves out the control plane, which the autoscaler never sizes.
func groupNodes(nodes []corev1.Node) (groups []Group, controlPlane []string) {
	members := map[string][]*corev1.Node{}
	for i := range nodes {
		node := &nodes[i]
		kind := node.Annotations[clusterv1.OwnerKindAnnotation]
		name := node.Annotations[clusterv1.OwnerNameAnnotation]
		_, hasRole := node.Labels["node-role.kubernetes.io/control-plane"]
		if strings.HasSuffix(kind, "ControlPlane") || (kind == "" && hasRole) {
			controlPlane = append(controlPlane, node.Name)
			continue
		}
		if kind == "" || name == "" {
			kind = "Node"
			name = node.Name
		}
		members[kind+"/"+name] = append(members[kind+"/"+name], node)
	}
	for name, nodes := range members {
		groups = append(groups, newGroup(name, nodes))
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Compare(a.Name, b.Name) })
	slices.Sort(controlPlane)
	return groups, controlPlane
}

func newGroup(name string, nodes []*corev1.Node) Group {
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	group := Group{Name: name}
	// The autoscaler samples any one Ready, schedulable Node of a group. One that is still starting may lack labels.
	anyUsable := slices.ContainsFunc(nodes, isUsable)
	for _, node := range nodes {
		group.Nodes = append(group.Nodes, node.Name)
		if isUsable(node) || !anyUsable {
			group.traits.add(traitsOf(node))
		}
	}
	return group
}

func isUsable(node *corev1.Node) bool {
	return !node.Spec.Unschedulable && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}
