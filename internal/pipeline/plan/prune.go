package plan

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var machineDeploymentKind = clusterv1.GroupVersion.WithKind(limits.KindMachineDeployment).GroupKind()

// prune deletes what Tenantry built and no longer declares. Nothing is deleted unless every other step succeeded.
func (p *planner) prune() {
	declared := map[snapshot.Key]bool{}
	for _, object := range p.desired.Objects {
		declared[object.Key()] = true
	}
	var leftOver []snapshot.Key
	for key, live := range p.observed.Objects {
		if !declared[key] && live.GetLabels()[v1.BuiltForLabel] == p.bp.Tenant.Name && render.IsDerivedName(key.Name) {
			leftOver = append(leftOver, key)
		}
	}
	if len(leftOver) == 0 {
		return
	}
	slices.SortFunc(leftOver, func(a, b snapshot.Key) int { return cmp.Compare(a.String(), b.String()) })

	var removed []*clusterv1.MachineDeployment
	referenced := p.referenced()
	for _, key := range leftOver {
		live := p.observed.Objects[key]
		switch {
		case key.GroupKind == machineDeploymentKind:
			md := p.observed.MachineDeployment(key.Name)
			if md != nil && key.Name == render.MachineDeploymentName(p.bp.Tenant.Name, md.Labels[v1.PoolLabel], md.Spec.Template.Spec.FailureDomain) {
				removed, p.Removing = append(removed, md), append(p.Removing, md.Name)
			}
		case live.GetDeletionTimestamp() != nil:
		case strings.HasSuffix(key.Kind, clusterv1.TemplateSuffix):
			if !referenced[key] && p.setsAreKnown() {
				p.delete(render.RoleTemplate, live)
			}
		case live.GetLabels()[v1.AddonLabel] != "":
			if !p.isUndelivered(live.GetLabels()[v1.AddonLabel]) {
				p.delete(render.RoleAddonSet, live)
			}
		case key.Kind == "MachineHealthCheck":
			p.delete(render.RoleHealthCheck, live)
		}
	}
	p.removePools(removed, declared)
}

func (p *planner) delete(role render.Role, live *unstructured.Unstructured) {
	isPool := role == render.RolePool
	p.Steps = append(p.Steps, Step{Action: Delete, Role: role, Object: live, Live: live, ChangesSpec: isPool, ReplacesMachines: isPool})
}

// removePools deletes removed pools once no other is coming up. Where the limit is what keeps another back,
// they make room for it a machine at a time.
func (p *planner) removePools(removed []*clusterv1.MachineDeployment, declared map[snapshot.Key]bool) {
	comingUp := slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Role == render.RolePool && s.ChangesSpec })
	held := false
	for key := range declared {
		if key.GroupKind != machineDeploymentKind {
			continue
		}
		isHeld := slices.ContainsFunc(p.Held, func(h Hold) bool { return h.Object == key })
		md := p.observed.MachineDeployment(key.Name)
		held = held || isHeld
		comingUp = comingUp || md == nil && !isHeld || md != nil && (md.DeletionTimestamp != nil || snapshot.ComingUp(md))
	}
	if comingUp || len(p.Conflicts) > 0 {
		return
	}
	for _, md := range removed {
		live := p.observed.Objects[snapshot.Key{GroupKind: machineDeploymentKind, Name: md.Name}]
		replicas := ptr.Deref(md.Spec.Replicas, 0)
		switch {
		case md.DeletionTimestamp != nil:
		case !held || replicas == 0:
			p.delete(render.RolePool, live)
		case md.Status.ObservedGeneration < md.Generation || ptr.Deref(md.Status.Replicas, 0) > replicas:
			return // The last machine is still going.
		default:
			p.Steps = append(p.Steps, handOver(Step{Role: render.RolePool, Live: live}, int64(replicas-1)))
			return
		}
	}
}

// referenced are the templates and add-on Secrets that some live object refers to.
func (p *planner) referenced() map[snapshot.Key]bool {
	var keys []snapshot.Key
	for i := range p.observed.MachineDeployments {
		keys = append(keys, render.TemplatesOf(&p.observed.MachineDeployments[i].Spec.Template.Spec)...)
	}
	for i := range p.observed.MachineSets {
		keys = append(keys, render.TemplatesOf(&p.observed.MachineSets[i].Spec.Template.Spec)...)
	}
	for i := range p.observed.MachinePools {
		keys = append(keys, render.TemplatesOf(&p.observed.MachinePools[i].Spec.Template.Spec)...)
	}
	out := map[snapshot.Key]bool{}
	for _, key := range keys {
		out[key] = true
	}
	for key := range p.observed.Objects {
		// A control plane has no MachineSets to tell which templates its older machines came from.
		if cp := p.observed.ControlPlane; cp != nil &&
			(cp.MachineTemplate == key.Name || cp.Pending != "" && render.IsControlPlaneTemplate(p.bp.Tenant.Name, key.Name)) {
			out[key] = true
		}
	}
	if binding := p.observed.Binding; binding != nil {
		for _, set := range binding.Spec.Bindings {
			for _, resource := range set.Resources {
				out[snapshot.Key{GroupKind: schema.GroupKind{Kind: resource.Kind}, Name: resource.Name}] = true
			}
		}
	}
	return out
}

// setsAreKnown is false while Cluster API may be about to make a MachineSet from a template that nothing shows yet.
func (p *planner) setsAreKnown() bool {
	return !slices.ContainsFunc(p.observed.MachineDeployments, func(md clusterv1.MachineDeployment) bool {
		return md.DeletionTimestamp == nil && md.Status.ObservedGeneration < md.Generation
	})
}

func (p *planner) isUndelivered(addon string) bool {
	return slices.ContainsFunc(p.desired.Addons, func(r addons.Result) bool { return r.Name == addon && (r.Waiting != "" || r.Blocked != "") })
}
