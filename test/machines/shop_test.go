package machines

import (
	"context"
	"fmt"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/suite"
)

func (w workload) apply(ctx context.Context, manifest []byte) {
	GinkgoHelper()
	for _, object := range must(utilyaml.ToUnstructured(manifest)) {
		Eventually(ctx, func() error {
			return w.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), client.FieldOwner("test"))
		}).Should(Succeed())
	}
}

// openShop runs a server and its client, and waits until the client has reached the server by the Service's name.
func (w workload) openShop(ctx context.Context) {
	GinkgoHelper()
	w.apply(ctx, suite.Read("testdata", "shop.yaml"))
	w.awaitShop(ctx)
}

func (w workload) awaitShop(ctx context.Context) {
	GinkgoHelper()
	Eventually(ctx, w.pods(ctx, "server")).Should(allReady(2))
	Eventually(ctx, w.pods(ctx, "client")).Should(allReady(1))
}

// watchClient follows the client from pod to pod. The function that it returns expects every request so far to have been answered.
func (w workload) watchClient(ctx context.Context) (expectAnswers func()) {
	watching, stop := context.WithCancel(ctx)
	failures := sets.New[string]()
	var done sync.WaitGroup
	done.Go(func() {
		wait.UntilWithContext(watching, func(ctx context.Context) {
			pods, _ := w.pods(ctx, "client")() // A restart stays in the pod's status for the next round.
			for _, pod := range pods {
				for _, status := range pod.Status.ContainerStatuses {
					if exit := status.LastTerminationState.Terminated; exit != nil && exit.ExitCode == 1 {
						failures.Insert(fmt.Sprintf("%s got no answer at %s", pod.Name, exit.FinishedAt))
					}
				}
			}
		}, time.Second)
	})
	return func() {
		GinkgoHelper()
		w.awaitShop(ctx)
		stop()
		done.Wait()
		Expect(sets.List(failures)).To(BeEmpty())
	}
}
