package addons

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// listener is a port number that a pod listens on.
type listener struct {
	port      int32
	protocols []corev1.Protocol
	// container is the one whose program listens.
	container *corev1.Container
	// how is nil if the port cannot move.
	how *v1alpha1.MovablePort
}

type listeners []listener

func (ls listeners) index(port int32) int {
	return slices.IndexFunc(ls, func(l listener) bool { return l.port == port })
}

func (ls *listeners) add(port int32, protocol corev1.Protocol, c *corev1.Container) {
	protocol = cmp.Or(protocol, corev1.ProtocolTCP)
	if i := ls.index(port); i >= 0 {
		(*ls)[i].protocols = append((*ls)[i].protocols, protocol)
	} else if port > 0 {
		*ls = append(*ls, listener{port: port, protocols: []corev1.Protocol{protocol}, container: c})
	}
}

// listeners are the ports that the manifest declares or probes, and those that only the profile knows of.
func (w *workload) listeners() listeners {
	var all listeners
	// From the back, so that a port that an init container declares too goes to the container that runs on.
	for _, c := range slices.Backward(w.containers()) {
		for _, p := range c.Ports {
			all.add(p.ContainerPort, p.Protocol, c)
		}
	}
	for _, c := range w.containers() {
		for _, port := range probedPorts(c) {
			all.add(*port, corev1.ProtocolTCP, c)
		}
	}
	for i, how := range w.movable {
		if all.index(how.Port) < 0 {
			all.add(how.Port, corev1.ProtocolTCP, w.main())
		}
		j := all.index(how.Port)
		if j < 0 {
			continue
		}
		// A sidecar may listen on a port that another container declares, as a CSI driver's liveness probe does.
		candidates := append([]*corev1.Container{all[j].container}, w.containers()...)
		if k := slices.IndexFunc(candidates, func(c *corev1.Container) bool { return setsPort(c, how) }); k >= 0 {
			all[j].container = candidates[k]
		}
		if how.Arg == "" || !runsScript(all[j].container) {
			all[j].how = &w.movable[i]
		}
	}
	return all
}

// hostListeners are the ports that a workload has on the host outside bootstrap mode.
func (w *workload) hostListeners() listeners {
	var all listeners
	for _, c := range w.containers() {
		for _, p := range c.Ports {
			if w.pod.Spec.HostNetwork {
				p.HostPort = p.ContainerPort
			}
			all.add(p.HostPort, p.Protocol, c)
		}
	}
	return all
}

// probedPorts points at the port numbers by which a container's probes and hooks call its own pod.
func probedPorts(c *corev1.Container) []*int32 {
	var ports []*int32
	add := func(host string, port *intstr.IntOrString) {
		if port.Type == intstr.Int && slices.Contains([]string{"", "localhost", "127.0.0.1", "::1"}, host) {
			ports = append(ports, &port.IntVal)
		}
	}
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if probe == nil {
			continue
		}
		switch {
		case probe.HTTPGet != nil:
			add(probe.HTTPGet.Host, &probe.HTTPGet.Port)
		case probe.TCPSocket != nil:
			add(probe.TCPSocket.Host, &probe.TCPSocket.Port)
		case probe.GRPC != nil:
			ports = append(ports, &probe.GRPC.Port)
		}
	}
	if c.Lifecycle != nil {
		for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if hook != nil && hook.HTTPGet != nil {
				add(hook.HTTPGet.Host, &hook.HTTPGet.Port)
			}
		}
	}
	return ports
}

// checkMovable refuses ways to move a port that would not work.
func (w *workload) checkMovable(path *field.Path) field.ErrorList {
	type setting struct {
		container *corev1.Container
		flag, env string
	}
	var errs field.ErrorList
	all := w.listeners()
	seen := map[setting]bool{}
	for i, how := range w.movable {
		j := all.index(how.Port)
		if j < 0 {
			continue
		}
		s := setting{all[j].container, flagName(how.Arg), how.Env}
		if all[j].how == nil {
			errs = append(errs, field.Forbidden(path.Index(i).Child("arg"), "the container runs a shell script, which would ignore it: use env"))
		} else if seen[s] {
			errs = append(errs, field.Forbidden(path.Index(i), "an earlier port of this container has the same arg or env: give each its own"))
		}
		seen[s] = true
	}
	return errs
}

// move makes the program listen on another port, and the pod's declarations and probes follow.
func (w *workload) move(l listener, to int32) {
	number := strconv.Itoa(int(to))
	if l.how.Arg != "" {
		setWholeFlag(l.container, strings.ReplaceAll(l.how.Arg, "$(port)", number))
	} else {
		l.container.Env = overrides.Env(l.container.Env, []v1alpha1.EnvVar{{Name: l.how.Env, Value: number}})
	}
	for _, c := range w.containers() {
		for i := range c.Ports {
			if c.Ports[i].ContainerPort == l.port {
				c.Ports[i].ContainerPort = to
			}
		}
		for _, port := range probedPorts(c) {
			if *port == l.port {
				*port = to
			}
		}
	}
}

// retargetServices keeps each Service's own port, and points it at the port that moved, where nameMovablePorts has left a number.
func (m *manifest) retargetServices(moved map[*workload]map[int32]int32) error {
	for _, s := range m.services {
		for i := range s.typed.Spec.Ports {
			port := &s.typed.Spec.Ports[i]
			if port.TargetPort.Type == intstr.String {
				continue
			}
			from := cmp.Or(port.TargetPort.IntVal, port.Port)
			var targets []int32
			for _, w := range m.workloads {
				if s.selects(w) && w.listeners().index(from) >= 0 {
					targets = append(targets, cmp.Or(moved[w][from], from))
				}
			}
			targets = slices.Compact(targets)
			if len(targets) > 1 {
				return fmt.Errorf("in bootstrap mode %s would need a different target port for each workload that it selects: "+
					"name the port in the containers, and use that name as targetPort", s)
			}
			if len(targets) == 1 && targets[0] != from {
				port.TargetPort = intstr.FromInt32(targets[0])
			}
		}
	}
	return nil
}
