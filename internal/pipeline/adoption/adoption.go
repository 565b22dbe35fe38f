// Package adoption decides whether a running cluster can be taken over with no machine replaced or removed.
// It is pure, and imports plan and what that imports.
//
// An adopted cluster keeps its names. snapshot.Adoption records them on the Cluster, with copies on the control plane and the
// infrastructure cluster, and pairs each live template with the hashed name that the blueprint gave at the time. Such a template
// is created if it is missing, and never updated.
//
// Until the record is written, the pipeline plans with a pending record, and has the API server dry-run the result. This package
// compares that result with what runs. Outside templates it compares as for drift: a version may lack its "v", and an empty map
// that the provider drops is no difference. A health check is judged by the Machines' conditions, which show of a Node's
// conditions only Ready and the three on pressure.
//
// The Cluster's write is then the only one, so an adoption has happened or has not. The next plan takes over the other objects,
// and leaves their earlier field managers only the fields that Tenantry does not declare.
package adoption

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// CheckCluster returns a *stall.Error if the cluster cannot be adopted as it stands, whatever its profile or class.
func CheckCluster(tenant *v1.TenantCluster, observed *snapshot.Observed, groups snapshot.Groups) error {
	cluster := observed.Cluster
	switch {
	case cluster == nil:
		return stall.Wait(v1.ReasonWaitingToAdopt, "spec.adopt: there is no Cluster %s to adopt: check the name, or remove spec.adopt to build a new cluster", tenant.Name)
	case cluster.DeletionTimestamp != nil:
		return stall.New(v1.ReasonAdoptionRefused, "Cluster %s is being deleted", cluster.Name)
	case observed.ControlPlane == nil || !cluster.Spec.InfrastructureRef.IsDefined():
		return stall.New(v1.ReasonAdoptionRefused, "Cluster %s lacks a control plane object or an infrastructure cluster, and Tenantry needs both", cluster.Name)
	}
	if errs := CheckNames(tenant, observed); len(errs) > 0 {
		return stall.New(v1.ReasonAdoptionRefused, "%s", blueprint.Describe(errs))
	}
	if why := unsettled(tenant, observed, groups); why != "" {
		return stall.Wait(v1.ReasonWaitingToAdopt, "the adoption waits because %s", why)
	}
	return nil
}

// HasClass reports whether the cluster belongs to a ClusterClass, or has been only partly taken out of one or put back.
func HasClass(observed *snapshot.Observed) bool {
	isOwned := func(labels map[string]string) bool {
		_, owned := labels[clusterv1.ClusterTopologyOwnedLabel]
		return owned
	}
	_, isDetaching := observed.Cluster.Annotations[v1.DetachingAnnotation]
	_, isAttaching := observed.Cluster.Annotations[v1.AttachingAnnotation]
	return isDetaching || isAttaching || observed.Cluster.Spec.Topology.IsDefined() || isOwned(observed.Cluster.Labels) ||
		slices.ContainsFunc(observed.Workers(), func(w snapshot.Workers) bool { return isOwned(w.GetLabels()) })
}

// RunDetach tells the owner of a cluster that HasClass what to do.
func RunDetach(cluster metav1.Object) string {
	return fmt.Sprintf("Cluster %s belongs to a ClusterClass, whose controller would undo Tenantry's changes: run tenantry detach %[1]s -n %s",
		cluster.GetName(), cluster.GetNamespace())
}

// CheckNames validates the MachineDeployments and MachinePools that the pools name against those that the cluster has.
func CheckNames(tenant *v1.TenantCluster, observed *snapshot.Observed) field.ErrorList {
	var errs field.ErrorList
	names := sets.New[string]()
	ids := sets.New[snapshot.GroupID]()
	for i, pool := range tenant.Spec.Workers {
		if why := refuseMachinePool(tenant, i, observed); why != "" {
			errs = append(errs, field.Invalid(field.NewPath("spec", "workers").Index(i).Child("machinePool"), pool.MachinePool, why))
		}
		for j, name := range pool.MachineDeployments {
			refuse := func(format string, args ...any) {
				errs = append(errs, field.Invalid(field.NewPath("spec", "workers").Index(i).Child("machineDeployments").Index(j), name, fmt.Sprintf(format, args...)))
			}
			md := observed.MachineDeployment(name)
			if md == nil {
				refuse("Cluster %s has no MachineDeployment of this name", tenant.Name)
				continue
			}
			switch id := (snapshot.GroupID{Pool: pool.Name, FailureDomain: md.Spec.Template.Spec.FailureDomain}); {
			case names.Has(name):
				refuse("another pool names it too")
			case !slices.Contains(snapshot.DeploymentIDs(&pool), id):
				refuse("its failure domain is %q, and the pool's failureDomains are %q: make them agree", id.FailureDomain, pool.FailureDomains)
			case ids.Has(id):
				refuse("a pool has one MachineDeployment in each failure domain: give this one a pool of its own")
			case len(md.Spec.Selector.MatchExpressions) > 0:
				refuse("its selector has matchExpressions, which Tenantry cannot keep: select by matchLabels")
			default:
				names.Insert(name)
				ids.Insert(id)
			}
		}
	}
	return errs
}

