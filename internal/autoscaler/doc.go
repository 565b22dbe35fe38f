// Package autoscaler has what Tenantry knows of cluster-autoscaler: its flags, its annotations, the objects that run it,
// the labels that differ between equal pools, and its rules for when two Nodes are similar. It is pure, and of Tenantry
// it imports the API, digest, overrides and version.
//
// # The deployed autoscaler
//
// The objects are created once the control plane answers and the kubeconfig exists. The pod is replaced when the limit, the
// running minor or the kubeconfig changes. On EKS it reads its token from a file, so a new token replaces nothing. If no image is
// known for the minor, a running autoscaler keeps its image. The objects are deleted with the last autoscaled pool, and first of
// all when the TenantCluster is deleted, even with the policy Orphan.
//
// The Role may read the namespace's pools, MachineSets, Machines and machine templates, since RBAC cannot narrow a watch by
// label. It may scale only this cluster's autoscaled pools, and mark only their Machines, by name.
//
// # A pool at zero
//
// The machine type's capacity becomes the annotations cpu, memory, ephemeral-disk, maxPods, gpu-type and gpu-count. The
// annotation "labels" lists what a new Node would have, and a later source wins:
//
//  1. the kubelet: OS and architecture, from the machine type, or the template's status.nodeInfo, or linux and amd64
//  2. the bootstrap config: the labels of the pool, the machine type, and the profile's template for kubeadm, k0s or nodeadm
//  3. the cloud: the zone, its copies by CSI drivers, and the profile's nodeLabels
//  4. Cluster API: the shape, and the Machine's other labels in the domains that it copies
//
// A value that is no valid label value is left out. So are the taints that a Node loses as it starts: those of Cluster API and
// the cloud controller, and any named DOMAIN/agent-not-ready.
//
// # Similarity
//
// Two Nodes are alike if their capacity is equal, with memory within 1.5% of the larger, and their allocatable resources are
// within 5% of the larger. A resource on one side only makes them differ, even at 0. Their labels must be equal, except the
// ignored labels and the few that the autoscaler always leaves out, such as host name, zone and region. A check groups Nodes
// by MachineSet or MachinePool.
//
// The autoscaler samples any one Ready, schedulable Node of a group, so two groups are alike only if every pair of such Nodes is.
// Similarity is not transitive: a group that is like two sets is listed with the first. A check advises only flags that merge
// some sets, and never advises ignoring the instance type, the architecture or the OS. The flags that compare by labels ignore
// the shape, which would otherwise separate two pools that differ only in an ignored label.
//
// # Pools that are meant to balance
//
// The condition PoolsBalanceable reads no Nodes. Two pools are meant to balance if both autoscale, have the same taints, and
// share no failure domain. Without failure domains, their names must differ only in a zone-like ending, as web-a and web-b do.
// Pools that differ in both machine type and labels are taken to run different workloads.
package autoscaler
