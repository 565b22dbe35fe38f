package autoscaler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	capilabels "sigs.k8s.io/cluster-api/util/labels"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// AcceleratorLabel on a Node has the autoscaler wait for the Node's GPUs, and not start another machine meanwhile.
const AcceleratorLabel = "cluster-api/accelerator"

// awaitedGPUs are the resources that the autoscaler 1.36 looks for on a Node that has the AcceleratorLabel.
var awaitedGPUs = []corev1.ResourceName{"nvidia.com/gpu", "amd.com/gpu", "gpu.intel.com/xe", "habana.ai/gaudi", "microsoft.com/directx"}

// HasGPU reports whether a machine of this capacity should have the AcceleratorLabel.
func HasGPU(capacity corev1.ResourceList) bool {
	return slices.ContainsFunc(awaitedGPUs, func(name corev1.ResourceName) bool { return !capacity.Name(name, "").IsZero() })
}

// Platform is a machine's operating system and architecture. Either may be unknown.
type Platform struct{ OS, Architecture string }

// Node is all that labels or taints the Nodes of one group.
type Node struct {
	Profile  *v1.TenantProfileSpec
	Platform Platform
	// Registered is what the bootstrap config has the kubelet register with.
	RegisteredLabels map[string]string
	RegisteredTaints []corev1.Taint
	// CloudLabels are the profile's nodeLabels, with their placeholders replaced.
	CloudLabels map[string]string
	Machine     *clusterv1.MachineTemplateSpec
}

// Labels lets each source overwrite those that act before it: the kubelet, the cloud, then Cluster API.
// It leaves out what no Node can have, such as a value that only the machine's shell would expand.
func (n Node) Labels() map[string]string {
	os := cmp.Or(n.Platform.OS, "linux")
	architecture := cmp.Or(n.Platform.Architecture, "amd64")
	labels := map[string]string{
		corev1.LabelOSStable: os, "beta.kubernetes.io/os": os,
		corev1.LabelArchStable: architecture, "beta.kubernetes.io/arch": architecture,
	}
	maps.Copy(labels, n.RegisteredLabels)

	cloud := map[string]string{}
	zone, isGiven := n.CloudLabels[corev1.LabelTopologyZone]
	if !isGiven {
		zone = cmp.Or(labels[corev1.LabelTopologyZone], n.Machine.Spec.FailureDomain)
	}
	cloud[corev1.LabelTopologyZone] = zone
	for _, label := range tableFor(n.Profile) {
		if label.IsZone {
			cloud[label.Key] = cmp.Or(labels[label.Key], zone)
		}
	}
	maps.Copy(cloud, n.CloudLabels)
	maps.DeleteFunc(cloud, func(_, value string) bool { return value == "" })
	maps.Copy(labels, cloud)

	maps.Copy(labels, capilabels.GetManagedLabels(n.Machine.Labels))
	maps.DeleteFunc(labels, func(key, value string) bool { return !isValidPair(key, value) })
	return labels
}

// Taints leaves out those that a Node loses as it starts: the autoscaler would take them to keep every pod away for good.
func (n Node) Taints() []v1.Taint {
	var taints []v1.Taint
	add := func(key, value string, effect corev1.TaintEffect) {
		taints = slices.DeleteFunc(taints, func(earlier v1.Taint) bool { return earlier.Key == key && earlier.Effect == effect })
		if isValidPair(key, value) && slices.Contains(effects, effect) && !isStartupTaint(key) {
			taints = append(taints, v1.Taint{Key: key, Value: value, Effect: effect})
		}
	}
	for _, taint := range n.RegisteredTaints {
		add(taint.Key, taint.Value, taint.Effect)
	}
	for _, taint := range n.Machine.Spec.Taints {
		add(taint.Key, taint.Value, taint.Effect)
	}
	return taints
}

var effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

// isStartupTaint knows those of Cluster API and of cloud controllers, and the name that Cilium and AWS's CSI drivers use.
func isStartupTaint(key string) bool {
	return key == clusterv1.NodeUninitializedTaint.Key || key == "node.cloudprovider.kubernetes.io/uninitialized" || strings.HasSuffix(key, "/agent-not-ready")
}

func isValidPair(key, value string) bool {
	return len(validation.IsQualifiedName(key)) == 0 && len(validation.IsValidLabelValue(value)) == 0
}
