package providerspecs

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

func (e env) describeMissing() {
	// It is Serial because it takes CRDs away that other specs use.
	It("a provider that is not installed stalls only its own clusters, which heal or can be deleted", Serial, func(ctx context.Context) {
		profile, other := e.profile(ctx, kamaji.profile), e.profile(ctx, k0smotron.profile)
		kubevirt := e.crds("kubevirt")
		uninstall(ctx, e.admin(), kubevirt)
		stalled := fixtures.BeStalled(tenancyv1.ReasonProviderNotInstalled, fixtures.WithMessage("KubevirtCluster"))

		By("naming the missing kind")
		doomed := e.start(ctx, profile, e.tenant(ctx, profile).Pool("web", 0).Build())
		patient := e.start(ctx, profile, e.tenant(ctx, profile).Pool("web", 0).Label(clusterv1.WatchLabel, localcluster.WatchFilter).Build())
		Eventually(doomed.live(ctx)).Should(stalled)
		Eventually(patient.live(ctx)).Should(stalled)
		e.build(ctx, other, e.tenant(ctx, other).Pool("web", 0))

		By("deleting a cluster whose kind was never there")
		doomed.remove(ctx)

		By("healing when the CRDs arrive")
		Install(ctx, e.admin(), kubevirt...)
		patient.settle(ctx)

		By("watching the new kind")
		infrastructure := patient.part(ctx, profile.Spec.Infrastructure.Template)
		patient.patch(ctx, infrastructure, asPerson, `metadata: {annotations: {cluster.x-k8s.io/managed-by: me}}`)
		Eventually(fixtures.Live(ctx, e.admin(), infrastructure)).Should(HaveField("GetAnnotations()", HaveKeyWithValue(clusterv1.ManagedByAnnotation, "kamaji")))

		By("deleting a cluster whose kind has gone, once no Machine is left whose own kind is still there")
		host := &infrav1.DevMachine{
			ObjectMeta: metav1.ObjectMeta{Namespace: patient.tenant.Namespace, Name: "devmachine", Finalizers: []string{infrav1.MachineFinalizer}},
			Spec:       infrav1.DevMachineSpec{Backend: infrav1.DevMachineBackendSpec{InMemory: &infrav1.InMemoryMachineBackendSpec{}}},
		}
		Expect(e.admin().Create(ctx, host)).To(Succeed())
		stranded, hosted := patient.addMachine(ctx, "KubevirtMachine"), patient.addMachine(ctx, "DevMachine")
		uninstall(ctx, e.admin(), kubevirt)
		Eventually(patient.live(ctx)).Should(stalled)
		Expect(e.admin().Delete(ctx, patient.tenant)).To(Succeed())
		suite.ExpectGone(ctx, e.admin(), stranded)
		Eventually(fixtures.Live(ctx, e.admin(), host)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Consistently(fixtures.Live(ctx, e.admin(), hosted)).Should(HaveField("Finalizers", ContainElement(clusterv1.MachineFinalizer)))
		Expect(patient.live(ctx)()).To(waitFor(tenancyv1.ReasonDeleting))
		Expect(fixtures.Edit(ctx, e.admin(), host, func(m *infrav1.DevMachine) { m.Finalizers = nil })).To(Succeed())
		patient.remove(ctx)
	})

	It("a field that the API server prunes, from an object whose schema lists no field, is reported", func(ctx context.Context) {
		profile := e.profile(ctx, kamaji.profile)
		volumes := func(metadata string) string {
			return `[{name: scratch, ephemeral: {volumeClaimTemplate: {metadata: ` + metadata + `, spec: {storageClassName: fast}}}}]`
		}
		amend(&profile.Spec.ControlPlane.Template, "deployment.extraVolumes", volumes(`{labels: {tier: gold}}`))
		c := e.start(ctx, profile, e.tenant(ctx, profile).Build())
		Eventually(c.live(ctx)).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused,
			fixtures.WithMessage("spec.deployment.extraVolumes[0].ephemeral.volumeClaimTemplate.metadata of KamajiControlPlane")))

		Expect(fixtures.Edit(ctx, c.client, profile, func(p *tenancyv1.TenantProfile) {
			amend(&p.Spec.ControlPlane.Template, "deployment.extraVolumes", volumes(`{}`))
		})).To(Succeed())
		c.settle(ctx)
	})

	DescribeTable("a field that the provider's schema does not know is reported until the profile is fixed",
		func(ctx context.Context, template func(*tenancyv1.TenantProfileSpec) *tenancyv1.Template, field string) {
			profile := e.profile(ctx, kamaji.profile)
			fixed := profile.Spec.DeepCopy()
			amend(template(&profile.Spec), field, "1")
			c := e.start(ctx, profile, e.tenant(ctx, profile).Pool("web", 0).Build())
			Eventually(c.live(ctx)).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused, fixtures.WithMessage("misspelt")))

			Expect(fixtures.Edit(ctx, c.client, profile, func(p *tenancyv1.TenantProfile) { p.Spec = *fixed })).To(Succeed())
			c.settle(ctx)
		},
		Entry("in the control plane", func(s *tenancyv1.TenantProfileSpec) *tenancyv1.Template { return &s.ControlPlane.Template }, "misspelt"),
		Entry("in the infrastructure", func(s *tenancyv1.TenantProfileSpec) *tenancyv1.Template { return &s.Infrastructure.Template }, "misspelt"),
		Entry("in a machine type", func(s *tenancyv1.TenantProfileSpec) *tenancyv1.Template { return &s.MachineTypes[0].Template }, "template.spec.misspelt"),
	)
}

// addMachine adds a Machine of an infrastructure kind, and waits until Cluster API has taken it on.
func (c cluster) addMachine(ctx context.Context, kind string) *clusterv1.Machine {
	GinkgoHelper()
	name := strings.ToLower(kind)
	machine := &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.tenant.Namespace, Name: name, Labels: map[string]string{clusterv1.WatchLabel: localcluster.WatchFilter}},
		Spec: clusterv1.MachineSpec{
			ClusterName: c.tenant.Name, Bootstrap: clusterv1.Bootstrap{DataSecretName: new("unused")},
			InfrastructureRef: clusterv1.ContractVersionedObjectReference{APIGroup: infrav1.GroupVersion.Group, Kind: kind, Name: name},
		},
	}
	Expect(c.client.Create(ctx, machine)).To(Succeed())
	Eventually(fixtures.Live(ctx, c.client, machine)).Should(And(HaveField("Finalizers", Not(BeEmpty())), HaveField("OwnerReferences", Not(BeEmpty()))))
	return machine
}

// remove deletes the TenantCluster, and waits until it and its Cluster have gone.
func (c cluster) remove(ctx context.Context) {
	GinkgoHelper()
	Expect(client.IgnoreNotFound(c.client.Delete(ctx, c.tenant))).To(Succeed())
	suite.ExpectGone(ctx, c.client, c.tenant)
	Expect(c.client.Get(ctx, client.ObjectKeyFromObject(c.tenant), &clusterv1.Cluster{})).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
}
