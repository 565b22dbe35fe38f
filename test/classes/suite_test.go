// Package classes tests `tenantry import` against Cluster API's real topology controller. It has a management cluster of
// its own, for the reason that the package addons gives.
package classes

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var management *localcluster.Cluster

func TestClasses(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Classes")
}

var _ = suite.Share(options(), time.Minute, func(cluster *localcluster.Cluster) { management = cluster })

func options() localcluster.Options {
	options := localcluster.WithoutMachines()
	options.Providers[programs.CAPI] = append(options.Providers[programs.CAPI], "--feature-gates=MachineTaintPropagation=true")
	return options
}
