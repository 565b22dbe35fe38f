package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/schema"
	"github.com/tenantry-io/tenantry/internal/cli/input"
)

// kinds are those that affect what is built, in the order in which they are applied.
var kinds = []client.Object{
	&corev1.Namespace{}, &corev1.ConfigMap{}, &corev1.Secret{}, &v1.TenantProfile{}, &v1.NamespacedTenantProfile{}, &v1.TenantQuota{}, &v1.TenantCluster{},
}

func kindOf(object client.Object) string { return reflect.TypeOf(object).Elem().Name() }

func rank(kind string) int {
	return slices.IndexFunc(kinds, func(object client.Object) bool { return kindOf(object) == kind })
}

func emptyLike(object client.Object) client.Object {
	return reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
}

// declared is an object of a file that has passed its schema.
type declared struct {
	from   input.Object
	object client.Object
}

// refuse gives each error the file and the object.
func (d declared) refuse(errs field.ErrorList) error {
	var all error
	for _, err := range errs {
		all = errors.Join(all, fmt.Errorf("%s: %w", d.from, err))
	}
	return all
}

// decode passes over other kinds, and sorts the rest, so that the order of the files changes nothing.
func decode(ctx context.Context, objects []input.Object, namespace string) ([]declared, error) {
	type outcome struct {
		declared declared
		err      error
	}
	outcomes, err := InParallel(ctx, objects, func(object input.Object) outcome {
		d, err := decodeOne(ctx, object, namespace)
		return outcome{d, err}
	})
	if err != nil {
		return nil, err
	}

	var all []declared
	var failed error
	seen := map[key]declared{}
	for _, o := range outcomes {
		d := o.declared
		failed = errors.Join(failed, o.err)
		if o.err != nil || d.object == nil {
			continue
		}
		if earlier, twice := seen[keyOf(d.object)]; !twice {
			seen[keyOf(d.object)] = d
			all = append(all, d)
		} else if !equality.Semantic.DeepEqual(earlier.object, d.object) {
			failed = errors.Join(failed, fmt.Errorf("%s: metadata.name: %s defines it in another way: keep one of the two", d.from, earlier.from.File))
		}
	}
	slices.SortFunc(all, func(a, b declared) int {
		return cmp.Or(cmp.Compare(rank(a.from.Kind), rank(b.from.Kind)), compareNames(a.object, b.object))
	})
	return all, failed
}

func compareNames(a, b metav1.Object) int {
	return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}

func decodeOne(ctx context.Context, from input.Object, namespace string) (declared, error) {
	d := declared{from: from}
	own := schema.Kinds()[from.Kind]
	at := rank(from.Kind)
	switch {
	case own != nil && from.APIVersion != v1.GroupVersion.String():
		return d, d.refuse(field.ErrorList{field.NotSupported(field.NewPath("apiVersion"), from.APIVersion, []string{v1.GroupVersion.String()})})
	case own == nil && strings.HasPrefix(from.APIVersion, v1.GroupVersion.Group):
		return d, d.refuse(field.ErrorList{field.NotSupported(field.NewPath("kind"), from.Kind, slices.Sorted(maps.Keys(schema.Kinds())))})
	case at < 0, own == nil && from.APIVersion != "v1":
		return d, nil
	}
	d.from.Namespace = namespaceOf(from, namespace)
	if own != nil {
		if err := d.applySchema(ctx, own); err != nil {
			return d, err
		}
	}
	d.object = emptyLike(kinds[at])
	if err := d.from.Decode(d.object); err != nil {
		return d, err
	}
	d.asStored()
	return d, nil
}

func namespaceOf(object input.Object, otherwise string) string {
	if own := schema.Kinds()[object.Kind]; object.Kind == "Namespace" || (own != nil && !own.Namespaced) {
		return ""
	}
	return cmp.Or(object.Namespace, otherwise)
}

func (d *declared) applySchema(ctx context.Context, kind *schema.Kind) (err error) {
	var tree map[string]any
	if err := d.from.Decode(&tree); err != nil {
		return err
	}
	tree["apiVersion"] = d.from.APIVersion
	tree["kind"] = d.from.Kind
	if metadata, ok := tree["metadata"].(map[string]any); ok {
		metadata["namespace"] = d.from.Namespace
	}
	// kubectl encodes the object anew, which makes 2.0 the integer that the API server asks for.
	if d.from.JSON, err = kjson.Marshal(tree); err == nil {
		err = d.from.Decode(&tree)
	}
	if err != nil {
		return err
	}
	if errs := kind.Admit(ctx, tree); len(errs) > 0 {
		return d.refuse(errs)
	}
	d.from.JSON, err = kjson.Marshal(tree)
	return err
}

// asStored makes the changes that the API server makes on a create.
func (d declared) asStored() {
	meta := d.object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	*meta = metav1.ObjectMeta{Namespace: d.from.Namespace, Name: meta.Name, Labels: meta.Labels, Annotations: meta.Annotations}
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
	switch object := d.object.(type) {
	case *corev1.Namespace:
		metav1.SetMetaDataLabel(meta, corev1.LabelMetadataName, meta.Name)
	case *corev1.Secret:
		for name, text := range object.StringData {
			object.Data = merged(object.Data, map[string][]byte{name: []byte(text)})
		}
		object.StringData = nil
	}
}

// merged lets the second map win.
func merged[V any](below, above map[string]V) map[string]V {
	out := map[string]V{}
	maps.Copy(out, below)
	maps.Copy(out, above)
	return out
}
