// Package bootstrapdata follows a tenant's strings through admission and the manager into the Secret that the real kubeadm
// bootstrap controller writes. The specs stand in for the controllers that copy a KubeadmConfig out of its template.
//
// Params, args, env, a label, a taint and a failure domain get seeded random strings until admission takes them all. The Secret
// is parsed, for cloud-init and for Ignition, and must equal that of harmless words with only the words replaced.
package bootstrapdata

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var (
	management *localcluster.Cluster
	admin      client.WithWatch
)

func TestBootstrapData(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bootstrap data")
}

var _ = suite.Share(options(), 30*time.Second, func(cluster *localcluster.Cluster) {
	management, admin = cluster, cluster.Client
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
})

func options() localcluster.Options {
	options := localcluster.WithoutMachines()
	options.ProviderCRDs = []programs.Program{programs.KCP, programs.CAPD}
	options.Providers[programs.CABPK] = []string{"--feature-gates=KubeadmBootstrapFormatIgnition=true"}
	return options
}
