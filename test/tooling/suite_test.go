// Package tooling checks shipped files with programs that are not Go modules of this project: tilt and promtool.
package tooling

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/suite"
)

var output, read, write = suite.Output, suite.Read, suite.Write

func TestTooling(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Tooling")
}
