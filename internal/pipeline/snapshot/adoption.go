package snapshot

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// Adoption records the objects that a cluster had when it was adopted. It names no UID, so it survives a move and
// a restore. Its methods take nil for a cluster that Tenantry built.
type Adoption struct {
	Infrastructure string         `json:"infrastructure"`
	ControlPlane   string         `json:"controlPlane"`
	Groups         []AdoptedGroup `json:"machineDeployments,omitempty"`
	Templates      []KeptTemplate `json:"templates,omitempty"`
	// HealthChecks are those that the profile's replace, until they have been deleted.
	HealthChecks []string `json:"healthChecks,omitempty"`
	// GivesNames is true if placeholders and builtin variables give the names that were kept. A record of v0.1 lacks it:
	// its cluster's machines were made with Tenantry's own names, and others would replace them.
	GivesNames bool `json:"givesNames,omitempty"`

	// Pending is true until the Cluster has the record. Until then it is what the TenantCluster asks for.
	Pending bool `json:"-"`
}

// AdoptedGroup is a MachineDeployment or a MachinePool that a pool has taken over.
type AdoptedGroup struct {
	Name          string `json:"name"`
	Pool          string `json:"pool"`
	FailureDomain string `json:"failureDomain,omitempty"`
	// Selector is nil if it is the one that Tenantry would give. Another selector would lose the Machines.
	Selector map[string]string `json:"selector,omitempty"`
	// ProviderPool is set for a MachinePool, and names the provider's object.
	ProviderPool string `json:"providerPool,omitempty"`
}

// ID names the group.
func (g AdoptedGroup) ID() GroupID {
	return GroupID{Pool: g.Pool, FailureDomain: g.FailureDomain, IsMachinePool: g.ProviderPool != ""}
}

// Key names the group's object.
func (g AdoptedGroup) Key() Key { return g.ID().Key(g.Name) }

// KeptTemplate is a live template that had the content of one of the blueprint's, and is used in its place.
type KeptTemplate struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// For is the name of the blueprint's template, which ends in the hash of its content.
	For string `json:"for"`
}

// GroupVersionKind is the template's kind.
func (t KeptTemplate) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
}

// Key names the live template.
func (t KeptTemplate) Key() Key {
	return Key{GroupKind: t.GroupVersionKind().GroupKind(), Name: t.Name}
}

// String is the value of the annotation.
func (a *Adoption) String() string {
	text, err := json.Marshal(a)
	utilruntime.Must(err) // It has only strings.
	return string(text)
}

// IsPending reports whether the cluster is yet to be adopted.
func (a *Adoption) IsPending() bool { return a != nil && a.Pending }

// Group returns the adopted group whose object has the key, or nil.
func (a *Adoption) Group(key Key) *AdoptedGroup {
	return a.find(func(g AdoptedGroup) bool { return g.Key() == key })
}

// HasProviderPool reports whether the name is that of an adopted MachinePool's provider object.
func (a *Adoption) HasProviderPool(name string) bool {
	return a.find(func(g AdoptedGroup) bool { return g.ProviderPool == name }) != nil
}

// GroupOf returns the adopted group that has the ID, or nil.
func (a *Adoption) GroupOf(id GroupID) *AdoptedGroup {
	return a.find(func(g AdoptedGroup) bool { return g.ID() == id })
}

func (a *Adoption) find(matches func(AdoptedGroup) bool) *AdoptedGroup {
	if a != nil {
		if i := slices.IndexFunc(a.Groups, matches); i >= 0 {
			return &a.Groups[i]
		}
	}
	return nil
}

// NamesInUse are the names that the cluster's templates are to refer to.
func (a *Adoption) NamesInUse() blueprint.NamesInUse {
	if a == nil || !a.GivesNames {
		return blueprint.NamesInUse{}
	}
	names := blueprint.NamesInUse{ControlPlane: a.ControlPlane, MachineTemplates: map[string]string{}, ProviderPools: map[string]string{}}
	for _, g := range a.Groups {
		if g.ProviderPool != "" {
			names.ProviderPools[g.Name] = g.ProviderPool
		}
	}
	for _, kept := range a.Templates {
		// A bootstrap template's hash differs from every machine template's, since it is also of the kind.
		names.MachineTemplates[kept.For] = kept.Name
	}
	return names
}

// Keeps reports whether the key is that of a kept template.
func (a *Adoption) Keeps(key Key) bool {
	return a != nil && slices.ContainsFunc(a.Templates, func(t KeptTemplate) bool { return t.Key() == key })
}

