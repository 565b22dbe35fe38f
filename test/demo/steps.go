package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

func (d demo) tenant(ctx context.Context) func() (*tenancyv1.TenantCluster, error) {
	return fixtures.Live(ctx, d.Client, d.shop)
}

func (d demo) pool(ctx context.Context, name string) func() (*clusterv1.MachineDeployment, error) {
	return fixtures.Pool(ctx, d.Client, d.shop, name)
}

func (d demo) controlPlane(ctx context.Context) func() (*controlplanev1.KubeadmControlPlane, error) {
	return fixtures.Live(ctx, d.Client, &controlplanev1.KubeadmControlPlane{ObjectMeta: d.shop.ObjectMeta})
}

func (d demo) scalePool(ctx context.Context, name string, replicas int) (string, error) {
	return d.kubectl(ctx, "scale", "machinedeployment", script.Must(d.pool(ctx, name)()).Name, fmt.Sprint("--replicas=", replicas))
}

func (d demo) create(ctx context.Context) {
	d.apply(ctx, "shop.yaml")
	fmt.Println("Waiting for the machines, for about a minute.")
	Eventually(ctx, d.tenant(ctx)).Should(fixtures.BeReady())
	machines := &clusterv1.MachineList{}
	Eventually(ctx, func() ([]clusterv1.Machine, error) {
		err := d.Client.List(ctx, machines, fixtures.OfCluster(d.shop)...)
		return machines.Items, err
	}).Should(And(HaveLen(3), HaveEach(HaveField("Status.Phase", "Running"))))
	script.Must(d.kubectl(ctx, "get", "tenantclusters"))
	script.Must(d.kubectl(ctx, "get", "machines", "-o", "custom-columns=NAME:.metadata.name,PHASE:.status.phase,VERSION:.spec.version"))

	ref := script.Must(d.tenant(ctx)()).Status.KubeconfigSecretRef
	secret := script.Must(fixtures.Live(ctx, d.Client, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: ref.Name}})())
	workload := script.Must(localcluster.NewClient(script.Must(clientcmd.RESTConfigFromKubeConfig(secret.Data[ref.Key]))))
	nodes := &corev1.NodeList{}
	script.Check(workload.List(ctx, nodes))
	for _, machine := range machines.Items {
		Expect(nodes.Items).To(ContainElement(HaveField("Name", machine.Status.NodeRef.Name)))
	}
	passed("Ready, with %d Machines Running; the kubeconfig in the Secret %s shows their %d Nodes", len(machines.Items), ref.Name, len(nodes.Items))
}

func (d demo) scaleControlPlane(ctx context.Context) {
	Expect(d.controlPlane(ctx)()).To(fixtures.HaveReplicas(1))
	passed("the control plane has its provider's default, 1")
	script.Must(d.kubectl(ctx, "scale", "kubeadmcontrolplane", d.shop.Name, "--replicas=3"))
	Eventually(ctx, d.tenant(ctx)).Should(HaveField("Status.Nodes.Desired", BeEquivalentTo(5)))
	Consistently(ctx, d.controlPlane(ctx)).WithTimeout(3 * time.Second).Should(fixtures.HaveReplicas(3))
	passed("Tenantry has counted the new nodes, and left the control plane at 3")
}

func (d demo) repairDrift(ctx context.Context) {
	script.Must(d.scalePool(ctx, "web", 3))
	Eventually(ctx, d.pool(ctx, "web")).Should(fixtures.HaveReplicas(2))
	events := []string{"get", "events", "--field-selector=involvedObject.kind=TenantCluster,reason=DriftRepaired", "-o", "custom-columns=REASON:.reason,MESSAGE:.message"}
	Eventually(ctx, func() (string, error) { return d.Kubectl(ctx, append(events, "--namespace", namespace)...) }).
		WithTimeout(time.Minute).Should(And(ContainSubstring("spec.replicas"), ContainSubstring("kubectl")))
	script.Must(d.kubectl(ctx, events...))
	passed("the pool web is at 2 again, and the event says who changed what")
}

func (d demo) passProfileLimit(ctx context.Context) {
	refusal, err := d.scalePool(ctx, "batch", 16)
	Expect(err).To(HaveOccurred(), "21 nodes were admitted under a limit of 20")
	Expect(refusal).To(And(ContainSubstring("TenantProfile dev"), ContainSubstring("20")))
	Expect(d.pool(ctx, "batch")()).To(fixtures.HaveReplicas(0))
	passed("21 nodes were refused, and the pool batch is still at 0")
}

func (d demo) limitNamespace(ctx context.Context) {
	d.apply(ctx, "team-limit.yaml")
	Eventually(ctx, d.tenant(ctx)).Should(HaveField("Status.Nodes.Limit", HaveValue(BeEquivalentTo(6))))
	script.Must(d.kubectl(ctx, "get", "tenantclusters"))
	refusal, err := d.scalePool(ctx, "batch", 2)
	Expect(err).To(HaveOccurred(), "7 nodes were admitted under a limit of 6")
	Expect(refusal).To(ContainSubstring("NamespacedTenantProfile team-a/dev"))
	script.Must(d.scalePool(ctx, "batch", 1))
	passed("7 nodes were refused and 6 admitted; waiting for them to come up")
	Eventually(ctx, d.tenant(ctx)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", BeEquivalentTo(6))))
	script.Must(d.kubectl(ctx, "get", "tenantclusters"))
	Expect(d.controlPlane(ctx)()).To(fixtures.HaveReplicas(3))
	passed("Ready at the limit, with the control plane still at 3")
}

func (d demo) showAutoscalerFlags(ctx context.Context) {
	flags := script.Must(d.tenant(ctx)()).Status.Autoscaler.Args
	fmt.Printf("status.autoscaler.args:\n  %s\n", strings.Join(flags, "\n  "))
	Expect(flags).To(ContainElements(
		"--node-group-auto-discovery=clusterapi:namespace=team-a,clusterName=shop",
		"--max-nodes-total=6",
		HavePrefix("--balance-similar-node-groups"),
		"--balancing-ignore-label=example.com/rack",
	))
	passed("they name this cluster, the limit in force and the profile's ignored label")
}

func (d demo) delete(ctx context.Context) {
	kinds := script.Must(fixtures.ClusterKinds(ctx, d.Client))
	objects := func() ([]string, error) { return fixtures.Names(ctx, d.Client, kinds, client.InNamespace(namespace)) }
	before := script.Must(objects())
	script.Must(d.kubectl(ctx, "delete", "tenantcluster", d.shop.Name, "--timeout=5m"))
	Eventually(ctx, objects).Should(ConsistOf("NamespacedTenantProfile/dev"))
	Expect(fixtures.Reservations(ctx, d.Client)).To(BeEmpty())
	passed("all %d objects of the cluster are deleted, and its reservations too", len(before)-1)
}
