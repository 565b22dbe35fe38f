package integration

import (
	"context"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/admission/admissiontest"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("Any short value in a field that a parser reads", func() {
	It("is answered by admission within a second, in every kind", func(ctx context.Context) {
		user, _ := suite.ClientWithWarnings(management.Config)
		namespace := newNamespace(ctx)
		objects := admissiontest.Objects()
		profile, namespaced, quota, tenant := objects[0], objects[1], objects[2], objects[3]
		stored := profile.DeepCopy()
		stored.SetName(fixtures.UniqueName("parsed"))
		Expect(user.Create(ctx, stored)).To(Succeed())
		namespaced.SetName(stored.GetName())
		Expect(unstructured.SetNestedField(tenant.Object, stored.GetName(), "spec", "profile")).To(Succeed())
		for _, object := range []client.Object{namespaced, quota, tenant} {
			object.SetNamespace(namespace)
		}
		for _, object := range objects[:4] {
			Expect(user.Create(ctx, object.DeepCopy(), client.DryRunAll)).To(Succeed(), "only a valid object reaches every parser")
		}
		revision := profile.DeepCopy()
		revision.SetKind("TenantProfileRevision")

		random := rand.New(rand.NewPCG(3, 4))
		for _, object := range []*unstructured.Unstructured{profile, revision, namespaced, quota, tenant} {
			for _, c := range admissiontest.Cases(object, random, 1, false) {
				answerTime := func() time.Duration {
					start := time.Now()
					err := user.Create(ctx, c.Object.DeepCopy(), client.DryRunAll)
					Expect(apierrors.IsInternalError(err)).To(BeFalse(), "%s: %v", c, err)
					return time.Since(start)
				}
				// A busy machine can delay any one answer.
				Eventually(answerTime).Should(BeNumerically("<", time.Second), c.String())
			}
		}

		Expect(unstructured.SetNestedField(quota.Object, "1e-999999999", "spec", "hard", "cpu")).To(Succeed())
		Expect(user.Create(ctx, quota)).To(beRefusedSaying("spec.hard[cpu]", "out of range"))
	})
})
