package admit

import (
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

var _ = ginkgo.It("keeps a trial's panic, with its stack, for the request's goroutine", func() {
	var withoutInputs trial
	gomega.Expect(withoutInputs.resolve).NotTo(gomega.Panic())
	gomega.Expect(withoutInputs.panicked).To(gomega.ContainSubstring("blueprint.Resolve"))
})
