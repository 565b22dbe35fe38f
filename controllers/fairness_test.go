package controllers

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

func TestControllers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "controllers")
}

func request(namespace, name string) ctrl.Request {
	return ctrl.Request{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}}
}

var _ = Describe("The queue", func() {
	It("puts a namespace's first request ahead of another's backlog, and that ahead of a fleet-wide change", func() {
		q := newFairQueue("", workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]()).(*fairQueue)
		DeferCleanup(q.ShutDown)
		add(q, "fleet", "a", handler.LowPriority)
		for _, name := range []string{"a", "b", "c"} {
			q.Add(request("busy", name))
		}
		q.Add(request("quiet", "a"))
		Eventually(q.Len).Should(Equal(5))

		var order []string
		for range 5 {
			next, _, _ := q.GetWithPriority()
			order = append(order, next.String())
			q.Done(next)
		}
		Expect(order).To(HaveExactElements("busy/a", "quiet/a", "busy/b", "busy/c", "fleet/a"))
		Expect(q.queued).To(BeEmpty())
	})
})

var _ = Describe("Wide clusters", func() {
	It("run one at a time in a namespace, within a share of the workers, and delay no small one", func() {
		var requeued []string
		wide := &wideClusters{max: 2, running: sets.New[string](), requeue: func(key types.NamespacedName) { requeued = append(requeued, key.String()) }}
		enter := func(namespace, name string, pools int) (func(), bool) {
			return wide.enter(&v1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: v1.TenantClusterSpec{Workers: make([]v1.Pool, pools)}})
		}
		mayRun := func(_ func(), may bool) bool { return may }

		release, _ := enter("a", "first", 50)
		Expect(mayRun(enter("a", "second", 50))).To(BeFalse())
		Expect(mayRun(enter("a", "small", 3))).To(BeTrue())
		Expect(mayRun(enter("b", "first", 50))).To(BeTrue())
		Expect(mayRun(enter("c", "first", 50))).To(BeFalse())

		release()
		Expect(requeued).To(HaveExactElements("a/second", "c/first"))
		Expect(mayRun(enter("a", "second", 50))).To(BeTrue())
	})
})

var _ = Describe("A reconcile that is overtaken", func() {
	It("is tried again at once, until that has happened too often in a row", func(ctx context.Context) {
		var r retries
		for range quickRetries {
			Expect(r.finish(ctx, request("a", "b"), ctrl.Result{}, errStale)).To(HaveField("RequeueAfter", time.Millisecond))
		}
		Expect(r.finish(ctx, request("a", "b"), ctrl.Result{}, errStale)).Error().To(MatchError(errStale))
		Expect(r.finish(ctx, request("a", "b"), ctrl.Result{}, nil)).To(BeZero())
		Expect(r.counts).To(BeEmpty())
	})
})
