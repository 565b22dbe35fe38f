package providerspecs

import (
	"context"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

type schema = apiextensionsv1.JSONSchemaProps

func (e env) describeEmptyValues() {
	for _, p := range hostedProviders {
		It("every field of "+p.name+"'s schema, set empty in a profile, causes no fight", func(ctx context.Context) {
			shipped := e.profile(ctx, p.profile)
			template := shipped.Spec.ControlPlane.Template
			definitions := e.crds(strings.ToLower(p.name))
			i := slices.IndexFunc(definitions, func(d crd) bool { return d.Spec.Names.Kind == template.Kind })
			root := definitions[i].Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]

			// A field and its parent cannot both be empty, so each depth of the schema gets a cluster.
			var clusters []cluster
			for depth := 1; len(fieldsAt(root, depth)) > 0; depth++ {
				profile := readProfile(p.profile)
				spec := e.emptied(ctx, profile, root, fieldsAt(root, depth))
				profile.Spec.ControlPlane.Template.Spec.Raw = []byte(toJSON(spec))
				clusters = append(clusters, e.build(ctx, profile, e.tenant(ctx, profile)))
			}
			Expect(clusters).NotTo(BeEmpty())

			var writes []func() int
			for _, c := range clusters {
				built := e.builtWrites(c)
				writes = append(writes, func() int {
					requests, err := built()
					Expect(err).NotTo(HaveOccurred())
					return len(requests)
				})
				p.comeUp(ctx, c)
			}
			for _, c := range clusters {
				// Only a reconcile that has read the provider's writes can see the control plane as rolled out.
				Eventually(c.live(ctx)).Should(And(
					waitFor(tenancyv1.ReasonWaitingForWorkers, tenancyv1.ReasonWaitingForCluster),
					fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue),
				))
			}
			for i, count := range writes {
				Expect(count()).To(BeZero(), "at depth %d", i+1)
			}
		})
	}
}

// fieldsAt lists the paths of a given length through a schema's objects. Lists are not entered.
func fieldsAt(s schema, depth int) [][]string {
	if depth == 0 {
		return [][]string{nil}
	}
	var paths [][]string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		for _, rest := range fieldsAt(s.Properties[name], depth-1) {
			paths = append(paths, append([]string{name}, rest...))
		}
	}
	return paths
}

// emptied returns a spec in which each of the fields is empty, except where the API server would refuse that.
func (e env) emptied(ctx context.Context, profile *tenancyv1.TenantProfile, root schema, paths [][]string) tree {
	GinkgoHelper()
	spec, accepted := tree{}, 0
	for _, path := range paths {
		if path[0] == "replicas" || path[0] == "version" {
			continue // A profile cannot set these.
		}
		candidate := runtime.DeepCopyJSON(spec)
		setEmpty(candidate, root, path)
		object := &unstructured.Unstructured{Object: tree{"spec": runtime.DeepCopyJSON(candidate)}}
		object.Object["spec"].(tree)["version"] = string(profile.Spec.Versions[0].Version)
		object.SetGroupVersionKind(profile.Spec.ControlPlane.Template.GroupVersionKind())
		object.SetNamespace(metav1.NamespaceDefault)
		object.SetName("dry-run")
		if e.admin().Create(ctx, object, client.DryRunAll) == nil {
			spec, accepted = candidate, accepted+1
		}
	}
	GinkgoWriter.Printf("%d of %d fields at depth %d can be empty: %s\n", accepted, len(paths), len(paths[0]), toJSON(spec))
	if len(paths[0]) == 1 {
		Expect(accepted).To(BeNumerically(">", len(paths)/2))
	}
	return spec
}

// setEmpty creates the field's parents, with a value for whatever else they require.
func setEmpty(fields tree, s schema, path []string) {
	child := s.Properties[path[0]]
	if len(path) == 1 {
		fields[path[0]] = map[string]any{"object": tree{}, "array": []any{}, "string": "", "boolean": false, "integer": int64(0)}[child.Type]
		if fields[path[0]] == nil {
			fields[path[0]] = "" // An integer or a string.
		}
		return
	}
	if fields[path[0]] == nil {
		fields[path[0]] = required(child)
	}
	setEmpty(fields[path[0]].(tree), child, path[1:])
}

// required is the least value that a schema takes.
func required(s schema) any {
	switch {
	case len(s.Enum) > 0:
		return parse[any](string(s.Enum[0].Raw))
	case s.Type == "object":
		fields := tree{}
		for _, name := range s.Required {
			if s.Properties[name].Default == nil {
				fields[name] = required(s.Properties[name])
			}
		}
		return fields
	}
	return map[string]any{"array": []any{}, "string": "a", "boolean": true, "integer": int64(1)}[s.Type]
}
