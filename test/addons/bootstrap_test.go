package addons

import (
	"context"
	"fmt"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("Bootstrap mode", Ordered, Serial, func() {
	const providerID = "test://first"
	var (
		workload *localcluster.Cluster
		tenant   *tenancyv1.TenantCluster
		profile  *tenancyv1.TenantProfile
		node     *corev1.Node
		machine  *clusterv1.Machine
		// ordinary and early are the Deployment's spec outside the mode and in it.
		ordinary, early appsv1.DeploymentSpec
		// requests begin just before the manager is restarted.
		requests *localcluster.RequestLog
	)
	web := func(ctx context.Context) func() (*appsv1.Deployment, error) {
		return fixtures.Live(ctx, workload.Client, &appsv1.Deployment{ObjectMeta: inDefault("web")})
	}
	service := func(ctx context.Context) func() (*corev1.Service, error) {
		return fixtures.Live(ctx, workload.Client, &corev1.Service{ObjectMeta: inDefault("web")})
	}
	const portName = "tcp-10250"
	targetByName := HaveField("Spec.Ports", ConsistOf(And(HaveField("Port", int32(10250)), HaveField("TargetPort.StrVal", portName))))
	switchTo := func(ctx context.Context, mode tenancyv1.BootstrapMode) *appsv1.Deployment {
		GinkgoHelper()
		Expect(fixtures.Edit(ctx, admin, tenant, fixtures.InBootstrapMode(mode))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
		deployment, err := web(ctx)()
		Expect(err).NotTo(HaveOccurred())
		return deployment
	}
	// reportNode stands in for the kubelet, and returns once Cluster API's Machine controller has seen the report.
	reportNode := func(ctx context.Context, ready corev1.ConditionStatus) {
		GinkgoHelper()
		live, err := fixtures.Live(ctx, workload.Client, node)()
		Expect(err).NotTo(HaveOccurred())
		live.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}
		for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
			live.Status.Conditions = append(live.Status.Conditions, corev1.NodeCondition{Type: pressure, Status: corev1.ConditionFalse})
		}
		live.ResourceVersion = ""
		Expect(workload.Client.Status().Update(ctx, live)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, machine)).Should(fixtures.HaveCondition(clusterv1.MachineNodeReadyCondition, metav1.ConditionStatus(ready)))
	}

	BeforeAll(func(ctx context.Context) {
		workload = suite.Workload(ctx, localcluster.Options{})
		namespace := newNamespace(ctx)
		create(ctx, fixtures.ManifestSecret(namespace, "early",
			workloadDocument("Deployment", "web", "replicas: 3, strategy: {rollingUpdate: {maxSurge: 2}}",
				"ports: [{containerPort: 10250}], readinessProbe: {httpGet: {port: 10250}}"),
			"{apiVersion: v1, kind: Service, metadata: {namespace: default, name: web}, spec: {selector: {app: web}, ports: [{port: 10250}]}}"))
		profile = create(ctx, fixtures.Profile().Addons(namespace, `[{name: early, manifests: [{secret: {namespace: PLATFORM, name: early}}],
			beforePodNetwork: true, components: [{name: web, ports: [{port: 10250, arg: "--port=$(port)"}]}]}]`).Build())
		tenant = create(ctx, addonTenant(namespace, profile.Name).With(func(s *tenancyv1.TenantClusterSpec) {
			s.BootstrapMode = tenancyv1.BootstrapModeNever
		}).Build())
		suite.Provision(ctx, management, workload, tenant)

		node = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "first"}, Spec: corev1.NodeSpec{ProviderID: providerID}}
		Expect(workload.Client.Create(ctx, node)).To(Succeed())
		name := metav1.ObjectMeta{Namespace: namespace, Name: "first", Labels: map[string]string{clusterv1.WatchLabel: localcluster.WatchFilter}}
		host := create(ctx, &infrav1.DevMachine{ObjectMeta: *name.DeepCopy(), Spec: infrav1.DevMachineSpec{
			ProviderID: providerID, Backend: infrav1.DevMachineBackendSpec{InMemory: &infrav1.InMemoryMachineBackendSpec{}},
		}})
		host.Status.Initialization.Provisioned = new(true)
		Expect(admin.Status().Update(ctx, host)).To(Succeed())
		machine = create(ctx, &clusterv1.Machine{ObjectMeta: name, Spec: clusterv1.MachineSpec{
			ClusterName: tenant.Name, Bootstrap: clusterv1.Bootstrap{DataSecretName: new("unused")},
			InfrastructureRef: clusterv1.ContractVersionedObjectReference{APIGroup: infrav1.GroupVersion.Group, Kind: "DevMachine", Name: host.Name},
		}})
		reportNode(ctx, corev1.ConditionFalse)
	})

	It("is off with Never, though no Node is Ready", func(ctx context.Context) {
		ordinary = switchTo(ctx, tenancyv1.BootstrapModeNever).Spec
		Expect(ordinary.Template.Spec.HostNetwork).To(BeFalse())
		Expect(ordinary.Replicas).To(HaveValue(BeEquivalentTo(3)))
	})

	It("is on with Auto while no Node is Ready", func(ctx context.Context) {
		early = switchTo(ctx, tenancyv1.BootstrapModeAuto).Spec
		Expect(early).To(And(HaveField("Replicas", HaveValue(BeEquivalentTo(1))), HaveField("Strategy.Type", appsv1.RecreateDeploymentStrategyType),
			HaveField("Template.Spec.HostNetwork", true), HaveField("Template.Spec.DNSPolicy", corev1.DNSDefault)))
		container := early.Template.Spec.Containers[0]
		port := container.Ports[0].ContainerPort
		Expect(port).NotTo(BeEquivalentTo(10250))
		Expect(container.Args).To(ContainElement(fmt.Sprint("--port=", port)))
		Expect(container.ReadinessProbe.HTTPGet.Port.IntVal).To(Equal(port))
		Expect("https://" + container.Env[0].Value + ":" + container.Env[1].Value).To(Equal(workload.Config.Host))
		Expect(container.Ports[0].Name).To(Equal(portName))
		Expect(service(ctx)()).To(targetByName)
	})

	It("ends when the first Node is Ready, and restores replicas, strategy, network and ports", func(ctx context.Context) {
		// The name stays, so that the Service reaches the old pod and the new ones, each on its own port.
		ordinary.Template.Spec.Containers[0].Ports[0].Name = portName
		reportNode(ctx, corev1.ConditionTrue)
		Eventually(web(ctx)).Should(HaveField("Spec", ordinary))
		Consistently(service(ctx)).Should(targetByName)
	})

	It("does not come back for a Node that is NotReady, nor after a restart that finds no status, as a move leaves it", func(ctx context.Context) {
		before, err := web(ctx)()
		Expect(err).NotTo(HaveOccurred())
		reportNode(ctx, corev1.ConditionFalse)
		requests, err = management.Requests()
		Expect(err).NotTo(HaveOccurred())
		Expect(management.Manager.Stop()).To(Succeed())
		live, err := fixtures.Live(ctx, admin, tenant)()
		Expect(err).NotTo(HaveOccurred())
		live.Status = tenancyv1.TenantClusterStatus{}
		Expect(admin.Status().Update(ctx, live)).To(Succeed())
		Expect(management.Manager.Start(ctx)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
		Consistently(web(ctx)).Should(HaveField("Generation", before.Generation))
	})

	// It stands here because a watch is logged only when it ends.
	It("was delivered by a manager that watches Secrets only by name, by its own label or by a cluster's", func() {
		byName, byLabel := ContainSubstring("fieldSelector=metadata.name"), ContainSubstring("labelSelector="+url.QueryEscape(tenancyv1.BuiltForLabel))
		// The Role of kubeconfigs needs the metadata of the clusters' Secrets.
		ofClusters := ContainSubstring("labelSelector=" + url.QueryEscape(clusterv1.ClusterNameLabel) + "&")
		Expect(requests.Read(func(r localcluster.Request) bool {
			return r.User.Name == localcluster.ManagerUser && r.Object.Resource == "secrets" && (r.Verb == "list" || r.Verb == "watch")
		})).To(And(HaveEach(HaveField("URI", Or(byName, byLabel, ofClusters))), ContainElements(HaveField("URI", byName), HaveField("URI", byLabel))))
	})

	It("is on with Always, on the same ports, and off again with Auto", func(ctx context.Context) {
		Expect(switchTo(ctx, tenancyv1.BootstrapModeAlways).Spec).To(Equal(early))
		Expect(switchTo(ctx, tenancyv1.BootstrapModeAuto).Spec).To(Equal(ordinary))
	})

	It("refuses a profile with a clash that cannot move", func(ctx context.Context) {
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { p.Spec.Addons[0].Components = nil })).To(
			MatchError(ContainSubstring("needs a port on the host, and so does one of the node's own programs")))
	})
})
