package webhooks

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

var _ = DescribeTable("A write to a pool that is being deleted", func(ctx context.Context, old string, allowed bool) {
	var req admission.Request
	req.Resource.Resource = "machinedeployments"
	req.Object.Raw = []byte(`{"metadata":{"deletionTimestamp":"2026-01-01T00:00:00Z"},"spec":{"replicas":2}}`)
	req.OldObject.Raw = []byte(old)
	Expect(Deps{}.growth(ctx, req).Allowed).To(Equal(allowed))
},
	Entry("is admitted", `{"spec":{"replicas":1}}`, true),
	Entry("is not admitted if the pool cannot be read", `{"spec":{"replicas":"one"}}`, false),
)
