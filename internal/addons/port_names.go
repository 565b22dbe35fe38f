package addons

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// HaveMovablePorts reports whether bootstrap mode may move a port of these add-ons.
func HaveMovablePorts(addons []v1alpha1.Addon) bool {
	for _, addon := range addons {
		for _, component := range addon.Components {
			if addon.BeforePodNetwork && len(component.Ports) > 0 {
				return true
			}
		}
	}
	return false
}

// nameMovablePorts has Services target the ports that may move by name, which is looked up in each pod. A number changes at once,
// while the pods are replaced one by one: it would lead to whatever else listens there on an old pod's host.
func (m *manifest) nameMovablePorts() {
	if !m.addon.BeforePodNetwork || !m.read {
		return
	}
	for _, s := range m.services {
		selected := slices.DeleteFunc(slices.Clone(m.workloads), func(w *workload) bool { return !s.selects(w) })
		for i := range s.typed.Spec.Ports {
			if port := &s.typed.Spec.Ports[i]; port.TargetPort.Type == intstr.Int {
				nameTarget(port, selected)
			}
		}
	}
}

// nameTarget leaves the number if a name would not reach the same pods: if a workload lacks the port, or has another name for it.
func nameTarget(port *corev1.ServicePort, selected []*workload) {
	number := cmp.Or(port.TargetPort.IntVal, port.Port)
	protocol := cmp.Or(port.Protocol, corev1.ProtocolTCP)
	var name string
	var mayMove bool
	for _, w := range selected {
		all := w.listeners()
		at := all.index(number)
		if at < 0 {
			return
		}
		mayMove = mayMove || all[at].how != nil
		if declared := w.declaredPort(number, protocol); declared != nil && declared.Name != "" {
			if name != "" && name != declared.Name {
				return
			}
			name = declared.Name
		}
	}
	if !mayMove {
		return
	}

	name = cmp.Or(name, fmt.Sprintf("%s-%d", strings.ToLower(string(protocol)), number))
	for _, w := range selected {
		if declared := w.declaredPort(number, protocol); declared != nil {
			declared.Name = name
			continue
		}
		all := w.listeners()
		container := all[all.index(number)].container
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: name, ContainerPort: number, Protocol: protocol})
	}
	port.TargetPort = intstr.FromString(name)
}

// declaredPort returns nil if no container declares the port. It searches from the back, as listeners does.
func (w *workload) declaredPort(number int32, protocol corev1.Protocol) *corev1.ContainerPort {
	for _, c := range slices.Backward(w.containers()) {
		for i, port := range c.Ports {
			if port.ContainerPort == number && cmp.Or(port.Protocol, corev1.ProtocolTCP) == protocol {
				return &c.Ports[i]
			}
		}
	}
	return nil
}
