package machines

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("the manager's pods", Label("manager"), Serial, func() {
	const namespace = "tenantry-system"
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "tenantry-controller-manager"}}
	pods := func(ctx context.Context) ([]corev1.Pod, error) {
		var list corev1.PodList
		err := admin.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}
	leader := func(ctx context.Context) string {
		var leases coordinationv1.LeaseList
		Expect(admin.List(ctx, &leases, client.InNamespace(namespace))).To(Succeed())
		// The Leases of reservations have no holder.
		elections := slices.DeleteFunc(leases.Items, func(lease coordinationv1.Lease) bool { return lease.Spec.HolderIdentity == nil })
		Expect(elections).To(HaveLen(1))
		pod, _, _ := strings.Cut(*elections[0].Spec.HolderIdentity, "_")
		return pod
	}

	// keepAsking sends admission requests, ten a second. The function that it returns expects each to have been answered.
	keepAsking := func(ctx context.Context) (expectAnswers func()) {
		tenant := newTenant(newNamespace(ctx), "asked", create(ctx, copyOfShipped(ctx))).Build()
		asking, stop := context.WithCancel(ctx)
		var answers []error
		var done sync.WaitGroup
		done.Go(func() {
			wait.Until(func() { answers = append(answers, admin.Create(ctx, tenant.DeepCopy(), client.DryRunAll)) }, 100*time.Millisecond, asking.Done())
		})
		return func() {
			GinkgoHelper()
			stop()
			done.Wait()
			Expect(answers).To(HaveEach(Succeed()))
			AddReportEntry("admission requests", len(answers))
		}
	}
	expectReconciles := func(ctx context.Context) {
		GinkgoHelper()
		Eventually(ctx, live(ctx, create(ctx, copyOfShipped(ctx)))).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionTrue))
	}

	It("answer every admission request through a rolling update", func(ctx context.Context) {
		expectAnswers := keepAsking(ctx)
		restart := time.Now().Format(time.RFC3339)
		edit(ctx, deployment, func(d *appsv1.Deployment) {
			metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "example.com/restarted", restart)
		})
		Eventually(ctx, pods).Should(And(allReady(2), HaveEach(HaveField("Annotations", HaveKeyWithValue("example.com/restarted", restart)))))
		expectReconciles(ctx)
		expectAnswers()
	})

	It("answer every admission request while the leader's pod is deleted, and another leads", func(ctx context.Context) {
		expectAnswers := keepAsking(ctx)
		lost := leader(ctx)
		Expect(admin.Delete(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: lost}})).To(Succeed())
		Eventually(ctx, pods).Should(And(allReady(2), Not(ContainElement(HaveField("Name", lost)))))
		Eventually(ctx, leader).ShouldNot(BeElementOf(lost, ""))
		expectReconciles(ctx)
		expectAnswers()
	})
})
