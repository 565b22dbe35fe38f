// Package providerspecs holds the specs that depend on other providers' CRDs. They are written once, and run on the
// small CRDs of this package in test/integration and on the real ones in test/conformance. No such provider's
// controller runs: what its source writes is replayed.
package providerspecs

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

type (
	crd  = apiextensionsv1.CustomResourceDefinition
	tree = map[string]any
)

// env is what the specs run on.
type env struct {
	management **localcluster.Cluster
	crds       func(provider string) []crd
}

// Declare declares the specs. It takes the suite's variable, which is set only once the specs run,
// and a source of each provider's CRDs.
func Declare(management **localcluster.Cluster, crds func(provider string) []apiextensionsv1.CustomResourceDefinition) {
	e := env{management, crds}
	e.describeProfiles()
	e.describeReplicas()
	e.describeOverrides()
	e.describeFights()
	e.describeEmptyValues()
	e.describeManaged()
	e.describeMissing()
}

func (e env) admin() client.WithWatch { return (*e.management).Client }

// profile reads a shipped profile, gives it a name of its own, and installs the providers that its name is made of.
func (e env) profile(ctx context.Context, name string) *tenancyv1.TenantProfile {
	GinkgoHelper()
	providers := strings.Split(name, "-")
	if name == eks.profile {
		providers = append(providers, "aws")
	}
	if slices.Contains(providers, "aws") {
		providers = append(providers, "aws-pools")
	}
	for _, provider := range providers {
		if provider != "dev" && provider != "kubeadm" && provider != "docker" {
			Install(ctx, e.admin(), e.crds(provider)...)
		}
	}
	return readProfile(name)
}

func readProfile(name string) *tenancyv1.TenantProfile {
	GinkgoHelper()
	text, err := os.ReadFile(templatePath("profile-" + name + ".yaml"))
	Expect(err).NotTo(HaveOccurred())
	documents := strings.Split(string(text), "\n---\n")
	i := slices.IndexFunc(documents, func(document string) bool { return strings.Contains(document, "\nkind: TenantProfile\n") })
	profile := parse[*tenancyv1.TenantProfile](documents[i])
	Expect(profile.Name).To(Equal(name))
	profile.Name = fixtures.UniqueName(name)
	return profile
}

func templatePath(file string) string { return filepath.Join(programs.Root(), "templates", file) }

// tenant creates the profile unless it is there, and begins a cluster of it in a new namespace.
func (e env) tenant(ctx context.Context, profile *tenancyv1.TenantProfile) *fixtures.TenantBuilder {
	GinkgoHelper()
	if profile.UID == "" {
		Expect(e.admin().Create(ctx, profile)).To(Succeed())
	}
	return fixtures.Tenant(suite.Namespace(ctx, *e.management), fixtures.UniqueName("shop"), profile.Name).Version(profile.Spec.Versions[0].Version)
}

// cluster is a TenantCluster with what it takes to reach its parts.
type cluster struct {
	client  client.WithWatch
	profile *tenancyv1.TenantProfile
	tenant  *tenancyv1.TenantCluster
}

// start creates a TenantCluster, which is deleted after the spec.
func (e env) start(ctx context.Context, profile *tenancyv1.TenantProfile, tenant *tenancyv1.TenantCluster) cluster {
	GinkgoHelper()
	e.createCredentials(ctx, profile, tenant.Namespace)
	Expect(e.admin().Create(ctx, tenant)).To(Succeed())
	DeferCleanup(func(ctx context.Context) { Expect(client.IgnoreNotFound(e.admin().Delete(ctx, tenant))).To(Succeed()) })
	return cluster{e.admin(), profile, tenant}
}

// createCredentials creates the Secrets that a profile copies for a team. Each has the team's namespace as its data.
func (e env) createCredentials(ctx context.Context, profile *tenancyv1.TenantProfile, team string) {
	GinkgoHelper()
	for _, resource := range profile.Spec.Resources {
		source := resource.CopyOf.Secret
		Expect(client.IgnoreAlreadyExists(e.admin().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: source.Namespace}}))).To(Succeed())
		Expect(e.admin().Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: strings.ReplaceAll(source.Name, "$(cluster.namespace)", team)},
			StringData: map[string]string{"clouds.yaml": team},
		})).To(Succeed())
	}
}

// build is start, and waits until every object is there.
func (e env) build(ctx context.Context, profile *tenancyv1.TenantProfile, tenant *fixtures.TenantBuilder) cluster {
	GinkgoHelper()
	c := e.start(ctx, profile, tenant.Build())
	c.settle(ctx)
	return c
}

// settle waits until Tenantry has applied the TenantCluster's present generation.
func (c cluster) settle(ctx context.Context) {
	GinkgoHelper()
	Eventually(c.live(ctx)).Should(And(
		fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue),
		waitFor(tenancyv1.ReasonWaitingForControlPlane, tenancyv1.ReasonWaitingForWorkers, tenancyv1.ReasonWaitingForCluster),
	))
}

func (c cluster) live(ctx context.Context) func() (*tenancyv1.TenantCluster, error) {
	return fixtures.Live(ctx, c.client, c.tenant)
}

// ask replaces what the tenant says of the control plane, and waits until that is applied.
func (c cluster) ask(ctx context.Context, controlPlane string) {
	GinkgoHelper()
	Expect(c.tryAsk(ctx, controlPlane)).To(Succeed())
	c.settle(ctx)
}

func (c cluster) tryAsk(ctx context.Context, controlPlane string) error {
	return fixtures.Edit(ctx, c.client, c.tenant, func(t *tenancyv1.TenantCluster) {
		t.Spec.ControlPlane = parse[tenancyv1.ControlPlane](controlPlane)
	})
}

// part reads the object, built from a template, that has the cluster's name.
func (c cluster) part(ctx context.Context, template tenancyv1.Template) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(template.GroupVersionKind())
	Expect(c.client.Get(ctx, client.ObjectKeyFromObject(c.tenant), object)).To(Succeed())
	return object
}

func (c cluster) controlPlane(ctx context.Context) *unstructured.Unstructured {
	GinkgoHelper()
	return c.part(ctx, c.profile.Spec.ControlPlane.Template)
}

// field is a function, for Eventually, that reads a field of the control plane's spec. It gives nil for an absent one.
func (c cluster) field(ctx context.Context, path string) func() any {
	return func() any { return at(c.controlPlane(ctx).Object["spec"], path) }
}

// all lists the cluster's objects of a template's kind.
func (c cluster) all(ctx context.Context, template tenancyv1.Template) []unstructured.Unstructured {
	GinkgoHelper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(template.GroupVersionKind())
	Expect(c.client.List(ctx, list, fixtures.OfCluster(c.tenant)...)).To(Succeed())
	return list.Items
}

func at(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(tree)
		value = fields[key]
	}
	return value
}

func parse[T any](text string) (value T) {
	GinkgoHelper()
	Expect(utilyaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return value
}

func toJSON(value any) string {
	GinkgoHelper()
	text, err := json.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// amend sets a field of a template's spec to some YAML.
func amend(template *tenancyv1.Template, path, value string) {
	GinkgoHelper()
	spec := tree{}
	if len(template.Spec.Raw) > 0 {
		spec = parse[tree](string(template.Spec.Raw))
	}
	Expect(unstructured.SetNestedField(spec, parse[any](value), strings.Split(path, ".")...)).To(Succeed())
	template.Spec = runtime.RawExtension{Raw: []byte(toJSON(spec))}
}
