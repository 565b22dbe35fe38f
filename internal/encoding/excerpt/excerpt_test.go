package excerpt_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
)

func TestExcerpt(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "excerpt")
}

var _ = It("An excerpt keeps both ends, within the limit and in whole characters", func() {
	text := "start" + strings.Repeat("é", 100) + "the error"
	for limit := 40; limit < len(text); limit++ {
		short := excerpt.Of(text, limit)
		Expect(short).To(And(HavePrefix("start"), HaveSuffix("the error"), Satisfy(utf8.ValidString)))
		Expect(len(short)).To(BeNumerically("<=", limit))
	}
	Expect(excerpt.Of(text, len(text))).To(Equal(text))
})
