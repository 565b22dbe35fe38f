package addons

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// ValidateProfile refuses overrides that the manifests cannot take, and what could not run in bootstrap mode.
// A source that is missing or bad is a warning, since it can come, or be fixed, after the profile.
// With nil sources it checks only what needs no manifest.
func ValidateProfile(path *field.Path, addons []v1alpha1.Addon, sources map[SourceKey]*Source) (errs field.ErrorList, warnings []string) {
	var judged []*manifest
	paths := map[*manifest]*field.Path{}
	for i, addon := range addons {
		at := path.Index(i)
		var own field.ErrorList
		for j, c := range addon.Components {
			own = append(own, overrides.Validate(at.Child("components").Index(j), c.ComponentOverrides)...)
		}
		errs = append(errs, own...)
		if len(own) > 0 || sources == nil || slices.ContainsFunc(addon.Manifests, variesByCluster) {
			continue
		}
		m := load(addon, sources, nil)
		if !m.read {
			warnings = append(warnings, fmt.Sprintf("%s: add-on %s cannot be delivered: %s", at.Child("manifests"), addon.Name, m.err))
			continue
		}
		own = m.applyProfile(at, forRefusal)
		if len(own) > 0 {
			errs = append(errs, own...)
			continue
		}
		// A workload that only its placeholders' values can make whole is judged for each cluster instead.
		m.workloads = slices.DeleteFunc(m.workloads, func(w *workload) bool { return w.original == nil })
		m.nameMovablePorts()
		m.mayBeDisabled = addon.EnabledIf != ""
		judged = append(judged, m)
		paths[m] = at
	}

	movePorts(judged, 0)
	for _, m := range judged {
		for _, w := range m.workloads {
			if m.addon.BeforePodNetwork {
				m.fail(w.checkHostNetwork())
			}
		}
		if m.err != nil {
			errs = append(errs, field.Invalid(paths[m], m.addon.Name, m.err.Error()))
		}
	}
	return errs, warnings
}

// variesByCluster reports whether a source's name, or whether it is read at all, is known only for a given cluster.
func variesByCluster(source v1alpha1.ManifestSource) bool {
	return source.EnabledIf != "" || placeholders.Contains([]byte(KeyOf(source).String()))
}

// ValidateTenant refuses overrides that the profile does not allow and, for add-ons whose sources can be read,
// those that the manifests cannot take. With Sources, its errors may name a Secret's workloads: they are for admission.
func ValidateTenant(in Input) field.ErrorList {
	var errs field.ErrorList
	for i, wanted := range in.Overrides {
		at := addonsPath.Index(i)
		j := slices.IndexFunc(in.Addons, func(a v1alpha1.Addon) bool { return a.Name == wanted.Name })
		if j < 0 {
			errs = append(errs, field.Invalid(at.Child("name"), wanted.Name, "the profile has no such add-on: "+addonChoices(in.Addons)))
			continue
		}
		var own field.ErrorList
		for k, c := range wanted.Components {
			own = append(own, overrides.Check(at.Child("components").Index(k), c, in.Addons[j].AllowedOverrides)...)
		}
		if len(own) == 0 && in.Sources != nil {
			own = checkAgainstManifest(in, in.Addons[j])
		}
		errs = append(errs, own...)
	}
	return errs
}

func checkAgainstManifest(in Input, addon v1alpha1.Addon) field.ErrorList {
	m := load(addon, in.Sources, new(newSubstitution(in.Values)))
	if !m.read {
		// A new cluster has no endpoint yet, but its components have their names.
		m = load(addon, in.Sources, nil)
	}
	if !m.read {
		return nil
	}
	// The tenant's overrides come on top of the profile's, whose faults are not the tenant's to fix.
	m.applyProfile(addonsPath, forStatus)
	return m.applyTenant(in.Overrides, forRefusal)
}

func addonChoices(addons []v1alpha1.Addon) string {
	if len(addons) == 0 {
		return "it has none, so remove this entry"
	}
	names := make([]string, len(addons))
	for i, addon := range addons {
		names[i] = addon.Name
	}
	return "use one of " + strings.Join(names, ", ")
}
