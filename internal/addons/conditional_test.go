package addons_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/addons"
)

var _ = Describe("A profile whose add-ons vary by cluster", func() {
	const conditional = `{beforePodNetwork: true, enabledIf: "{{ .on }}"}`
	validate := func(c *cluster) (field.ErrorList, []string) {
		return addons.ValidateProfile(field.NewPath("spec", "addons"), c.Addons, c.Sources)
	}

	It("may have two conditional add-ons on one port, which is an error only in a cluster that enables both", func() {
		both := newCluster().with("a", conditional, listening("v", 80)).with("b", conditional, listening("w", 80))
		errs, _ := validate(both)
		Expect(errs).To(BeEmpty())
		Expect(both.bootstrapping().build()).To(ContainElement(HaveField("Blocked", ContainSubstring("port 80"))))

		errs, _ = validate(newCluster().with("a", conditional, listening("v", 80)).with("b", "beforePodNetwork: true", listening("w", 80)))
		Expect(errs).To(HaveLen(1))
	})

	It("gets no warning of a source that only a cluster can name or enable", func() {
		c := newCluster().with("a", "").with("b", "").with("c", "")
		c.Addons[0].Manifests[0].ConfigMap.Name = "ccm-$(cluster.namespace)"
		c.Addons[1].Manifests[0].EnabledIf = "{{ .on }}"
		_, warnings := validate(c)
		Expect(warnings).To(ConsistOf(ContainSubstring("add-on c")))
	})
})
