package addons

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// audience is who will read a message. Only the refusal of a request may list the workloads of a Secret.
type audience bool

const (
	forStatus  audience = false
	forRefusal audience = true
)

// applyProfile applies the platform's overrides. path leads to the add-on.
func (m *manifest) applyProfile(path *field.Path, to audience) field.ErrorList {
	var errs field.ErrorList
	for i, c := range m.addon.Components {
		at := path.Child("components").Index(i)
		w, err := m.component(at.Child("name"), c.Name, to)
		if err != nil {
			errs = append(errs, err)
		} else if w.original != nil {
			w.movable = c.Ports
			errs = slices.Concat(errs, m.override(at, w, c.ComponentOverrides), w.checkMovable(at.Child("ports")))
		}
	}
	return errs
}

// applyTenant applies a tenant's overrides of this add-on.
func (m *manifest) applyTenant(all []v1alpha1.AddonOverrides, to audience) field.ErrorList {
	var errs field.ErrorList
	for i, addon := range all {
		if addon.Name != m.addon.Name {
			continue
		}
		for j, c := range addon.Components {
			at := addonsPath.Index(i).Child("components").Index(j)
			w, err := m.component(at.Child("name"), c.Name, to)
			if err != nil {
				errs = append(errs, err)
			} else if w.original != nil {
				errs = append(errs, m.override(at, w, c)...)
			}
		}
	}
	return errs
}

// component finds a workload by its name, or by KIND/NAMESPACE/NAME.
func (m *manifest) component(path *field.Path, name string, to audience) (*workload, *field.Error) {
	var found []*workload
	for _, w := range m.workloads {
		if w.written == name || w.qualifiedName() == name {
			found = append(found, w)
		}
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return nil, field.Invalid(path, name, fmt.Sprintf("add-on %s has no such component: %s", m.addon.Name, m.choices(to)))
	}
	return nil, field.Invalid(path, name, fmt.Sprintf("add-on %s has several workloads of this name: %s", m.addon.Name, m.choices(to)))
}

func (m *manifest) choices(to audience) string {
	count := map[string]int{}
	for _, w := range m.workloads {
		count[w.written]++
	}
	var names []string
	for _, w := range m.workloads {
		switch {
		case w.at.source.Secret && to == forStatus:
			names = append(names, "the workloads in "+w.at.source.String())
		case count[w.written] > 1:
			names = append(names, w.qualifiedName())
		default:
			names = append(names, w.written)
		}
	}
	if len(names) == 0 {
		return "it has no workload, so remove this entry"
	}
	slices.Sort(names)
	return "use one of " + strings.Join(slices.Compact(names), ", ")
}

func (m *manifest) override(path *field.Path, w *workload, o v1alpha1.ComponentOverrides) field.ErrorList {
	overrides.Schedule(&w.pod.Spec, o.Scheduling)
	errs := m.label(path.Child("labels"), w, o.Labels)
	if o.Replicas != nil && w.replicas == nil {
		errs = append(errs, field.Forbidden(path.Child("replicas"), "only a Deployment or a StatefulSet has replicas: remove it"))
	} else if o.Replicas != nil {
		*w.replicas = o.Replicas
	}

	c := w.main()
	if len(o.Args) > 0 && runsScript(c) {
		errs = append(errs, field.Forbidden(path.Child("args"), "the container runs a shell script, which would ignore them: use env"))
	}
	for _, arg := range overrides.SortedArgs(o.Args) {
		setFlag(c, arg)
	}
	c.Env = overrides.Env(c.Env, o.Env)
	if overrides.HasResources(o.Resources) {
		c.Resources = overrides.Resources(c.Resources, o.Resources)
		unfit := overrides.CheckResources(path.Child("resources"), c.Resources)
		if len(unfit) > 0 && w.at.source.Secret {
			unfit = field.ErrorList{field.Forbidden(path.Child("resources"), "a request would be above its limit: set both")}
		}
		errs = append(errs, unfit...)
	}
	return errs
}

// label refuses a label that would take the pods away from their workload or from a Service.
func (m *manifest) label(path *field.Path, w *workload, added v1alpha1.Labels) field.ErrorList {
	if len(added) == 0 {
		return nil
	}
	var selectors []labels.Selector
	if own, err := metav1.LabelSelectorAsSelector(*w.selector); err == nil && own.Matches(labels.Set(w.pod.Labels)) {
		selectors = append(selectors, own)
	}
	for _, s := range m.services {
		if s.selects(w) {
			selectors = append(selectors, labels.SelectorFromSet(s.typed.Spec.Selector))
		}
	}
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(added)) {
		value := string(added[key])
		next := labels.Merge(w.pod.Labels, labels.Set{key: value})
		if slices.ContainsFunc(selectors, func(s labels.Selector) bool { return !s.Matches(next) }) {
			errs = append(errs, field.Invalid(path.Key(key), value, "the workload or one of its Services selects pods by this label: use another key"))
			continue
		}
		w.pod.Labels = next
		metav1.SetMetaDataLabel(w.meta, key, value)
	}
	return errs
}
