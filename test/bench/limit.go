package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureLimitChange lowers the profile's limit, which makes the webhook look at every cluster: as dry runs, and at
// last in earnest. A cluster that is made right then would, behind the others, take at least as long as they do. It
// counts as not waiting if it takes a quarter of that.
func (f *fleet) measureLimitChange(ctx context.Context) {
	lower := *f.profile.Spec.Limits.MaxNodesTotal - 1
	behind := func() (count int) {
		tenants := &tenancyv1.TenantClusterList{}
		script.Check(f.census.cache.List(ctx, tenants, client.UnsafeDisableDeepCopy))
		for _, tenant := range tenants.Items {
			if tenant.Status.Nodes == nil || ptr.Deref(tenant.Status.Nodes.Limit, 0) != lower {
				count++
			}
		}
		return count
	}
	Expect(behind()).To(BeNumerically(">=", f.size))

	var admissions []float64
	patch := mergePatch(`{"spec":{"limits":{"maxNodesTotal":%d}}}`, lower)
	for left := *repeats; left > 0; left-- {
		options := &client.PatchOptions{}
		if left > 1 {
			client.DryRunAll.ApplyToPatch(options)
		}
		start := time.Now()
		script.Check(f.Client.Patch(ctx, f.profile.DeepCopy(), patch, options))
		admissions = append(admissions, milliseconds(time.Since(start)))
	}
	changed := time.Now()
	// The newcomer must not get ahead of the others merely by being queued first.
	Eventually(ctx, behind).WithPolling(20 * time.Millisecond).Should(BeNumerically("<", f.size))
	newcomer := f.census.build(ctx, fleetPools, f.tenant(f.size, "newcomer"))
	Eventually(ctx, behind).WithTimeout(20 * time.Minute).Should(BeZero())
	everyone := time.Since(changed)

	// Decoding the TenantClusters would count against the fleet's further growth.
	script.Check(f.census.cache.RemoveInformer(ctx, &tenancyv1.TenantCluster{}))

	at := fmt.Sprintf(", %d clusters", f.size)
	results.add(
		relative("A limit change is admitted"+at, "ms", median(admissions...), "the webhook's timeout", median(milliseconds(f.profileWebhookTimeout(ctx))), 0.1),
		relative("A cluster made meanwhile is built"+at, "s", median(newcomer.Seconds()), "all have the limit", median(everyone.Seconds()), 0.25),
	)
}

func (f *fleet) profileWebhookTimeout(ctx context.Context) time.Duration {
	configuration := &admissionregistrationv1.ValidatingWebhookConfiguration{}
	script.Check(f.Client.Get(ctx, client.ObjectKey{Name: "tenantry-validating-webhook-configuration"}, configuration))
	i := slices.IndexFunc(configuration.Webhooks, func(w admissionregistrationv1.ValidatingWebhook) bool {
		return strings.HasPrefix(w.Name, "tenantprofile.")
	})
	Expect(i).NotTo(Equal(-1), "no webhook validates TenantProfiles")
	return time.Duration(*configuration.Webhooks[i].TimeoutSeconds) * time.Second
}
