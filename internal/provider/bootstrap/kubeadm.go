package bootstrap

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// kubeadmAPIVersions are those that a profile may give. Only the first is built.
var kubeadmAPIVersions = []string{providerGroup + "/v1beta2", providerGroup + "/v1beta1"}

// maxKubeadmArg is the longest value that KubeadmConfigTemplate's schema takes.
const maxKubeadmArg = 1024

func registerKubeadm(spec map[string]any, labels []string, taints []corev1.Taint) error {
	if len(labels) > 0 {
		if err := addKubeadmLabels(spec, labels); err != nil {
			return err
		}
	}
	if len(taints) == 0 {
		return nil
	}
	return jsontree.Edit(spec, func(profile []corev1.Taint) []corev1.Taint {
		kept := slices.DeleteFunc(profile, func(p corev1.Taint) bool {
			return slices.ContainsFunc(taints, func(t corev1.Taint) bool { return t.MatchTaint(&p) })
		})
		return append(kept, taints...)
	}, nodeRegistration("taints")...)
}

// addKubeadmLabels merges into the profile's node-labels, since the schema allows one arg of a name.
func addKubeadmLabels(spec map[string]any, labels []string) error {
	args, err := jsontree.Get[[]bootstrapv1.Arg](spec, nodeRegistration("kubeletExtraArgs")...)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(args, func(a bootstrapv1.Arg) bool { return a.Name == "node-labels" })
	if i < 0 {
		i = len(args)
		args = append(args, bootstrapv1.Arg{Name: "node-labels"})
	}
	var kept []string
	if args[i].Value != nil {
		kept = slices.DeleteFunc(strings.Split(*args[i].Value, ","), func(pair string) bool {
			key, _, _ := strings.Cut(strings.TrimSpace(pair), "=")
			return key == "" || slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(label, key+"=") })
		})
	}
	value := strings.Join(append(kept, labels...), ",")
	if len(value) > maxKubeadmArg {
		return errors.New("the labels share one kubelet flag of at most 1024 characters: use fewer, or put some under node.cluster.x-k8s.io")
	}
	args[i].Value = &value
	return jsontree.Set(spec, args, nodeRegistration("kubeletExtraArgs")...)
}

func nodeRegistration(key string) []string {
	return []string{"template", "spec", "joinConfiguration", "nodeRegistration", key}
}