// refuseMachinePool says why the pool at an index cannot take over the MachinePool that it names, or is empty.
func refuseMachinePool(tenant *v1.TenantCluster, index int, observed *snapshot.Observed) string {
	pool := tenant.Spec.Workers[index]
	switch {
	case pool.MachinePool == "":
	case observed.MachinePool(pool.MachinePool) == nil:
		return fmt.Sprintf("Cluster %s has no MachinePool of this name", tenant.Name)
	case len(pool.MachineDeployments) > 0:
		return "a pool takes over a MachinePool or MachineDeployments, but not both"
	case slices.ContainsFunc(tenant.Spec.Workers[:index], func(other v1.Pool) bool { return other.MachinePool == pool.MachinePool }):
		return "another pool names it too"
	}
	return ""
}

// unsettled says why the machines may not be what the live objects describe, or is empty.
func unsettled(tenant *v1.TenantCluster, observed *snapshot.Observed, groups snapshot.Groups) string {
	if pause := snapshot.PauseReason(tenant, observed.Cluster); pause != "" {
		return pause
	}
	if cp := observed.ControlPlane; cp.Pending != "" || groups.ControlPlane.Deleting {
		return fmt.Sprintf("%s is not rolled out: %s", groups.ControlPlane.Key, cp.Pending)
	}
	for _, g := range groups.Workers {
		if !g.RolledOut {
			return fmt.Sprintf("%s is not rolled out: %s", g.Key, cmp.Or(g.Cause, "all its machines must be ready and up to date"))
		}
	}
	return ""
}

// DifferentGroups words what an assessment against the live groups has found. Templates are compared apart, by their content.
func DifferentGroups(assessment *impact.Assessment, cluster *clusterv1.Cluster) []string {
	var differences []string
	add := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }

	end := assessment.After
	if kind := end.Blueprint.Profile.Infrastructure.Template.GroupVersionKind(); kind.GroupKind() != cluster.Spec.InfrastructureRef.GroupKind() {
		add("Cluster %s: spec.infrastructureRef.kind would be %s", cluster.Name, kind.Kind)
	}
	if controlPlane := end.Targets[0]; controlPlane.Key() != controlPlane.Live.Key {
		add("Cluster %s: spec.controlPlaneRef.kind would be %s", cluster.Name, controlPlane.Key().Kind)
	}
	for _, group := range assessment.Groups {
		t := group.To
		if t.Live == nil {
			continue
		}
		live := t.Live.Spec
		if live.Version != t.Spec.Version {
			add("%s: version is %q, and would be %q", t.Live.Key, live.Version, t.Spec.Version)
		}
		if group.Shrinks() {
			add("%s: spec.replicas is %d, and would be %d", t.Live.Key, t.Live.Replicas, t.Replicas.Want)
		}
		isHosted := live.Machine.Name == ""
		if isHosted != t.Hosted || live.Machine.GroupKind != t.Spec.Machine.GroupKind || live.Bootstrap.GroupKind != t.Spec.Bootstrap.GroupKind {
			add("%s: its templates are not of the profile's kinds", t.Live.Key)
		}
	}
	for _, r := range end.Removals {
		if slices.ContainsFunc(end.Blueprint.Pools, func(pool blueprint.Pool) bool { return pool.Name == r.Group.ID.Pool }) {
			add("%s: it would be deleted, since the machine type of pool %s builds no %s", r.Group.Key, r.Group.ID.Pool, r.Group.Key.Kind)
			continue
		}
		add("%s: it would be deleted, since spec.workers lacks its pool %s", r.Group.Key, r.Group.ID.Pool)
	}
	return differences
}

// WouldReplace is the error for a cluster that differs from its blueprint.
func WouldReplace(differences []string) error {
	differences = slices.Compact(slices.Sorted(slices.Values(differences)))
	err := stall.New(v1.ReasonAdoptionWouldReplace, "nothing is written, because adopting would replace or remove machines, or change what they run on: %s. "+
		"Change the profile or the TenantCluster to match what runs", stall.FirstFew(differences, "; "))
	err.Details = differences
	return err
}
