// Package bootstrap gets a pool's labels and taints to its Nodes: in place where Cluster API can, and otherwise
// through the bootstrap config, one file a kind. It is pure, and of Tenantry it imports the API, jsontree and overrides.
//
// A pool may not set the labels of Tenantry and Cluster API, the control plane's role, the hostname, OS or architecture, or a
// label with which a kubelet would not start.
package bootstrap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	capilabels "sigs.k8s.io/cluster-api/util/labels"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

const providerGroup = "bootstrap.cluster.x-k8s.io"

var (
	kubeadmKind       = schema.GroupKind{Group: providerGroup, Kind: "KubeadmConfigTemplate"}
	kubeadmConfigKind = schema.GroupKind{Group: providerGroup, Kind: "KubeadmConfig"}
	k0sKind           = schema.GroupKind{Group: providerGroup, Kind: "K0sWorkerConfigTemplate"}
	nodeadmKind       = schema.GroupKind{Group: providerGroup, Kind: "NodeadmConfigTemplate"}
	rke2Kind          = schema.GroupKind{Group: providerGroup, Kind: "RKE2ConfigTemplate"}
	k3sKind           = schema.GroupKind{Group: providerGroup, Kind: "KThreesConfigTemplate"}
)

// registrars write what a Node registers with into a template's spec. Labels are key=value; both lists are sorted.
var registrars = map[schema.GroupKind]func(spec map[string]any, labels []string, taints []corev1.Taint) error{
	kubeadmKind: registerKubeadm,
	k0sKind:     registerK0s,
	nodeadmKind: registerNodeadm,
	rke2Kind:    registerAgent,
	k3sKind:     registerAgent,
}

// IsKubeadm reports whether machines of this kind join by kubeadm, so that a pool pinned to an older minor cannot add any.
func IsKubeadm(kind schema.GroupKind) bool {
	return kind == kubeadmKind || kind == kubeadmConfigKind
}

// InPlaceLabels returns the labels that Cluster API syncs from Machine to Node.
func InPlaceLabels(labels v1alpha1.Labels) map[string]string {
	return capilabels.GetManagedLabels(labels.Strings())
}

// Spec returns a copy of a bootstrap template's spec with the taints, and the labels that cannot change in place.
// The result is hashed into a name, so any change to it replaces machines.
func Spec(kind schema.GroupKind, spec map[string]any, labels v1alpha1.Labels, taints []v1alpha1.Taint) (map[string]any, error) {
	// Both end up on a command line, so they are checked here whatever the caller did.
	if errs := Validate(nil, kind, labels, taints); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	spec = jsontree.Copy(spec)
	var pairs []string
	for _, key := range registeredKeys(labels) {
		pairs = append(pairs, key+"="+string(labels[key]))
	}
	if len(pairs) == 0 && len(taints) == 0 {
		return spec, nil
	}
	if err := registrars[kind](spec, pairs, sortedTaints(taints)); err != nil {
		return nil, fmt.Errorf("the profile's %s cannot take the pool's labels and taints: %w", kind.Kind, err)
	}
	return spec, nil
}

// registeredKeys returns, in order, the keys of the labels that only the kubelet can set.
func registeredKeys(labels v1alpha1.Labels) []string {
	inPlace := InPlaceLabels(labels)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(labels)), func(key string) bool {
		_, ok := inPlace[key]
		return ok
	})
}

func sortedTaints(taints []v1alpha1.Taint) []corev1.Taint {
	sorted := make([]corev1.Taint, len(taints))
	for i, t := range taints {
		sorted[i] = corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}
	}
	slices.SortFunc(sorted, func(a, b corev1.Taint) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect)) })
	return sorted
}