// Adoption returns the cluster's record, a pending one if the TenantCluster asks to adopt and there is none, or nil.
func (o *Observed) Adoption(tenant *v1.TenantCluster) *Adoption {
	if o.Cluster == nil {
		return nil
	}
	if record := o.recordedAdoption(); record != nil && IsManaged(o.Cluster, tenant.Name) {
		// A group that someone later gives the name of a removed one is not Tenantry's.
		record.Groups = slices.DeleteFunc(record.Groups, func(g AdoptedGroup) bool {
			isDeclared := slices.ContainsFunc(tenant.Spec.Workers, func(pool v1.Pool) bool { return slices.Contains(possibleIDs(&pool), g.ID()) })
			return !isDeclared && !slices.ContainsFunc(o.Workers(), func(w Workers) bool { return w.Key == g.Key() })
		})
		return record
	}
	if !tenant.Spec.Adopt {
		return nil
	}
	record := &Adoption{Pending: true, GivesNames: true, Infrastructure: o.Cluster.Spec.InfrastructureRef.Name, ControlPlane: o.Cluster.Spec.ControlPlaneRef.Name}
	for _, pool := range tenant.Spec.Workers {
		if live := o.MachinePool(pool.MachinePool); live != nil {
			record.Groups = append(record.Groups, AdoptedGroup{Name: live.Name, Pool: pool.Name, ProviderPool: live.Spec.Template.Spec.InfrastructureRef.Name})
		}
		for _, name := range pool.MachineDeployments {
			if md := o.MachineDeployment(name); md != nil {
				group := AdoptedGroup{Name: name, Pool: pool.Name, FailureDomain: md.Spec.Template.Spec.FailureDomain}
				if !maps.Equal(md.Spec.Selector.MatchLabels, Selector(tenant.Name, name)) {
					group.Selector = md.Spec.Selector.MatchLabels
				}
				record.Groups = append(record.Groups, group)
			}
		}
	}
	return record
}

// recordedAdoption falls back on the control plane's copy if someone has removed or edited the Cluster's.
func (o *Observed) recordedAdoption() *Adoption {
	texts := []string{o.Cluster.Annotations[v1.AdoptionAnnotation]}
	if o.ControlPlane != nil {
		if backup := o.ControlPlane.Object.GetAnnotations()[v1.AdoptionAnnotation]; backup != texts[0] {
			texts = append(texts, backup)
			if AnnotationEdited(o.Cluster, v1.AdoptionAnnotation) {
				slices.Reverse(texts)
			}
		}
	}
	for _, text := range texts {
		if text == "" {
			continue
		}
		if record := (&Adoption{}); json.Unmarshal([]byte(text), record) == nil && record.ControlPlane != "" && record.Infrastructure != "" {
			return record
		}
	}
	return nil
}

// MachineDeployment returns the cluster's MachineDeployment of that name, or nil.
func (o *Observed) MachineDeployment(name string) *clusterv1.MachineDeployment {
	if i := slices.IndexFunc(o.MachineDeployments, func(md clusterv1.MachineDeployment) bool { return md.Name == name }); i >= 0 {
		return &o.MachineDeployments[i]
	}
	return nil
}

// MachinePool returns the cluster's MachinePool of that name, or nil.
func (o *Observed) MachinePool(name string) *clusterv1.MachinePool {
	if i := slices.IndexFunc(o.MachinePools, func(pool clusterv1.MachinePool) bool { return pool.Name == name }); i >= 0 {
		return &o.MachinePools[i]
	}
	return nil
}

// Selector is that of a MachineDeployment that Tenantry builds. Cluster API puts both labels on every Machine of one.
func Selector(cluster, machineDeployment string) map[string]string {
	return map[string]string{clusterv1.ClusterNameLabel: cluster, clusterv1.MachineDeploymentNameLabel: machineDeployment}
}

// UsesTemplate reports whether anything that creates the cluster's machines refers to the template.
func (o *Observed) UsesTemplate(key Key) bool {
	uses := func(machine *clusterv1.MachineSpec) bool {
		spec := SpecOf(machine)
		return spec.Machine == key || spec.Bootstrap == key
	}
	return (o.ControlPlane != nil && o.ControlPlane.MachineTemplate == key.Name && key.Group != clusterv1.GroupVersionBootstrap.Group) ||
		slices.ContainsFunc(o.Workers(), func(w Workers) bool { return uses(&w.Template.Spec) }) ||
		slices.ContainsFunc(o.MachineSets, func(set clusterv1.MachineSet) bool { return uses(&set.Spec.Template.Spec) })
}
