package integration

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

func deployAutoscaler(spec *tenancyv1.TenantProfileSpec) {
	spec.Autoscaler.Deploy = &tenancyv1.AutoscalerDeploy{}
}

// autoscaled is the running cluster shop, with the autoscaled pool batch and the kubeconfig that its provider would write.
func (s *scene) autoscaled() *tenancyv1.TenantCluster {
	GinkgoHelper()
	s.create(s.kubeconfig("value", "first"))
	return s.running(s.tenant("shop").AutoscaledPool("batch", 0, 6))
}

// kubeconfig takes keys and their content in turn.
func (s *scene) kubeconfig(entries ...string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: s.named("shop-kubeconfig"), StringData: map[string]string{}}
	for i := 0; i < len(entries); i += 2 {
		secret.StringData[entries[i]] = entries[i+1]
	}
	return secret
}

func (s *scene) autoscalerObjects() []client.Object {
	name := s.named("shop-autoscaler")
	return []client.Object{&appsv1.Deployment{ObjectMeta: name}, &rbacv1.RoleBinding{ObjectMeta: name}, &rbacv1.Role{ObjectMeta: name}, &corev1.ServiceAccount{ObjectMeta: name}}
}

func (s *scene) autoscaler() (*appsv1.Deployment, error) {
	return fixtures.Live(s.ctx, s.client, &appsv1.Deployment{ObjectMeta: s.named("shop-autoscaler")})()
}

func (s *scene) applyAutoscalerManifest(flags ...string) {
	GinkgoHelper()
	for _, object := range current(s.tenantry(append([]string{"autoscaler", "manifest", "shop", "-o", "json"}, flags...)...).Objects) {
		Expect(s.client.Apply(s.ctx, client.ApplyConfigurationFromUnstructured(&object), client.FieldOwner("kubectl"))).To(Succeed())
	}
}

func haveContainer(field string, want any) types.GomegaMatcher {
	return HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField(field, want)))
}

func haveAutoscaler(reason string, more ...types.GomegaMatcher) types.GomegaMatcher {
	status := metav1.ConditionFalse
	if reason == tenancyv1.ReasonAutoscalerRunning {
		status = metav1.ConditionTrue
	}
	return fixtures.HaveCondition(tenancyv1.AutoscalerReadyCondition, status, append(more, fixtures.WithReason(reason))...)
}
