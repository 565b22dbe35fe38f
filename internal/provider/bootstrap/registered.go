package bootstrap

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// Registered returns the labels and taints with which a built template has its Nodes register, unvalidated. It finds
// none in a kind that it does not know, nor in a field of the wrong type, which the provider's schema refuses.
func Registered(kind schema.GroupKind, spec map[string]any) (map[string]string, []corev1.Taint) {
	var labels, taints []string
	switch kind {
	case kubeadmKind:
		labels, taints = registeredByKubeadm(spec)
	case k0sKind:
		labels, taints = registeredByK0s(spec)
	case nodeadmKind:
		flags, _ := jsontree.Get[[]string](spec, "template", "spec", "kubelet", "flags")
		labels = listed(nodeLabelsFlag, flags)
		taints, _ = nodeadmTaints(spec, flags)
	case rke2Kind, k3sKind:
		labels, _ = jsontree.Get[[]string](spec, agentConfig("nodeLabels")...)
		taints, _ = jsontree.Get[[]string](spec, agentConfig("nodeTaints")...)
	}
	return parseLabels(labels), parseTaints(taints)
}

// registeredByKubeadm lets an arg replace the taints, since kubeadm passes those as a flag of the same name.
func registeredByKubeadm(spec map[string]any) (labels, taints []string) {
	declared, _ := jsontree.Get[[]corev1.Taint](spec, nodeRegistration("taints")...)
	for _, taint := range declared {
		taints = append(taints, taint.ToString())
	}
	args, _ := jsontree.Get[[]bootstrapv1.Arg](spec, nodeRegistration("kubeletExtraArgs")...)
	for _, arg := range args {
		if arg.Value == nil {
			continue
		}
		switch arg.Name {
		case "node-labels":
			labels = strings.Split(*arg.Value, ",")
		case "register-with-taints":
			taints = strings.Split(*arg.Value, ",")
		}
	}
	return labels, taints
}

// registeredByK0s lets the kubelet's own flags, within --kubelet-extra-args, replace those of k0s.
func registeredByK0s(spec map[string]any) (labels, taints []string) {
	args, _ := jsontree.Get[[]string](spec, "template", "spec", "args")
	if labels = listed(nodeLabelsFlag, args); labels == nil {
		labels = listed(k0sLabelsFlag, args)
	}
	if taints = listed(kubeletTaintsFlag, args); taints == nil {
		taints = listed(k0sTaintsFlag, args)
	}
	return labels, taints
}

var (
	nodeLabelsFlag    = listFlag("node-labels")
	kubeletTaintsFlag = listFlag("register-with-taints")
	k0sLabelsFlag     = listFlag("labels")
	k0sTaintsFlag     = listFlag("taints")
)

// listFlag matches a flag in shell text, and captures its value.
func listFlag(name string) *regexp.Regexp {
	return regexp.MustCompile(`--` + name + `[= ]["']?((?:\$\([^)]*\)|[^\s"'])*)`)
}

// listed returns the comma-separated items of every use of a flag.
func listed(flag *regexp.Regexp, args []string) (items []string) {
	for _, match := range flag.FindAllStringSubmatch(strings.Join(args, " "), -1) {
		items = append(items, strings.Split(match[1], ",")...)
	}
	return items
}

func parseLabels(pairs []string) map[string]string {
	labels := map[string]string{}
	for _, pair := range pairs {
		if key, value, found := strings.Cut(strings.Trim(pair, `"'`), "="); found {
			labels[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return labels
}

func parseTaints(texts []string) (taints []corev1.Taint) {
	for _, text := range texts {
		if pair, effect, found := strings.Cut(strings.Trim(text, `"' `), ":"); found {
			key, value, _ := strings.Cut(pair, "=")
			taints = append(taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
		}
	}
	return taints
}
