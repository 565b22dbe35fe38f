// Package schema validates custom resources outside the API server, with its own validators: Tenantry's kinds by the
// shipped CRDs, and any other by a given schema. It imports only the embedded CRDs from this module.
package schema

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/config/crd"
)

// Kind is the schema of one kind.
type Kind struct {
	Namespaced bool

	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	// rules compiles on first use, which costs more than all the rest.
	rules func() *cel.Validator
}

// Kinds returns the schemas by the name of their kind.
var Kinds = sync.OnceValue(func() map[string]*Kind {
	kinds := map[string]*Kind{}
	for _, file := range must(fs.Glob(crd.Bases, "bases/*.yaml")) {
		var definition apiextensionsv1.CustomResourceDefinition
		utilruntime.Must(yaml.Unmarshal(must(crd.Bases.ReadFile(file)), &definition))
		kinds[definition.Spec.Names.Kind] = must(New(definition.Spec.Scope, definition.Spec.Versions[0].Schema.OpenAPIV3Schema))
	}
	return kinds
})

// must is for the embedded CRDs, which are generated and the same in every run.
func must[T any](value T, err error) T {
	utilruntime.Must(err)
	return value
}

// Admit does to an object what the API server would before it calls a webhook: it drops status and nulls, fills in
// defaults and validates. An unknown field is an error, as with kubectl.
func (k *Kind) Admit(ctx context.Context, object map[string]any) field.ErrorList {
	delete(object, "status")
	meta, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error())}
	}
	if meta == nil {
		return field.ErrorList{field.Required(field.NewPath("metadata", "name"), "")}
	}
	errs := metavalidation.ValidateObjectMeta(meta, k.Namespaced, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))

	unknown = append(unknown, pruning.PruneWithOptions(object, k.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	for _, path := range unknown {
		errs = append(errs, field.Forbidden(field.NewPath(path), "unknown field: check its spelling and indentation, or remove it"))
	}
	k.DropNulls(object)
	defaulting.Default(object, k.structural)

	invalid := validation.ValidateCustomResource(nil, object, k.openAPI)
	invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, k.structural, object)...)
	if len(invalid) == 0 {
		// Rules cannot run on values of the wrong type.
		invalid = k.ValidateChange(ctx, object, nil)
	}
	return sorted(append(errs, invalid...))
}

// DropNulls removes the fields that have no value. It leaves alone what the schema does not describe, such as a template's spec.
func (k *Kind) DropNulls(object map[string]any) {
	defaulting.PruneNonNullableNullsWithoutDefaults(object, k.structural)
}

// ValidateChange runs the CEL rules, with those on what may change if old is not nil. Admit must have passed the object.
func (k *Kind) ValidateChange(ctx context.Context, object map[string]any, old any) field.ErrorList {
	errs, _ := k.rules().Validate(ctx, nil, k.structural, object, old, celconfig.RuntimeCELCostBudget)
	return sorted(errs)
}

// sorted puts errors in one order, since the validators walk maps.
func sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}
