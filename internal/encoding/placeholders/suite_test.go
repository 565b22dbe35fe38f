package placeholders_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestPlaceholders(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "placeholders")
}
