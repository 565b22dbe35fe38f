package model

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

const (
	// madeFromAnnotation has a worker's image, or all of a control plane's spec that its machine must match.
	madeFromAnnotation = "example.com/made-from"
	// No machine of brokenImage gets a Node. Those of notReadyImage get one, which never becomes ready.
	brokenImage   = "broken"
	notReadyImage = "without a network"
	// patchedCondition is false on the Machines of a cluster from before Tenantry. They are ready all the same.
	patchedCondition = "KernelPatched"
)

// runClusterAPI stands in for Cluster API's controllers, and for the cloud.
func (w *world) runClusterAPI() {
	for _, e := range w.byKind[clusterKind] {
		for range maxRounds {
			before := w.version
			if e.field("spec", "paused") != true {
				w.reconcileMachines(e.cluster)
				w.reconcileHealthChecks(e.cluster)
				w.reconcileControlPlane(e.cluster)
				w.reconcileDeployments(e.cluster)
				w.reconcilePools(e.cluster)
			}
			if w.isSlow || w.version == before {
				break
			}
		}
	}
}

// machines are those of a cluster that the filter passes, the oldest first.
func (w *world) machines(cluster string, filter func(*clusterv1.Machine) bool) []*clusterv1.Machine {
	var found []*clusterv1.Machine
	for _, e := range w.byKind[machineKind] {
		if m := typed[clusterv1.Machine](e); e.cluster == cluster && filter(m) {
			found = append(found, m)
		}
	}
	return found
}

func anyMachine(*clusterv1.Machine) bool { return true }

func isControlPlane(m *clusterv1.Machine) bool {
	return metav1.HasLabel(m.ObjectMeta, clusterv1.MachineControlPlaneLabel)
}

func hasNode(m *clusterv1.Machine) bool { return m.Status.NodeRef.IsDefined() }

func isDeleting(m *clusterv1.Machine) bool { return m.DeletionTimestamp != nil }

func isReady(m *clusterv1.Machine) bool {
	return hasNode(m) && !isDeleting(m) && m.Annotations[madeFromAnnotation] != notReadyImage
}

// hasFailed is true of a machine that the cloud has started, and that will never get a ready Node.
func hasFailed(m *clusterv1.Machine) bool {
	return m.Spec.ProviderID != "" && (!hasNode(m) || m.Annotations[madeFromAnnotation] == notReadyImage)
}

func isBad(image string) bool { return image == brokenImage || image == notReadyImage }

func count(machines []*clusterv1.Machine, filter func(*clusterv1.Machine) bool) (n int) {
	for _, m := range machines {
		if filter(m) {
			n++
		}
	}
	return n
}

func condition(conditionType string, status metav1.ConditionStatus, reason string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason}
}

func controlledBy(owner metav1.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{{Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true)}}
}

// createMachine names the Machines so that they are listed by age.
func (w *world) createMachine(owner metav1.Object, template clusterv1.MachineTemplateSpec, madeFrom string) {
	m := &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: owner.GetNamespace(), Name: fmt.Sprintf("%s-%05d", template.Spec.ClusterName, w.version), CreationTimestamp: metav1.NewTime(w.now),
			Labels: template.Labels, Annotations: map[string]string{madeFromAnnotation: madeFrom}, OwnerReferences: controlledBy(owner),
		},
		Spec: template.Spec,
	}
	m.Status.Conditions = []metav1.Condition{
		condition(clusterv1.MachineReadyCondition, metav1.ConditionUnknown, clusterv1.MachineReadyUnknownReason),
		condition(clusterv1.MachineNodeReadyCondition, metav1.ConditionUnknown, clusterv1.MachineNodeDoesNotExistReason),
	}
	w.put(m)
	w.trace("Cluster API creates %s for %s, at %s", m.Name, owner.GetName(), m.Spec.Version)
}

func (w *world) deleteMachine(m *clusterv1.Machine, why loss) {
	if isDeleting(m) {
		return
	}
	w.trace("Cluster API deletes %s", m.Name)
	w.checkLoss(m, why)
	if why != remediated && isBad(m.Annotations[madeFromAnnotation]) {
		w.forgetEarlyFailure(m.Spec.ClusterName)
	}
	m = m.DeepCopy()
	m.DeletionTimestamp = new(metav1.NewTime(w.now))
	m.Status.Conditions[0] = condition(clusterv1.MachineReadyCondition, metav1.ConditionFalse, clusterv1.MachineNotReadyReason)
	m.Status.Conditions = append(m.Status.Conditions, condition(clusterv1.MachineDeletingCondition, metav1.ConditionTrue, clusterv1.MachineDeletingDrainingNodeReason))
	w.put(m)
}

