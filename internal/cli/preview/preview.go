// Package preview works out what would come of applying some files: offline, or on top of a live management cluster.
// It only reads. It imports pipeline, observe, review, schema, the pure packages and the command line's input.
//
// A plan names the machines that exist now, and for a scale-down those that Cluster API would choose now. Under a quota, the
// clusters get room in name order.
package preview

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/schema"
	"github.com/tenantry-io/tenantry/internal/cli/input"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
)

// Preview is a set of files that admission would accept.
type Preview struct {
	// Warnings name the file and the object. Render and Forecast add to them.
	Warnings []string
	// Progress, if set, is called by Forecast after each cluster, one call at a time.
	Progress func(done, total int)

	world *world
	files []declared
	edits []Change
	// base is nil unless the files are compared with those before the change.
	base    map[key]*baseObject
	deleted []Deletion
	// isEdited has the files' objects that would be written.
	isEdited sets.Set[key]
}

// New checks the objects as the API server and the webhooks would. live is nil offline, and namespace is that of the
// objects that name none.
func New(ctx context.Context, live observe.Reader, objects []input.Object, namespace string) (*Preview, error) {
	files, err := decode(ctx, objects, namespace)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errNothingOfOurs
	}
	p := newPreview(live, files)
	return p, p.applyAll(ctx)
}

func newPreview(live observe.Reader, files []declared) *Preview {
	w := newWorld(live)
	if live != nil {
		clusters := map[string]int{}
		for _, d := range files {
			if tenant, ok := d.object.(*v1.TenantCluster); ok {
				clusters[tenant.Namespace]++
			}
		}
		w.live = newListingReader(live, clusters)
	}
	return &Preview{files: files, world: w, isEdited: sets.New[key]()}
}

func (p *Preview) applyAll(ctx context.Context) error {
	// A profile may drop what a cluster gives up in the same change. Like a GitOps tool, try again while that helps.
	for waiting := p.files; ; {
		var refused []declared
		var refusals error
		for _, d := range waiting {
			errs, err := p.apply(ctx, d)
			if err != nil {
				return fmt.Errorf("%s: %w", d.from, err)
			}
			if len(errs) > 0 {
				refused = append(refused, d)
				refusals = errors.Join(refusals, d.refuse(errs))
			}
		}
		if len(refused) == 0 || len(refused) == len(waiting) {
			return refusals
		}
		waiting = refused
	}
}

var errNothingOfOurs = errors.New("the input holds no TenantCluster, TenantProfile, NamespacedTenantProfile or TenantQuota: check what -f names, and pass -R for folders within folders")

func (p *Preview) warn(about fmt.Stringer, warnings ...string) {
	for _, warning := range warnings {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s: %s", about, warning))
	}
}

// apply puts one object into the world, unless it is refused or changes nothing.
func (p *Preview) apply(ctx context.Context, d declared) (field.ErrorList, error) {
	object := d.object.DeepCopyObject().(client.Object)
	old := emptyLike(d.object)
	edit := Change{Action: plan.Create, Kind: d.from.Kind, Namespace: d.from.Namespace, Name: d.from.Name}
	if err := p.world.Get(ctx, client.ObjectKeyFromObject(object), old); client.IgnoreNotFound(err) != nil {
		return nil, err
	} else if err != nil {
		old = nil
	} else {
		keepLive(object, old)
		p.base[keyOf(object)].prune(object, d.object)
		before, errBefore := runtime.DefaultUnstructuredConverter.ToUnstructured(old)
		after, errAfter := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		edit.Action = plan.Update
		edit.Fields = editedFields(d.from.Kind, before, after)
		if err := errors.Join(errBefore, errAfter); err != nil || len(edit.Fields) == 0 {
			return nil, err
		}
		if kind := schema.Kinds()[d.from.Kind]; kind != nil {
			if errs := kind.ValidateChange(ctx, after, before); len(errs) > 0 {
				return errs, nil
			}
		}
	}

	verdict, err := p.world.admit(ctx, object, old)
	if err != nil || len(verdict.Errors) > 0 {
		return verdict.Errors, err
	}
	p.warn(d.from, verdict.Warnings...)
	p.world.applied.put(object)
	p.isEdited.Insert(keyOf(object))
	if profile, ok := object.(*v1.TenantProfile); ok {
		if err := p.world.storeRevision(ctx, profile); err != nil {
			return nil, err
		}
	}
	if !p.world.hidden.Has(edit.Kind) {
		p.edits = append(p.edits, edit)
	}
	return nil, nil
}

// keepLive gives the object what an apply leaves as it is: status, and the metadata that the file does not set.
func keepLive(object, live client.Object) {
	labels := merged(live.GetLabels(), object.GetLabels())
	annotations := merged(live.GetAnnotations(), object.GetAnnotations())
	meta := object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	*meta = *live.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	meta.Labels = labels
	meta.Annotations = annotations
	switch object := object.(type) {
	case *v1.TenantCluster:
		object.Status = live.(*v1.TenantCluster).Status
	case *v1.TenantProfile:
		object.Status = live.(*v1.TenantProfile).Status
	case *corev1.Namespace:
		object.Spec = live.(*corev1.Namespace).Spec
	case *corev1.Secret:
		object.Type = live.(*corev1.Secret).Type
	}
}
