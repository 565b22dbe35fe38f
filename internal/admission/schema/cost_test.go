package schema_test

import (
	"context"
	"io/fs"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/config/crd"
)

// validateAsOldest validates a CRD as Kubernetes 1.33 does. It estimates the cost of a rule as later releases do, but
// takes an int-or-string to be as long as a whole request, whatever its maxLength.
func validateAsOldest(ctx context.Context, text []byte, edit func(*apiextensions.JSONSchemaProps)) field.ErrorList {
	GinkgoHelper()
	versioned := &apiextensionsv1.CustomResourceDefinition{}
	Expect(yaml.Unmarshal(text, versioned)).To(Succeed())
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(versioned)
	definition := &apiextensions.CustomResourceDefinition{}
	Expect(apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(versioned, definition, nil)).To(Succeed())

	visit(definition.Spec.Validation.OpenAPIV3Schema, func(props *apiextensions.JSONSchemaProps) {
		edit(props)
		if props.XIntOrString {
			props.MaxLength = nil
		}
	})
	return validation.ValidateCustomResourceDefinition(ctx, definition)
}

func visit(props *apiextensions.JSONSchemaProps, edit func(*apiextensions.JSONSchemaProps)) {
	if props == nil {
		return
	}
	edit(props)
	for name, property := range props.Properties {
		visit(&property, edit)
		props.Properties[name] = property
	}
	if props.Items != nil {
		visit(props.Items.Schema, edit)
	}
	if props.AdditionalProperties != nil {
		visit(props.AdditionalProperties.Schema, edit)
	}
}

var _ = Describe("under the cost rules of Kubernetes 1.33", func() {
	It("every CRD can be installed", func(ctx context.Context) {
		files, err := fs.Glob(crd.Bases, "bases/*.yaml")
		Expect(files, err).NotTo(BeEmpty())
		for _, file := range files {
			text, err := crd.Bases.ReadFile(file)
			Expect(err).NotTo(HaveOccurred())
			Expect(validateAsOldest(ctx, text, func(*apiextensions.JSONSchemaProps) {})).To(BeEmpty(), file)
		}
	})

	It("a rule that matches a short int-or-string cannot", func(ctx context.Context) {
		text, err := crd.Bases.ReadFile("bases/tenancy.cluster.x-k8s.io_tenantclusters.yaml")
		Expect(err).NotTo(HaveOccurred())
		errs := validateAsOldest(ctx, text, func(props *apiextensions.JSONSchemaProps) {
			if props.XIntOrString && props.MaxLength != nil {
				props.XValidations = slices.Concat(props.XValidations, apiextensions.ValidationRules{{Rule: "type(self) == int || self.matches('^[0-9]+%$')"}})
			}
		})
		Expect(errs.ToAggregate()).To(MatchError(ContainSubstring("estimated rule cost exceeds budget")))
	})
})
