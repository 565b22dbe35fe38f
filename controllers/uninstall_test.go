package controllers

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var _ = Describe("a TenantCluster that is being deleted", func() {
	noon := time.Date(2027, time.January, 1, 12, 0, 0, 0, time.UTC)
	at := func(offset time.Duration) *metav1.Time { return new(metav1.NewTime(noon.Add(offset))) }
	crd := func(created, deleted *metav1.Time) *metav1.PartialObjectMetadata {
		return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: *created, DeletionTimestamp: deleted}}
	}

	DescribeTable("goes with its CRD", func(crd *metav1.PartialObjectMetadata, want bool) {
		Expect(goesWithCRD(&metav1.ObjectMeta{DeletionTimestamp: at(0)}, crd)).To(Equal(want))
	},
		Entry("unless that stays", crd(at(-time.Hour), nil), false),
		Entry("if that is being deleted", crd(at(-time.Hour), at(0)), true),
		Entry("if that has gone", nil, true),
		Entry("if that has been installed again since", crd(at(time.Hour), nil), true),
	)
})
