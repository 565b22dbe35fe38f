// Package addons turns an add-on's manifests into what a ClusterResourceSet delivers to one cluster: placeholders
// replaced, then the profile's overrides, the tenant's, and bootstrap mode. No message that it returns for a status or
// a warning quotes from a Secret. It is pure, and of Tenantry it imports the API, digest, documents, overrides and
// placeholders.
package addons

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
)

// addonsPath is where a profile and a TenantCluster both list add-ons.
var addonsPath = field.NewPath("spec", "addons")

// Input is all that decides a cluster's add-ons.
type Input struct {
	// Addons are the profile's.
	Addons []v1alpha1.Addon
	// Overrides are the tenant's.
	Overrides []v1alpha1.AddonOverrides
	// Sources lacks those that do not exist.
	Sources map[SourceKey]*Source
	// Bootstrap is whether the cluster is in bootstrap mode.
	Bootstrap bool
	// NamedPorts keeps the names that bootstrap mode gives to the ports that may move. It is true of a cluster that has been in the mode.
	NamedPorts bool
	// Endpoint is the control plane's, and zero until it is known.
	Endpoint clusterv1.APIEndpoint
	// Values replace placeholders in the add-ons that ask for it.
	Values placeholders.Values
}

// Result is one add-on: its chunks, or why it has none.
type Result struct {
	Name string
	// Chunks are to be applied in order.
	Chunks []Chunk
	// Waiting says what is missing that needs no action.
	Waiting string
	// Blocked says what someone must fix.
	Blocked string
}

// Build returns the profile's add-ons, in its order. Equal input gives equal bytes.
func Build(in Input) []Result {
	values := newSubstitution(in.Values)
	all := make([]*manifest, len(in.Addons))
	for i, addon := range in.Addons {
		m := load(addon, in.Sources, &values)
		if m.read {
			if errs := m.applyProfile(addonsPath.Index(i), forStatus); len(errs) > 0 {
				m.fail(fmt.Errorf("in the profile, %w", errs[0]))
			}
			if errs := m.applyTenant(in.Overrides, forStatus); len(errs) > 0 {
				m.fail(errs[0])
			}
		}
		if in.Bootstrap || in.NamedPorts {
			m.nameMovablePorts()
		}
		all[i] = m
	}
	if in.Bootstrap {
		bootstrap(all, in.Endpoint)
	}
	results := make([]Result, len(all))
	for i, m := range all {
		results[i] = m.result()
	}
	return results
}

func (m *manifest) result() Result {
	result := Result{Name: m.addon.Name}
	if m.err == nil {
		m.save()
	}
	if m.err == nil {
		result.Chunks, m.err = chunk(m.objects)
	}
	if errors.As(m.err, &waitingError{}) {
		result.Waiting = m.err.Error()
	} else if m.err != nil {
		result.Blocked = m.err.Error()
	}
	return result
}
