package preview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/review"
	"github.com/tenantry-io/tenantry/internal/cli/input"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Deletion is what would come of pruning one object that has left the files.
type Deletion struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Refused quotes the guard that would refuse it.
	Refused string `json:"refused,omitempty"`
	Note    string `json:"note,omitempty"`
	// DeletesMachines is true of a TenantCluster whose cluster would go. A MachinePool's instances are counted, and may have no names.
	DeletesMachines bool     `json:"deletesMachines,omitempty"`
	MachineCount    int64    `json:"machineCount,omitempty"`
	Machines        []string `json:"machines,omitempty"`

	object client.Object
}

// baseObject is an object of the files before the change. Only its metadata is read, since the change may be what corrects it.
type baseObject struct {
	object client.Object
	meta   metav1.ObjectMeta
}

// prune takes off the labels and annotations that the change removes from the object's file. b may be nil.
func (b *baseObject) prune(object, file client.Object) {
	if b == nil {
		return
	}
	without := func(all, before, after map[string]string) map[string]string {
		maps.DeleteFunc(all, func(key, _ string) bool {
			_, had := before[key]
			_, has := after[key]
			return had && !has
		})
		return all
	}
	object.SetLabels(without(object.GetLabels(), b.meta.Labels, file.GetLabels()))
	object.SetAnnotations(without(object.GetAnnotations(), b.meta.Annotations, file.GetAnnotations()))
}

// NewWithBase is New for a tool that prunes: what only the base has is deleted.
func NewWithBase(ctx context.Context, live observe.Reader, objects, base []input.Object, namespace string) (*Preview, error) {
	files, err := decode(ctx, objects, namespace)
	if err != nil {
		return nil, err
	}
	p := newPreview(live, files)
	if p.base, err = decodeBase(base, namespace); err != nil {
		return nil, err
	}
	if len(files)+len(p.base) == 0 {
		return nil, errNothingOfOurs
	}

	gone := maps.Clone(p.base)
	for _, d := range files {
		delete(gone, keyOf(d.object))
	}
	removed := slices.SortedFunc(maps.Values(gone), func(a, b *baseObject) int {
		return cmp.Or(cmp.Compare(rank(kindOf(a.object)), rank(kindOf(b.object))), compareNames(a.object, b.object))
	})
	// A profile can go only once the same change has deleted its clusters, or has moved them to another.
	for _, b := range removed {
		if _, isProfile := b.object.(*v1.TenantProfile); !isProfile {
			err = cmp.Or(err, p.delete(ctx, b.object))
		}
	}
	if err := cmp.Or(err, p.applyAll(ctx)); err != nil {
		return nil, err
	}
	for _, b := range removed {
		if _, isProfile := b.object.(*v1.TenantProfile); isProfile {
			err = cmp.Or(err, p.delete(ctx, b.object))
		}
	}
	return p, err
}

func decodeBase(objects []input.Object, namespace string) (map[key]*baseObject, error) {
	base := map[key]*baseObject{}
	for _, from := range objects {
		at := rank(from.Kind)
		if at < 0 || (from.APIVersion != "v1" && !strings.HasPrefix(from.APIVersion, v1.GroupVersion.Group+"/")) {
			continue
		}
		var partial metav1.PartialObjectMetadata
		if err := from.Decode(&partial); err != nil {
			return nil, err
		}
		object := emptyLike(kinds[at])
		object.SetName(from.Name)
		object.SetNamespace(namespaceOf(from, namespace))
		base[keyOf(object)] = &baseObject{object, partial.ObjectMeta}
	}
	return base, nil
}

// delete takes an object out of the world, unless a guard would refuse that.
func (p *Preview) delete(ctx context.Context, named client.Object) error {
	w := p.world
	object := emptyLike(named)
	d := Deletion{Kind: kindOf(named), Namespace: named.GetNamespace(), Name: named.GetName(), object: object}
	switch err := w.Get(ctx, client.ObjectKeyFromObject(named), object); {
	case client.IgnoreNotFound(err) != nil:
		return fmt.Errorf("reading %s %s: %w", d.Kind, d.Name, err)
	case err != nil && w.hidden.Has(d.Kind):
		object = named // It cannot be seen from here, which does not make it missing.
		d.object = named
	case err != nil || object.GetDeletionTimestamp() != nil:
		return nil
	}

	r := w.reviewer()
	var verdict review.Verdict
	var within []*v1.TenantCluster
	var err error
	switch object := object.(type) {
	case *v1.TenantCluster:
		if verdict.Errors = admit.DeleteCluster(admit.ClusterDeletion{Tenant: object}); len(verdict.Errors) == 0 {
			err = d.addCluster(ctx, w, object, false)
		}
	case *corev1.Namespace:
		within, err = observe.ListTenants(ctx, w, client.InNamespace(object.Name))
		verdict.Errors = protectedAmong(within)
	case *v1.TenantProfile:
		verdict, err = r.DeleteProfile(ctx, object)
	case *v1.NamespacedTenantProfile:
		verdict, err = r.DeleteNamespaced(ctx, object)
		d.Note = strings.Join(verdict.Warnings, "; ")
	case *v1.TenantQuota:
		d.Note = "it no longer bounds the namespace's clusters"
	}
	if err != nil {
		return fmt.Errorf("deleting %s %s: %w", d.Kind, d.Name, err)
	}
	d.Refused = blueprint.Describe(verdict.Errors)
	p.deleted = append(p.deleted, d)
	if d.Refused != "" {
		return nil
	}
	w.deleted.Insert(keyOf(object))
	for _, tenant := range within {
		lost := Deletion{Kind: kindOf(tenant), Namespace: tenant.Namespace, Name: tenant.Name, Note: "it goes with its namespace", object: tenant}
		if err := lost.addCluster(ctx, w, tenant, true); err != nil {
			return err
		}
		p.deleted = append(p.deleted, lost)
		w.deleted.Insert(keyOf(tenant))
	}
	return nil
}

// protectedAmong is the rule of the policy namespace-deletion.
func protectedAmong(tenants []*v1.TenantCluster) field.ErrorList {
	i := slices.IndexFunc(tenants, func(t *v1.TenantCluster) bool { return t.Spec.DeletionPolicy == v1.DeletionPolicyProtect })
	if i < 0 {
		return nil
	}
	return field.ErrorList{field.Forbidden(field.NewPath("metadata", "name"),
		fmt.Sprintf("the namespace holds TenantCluster %s, whose spec.deletionPolicy is Protect: set that to Delete first", tenants[i].Name))}
}

// addCluster adds the machines that go with a TenantCluster. A namespace takes its Clusters whatever their policy and gates.
func (d *Deletion) addCluster(ctx context.Context, w *world, tenant *v1.TenantCluster, withNamespace bool) error {
	observed, err := observe.ReadMachines(ctx, w, tenant.Namespace, tenant.Name)
	if err != nil {
		return err
	}
	cluster := observed.Cluster
	switch {
	case cluster == nil:
		return nil
	case withNamespace:
	case tenant.Spec.DeletionPolicy == v1.DeletionPolicyOrphan || !snapshot.IsManaged(cluster, tenant.Name):
		d.Note = "its Cluster stays, and keeps its machines"
		return nil
	case len(snapshot.DeletionGates(tenant, cluster)) > 0:
		d.Note = snapshot.DescribeDeletionGates(tenant, cluster)
	}
	d.DeletesMachines = true
	for _, machine := range observed.Machines {
		d.Machines = append(d.Machines, machine.Name)
	}
	slices.Sort(d.Machines)
	d.MachineCount = max(int64(len(d.Machines)), observed.CurrentNodes())
	return nil
}
