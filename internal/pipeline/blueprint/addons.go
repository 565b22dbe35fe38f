package blueprint

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

// AddonInput is what the cluster's add-ons are built from, but for their sources.
func (bp *Blueprint) AddonInput() addons.Input {
	in := addons.Input{Addons: bp.Addons, Values: maps.Clone(bp.Values)}
	// A tenant may keep the overrides of an add-on that is disabled.
	in.Overrides = slices.DeleteFunc(slices.Clone(bp.Tenant.Spec.Addons), func(overrides v1.AddonOverrides) bool {
		return !slices.ContainsFunc(bp.Addons, func(addon v1.Addon) bool { return addon.Name == overrides.Name })
	})
	in.Bootstrap = InBootstrapMode(bp.Tenant)
	_, in.NamedPorts = bp.Tenant.Annotations[v1.NamedPortsAnnotation]

	for _, name := range []string{"podCIDR", "podCIDRs", "podCIDRv6", "endpoint.host", "endpoint.port", "endpoint.url"} {
		in.Values["cluster."+name] = nil
	}
	if endpoint := bp.Assigned.Endpoint; endpoint.IsValid() {
		in.Endpoint = endpoint
		in.Values["cluster.endpoint.host"] = endpoint.Host
		in.Values["cluster.endpoint.port"] = int64(endpoint.Port)
		in.Values["cluster.endpoint.url"] = "https://" + net.JoinHostPort(strings.Trim(endpoint.Host, "[]"), strconv.Itoa(int(endpoint.Port)))
	}
	blocks := bp.scope.variables.Builtins.Network.Pods.CIDRBlocks
	if len(blocks) == 0 {
		blocks = bp.Assigned.PodCIDRs
	}
	if len(blocks) > 0 {
		in.Values["cluster.podCIDR"] = blocks[0]
		in.Values["cluster.podCIDRs"] = strings.Join(blocks, ",")
		in.Values["cluster.podCIDRv6"] = placeholders.Unset{}
		if i := slices.IndexFunc(blocks, netutils.IsIPv6CIDRString); i >= 0 {
			in.Values["cluster.podCIDRv6"] = blocks[i]
		}
	}
	return in
}

// InBootstrapMode reports whether the cluster's add-ons are to run without a pod network.
func InBootstrapMode(tenant *v1.TenantCluster) bool {
	_, bootstrapped := tenant.Annotations[v1.BootstrappedAnnotation]
	mode := tenant.Spec.BootstrapMode
	return mode == v1.BootstrapModeAlways || (mode != v1.BootstrapModeNever && !bootstrapped)
}

// EnabledAddons is Blueprint.Addons for a caller that needs the sources before it resolves. If a condition or a
// source's name fails it returns none, and Resolve reports why.
func (in Inputs) EnabledAddons() []v1.Addon {
	enabled, _ := in.clusterScope().enabledAddons(in.Profile.Addons)
	return enabled
}

func (s scope) enabledAddons(declared []v1.Addon) ([]v1.Addon, error) {
	var enabled []v1.Addon
	for _, addon := range declared {
		isEnabled, err := patches.Enabled("add-on "+addon.Name, addon.EnabledIf, s.variables)
		if err == nil && isEnabled {
			addon.Manifests, err = s.enabledSources(addon)
		}
		if err != nil {
			return nil, err
		}
		if isEnabled && len(addon.Manifests) > 0 {
			addon.EnabledIf = ""
			enabled = append(enabled, addon)
		}
	}
	return enabled, nil
}

func (s scope) enabledSources(addon v1.Addon) ([]v1.ManifestSource, error) {
	var enabled []v1.ManifestSource
	for i, source := range addon.Manifests {
		subject := fmt.Sprintf("manifests[%d] of add-on %s", i, addon.Name)
		isEnabled, err := patches.Enabled(subject, source.EnabledIf, s.variables)
		if err != nil {
			return nil, err
		}
		if !isEnabled {
			continue
		}
		var resolved v1.ManifestSource
		if source.Secret != nil {
			resolved.Secret, err = expandRef(*source.Secret, s.values)
		} else if source.ConfigMap != nil {
			resolved.ConfigMap, err = expandRef(*source.ConfigMap, s.values)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", subject, err)
		}
		enabled = append(enabled, resolved)
	}
	return enabled, nil
}

// HasPlaceholders reports whether the source's name or namespace differs by cluster.
func HasPlaceholders(key addons.SourceKey) bool {
	return strings.Contains(key.Namespace+key.Name, "$(")
}

func expandRef(ref v1.ObjectRef, values placeholders.Values) (*v1.ObjectRef, error) {
	for _, part := range []struct {
		text     *string
		validate func(string) []string
	}{{&ref.Namespace, validation.IsDNS1123Label}, {&ref.Name, validation.IsDNS1123Subdomain}} {
		if !strings.Contains(*part.text, "$(") {
			continue
		}
		var err error
		if *part.text, err = expandName(*part.text, values, part.validate); err != nil {
			return nil, err
		}
	}
	return &ref, nil
}

func expandName(text string, values placeholders.Values, validate func(string) []string) (string, error) {
	name, err := values.Text(text)
	if err != nil {
		return "", err
	}
	if problems := validate(name); len(problems) > 0 {
		return "", fmt.Errorf("%s gives %q, which is not a valid name: %s", text, name, problems[0])
	}
	return name, nil
}
