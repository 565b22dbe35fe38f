// Package clusterclass converts a ClusterClass into a TenantProfile, and a Cluster, with or without a topology, into a
// TenantCluster. It reports what it cannot carry over. It is pure, and imports schema, admit and what admit imports.
//
// A class's bootstrap, health check and pool defaults go to the profile where all its machine types share them. A patch's
// selector becomes a target and machine types. A variable is optional unless it is required or has a default. In a cluster with
// no class, MachineDeployments that differ only in their failure domains become one pool. Where a bootstrap config names the
// Secret that the Azure provider creates for a machine template, the profile gets the placeholder for the template's name.
//
// The control plane's machine type is called control-plane, and a MachinePool class gets the suffix -pool if its name is taken.
// An invalid name becomes a lower-case name with a hash. Every param is perPool. Text that looks like a placeholder is kept by
// the patch literalText. The labels and annotations of controllers and GitOps tools are left out.
//
// A cluster needs a profile of its own if it overrides any of these:
//
//   - the Cluster's labels and annotations that the profile does not allow, its availabilityGates or its
//     clusterNetwork.apiServerPort;
//   - the control plane's annotations, taints, readinessGates or healthCheck;
//   - a MachineDeployment's annotations, taints, readinessGates or healthCheck, or labels that Cluster API does not sync to
//     Nodes. The MachineDeployments of one class must agree on them.
package clusterclass

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

var specPath = field.NewPath("spec")

// Class is a ClusterClass with the objects that it refers to.
type Class struct {
	*clusterv1.ClusterClass
	// Templates has an entry for each of TemplateRefs.
	Templates map[clusterv1.ClusterClassTemplateReference]*unstructured.Unstructured
	// ControlPlaneCRDLabels say which Cluster API contract the control plane follows. They are nil if the CRD is not at hand.
	ControlPlaneCRDLabels map[string]string
	// Clusters are those of the class that are known. Its profile allows the keys of their labels and annotations.
	Clusters []*clusterv1.Cluster

	// ofLiveObjects is true if the templates are those that a cluster with no class runs on.
	ofLiveObjects bool
}

// TemplateRefs are the templates that the conversion of a class reads.
func TemplateRefs(class *clusterv1.ClusterClass) []clusterv1.ClusterClassTemplateReference {
	spec := &class.Spec
	refs := []clusterv1.ClusterClassTemplateReference{spec.Infrastructure.TemplateRef, spec.ControlPlane.TemplateRef}
	if machines := spec.ControlPlane.MachineInfrastructure.TemplateRef; machines.IsDefined() {
		refs = appendNew(refs, machines)
	}
	for _, md := range spec.Workers.MachineDeployments {
		refs = appendNew(appendNew(refs, md.Infrastructure.TemplateRef), md.Bootstrap.TemplateRef)
	}
	for _, pool := range spec.Workers.MachinePools {
		refs = appendNew(appendNew(refs, pool.Infrastructure.TemplateRef), pool.Bootstrap.TemplateRef)
	}
	return refs
}

// Report is what a user must know of a conversion. Each entry starts with the field that it is about.
type Report struct {
	// Differences make Tenantry build something other than the topology controller does, or refuse to build.
	Differences []string
	// Warnings do not change what is built.
	Warnings []string
}

func (r *Report) differ(path *field.Path, format string, args ...any) {
	r.Differences = appendNew(r.Differences, path.String()+": "+fmt.Sprintf(format, args...))
}

func (r *Report) warn(path *field.Path, format string, args ...any) {
	r.Warnings = appendNew(r.Warnings, path.String()+": "+fmt.Sprintf(format, args...))
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// nilIfEmpty keeps a struct that has only empty maps out of the output.
func nilIfEmpty[M ~map[string]V, V any](values M) M {
	if len(values) == 0 {
		return nil
	}
	return values
}

// as converts between types that have the same JSON. Cluster API declares each group of fields once for a class,
// once for a topology and once for the built object.
func as[T any](from any) T {
	var to T
	utilruntime.Must(kjson.Unmarshal(toJSON(from), &to))
	return to
}

// toJSON is for values that were decoded from JSON, which cannot fail to encode.
func toJSON(value any) []byte {
	data, err := json.Marshal(value)
	utilruntime.Must(err)
	return data
}
