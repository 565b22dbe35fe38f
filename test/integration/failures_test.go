package integration

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// refusing puts a webhook in front of one resource of a namespace. It refuses with what it is given, and admits after nil.
func refusing(ctx context.Context, namespace, group, resource string) (refuse func(*metav1.Status), calls func() int64) {
	GinkgoHelper()
	var refusal atomic.Pointer[metav1.Status]
	var count atomic.Int64
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		count.Add(1)
		status := refusal.Load()
		return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Allowed: status == nil, Result: status.DeepCopy()}}
	})})
	DeferCleanup(server.Close)
	configuration := create(ctx, &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "refuse.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			ClientConfig:      registrationv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
			Rules: []registrationv1.RuleWithOperations{
				{Operations: []registrationv1.OperationType{"*"}, Rule: registrationv1.Rule{APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{resource}}},
				{Operations: []registrationv1.OperationType{"*"}, Rule: registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"*"}, Resources: []string{"podtemplates"}}},
			},
		}},
	})
	DeferCleanup(func(ctx context.Context) { Expect(admin.Delete(ctx, configuration)).To(Succeed()) })
	// The probe shows when the API server has loaded the configuration.
	probe := &corev1.PodTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "probe"}}
	probe.Template.Spec.Containers = []corev1.Container{{Name: "a", Image: "a"}}
	Eventually(func() (int64, error) { return count.Load(), admin.Create(ctx, probe.DeepCopy(), client.DryRunAll) }).ShouldNot(BeZero())
	return refusal.Store, count.Load
}

// installKind installs a kind with any fields, in a group of its own that the manager's role does not reach.
func installKind(ctx context.Context, kind string) *apiextensionsv1.CustomResourceDefinition {
	GinkgoHelper()
	group, plural := fixtures.UniqueName("g")+".example.com", strings.ToLower(kind)+"s"
	crd := create(ctx, &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group, Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{
				OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
			}}},
		},
	})
	Eventually(func() (*meta.RESTMapping, error) {
		return admin.RESTMapper().RESTMapping(schema.GroupKind{Group: group, Kind: kind}, "v1")
	}).ShouldNot(BeNil())
	return crd
}

var _ = Describe("A failure", func() {
	notReady := func(reason, text string) OmegaMatcher {
		return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(reason), fixtures.WithMessage(text))
	}
	scaleTo := func(n int32) func(*tenancyv1.TenantClusterSpec) {
		return func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = &n }
	}

	It("of any one read gives an error that names the read, and no plan", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		broken := errors.New("broken on purpose")
		var reads, failAt int
		read := func(live func() error) error {
			if reads++; reads == failAt {
				return broken
			}
			return live()
		}
		reader := interceptor.NewClient(admin, interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
				return read(func() error { return c.Get(ctx, key, into, options...) })
			},
			List: func(ctx context.Context, c client.WithWatch, into client.ObjectList, options ...client.ListOption) error {
				return read(func() error { return c.List(ctx, into, options...) })
			},
		})
		forecast := func() (*pipeline.Forecast, error) {
			reads = 0
			f, err := pipeline.Observe(ctx, reader, tenant, time.Now())
			if err == nil {
				err = f.Decide(ctx, reader, observe.NewSources(ctx, nil))
			}
			return f, err
		}
		Expect(forecast()).To(HaveField("Plan.Steps", BeEmpty()))
		total, tolerated := reads, 0
		for failAt = 1; failAt <= total; failAt++ {
			f, err := forecast()
			if err == nil {
				// A list of templates only finds what to prune. The declared ones are then read by name.
				Expect(f).To(And(HaveField("Live.Unlisted", HaveLen(1)), HaveField("Plan.Steps", BeEmpty())), "read %d", failAt)
				tolerated++
				continue
			}
			Expect(err).To(And(MatchError(broken), MatchError(MatchRegexp(`(reading|listing) `))), "read %d", failAt)
			Expect(f.Plan).To(BeNil())
		}
		Expect(tolerated).To(Equal(2))
	})

	It("to list a kind reaches the condition and the log of the cluster that uses it, and harms no other", func(ctx context.Context) {
		crd := installKind(ctx, "HiddenMachineTemplate")
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.MachineTypes[1].Template.APIVersion, spec.MachineTypes[1].Template.Kind = crd.Spec.Group+"/v1", crd.Spec.Names.Kind
		}))
		first, second := s.running(s.tenant("a").Pool("web", 1)), s.running(s.tenant("b").Pool("web", 1))

		Expect(s.edit(first, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].MachineType = "large" })).To(Succeed())
		Eventually(s.live(first)).Should(notReady(tenancyv1.ReasonReadFailed, "cannot list resource \"hiddenmachinetemplates\""))
		Eventually(func() string { return management.LogTail(localcluster.ManagerName, 50, s.namespace) }).Should(ContainSubstring("reading HiddenMachineTemplate"))

		revision := s.revise(fixtures.BootTime("small", "1s"))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 2, UpToDate: 1, PassedOver: 1})
		Expect(s.live(second)()).To(HaveField("Status.Revision", revision))
	})

	It("of a write is reported with its present cause, and a lasting conflict is backed off from", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 3))
		refuse, calls := refusing(ctx, s.namespace, clusterv1.GroupVersion.Group, "machinedeployments")
		retry := func(n int) {
			Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Labels = map[string]string{"try": fmt.Sprint(n)} })).To(Succeed())
		}

		refuse(&metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: "the first cause"})
		Expect(s.edit(tenant, scaleTo(2))).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused, fixtures.WithMessage("the first cause")))
		refuse(&metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: "the second cause"})
		retry(1)
		Eventually(s.live(tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused, fixtures.WithMessage("the second cause")))

		refuse(&metav1.Status{Code: http.StatusConflict, Reason: metav1.StatusReasonConflict, Message: "a conflict without end"})
		retry(2)
		Eventually(s.live(tenant)).Should(notReady(tenancyv1.ReasonApplyFailed, "a conflict without end"))
		Eventually(func() string { return management.LogTail(localcluster.ManagerName, 50, s.namespace) }).Should(ContainSubstring("a conflict without end"))
		Consistently(calls).Should(BeNumerically("<=", calls()+2))

		refuse(nil)
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
	})

	It("to annotate a TenantCluster is reported", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.tenant("full").Build()
		tenant.Annotations = map[string]string{"a": strings.Repeat("a", 256<<10-1)}
		s.create(tenant)
		Eventually(s.live(tenant)).Should(notReady(tenancyv1.ReasonApplyFailed, "metadata.annotations"))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, UpToDate: 1})
	})

	It("to report passes a cluster over after a bounded time, and the profile says why", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		other := &scene{ctx: ctx, namespace: "a-" + s.namespace, profile: s.profile}
		create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: other.namespace}})
		other.enter(management)
		other.running(other.tenant("silent").Pool("web", 1))
		next := s.running(s.tenant("next").Pool("web", 1))
		refuse, _ := refusing(ctx, other.namespace, tenancyv1.GroupVersion.Group, "tenantclusters/status")
		refuse(&metav1.Status{Code: http.StatusForbidden})

		revision := s.revise(fixtures.BootTime("small", "1s"))
		Eventually(s.live(next)).WithTimeout(2 * time.Minute).Should(HaveField("Status.Revision", revision))
		Eventually(s.liveProfile).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("no manager reports on them"),
			fixtures.WithMessage("label): 1")))
		Expect(fixtures.RolloutStatus(ctx, management.Kubeconfig, s.profile.Name)()).To(MatchRegexp(other.namespace + `/silent .*NotHeardFrom`))
	})
})
