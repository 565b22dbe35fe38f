package addons

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

const (
	serviceHostVariable = "KUBERNETES_SERVICE_HOST"
	servicePortVariable = "KUBERNETES_SERVICE_PORT"
)

// firstNodeTaints are on a cluster's only Node until it has a pod network and a cloud controller.
var firstNodeTaints = []string{
	corev1.TaintNodeNotReady,
	corev1.TaintNodeNetworkUnavailable,
	"node.cloudprovider.kubernetes.io/uninitialized",
	clusterv1.NodeUninitializedTaint.Key,
	"node-role.kubernetes.io/control-plane",
}

// bootstrap makes the add-ons marked beforePodNetwork fit to run together on one Node that has no pod network.
func bootstrap(all []*manifest, endpoint clusterv1.APIEndpoint) {
	early := slices.DeleteFunc(slices.Clone(all), func(m *manifest) bool { return !m.addon.BeforePodNetwork })
	// Ports are shared out among all of them at once. Without one, the others' ports could shift when it arrives.
	if i := slices.IndexFunc(early, func(m *manifest) bool { return !m.read }); i >= 0 {
		for _, m := range early {
			m.fail(waitingError{fmt.Errorf("in bootstrap mode it shares the node's ports with add-on %s, which cannot be read yet", early[i].addon.Name)})
		}
		return
	}
	movePorts(all, endpoint.Port)
	for _, m := range early {
		for _, w := range m.workloads {
			m.fail(w.checkHostNetwork())
			w.runAlone()
			w.useHostNetwork(endpoint)
		}
		if len(m.workloads) > 0 && !endpoint.IsValid() {
			m.fail(waitingError{errors.New("bootstrap mode needs the control plane's endpoint, which is not known yet")})
		}
	}
}

// checkHostNetwork refuses what the API server does not allow on the host network. Dropping it would weaken the pod.
func (w *workload) checkHostNetwork() error {
	pod := w.pod.Spec
	isNetwork := func(s corev1.Sysctl) bool {
		return strings.HasPrefix(s.Name, "net.") || strings.HasPrefix(s.Name, "net/")
	}
	hasUserNamespace := pod.HostUsers != nil && !*pod.HostUsers
	hasNetworkSysctls := pod.SecurityContext != nil && slices.ContainsFunc(pod.SecurityContext.Sysctls, isNetwork)
	if hasUserNamespace || hasNetworkSysctls {
		return fmt.Errorf("%s cannot use the host network, which rules out hostUsers: false and net.* sysctls: "+
			"remove them, or turn beforePodNetwork off", w)
	}
	return nil
}

// runAlone keeps two pods of the workload from wanting the same ports, in a rollout too.
func (w *workload) runAlone() {
	if w.replicas != nil && (*w.replicas == nil || **w.replicas > 0) {
		*w.replicas = new(int32(1))
	}
	switch t := w.typed.(type) {
	case *appsv1.Deployment:
		t.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	case *appsv1.DaemonSet:
		update := t.Spec.UpdateStrategy.RollingUpdate
		if !w.pod.Spec.HostNetwork && update != nil && update.MaxSurge != nil && strings.Trim(update.MaxSurge.String(), "0%") != "" {
			t.Spec.UpdateStrategy.RollingUpdate = nil
		}
	}
}

func (w *workload) useHostNetwork(endpoint clusterv1.APIEndpoint) {
	pod := &w.pod.Spec
	pod.HostNetwork = true
	// The cluster's DNS runs on the pod network. Only the node's resolver can answer, for the endpoint's name too.
	if pod.DNSPolicy != corev1.DNSNone {
		pod.DNSPolicy = corev1.DNSDefault
	}
	for _, key := range firstNodeTaints {
		overrides.Schedule(pod, v1alpha1.Scheduling{Tolerations: []corev1.Toleration{{Key: key, Operator: corev1.TolerationOpExists}}})
	}
	for _, c := range w.containers() {
		for i := range c.Ports {
			// On the host network the API server wants the two equal.
			if c.Ports[i].HostPort != 0 {
				c.Ports[i].HostPort = c.Ports[i].ContainerPort
			}
		}
		if slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == serviceHostVariable }) {
			continue
		}
		// In front, since a variable can refer only to those before it.
		c.Env = append([]corev1.EnvVar{
			{Name: serviceHostVariable, Value: endpoint.Host},
			{Name: servicePortVariable, Value: strconv.Itoa(int(endpoint.Port))},
		}, slices.DeleteFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == servicePortVariable })...)
	}
}
