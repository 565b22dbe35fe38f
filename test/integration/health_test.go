package integration

import (
	"context"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
)

// gitOpsHealth is how one version of a TenantCluster looks to kstatus, which Flux uses, and to Argo CD.
type gitOpsHealth struct {
	KStatus kstatus.Status
	ArgoCD  string
}

var _ = Describe("A TenantCluster's health, to kstatus and to Argo CD", func() {
	var (
		inProgress = gitOpsHealth{kstatus.InProgressStatus, "Progressing"}
		current    = gitOpsHealth{kstatus.CurrentStatus, "Healthy"}
		failed     = gitOpsHealth{kstatus.FailedStatus, "Degraded"}
		paused     = gitOpsHealth{kstatus.InProgressStatus, "Suspended"}

		standIn *fixtures.StandIn
		tenant  *tenancyv1.TenantCluster
	)
	health := func(ctx context.Context) func() (gitOpsHealth, error) {
		return func() (gitOpsHealth, error) {
			live, err := fixtures.Live(ctx, admin, tenant)()
			return healthOf(live), err
		}
	}
	// expectInProgressUntil judges every version from that of tenant on, so that a short-lived Current cannot slip through.
	expectInProgressUntil := func(ctx context.Context, reason string) {
		GinkgoHelper()
		Expect(healthOf(tenant)).To(Equal(inProgress))
		versions, err := admin.Watch(ctx, &tenancyv1.TenantClusterList{}, client.InNamespace(tenant.Namespace),
			&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: tenant.ResourceVersion}})
		Expect(err).NotTo(HaveOccurred())
		defer versions.Stop()
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(reason)))
		Consistently(versions.ResultChan()).WithPolling(time.Millisecond).ShouldNot(Receive(HaveField("Object", WithTransform(healthOf, Not(Equal(inProgress))))))
	}

	BeforeEach(func(ctx context.Context) {
		namespace := newNamespace(ctx)
		standIn = startStandIn(management, namespace)
		tenant = fixtures.Tenant(namespace, "shop", create(ctx, fixtures.Profile().Build()).Name).Pool("web", 2).Build()
	})

	It("is never Current for a generation that is not rolled out", func(ctx context.Context) {
		controlPlane, pool := fixtures.ControlPlaneOf("shop"), fixtures.PoolOf("shop", "web")
		standIn.Hold(pool)
		create(ctx, tenant)
		expectInProgressUntil(ctx, tenancyv1.ReasonWaitingForWorkers)
		standIn.Release(pool)
		Eventually(health(ctx)).Should(Equal(current))

		By("upgrading, while the parts still report the old generation as ready")
		standIn.Hold(controlPlane, pool)
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = "v1.36.0" })).To(Succeed())
		expectInProgressUntil(ctx, tenancyv1.ReasonWaitingForControlPlane)
		standIn.Release(controlPlane)
		expectInProgressUntil(ctx, tenancyv1.ReasonWaitingForWorkers)
		standIn.Release(pool)
		Eventually(health(ctx)).Should(Equal(current))
	})

	It("is not Failed while its profile may still be on its way", func(ctx context.Context) {
		tenant.Spec.Profile = fixtures.UniqueName("later")
		create(ctx, tenant)
		expectInProgressUntil(ctx, tenancyv1.ReasonProfileNotFound)
	})

	It("is Failed while it is stalled, and recovers", func(ctx context.Context) {
		foreign := create(ctx, fixtures.ForeignCluster(tenant.Namespace, tenant.Name))
		create(ctx, tenant)
		Eventually(health(ctx)).Should(Equal(failed))
		Expect(admin.Delete(ctx, foreign)).To(Succeed())
		Eventually(health(ctx)).Should(Equal(current))
	})

	It("is not Current for an edit that a pause holds back", func(ctx context.Context) {
		create(ctx, tenant)
		Eventually(health(ctx)).Should(Equal(current))
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
			metav1.SetMetaDataAnnotation(&t.ObjectMeta, clusterv1.PausedAnnotation, "")
			t.Spec.Workers[0].Replicas = new(int32(3))
		})).To(Succeed())
		Eventually(health(ctx)).Should(Equal(paused))
	})
})

func healthOf(tenant *tenancyv1.TenantCluster) gitOpsHealth {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(localcluster.Scheme.Convert(tenant, object, nil)).To(Succeed())
	result, err := kstatus.Compute(object)
	Expect(err).NotTo(HaveOccurred())

	text, err := os.ReadFile(filepath.Join(programs.Root(), "config", "argocd", "argocd-cm.yaml"))
	Expect(err).NotTo(HaveOccurred())
	settings := &corev1.ConfigMap{}
	Expect(yaml.UnmarshalStrict(text, settings)).To(Succeed())
	// Argo CD runs a check in this interpreter, and without its string library.
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", luaValue(state, object.Object))
	Expect(state.DoString(settings.Data["resource.customizations.health."+tenancyv1.GroupVersion.Group+"_TenantCluster"])).To(Succeed())
	Expect(state.GetField(state.Get(-1), "message").Type()).To(Equal(lua.LTString))
	return gitOpsHealth{result.Status, state.GetField(state.Get(-1), "status").String()}
}

func luaValue(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case []any:
		for _, item := range value {
			table.Append(luaValue(state, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, luaValue(state, item))
		}
	default:
		return lua.LNil
	}
	return table
}
