// Package conformance tests Tenantry's manager against other projects' real CRDs and manifests, which are read from
// the folder CONFORMANCE_DATA. Cluster API's core controllers run, and so do the kubeadm providers' webhooks.
// The kubeadm controllers reconcile only objects with the watch filter's label. No other provider's controller runs,
// and the manager starts before any of those CRDs is there.
package conformance

import (
	"context"
	"os"
	"path/filepath"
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
	// management is the shared cluster. Only Serial specs may control its processes.
	management *localcluster.Cluster
	// admin is the administrator's uncached client.
	admin client.WithWatch
)

// needed are the files that CONFORMANCE_DATA must hold.
var needed = []string{
	"crds/aws.yaml", "crds/eks.yaml", "crds/k0smotron.yaml", "crds/kamaji.yaml", "crds/kubevirt.yaml", "crds/openstack.yaml",
	"crds/steward.yaml", "crds/vsphere.yaml", "addons/cert-manager.yaml", "autoscaler/verdicts.jsonl",
	"crds/aks.yaml", "crds/aws-pools.yaml", "crds/gke.yaml", "crds/rke2.yaml", "classes/published",
	"classes/clusters.yaml", "classes/crds.yaml", "classes/openstack.yaml", "classes/vsphere.yaml",
}

func TestConformance(t *testing.T) {
	for _, file := range needed {
		if _, err := os.Stat(data(file)); err != nil {
			t.Fatalf("%v\nSet CONFORMANCE_DATA to the absolute path of a folder that holds %v: see docs/contributing/testing.md.", err, needed)
		}
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "Conformance")
}

var _ = suite.Share(options(), time.Minute, func(cluster *localcluster.Cluster) {
	management, admin = cluster, cluster.Client
})

func options() localcluster.Options {
	webhooksOnly := []string{"--watch-filter=" + localcluster.WatchFilter}
	return localcluster.Options{
		Tenantry:     true,
		Audit:        true,
		Providers:    map[programs.Program][]string{programs.CAPI: nil, programs.CABPK: webhooksOnly, programs.KCP: webhooksOnly},
		ProviderCRDs: []programs.Program{programs.CAPD},
	}
}

// data is the path of a file in CONFORMANCE_DATA.
func data(elements ...string) string {
	return filepath.Join(os.Getenv("CONFORMANCE_DATA"), filepath.Join(elements...))
}

// newNamespace creates a namespace for one spec.
func newNamespace(ctx context.Context) string {
	GinkgoHelper()
	return suite.Namespace(ctx, management)
}

// create creates an object as the administrator, and returns it.
func create[T client.Object](ctx context.Context, object T) T {
	GinkgoHelper()
	Expect(admin.Create(ctx, object)).To(Succeed())
	return object
}