// reconcileMachines starts the new machines, and ends the deletions that no drain keeps waiting.
func (w *world) reconcileMachines(cluster string) {
	for _, m := range w.machines(cluster, anyMachine) {
		if isDeleting(m) && !w.isDraining(m) {
			w.remove(m)
			w.clusters[cluster].lastProgress = w.now
		} else if !isDeleting(m) && m.Spec.ProviderID == "" {
			w.boot(m.DeepCopy())
		}
	}
}

func (w *world) boot(m *clusterv1.Machine) {
	m.Spec.ProviderID = "cloud://" + m.Name
	if isControlPlane(m) || (m.Annotations[madeFromAnnotation] != brokenImage && m.Spec.Version != w.brokenVersion) {
		m.Status.NodeRef.Name = m.Name
		m.Status.Conditions = []metav1.Condition{
			condition(clusterv1.MachineReadyCondition, metav1.ConditionTrue, clusterv1.MachineReadyReason),
			condition(clusterv1.MachineNodeReadyCondition, metav1.ConditionTrue, clusterv1.MachineNodeReadyReason),
		}
		if m.Annotations[madeFromAnnotation] == notReadyImage {
			m.Status.Conditions = []metav1.Condition{
				condition(clusterv1.MachineReadyCondition, metav1.ConditionFalse, clusterv1.MachineNotReadyReason),
				condition(clusterv1.MachineNodeReadyCondition, metav1.ConditionFalse, clusterv1.MachineNodeNotReadyReason),
			}
		}
		if !w.isManaged(m.Spec.ClusterName) {
			m.Status.Conditions = append(m.Status.Conditions, condition(patchedCondition, metav1.ConditionFalse, "OldKernel"))
		}
		w.clusters[m.Spec.ClusterName].lastProgress = w.now
	}
	w.put(m)
	w.noteBoot(m)
}

func (w *world) isDraining(m *clusterv1.Machine) bool {
	isBlocked := w.clusters[m.Spec.ClusterName].blocksDrains && isDeleting(m) && hasNode(m) && !isControlPlane(m) && !isInstance(m)
	return isBlocked && (drainTimeout(m).IsZero() || w.now.Before(drainTimeout(m)))
}

// drainTimeout is zero for a drain that may last for ever.
func drainTimeout(m *clusterv1.Machine) time.Time {
	seconds := m.Spec.Deletion.NodeDrainTimeoutSeconds
	if seconds == nil || *seconds == 0 {
		return time.Time{}
	}
	return m.DeletionTimestamp.Add(time.Duration(*seconds) * time.Second)
}

func (w *world) nextDrainTimeout() (next time.Time) {
	for cluster := range w.clusters {
		for _, m := range w.machines(cluster, w.isDraining) {
			next = turns.Earliest(next, drainTimeout(m))
		}
	}
	return next
}

// reconcileHealthChecks remediates at once. The model's only check is of patchedCondition.
func (w *world) reconcileHealthChecks(cluster string) {
	for _, check := range w.of(cluster, healthCheckKind) {
		selector, _, _ := unstructured.NestedStringMap(check.content(), "spec", "selector", "matchLabels")
		selected := w.machines(cluster, func(m *clusterv1.Machine) bool {
			return labels.SelectorFromValidatedSet(selector).Matches(labels.Set(m.Labels))
		})
		healthy := 0
		for _, m := range selected {
			if slices.ContainsFunc(m.Status.Conditions, func(c metav1.Condition) bool { return c.Type == patchedCondition }) {
				w.deleteMachine(m, remediated)
			} else if isReady(m) {
				healthy++
			}
		}
		w.setStatus(check, map[string]any{"expectedMachines": int64(len(selected)), "currentHealthy": int64(healthy)})
	}
}

func (w *world) setStatus(e *entry, status map[string]any) {
	status["observedGeneration"] = e.GetGeneration()
	if reflect.DeepEqual(e.field("status"), status) {
		return
	}
	content := maps.Clone(e.content())
	content["metadata"] = maps.Clone(content["metadata"].(map[string]any))
	content["status"] = status
	w.put(&unstructured.Unstructured{Object: content})
}
