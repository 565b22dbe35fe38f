package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// otherHooks are called only for a class that names them, or also for a Cluster with no topology.
var otherHooks = []string{
	"GeneratePatches", "ValidateTopology", "DiscoverVariables", "GenerateUpgradePlan", "CanUpdateMachine", "CanUpdateMachineSet", "UpdateMachine",
}

// LifecycleHooks warns of each Runtime Extension that Cluster API stops calling for a namespace's clusters once they leave their class.
func LifecycleHooks(ctx context.Context, reader client.Reader, namespace string) ([]string, error) {
	configs := &runtimev1.ExtensionConfigList{}
	err := reader.List(ctx, configs)
	var ns *corev1.Namespace
	if err == nil && len(configs.Items) > 0 {
		ns, err = observe.Get[corev1.Namespace](ctx, reader, "", namespace)
	}
	if apierrors.IsForbidden(err) {
		return []string{"ExtensionConfigs: you may not read them, so any lifecycle hook that Cluster API stops calling is not named"}, nil
	}
	if ns == nil {
		return nil, observe.IgnoreNotInstalled(err)
	}

	var warnings []string
	for _, config := range configs.Items {
		selector, err := metav1.LabelSelectorAsSelector(config.Spec.NamespaceSelector)
		if config.Spec.NamespaceSelector != nil && err == nil && !selector.Matches(labels.Set(ns.Labels)) {
			continue
		}
		hooks := sets.New[string]()
		for _, handler := range config.Status.Handlers {
			if !slices.Contains(otherHooks, handler.RequestHook.Hook) {
				hooks.Insert(handler.RequestHook.Hook)
			}
		}
		// One that has not answered the discovery may have any.
		if len(config.Status.Handlers) == 0 {
			hooks.Insert("its lifecycle hooks")
		}
		if len(hooks) > 0 {
			warnings = append(warnings, fmt.Sprintf("ExtensionConfig %s: Cluster API calls %s of ExtensionConfig %[1]s only for a Cluster that has a class: see that you can do without",
				config.Name, strings.Join(sets.List(hooks), ", ")))
		}
	}
	return warnings, nil
}
