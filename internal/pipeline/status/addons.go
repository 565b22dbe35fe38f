package status

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

func (in Input) addonsApplied() verdict {
	if in.Stall != nil {
		return in.unknown()
	}
	var blocked, waiting []string
	for _, addon := range in.Desired.Addons {
		switch set := addon.PendingSet(in.Live.Binding); {
		case addon.Blocked != "":
			blocked = append(blocked, fmt.Sprintf("add-on %s: %s", addon.Name, addon.Blocked))
		case addon.Waiting != "":
			waiting = append(waiting, fmt.Sprintf("add-on %s: %s", addon.Name, addon.Waiting))
		case set != "":
			waiting = append(waiting, fmt.Sprintf("add-on %s: waiting for ClusterResourceSet %s to apply it%s",
				addon.Name, set, in.deliveryFailure(addon.Name, set)))
		}
	}
	switch {
	case len(blocked) > 0:
		return isFalse(v1.ReasonAddonBlocked, stall.FirstFew(blocked, "; "))
	case len(waiting) > 0:
		return isFalse(v1.ReasonWaitingForAddons, stall.FirstFew(waiting, "; "))
	}
	return isTrue(v1.ReasonApplied)
}

// deliveryFailure quotes why a ClusterResourceSet fails, to follow a sentence. Only its deprecated condition has the
// error itself, and that may quote the manifest, so it is left out for an add-on that comes from a Secret.
func (in Input) deliveryFailure(addon, setName string) string {
	live := in.Live.ByKey[snapshot.Key{GroupKind: addonsv1.GroupVersion.WithKind("ClusterResourceSet").GroupKind(), Name: setName}]
	set := &addonsv1.ClusterResourceSet{}
	if live == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, set) != nil {
		return ""
	}
	applied := meta.FindStatusCondition(set.Status.Conditions, addonsv1.ClusterResourceSetResourcesAppliedCondition)
	if applied == nil || applied.Status != metav1.ConditionFalse {
		return ""
	}
	fromSecret := slices.ContainsFunc(in.Choice.Blueprint.Addons, func(a v1.Addon) bool {
		return a.Name == addon && slices.ContainsFunc(a.Manifests, func(source v1.ManifestSource) bool { return source.Secret != nil })
	})
	for _, condition := range set.GetV1Beta1Conditions() {
		if !fromSecret && condition.Status == corev1.ConditionFalse && condition.Message != "" {
			return ": " + snapshot.OneLine(condition.Message)
		}
	}
	return detail(applied)
}
