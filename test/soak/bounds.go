package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// bound is one maxLength, maxItems or maxProperties of a schema. spec is a spec with only that field, of a size.
type bound struct {
	path string
	size int
	spec func(size int) any
}

// pastEachBound sends, for every bound in the spec of a kind that users write, a value at it and one past it.
// Such a spec is invalid for other reasons too, so only the causes about size are looked at.
func pastEachBound(ctx context.Context, cluster *localcluster.Cluster) {
	tried := 0
	for _, resource := range []string{"tenantclusters", "tenantprofiles", "namespacedtenantprofiles", "tenantquotas"} {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		script.Check(cluster.Client.Get(ctx, client.ObjectKey{Name: resource + "." + tenancyv1.GroupVersion.Group}, crd))
		tooLarge := func(spec any) bool {
			object := &unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"namespace": "default", "name": "bound"}, "spec": spec}}
			object.SetGroupVersionKind(tenancyv1.GroupVersion.WithKind(crd.Spec.Names.Kind))
			var refusal *apierrors.StatusError
			return errors.As(cluster.Client.Create(ctx, object, client.DryRunAll), &refusal) && refusal.ErrStatus.Details != nil &&
				slices.ContainsFunc(refusal.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool {
					return cause.Type == metav1.CauseTypeTooLong || cause.Type == metav1.CauseTypeTooMany
				})
		}
		for _, b := range boundsOf(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"], "spec", func(spec any) any { return spec }) {
			Expect(tooLarge(b.spec(b.size))).To(BeFalse(), "%s of %s is too large at its bound, %d", b.path, resource, b.size)
			Expect(tooLarge(b.spec(b.size+1))).To(BeTrue(), "%s of %s is not too large past its bound, %d", b.path, resource, b.size)
			tried++
		}
	}
	Expect(tried).NotTo(BeZero())
	say("One past each of %d bounds is refused", tried)
}

// boundsOf walks a schema. within puts a value of it in its place in a spec.
func boundsOf(schema apiextensionsv1.JSONSchemaProps, path string, within func(any) any) (bounds []bound) {
	add := func(size *int64, value func(size int) any) {
		if size != nil {
			bounds = append(bounds, bound{path, int(*size), func(size int) any { return within(value(size)) }})
		}
	}
	add(schema.MaxLength, func(size int) any { return strings.Repeat("a", size) })
	if schema.Items != nil {
		add(schema.MaxItems, func(size int) any { return slices.Repeat([]any{smallest(*schema.Items.Schema)}, size) })
		bounds = append(bounds, boundsOf(*schema.Items.Schema, path+"[0]", func(item any) any { return within([]any{item}) })...)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		add(schema.MaxProperties, func(size int) any {
			entries := map[string]any{}
			for i := range size {
				entries[fmt.Sprint("k", i)] = smallest(*values.Schema)
			}
			return entries
		})
		bounds = append(bounds, boundsOf(*values.Schema, path+".k", func(value any) any { return within(map[string]any{"k": value}) })...)
	}
	for name, field := range schema.Properties {
		bounds = append(bounds, boundsOf(field, path+"."+name, func(value any) any { return within(map[string]any{name: value}) })...)
	}
	return bounds
}

func smallest(schema apiextensionsv1.JSONSchemaProps) any {
	switch schema.Type {
	case "object":
		return map[string]any{}
	case "integer":
		return int64(1)
	}
	return "1"
}
