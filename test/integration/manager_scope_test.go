package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("A manager that is told what to watch", Serial, func() {
	// ignored is made first, so a manager that took it would have built it by the time that watched is Ready.
	expectOnly := func(ctx context.Context, watched, ignored client.Object, args ...string) {
		GinkgoHelper()
		management.Manager.Args = args
		Expect(management.Manager.Restart(ctx)).To(Succeed())
		startStandIn(management, watched.GetNamespace())
		create(ctx, ignored)
		Eventually(fixtures.Live(ctx, admin, create(ctx, watched))).Should(fixtures.BeReady())
		Consistently(admin.Get).WithArguments(ctx, client.ObjectKeyFromObject(ignored), &clusterv1.Cluster{}).Should(MatchError(ContainSubstring("not found")))
		Expect(ignored.GetFinalizers()).To(BeEmpty(), "no manager may be there to remove one")
	}

	It("keeps to its --namespace", func(ctx context.Context) {
		mine, other, profile := newNamespace(ctx), newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		expectOnly(ctx, fixtures.Tenant(mine, "shop", profile.Name).Pool("web", 1).Build(), fixtures.Tenant(other, "shop", profile.Name).Build(), "--namespace="+mine)
	})

	It("keeps to its --watch-filter", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		expectOnly(ctx, fixtures.Tenant(namespace, "mine", profile.Name).Label(clusterv1.WatchLabel, "blue").Pool("web", 1).Build(),
			fixtures.Tenant(namespace, "other", profile.Name).Build(), "--watch-filter=blue")
	})
})
