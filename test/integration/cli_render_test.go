package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	. "github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("tenantry render", func() {
	It("prints what the controller sends", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		secret, withAddon := secretAddon(namespace, "hunter2")
		profile := Profile().With(withAddon).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{NodeStartupTimeoutSeconds: new(int32(600))}}
		}).Build()
		tenant := Tenant(namespace, "shop", profile.Name).ControlPlane(3).Pool("web", 2).FreePool("free").Workers(tenancyv1.Pool{
			Name: "batch", MachineType: "large", Autoscaling: &tenancyv1.Autoscaling{Max: 5}, FailureDomains: []string{"b", "a"}, Labels: tenancyv1.Labels{"job": "batch"},
		}).Build()
		files := []client.Object{secret, profile, NamespacedLimit(namespace, profile.Name, 9), tenant}
		ran := Tenantry(ctx, files, "render", "-f", "-", "-o", "json", "--show-secrets")
		rendered, err := ran.Objects()
		Expect(err).NotTo(HaveOccurred(), ran.Err)
		for _, object := range files {
			create(ctx, object)
		}
		Eventually(func() builtFields { return readBuiltFields(ctx, tenant) }).Should(HaveLen(len(rendered)))

		// Under Tenantry's field manager, any field more, less or different would change the object or who owns it.
		for _, object := range rendered {
			live, err := Live(ctx, admin, &object)()
			Expect(err).NotTo(HaveOccurred())
			object.SetOwnerReferences(live.GetOwnerReferences())
			Expect(admin.Apply(ctx, client.ApplyConfigurationFromUnstructured(&object), client.FieldOwner(tenancyv1.FieldManager), client.DryRunAll)).To(Succeed())
			Expect(withoutTimes(&object)).To(BeComparableTo(withoutTimes(live)))
		}
	})
})

func withoutTimes(object metav1.Object) metav1.Object {
	entries := object.GetManagedFields()
	for i := range entries {
		entries[i].Time = nil
	}
	object.SetManagedFields(entries)
	return object
}
