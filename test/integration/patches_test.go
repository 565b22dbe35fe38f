package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("A profile's patch", func() {
	withPatch := func(valueFrom string) func(*tenancyv1.TenantProfileSpec) {
		return func(spec *tenancyv1.TenantProfileSpec) {
			spec.Patches = nil
			Expect(yaml.UnmarshalStrict([]byte(`
params: [{name: server, type: string, optional: true, pattern: "(?s).*"}]
patches:
- name: time
  definitions:
  - target: ControlPlane
    jsonPatches: [{op: add, path: /spec/template/spec/kubeadmConfigSpec/ntp, valueFrom: `+valueFrom+`}]`), spec)).To(Succeed())
		}
	}
	withServer := func(server string) func(*tenancyv1.TenantClusterSpec) {
		return func(spec *tenancyv1.TenantClusterSpec) {
			Expect(yaml.UnmarshalStrict([]byte(`params: {server: `+server+`}`), spec)).To(Succeed())
		}
	}

	It("is applied, refuses the values that it fails for, and passes over a cluster that its edit would break", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withPatch(`{template: "servers: [{{ .server | default \"time.example\" }}]"}`)))
		unset := s.running(s.tenant("unset"))
		own := s.running(s.tenant("own").With(withServer("own.example")))
		Expect(s.controlPlane(unset)()).To(HaveField("Spec.KubeadmConfigSpec.NTP.Servers", ConsistOf("time.example")))
		Expect(s.controlPlane(own)()).To(HaveField("Spec.KubeadmConfigSpec.NTP.Servers", ConsistOf("own.example")))

		By("refusing a string that adds an item")
		Expect(s.edit(own, withServer(`"own.example, other.example"`))).To(MatchError(And(
			ContainSubstring("spec.params[server]"), ContainSubstring(`patch "time" fails with param server`), ContainSubstring("list items"))))

		By("refusing a patch that does not end")
		Expect(s.editProfile(withPatch(`{template: "{{ range 9000000000 }}{{ end }}"}`))).To(MatchError(ContainSubstring("too much work")))

		By("warning of an edit that fails for one cluster")
		s.revise(withPatch(`{template: "servers: [{{ lower .server }}]"}`))
		Expect(s.warnings.Take()).To(ContainElement(And(ContainSubstring(s.namespace+"/unset"), ContainSubstring(`patch "time" fails with param server`))))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 2, UpToDate: 1, PassedOver: 1})
		Expect(s.live(unset)()).To(fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage(`patch "time"`)))
		Expect(s.controlPlane(unset)()).To(HaveField("Spec.KubeadmConfigSpec.NTP.Servers", ConsistOf("time.example")))
	})
})
