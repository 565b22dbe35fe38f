package plan_test

import (
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// BenchmarkUnchanged plans a cluster that needs no change, from a profile with patches and from the shipped profile
// dev in turn, and reports how many times as long the first takes. It leaves out the reads and the status.
func BenchmarkUnchanged(b *testing.B) {
	RegisterTestingT(b)
	read := func(path string) string {
		text, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		return string(text)
	}
	converged := func(profile string, declared v1.TenantClusterSpec) *world {
		w := &world{profile: new(bt.Parse[v1.TenantProfile](profile)), tenant: bt.Tenant(), objects: map[snapshot.Key]*unstructured.Unstructured{}}
		w.tenant.Spec.Params, w.tenant.Spec.Workers = declared.Params, declared.Workers
		Expect(blueprint.ValidateProfile(w.profile)).To(BeEmpty())
		w.run()
		w.ready()
		w.run()
		Expect(w.plan().Steps).To(BeEmpty())
		return w
	}
	profile, tenant, _ := strings.Cut(read("testdata/patched.yaml"), "\n---\n")
	patched := converged(profile, bt.Parse[v1.TenantCluster](tenant).Spec)
	dev := converged(read("../../../templates/profile-dev.yaml"), bt.Tenant(`workers: [{name: web, replicas: 2}, {name: db, replicas: 2}]`).Spec)

	spent := map[*world]time.Duration{}
	for b.Loop() {
		for _, w := range []*world{dev, patched} {
			start := time.Now()
			w.plan()
			spent[w] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[dev].Microseconds())/float64(b.N), "µs/dev")
	b.ReportMetric(float64(spent[patched].Microseconds())/float64(b.N), "µs/patched")
	b.ReportMetric(float64(spent[patched])/float64(spent[dev]), "patched/dev")
}
