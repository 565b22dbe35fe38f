package integration

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
)

var _ = Describe("A team that is onboarded as the manual says", Ordered, ContinueOnFailure, func() {
	var (
		team           string
		profile        *tenancyv1.TenantProfile
		member, onCall client.Client
	)

	BeforeAll(func(ctx context.Context) {
		team, profile = fixtures.UniqueName("team"), create(ctx, fixtures.Profile().Build())
		for _, example := range manual.Examples("", "docs/tasks/onboard.md") {
			file := filepath.Join(GinkgoT().TempDir(), "team.yaml")
			text := strings.NewReplacer("team-a", team, "name: dev", "name: "+profile.Name).Replace(example.Text)
			Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
			Expect(management.ApplyFiles(ctx, file)).To(Succeed())
		}
		// A new quota refuses nothing until it has counted.
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: team, Name: "clusters"}}
		Eventually(fixtures.Live(ctx, admin, quota)).Should(HaveField("Status.Used", Not(BeEmpty())))
		config := rest.CopyConfig(management.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: "member", Groups: []string{team}}
		var err error
		member, err = localcluster.NewClient(config)
		Expect(err).NotTo(HaveOccurred())
		config.Impersonate.Groups = []string{team, team + "-oncall"}
		onCall, err = localcluster.NewClient(config)
		Expect(err).NotTo(HaveOccurred())
	})

	It("creates clusters up to its limit and its quota", func(ctx context.Context) {
		Eventually(member.Create).WithArguments(ctx, fixtures.Tenant(team, "large", profile.Name).Pool("web", 8).Build()).Should(MatchError(ContainSubstring("allows 8")))
		for i := range 3 {
			Eventually(member.Create).WithArguments(ctx, fixtures.Tenant(team, fmt.Sprint("cluster-", i), profile.Name).Build()).Should(Succeed())
		}
		Expect(member.Create(ctx, fixtures.Tenant(team, "fourth", profile.Name).Build())).To(MatchError(ContainSubstring("exceeded quota")))
	})

	It("reads its profile and its limit, and changes neither", func(ctx context.Context) {
		for _, object := range []client.Object{profile.DeepCopy(), fixtures.NamespacedLimit(team, profile.Name, 8)} {
			Eventually(member.Get).WithArguments(ctx, client.ObjectKeyFromObject(object), object).Should(Succeed())
			Expect(member.Update(ctx, object)).To(Satisfy(apierrors.IsForbidden))
			Expect(member.Delete(ctx, object)).To(MatchError(ContainSubstring("cannot delete")))
		}
	})

	It("reads its own kubeconfig only when on call, and no other Secret", func(ctx context.Context) {
		read := func(namespace, name string) error {
			secret := create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
			return onCall.Get(ctx, client.ObjectKeyFromObject(secret), secret)
		}
		own := create(ctx, kubeconfigOf(ctx, fixtures.Tenant(team, "cluster-0", profile.Name).Build()))
		Eventually(onCall.Get).WithArguments(ctx, client.ObjectKeyFromObject(own), own).Should(Succeed())
		Expect(member.Get(ctx, client.ObjectKeyFromObject(own), own)).To(Satisfy(apierrors.IsForbidden))
		Expect(read(team, "cluster-0-ca")).To(Satisfy(apierrors.IsForbidden))
		Expect(read(newNamespace(ctx), "cluster-0-kubeconfig")).To(Satisfy(apierrors.IsForbidden))
		Expect(onCall.List(ctx, &corev1.SecretList{}, client.InNamespace(team))).To(Satisfy(apierrors.IsForbidden))
	})
})
