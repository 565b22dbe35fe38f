package quantities_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestQuantities(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "quantities")
}
