package integration

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

// Examples for other tools are run with those tools, by the suites release, tooling and flux.
var runElsewhere = slices.Concat(
	manual.Examples("type: AddonProvider", manual.Pages()...),
	manual.Examples("kustomize.config.k8s.io", "docs/start/install.md"),
	manual.Examples("", "docs/contributing/tilt.md"),
	manual.Examples("", "docs/tasks/check-a-pull-request.md"),
	manual.Examples("kustomize.toolkit.fluxcd.io", "docs/tasks/gitops.md"),
)

var _ = Describe("The manual's YAML example", func() {
	for _, example := range manual.Examples("", manual.Pages()...) {
		switch {
		case slices.Contains(runElsewhere, example):
		case strings.Contains("\n"+example.Text, "\nkind: "):
			It(fmt.Sprint("at ", example, " is admitted"), func(ctx context.Context) {
				objects, err := utilyaml.ToUnstructured([]byte(example.Text))
				Expect(err).NotTo(HaveOccurred())
				admitExample(ctx, objects)
			})
		default:
			It(fmt.Sprint("at ", example, " is a part of one of Tenantry's kinds"), func() {
				for document := range strings.SplitSeq(example.Text, "\n---\n") {
					var part map[string]any
					Expect(yaml.UnmarshalStrict([]byte(document), &part)).To(Succeed())
					Expect(fitsSomeSchema(part)).To(Succeed())
				}
			})
		}
	}
})

// admitExample sends objects through strict validation and the webhooks, in a namespace of their own.
// A profile that they name is the example's own if it has one, otherwise a shipped one.
func admitExample(ctx context.Context, objects []unstructured.Unstructured) {
	GinkgoHelper()
	namespace := newNamespace(ctx)
	renamed := map[string]string{}
	createProfile := func(profile *unstructured.Unstructured) string {
		name := profile.GetName()
		renamed[name] = fixtures.UniqueName(name)
		profile.SetName(renamed[name])
		Expect(admin.Create(ctx, profile, client.FieldValidation("Strict"))).To(Succeed())
		return renamed[name]
	}
	profileFor := func(name string) string {
		if renamed[name] != "" {
			return renamed[name]
		}
		text, err := os.ReadFile(filepath.Join(programs.Root(), "templates", "profile-"+name+".yaml"))
		Expect(err).NotTo(HaveOccurred(), "an example's profile is its own or a shipped one")
		shipped, err := utilyaml.ToUnstructured(text)
		Expect(err).NotTo(HaveOccurred())
		return createProfile(&shipped[0])
	}
	for _, object := range objects {
		object.SetNamespace(namespace)
		switch object.GetKind() {
		case "TenantProfile":
			createProfile(&object)
			continue
		case "NamespacedTenantProfile":
			object.SetName(profileFor(object.GetName()))
		case "TenantCluster":
			spec := object.Object["spec"].(map[string]any)
			spec["profile"] = profileFor(spec["profile"].(string))
		}
		Expect(client.IgnoreAlreadyExists(admin.Create(ctx, &object, client.DryRunAll, client.FieldValidation("Strict")))).To(Succeed())
	}
}

// fitsSomeSchema looks in the CRDs for an object of which these fields could be a part.
func fitsSomeSchema(part map[string]any) error {
	files, err := filepath.Glob(filepath.Join(programs.Root(), "config", "crd", "bases", tenancyv1.GroupVersion.Group+"_*.yaml"))
	Expect(err).NotTo(HaveOccurred())
	mismatches := []error{errors.New("no object of Tenantry's CRDs can hold these fields")}
	for _, file := range files {
		text, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		var crd struct {
			Spec struct {
				Versions []struct {
					Schema struct{ OpenAPIV3Schema *spec.Schema }
				}
			}
		}
		Expect(yaml.Unmarshal(text, &crd)).To(Succeed())
		for _, candidate := range loosen(crd.Spec.Versions[0].Schema.OpenAPIV3Schema) {
			err := validate.AgainstSchema(candidate, part, strfmt.Default)
			if err == nil {
				return nil
			}
			if slices.ContainsFunc(slices.Collect(maps.Keys(part)), func(key string) bool { _, ok := candidate.Properties[key]; return ok }) {
				mismatches = append(mismatches, fmt.Errorf("in %s: %w", filepath.Base(file), err))
			}
		}
	}
	return errors.Join(mismatches...)
}

// loosen lets every object in a schema lack fields, but have no unknown ones. It returns those objects.
func loosen(schema *spec.Schema) []*spec.Schema {
	var objects []*spec.Schema
	if len(schema.Properties) > 0 {
		schema.Required, schema.AdditionalProperties = nil, &spec.SchemaOrBool{Allows: false}
		objects = append(objects, schema)
	}
	for name, property := range schema.Properties {
		objects = append(objects, loosen(&property)...)
		schema.Properties[name] = property
	}
	if schema.Items != nil {
		objects = append(objects, loosen(schema.Items.Schema)...)
	}
	return objects
}
