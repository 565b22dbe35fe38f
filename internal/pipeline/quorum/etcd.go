package quorum

import (
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
)

// unmatchedMember matches a line of the condition EtcdClusterHealthy, the only place where KubeadmControlPlane names such a member.
var unmatchedMember = regexp.MustCompile(`(?m)^\* Etcd member (.+) does not have a corresponding Machine$`)

// unnamedSuffix follows the ID of a member that has never started. kubeadm adds a member as a learner, which has no vote.
const unnamedSuffix = " (Name not yet assigned)"

// etcdReport is what KubeadmControlPlane last saw of etcd.
type etcdReport struct {
	isExternal bool
	// isAvailable is false if it could not list the members, of which EtcdClusterHealthy may say nothing.
	isAvailable bool
	message     string
	// unmatched names the started members of no Machine's Node. hasUnstarted is true if another was added and never started.
	unmatched    []string
	hasUnstarted bool
	// since is when etcd stopped being healthy.
	since time.Time
}

func readEtcd(controlPlane *unstructured.Unstructured, machines []*clusterv1.Machine) etcdReport {
	external, _, _ := unstructured.NestedMap(controlPlane.Object, "spec", "kubeadmConfigSpec", "clusterConfiguration", "etcd", "external")
	healthy := conditionOf(controlPlane, controlplanev1.KubeadmControlPlaneEtcdClusterHealthyCondition)
	report := etcdReport{
		isExternal:  len(external) > 0,
		isAvailable: conditionOf(controlPlane, controlplanev1.KubeadmControlPlaneAvailableCondition).Status == metav1.ConditionTrue,
		message:     healthy.Message,
		since:       healthy.LastTransitionTime.Time,
	}
	for _, match := range unmatchedMember.FindAllStringSubmatch(healthy.Message, -1) {
		name := match[1]
		hasGotNode := slices.ContainsFunc(machines, func(m *clusterv1.Machine) bool { return m.Status.NodeRef.Name == name })
		if strings.HasSuffix(name, unnamedSuffix) {
			report.hasUnstarted = true
		} else if !hasGotNode {
			report.unmatched = append(report.unmatched, name)
		}
	}
	return report
}

// isCompleteSinceDeletionOf is false of a report from before the Machine's deletion, which may be minutes old.
func (r etcdReport) isCompleteSinceDeletionOf(m *clusterv1.Machine) bool {
	return r.isAvailable && strings.Contains(r.message, m.Name) && strings.Contains(r.message, "Machine is deleting")
}

// conditionOf returns the zero condition for one that is missing or malformed, which is never taken for good news.
func conditionOf(object *unstructured.Unstructured, conditionType string) metav1.Condition {
	condition, err := conditions.UnstructuredGet(object, conditionType)
	if err != nil || condition == nil {
		return metav1.Condition{}
	}
	return *condition
}

func isNodeName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }
