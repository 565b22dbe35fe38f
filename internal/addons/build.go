// Package addons turns an add-on's manifests into what a ClusterResourceSet delivers to one cluster: placeholders
// replaced, then the profile's overrides, the tenant's, and bootstrap mode. No message that it returns for a status or
// a warning quotes from a Secret. It is pure, and of Tenantry it imports the API, digest, documents, overrides and
// placeholders.
//
// # Delivery
//
// Sources are read in order, and each source's keys in name order. Each version of a source is parsed once for all clusters, and
// large delivery Secrets are cached in at most 64 MiB. A placeholder that is a whole value keeps its type, except in metadata,
// selectors, args, env, ConfigMaps and Secrets. Objects are delivered in five batches, each in its own Secrets, so that a batch
// is applied again only when its own objects change:
//
//  1. Namespaces, CRDs, RBAC, configuration and other built-in kinds
//  2. Volumes, claims and bare Pods, through a second ClusterResourceSet that only creates
//  3. Workloads and Services
//  4. Jobs
//  5. Webhook configurations, APIServices and custom resources
//
// # Bootstrap mode
//
// A workload gets hostNetwork, and dnsPolicy Default unless it has None. It gets the real endpoint in KUBERNETES_SERVICE_HOST and
// KUBERNETES_SERVICE_PORT, unless the container sets the host. It has at most one replica, a Deployment uses Recreate, and a
// DaemonSet does not surge. It tolerates a Node that is not ready, has no network, is not initialised or is a control plane.
//
// A port is moved only if it clashes. Its number is a hash of add-on, workload and port, so a reconcile restarts no pod. The arg
// or env is changed in the container that already sets it to that port, or else in the container that declares the port. Ports
// are assigned across all add-ons in the mode, so they all wait while one's source is missing.
//
// Services target the movable ports by name, so that they reach old and new pods alike when the mode ends. A port with no name
// gets one, such as tcp-9402, which stays after the mode. A Service keeps a number only if it also selects a workload that lacks
// the port or has another name for it.
//
// The node's own ports are 22, 2379 to 2381, 6443, 10248 to 10250, 10255 to 10257 and 10259.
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
