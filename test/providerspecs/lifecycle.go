package providerspecs

import (
	"context"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	"sigs.k8s.io/cluster-api/util/secret"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

// DeclareLifecycle declares the specs that need Cluster API's core controllers, and the kubeadm bootstrap provider
// with localcluster.WatchFilter. A second API server is the workload cluster, and the target of a move.
func DeclareLifecycle(management **localcluster.Cluster, crds func(provider string) []apiextensionsv1.CustomResourceDefinition) {
	e := env{management, crds}
	Describe("a cluster with no control-plane machines", Ordered, ContinueOnFailure, func() {
		var second *localcluster.Cluster
		BeforeAll(func(ctx context.Context) {
			second = suite.Workload(ctx, localcluster.Options{ProviderCRDs: []programs.Program{programs.CAPI}})
		})

		DescribeTable("becomes Ready with a worker",
			func(ctx context.Context, p hosted, kubelet string) {
				profile := e.profile(ctx, p.profile)
				e.applyRest(ctx, p.profile)
				// The providers' own Machine kinds are not among the CRDs.
				profile.Spec.MachineTypes = readProfile("dev").Spec.MachineTypes
				bootstrap := profile.Spec.Bootstrap.Template.GroupVersionKind()
				bootstrap.Kind = strings.TrimSuffix(bootstrap.Kind, clusterv1.TemplateSuffix)
				isKubeadm := bootstrap.Kind == "KubeadmConfig"
				contract, hasData := "v1beta2", `{dataSecretName: data, initialization: {dataSecretCreated: true}}`
				// The AWS provider follows the older contract, with which the specs of its classes install this kind too.
				if p.profile == eks.profile {
					contract, hasData = "v1beta1", `{dataSecretName: data, ready: true}`
				}
				if !isKubeadm {
					Install(ctx, e.admin(), CRD("bootstrap", bootstrap.Kind, bootstrap.Version, contract, Open))
				}
				c := e.build(ctx, profile, e.tenant(ctx, profile).Label(clusterv1.WatchLabel, localcluster.WatchFilter).Pool("web", 1))
				c.provision(ctx, p, second)

				machines := &clusterv1.MachineList{}
				Eventually(func() ([]clusterv1.Machine, error) {
					err := c.client.List(ctx, machines, fixtures.OfCluster(c.tenant)...)
					return machines.Items, err
				}).Should(HaveLen(1))
				machine := &machines.Items[0]
				if isKubeadm {
					c.expectJoinData(ctx, machine)
				} else {
					config := &unstructured.Unstructured{}
					config.SetGroupVersionKind(bootstrap)
					config.SetNamespace(machine.Namespace)
					config.SetName(machine.Spec.Bootstrap.ConfigRef.Name)
					c.patchStatus(ctx, config, hasData)
				}
				c.join(ctx, machine, second, kubelet)
				Eventually(c.live(ctx)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", BeEquivalentTo(1))))
			},
			Entry("on Steward, through the real kubeadm bootstrap provider", steward, "v1.35.0"),
			Entry("on Kamaji, through the real kubeadm bootstrap provider", kamaji, "v1.35.0"),
			Entry("on k0smotron, whose kubelet leaves out the build number", k0smotron, "v1.34.1+k0s"),
			Entry("on EKS, whose kubelet has the image's patch", eks, "v1.34.2-eks-ecaa3a6"),
		)

		It("is moved by clusterctl only once that is allowed", func(ctx context.Context) { e.expectBlockedMove(ctx, second) })
	})
}

// applyRest creates the objects that come with the profile in its file.
func (e env) applyRest(ctx context.Context, profile string) {
	GinkgoHelper()
	text, err := os.ReadFile(templatePath("profile-" + profile + ".yaml"))
	Expect(err).NotTo(HaveOccurred())
	objects, err := utilyaml.ToUnstructured(text)
	Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		if object.GetKind() == "TenantProfile" {
			continue
		}
		Expect(client.IgnoreAlreadyExists(e.admin().Create(ctx, &object, client.FieldValidation("Strict")))).To(Succeed())
	}
}

// provision replays the infrastructure and control-plane providers, up to the Secrets of Cluster API's contract.
func (c cluster) provision(ctx context.Context, p hosted, workload *localcluster.Cluster) {
	GinkgoHelper()
	p.comeUp(ctx, c)
	status := `{ready: true}`
	if p.name == k0smotron.name {
		status = `{initialization: {provisioned: true}}`
	}
	c.patchStatus(ctx, c.part(ctx, c.profile.Spec.Infrastructure.Template), status)

	capiCluster, key := &clusterv1.Cluster{}, client.ObjectKeyFromObject(c.tenant)
	Expect(c.client.Get(ctx, key, capiCluster)).To(Succeed())
	owner := *metav1.NewControllerRef(capiCluster, clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind))
	Expect(secret.NewCertificatesForWorker("").LookupOrGenerate(ctx, c.client, key, owner)).To(Succeed())
	data, err := os.ReadFile(workload.Kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	Expect(c.client.Create(ctx, kubeconfig.GenerateSecret(capiCluster, data))).To(Succeed())
}

func (c cluster) patchStatus(ctx context.Context, object client.Object, status string) {
	GinkgoHelper()
	Eventually(func() error {
		return c.client.Status().Patch(ctx, object, mergePatch(tree{"status": parse[tree](status)}), asProvider, client.FieldValidation("Strict"))
	}).Should(Succeed())
}

func (c cluster) expectJoinData(ctx context.Context, machine *clusterv1.Machine) {
	GinkgoHelper()
	name := metav1.ObjectMeta{Namespace: machine.Namespace, Name: machine.Spec.Bootstrap.ConfigRef.Name}
	Eventually(fixtures.Live(ctx, c.client, &bootstrapv1.KubeadmConfig{ObjectMeta: name})).Should(HaveField("Status.DataSecretName", name.Name))
	Expect(fixtures.Live(ctx, c.client, &corev1.Secret{ObjectMeta: name})()).To(HaveField("Data",
		HaveKeyWithValue("value", And(ContainSubstring("kubeadm join"), ContainSubstring("apiServerEndpoint: api.example.invalid:6443")))))
}

// join replays the machine's provider and its kubelet.
func (c cluster) join(ctx context.Context, machine *clusterv1.Machine, workload *localcluster.Cluster, kubelet string) {
	GinkgoHelper()
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: machine.Name},
		Spec:       corev1.NodeSpec{ProviderID: "in-memory://" + machine.Name},
		Status: corev1.NodeStatus{
			NodeInfo:   corev1.NodeSystemInfo{KubeletVersion: kubelet},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: pressure, Status: corev1.ConditionFalse})
	}
	Expect(workload.Client.Create(ctx, node)).To(Succeed())
	host := &infrav1.DevMachine{ObjectMeta: metav1.ObjectMeta{Namespace: machine.Namespace, Name: machine.Spec.InfrastructureRef.Name}}
	c.patch(ctx, host, asProvider, `spec: {providerID: "`+node.Spec.ProviderID+`"}`)
	c.patchStatus(ctx, host, `{initialization: {provisioned: true}}`)
}
