package render_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

// withAddon is a cluster whose one add-on has these documents.
func withAddon(documents ...string) (*blueprint.Blueprint, render.Dependencies) {
	bp := bt.Resolve(bt.Profile(`addons: [{name: app, substitute: true, manifests: [{secret: {namespace: platform, name: app}}]}]`), bt.Tenant())
	key := addons.KeyOf(bp.Profile.Addons[0].Manifests[0])
	sources := map[addons.SourceKey]*addons.Source{key: addons.Parse(key, map[string][]byte{"all": []byte(strings.Join(documents, "\n---\n"))})}
	return bp, render.Dependencies{Sources: sources}
}

func configMap(name, value string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","data":{"k":%q},"kind":"ConfigMap","metadata":{"name":%q,"namespace":"ns"}}`, value, name)
}

var _ = Describe("An add-on's Secret", func() {
	secret := func(value string) render.Object {
		desired, err := render.NewCluster(withAddon(configMap("c", value)))
		Expect(err).NotTo(HaveOccurred())
		return only(desired, "Secret")
	}

	It("holds the manifest, and is declared anew when that changes", func() {
		list := base64.StdEncoding.EncodeToString([]byte("[" + configMap("c", "red") + "]"))
		Expect(secret("red").Object).To(HaveKeyWithValue("data", map[string]any{"manifest": list}))
		Expect(secret("red").GetAnnotations()).To(And(Equal(secret("red").GetAnnotations()), Not(Equal(secret("blue").GetAnnotations()))))
	})
})

// BenchmarkAddons renders a cluster whose add-on has three Deployments of its own, beside manifests that clusters share.
func BenchmarkAddons(b *testing.B) {
	for _, megabytes := range []int{0, 4} {
		var documents []string
		for i := range 10 * megabytes {
			documents = append(documents, configMap(fmt.Sprint("c", i), strings.Repeat("x", 100_000)))
		}
		for i := range 3 {
			documents = append(documents, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ns, name: d%d},
				spec: {template: {spec: {containers: [{name: main, image: i, args: [--cluster=$(cluster.name)]}]}}}}`, i))
		}
		bp, dependencies := withAddon(documents...)
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if desired, err := render.NewCluster(bp, dependencies); err != nil || len(desired.Addons[0].Chunks) == 0 {
					b.Fatal(err, desired.Addons)
				}
			}
		})
	}
}
