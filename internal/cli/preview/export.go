package preview

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// Exported is a cluster as plain Cluster API objects.
type Exported struct {
	Objects  []map[string]any
	Warnings []string
}

// Export returns what Tenantry declares for a running cluster, without its own records. Applying that changes nothing.
func Export(ctx context.Context, live observe.Reader, dryRun client.Client, tenant *v1.TenantCluster, showSecrets bool) (Exported, error) {
	var out Exported
	w := newWorld(live)
	w.dryRun = dryRun
	f, err := w.nextPlan(ctx, tenant)
	if err != nil {
		return out, err
	}
	if len(w.hidden) > 0 {
		return out, fmt.Errorf("you may not read a part of the cluster: %s", strings.Join(sets.List(w.hidden), ", "))
	}
	if err := checkAtRest(f); err != nil {
		return out, err
	}

	fromSecret := map[string]bool{}
	for _, addon := range f.Step.Blueprint.Addons {
		fromSecret[addon.Name] = comesFromSecret(addon)
	}
	hasAddons := slices.ContainsFunc(f.Desired.Objects, func(object render.Object) bool { return object.Role == render.RoleAddonSet })
	for _, object := range f.Desired.Objects {
		isSecret := render.IsCopy(object.Policy, object.Key()) || (object.Role == render.RoleAddonSecret && fromSecret[object.GetLabels()[v1.AddonLabel]])
		switch {
		case object.Role == render.RoleAutoscaler, object.Role == render.RoleAddonSecret && !isDelivered(f.Desired, object):
			continue
		case isSecret && !showSecrets:
			out.Warnings = append(out.Warnings, fmt.Sprintf("%s is left out, since its data came from a Secret: pass --show-secrets for it", object.Key()))
			continue
		}
		// Each ClusterResourceSet selects the Cluster by this label, and a selector cannot change.
		keepsBuiltFor := hasAddons && object.Role == render.RoleCluster
		out.Objects = append(out.Objects, plain(object, keepsBuiltFor).Object)
	}

	if f.Step.Autoscaler != nil {
		out.Warnings = append(out.Warnings, "the autoscaler that Tenantry runs is left out: tenantry autoscaler manifest prints one")
	}
	if fields := f.Plan.UnmanagedFields; len(fields) > 0 {
		out.Warnings = append(out.Warnings, "these fields are left out, since Tenantry does not declare them: "+stall.FirstFew(fields, "; "))
	}
	out.Warnings = append(out.Warnings, leftOut(f.Desired)...)
	return out, nil
}

func checkAtRest(f *pipeline.Forecast) error {
	if f.Observed.Cluster == nil || f.Inputs.Groups.Adoption.IsPending() {
		return errors.New("the cluster has not been built or adopted yet: tenantry render prints what it would be")
	}
	isChanging := slices.ContainsFunc(f.Plan.Steps, func(step plan.Step) bool { return step.ChangesSpec && step.Action != plan.Delete })
	isWaiting := slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.Deferred != "" })
	if isChanging || isWaiting || len(f.Step.Removals) > 0 {
		return errors.New("a change of the cluster is under way: try again once it is Ready")
	}
	return nil
}

// isDelivered is false of a Secret that only keeps a copy of an add-on's source.
func isDelivered(desired *render.Desired, secret render.Object) bool {
	return slices.ContainsFunc(desired.Objects, func(set render.Object) bool { return slices.Contains(set.Needs, secret.Key()) })
}

func plain(object render.Object, keepsBuiltFor bool) *unstructured.Unstructured {
	out := object.DeepCopy()
	isRecord := func(key, _ string) bool {
		isTenantrys := strings.HasPrefix(key, v1.GroupVersion.Group+"/") || strings.HasPrefix(key, v1.UniqueLabelPrefix)
		return isTenantrys && (key != v1.BuiltForLabel || !keepsBuiltFor)
	}
	for _, part := range []string{"labels", "annotations"} {
		entries, _, _ := unstructured.NestedStringMap(out.Object, "metadata", part)
		maps.DeleteFunc(entries, isRecord)
		unstructured.RemoveNestedField(out.Object, "metadata", part)
		if len(entries) > 0 {
			_ = unstructured.SetNestedStringMap(out.Object, entries, "metadata", part) // The metadata is a map.
		}
	}
	// With that label alone, a TenantCluster of its name would take the Cluster for its own, and could delete it.
	if keepsBuiltFor {
		out.SetAnnotations(labels.Merge(out.GetAnnotations(), labels.Set{v1.OrphanedAnnotation: "true"}))
	}
	// A size that someone has set by hand is part of the cluster. The autoscaler's is not.
	if t := object.Group; t != nil && t.Live != nil && t.Bounds == nil && !t.Hosted {
		out.Object["spec"].(map[string]any)["replicas"] = t.Live.Replicas
	}
	return out
}
