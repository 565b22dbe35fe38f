package injection_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestInjection(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "injection")
}
