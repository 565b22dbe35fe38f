package reservations

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestReservations(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reservations")
}

var _ = Describe("a cluster's Lease", func() {
	It("keeps the name that it has had", func() {
		Expect(clusterLease(client.ObjectKey{Namespace: "team", Name: "shop"})).To(Equal("team.shop"))
	})

	It("is not the quota's, whatever name is stored", func() {
		Expect(clusterLease(client.ObjectKey{Namespace: "team", Name: "tenant.quota"})).NotTo(Equal(quotaLease("team")))
	})
})
