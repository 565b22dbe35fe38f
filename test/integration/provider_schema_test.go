package integration

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/internal/admission/providerschema"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("The check against installed schemas", func() {
	object := func(apiVersion, kind, spec string) *unstructured.Unstructured {
		GinkgoHelper()
		parsed := &unstructured.Unstructured{}
		Expect(yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: %s, kind: %s, metadata: {name: sample, namespace: default}, spec: %s}", apiVersion, kind, spec), parsed)).To(Succeed())
		return parsed
	}
	bootstrap := func(spec string) *unstructured.Unstructured {
		return object("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfigTemplate", "{template: {spec: "+spec+"}}")
	}
	check := func(ctx context.Context, objects ...*unstructured.Unstructured) []string {
		return providerschema.Check(ctx, admin, objects)
	}

	DescribeTable("agrees with the API server", func(ctx context.Context, spec, fault string) {
		sample := bootstrap(spec)
		warnings := check(ctx, sample, sample)
		Expect(sample).To(Equal(bootstrap(spec)))
		err := admin.Create(ctx, sample, client.DryRunAll, client.FieldValidation("Strict"))
		if fault == "" {
			Expect(err).NotTo(HaveOccurred())
			Expect(warnings).To(BeEmpty())
			return
		}
		Expect(err).To(MatchError(ContainSubstring(fault)))
		Expect(warnings).To(HaveExactElements(And(HavePrefix("the installed schema would refuse KubeadmConfigTemplate sample: "), ContainSubstring(fault))))
	},
		Entry("on a valid object", "{preKubeadmCommands: [date], verbosity: 2.0}", ""),
		Entry("on an unknown field", "{preKubeadmCommand: [date]}", "spec.template.spec.preKubeadmCommand"),
		Entry("on an empty string", `{users: [{name: ""}]}`, "spec.template.spec.users[0].name"),
		Entry("on a wrong type", "{verbosity: high}", "spec.template.spec.verbosity"),
		Entry("on a CEL rule", "{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: v, value: '1'}, {name: v, value: '2'}]}}}", "name must be unique"),
	)

	It("skips kinds that have no CRD, and names a version that is not served", func(ctx context.Context) {
		Expect(check(ctx, object("v1", "Secret", "{}"), object("example.com/v1", "Absent", "{}"))).To(BeEmpty())
		Expect(check(ctx, object("bootstrap.cluster.x-k8s.io/v9", "KubeadmConfigTemplate", "{}"))).To(HaveExactElements(ContainSubstring("its CRD does not serve v9")))
	})

	It("follows a provider's upgrade", func(ctx context.Context) {
		withField := func(name string) apiextensionsv1.CustomResourceDefinition {
			return providerspecs.CRD("infrastructure", "UpgradedCluster", "v1", "v1beta2", providerspecs.Object(name+": {type: string}"))
		}
		crd := withField("zone")
		providerspecs.Install(ctx, admin, crd)
		sample := object("infrastructure.cluster.x-k8s.io/v1", "UpgradedCluster", "{region: west}")
		Expect(check(ctx, sample)).To(HaveExactElements(ContainSubstring("spec.region")))

		Expect(fixtures.Edit(ctx, admin, &crd, func(crd *apiextensionsv1.CustomResourceDefinition) {
			crd.Spec.Versions = withField("region").Spec.Versions
		})).To(Succeed())
		Expect(check(ctx, sample)).To(BeEmpty())
	})

	It("warns, and does not hold up the request, if the CRD cannot be read in time", func(ctx context.Context) {
		answered := make(chan struct{})
		defer close(answered)
		slow := interceptor.NewClient(admin, interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
				<-answered
				return c.Get(ctx, key, into, options...)
			},
		})
		Expect(providerschema.Check(ctx, slow, []*unstructured.Unstructured{bootstrap("{}")})).To(HaveExactElements(ContainSubstring("took more than 5s")))
	}, SpecTimeout(time.Minute))

	It("says so if it may not read the CRD", func(ctx context.Context) {
		// Every authenticated user may.
		config := rest.CopyConfig(management.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: "system:anonymous"}
		nobody, err := client.New(config, client.Options{Mapper: admin.RESTMapper()})
		Expect(err).NotTo(HaveOccurred())
		Expect(providerschema.Check(ctx, nobody, []*unstructured.Unstructured{bootstrap("{}")})).
			To(HaveExactElements(And(HavePrefix("KubeadmConfigTemplate is not checked"), ContainSubstring("forbidden"))))
	})
})
