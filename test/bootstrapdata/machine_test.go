package bootstrapdata

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/cluster-api/util/secret"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/programs"
)

// newMachine creates a Machine in a Cluster of its own, with the status that the bootstrap controller waits for. It is
// either the first of a control plane, or a worker that joins one. All its bootstrap data has the same certificates.
func newMachine(ctx context.Context, namespace string, isControlPlane bool) *clusterv1.Machine {
	GinkgoHelper()
	meta := metav1.ObjectMeta{Namespace: namespace, Name: fixtures.UniqueName("plain")}
	cluster := &clusterv1.Cluster{ObjectMeta: meta, Spec: clusterv1.ClusterSpec{
		ControlPlaneEndpoint: clusterv1.APIEndpoint{Host: "127.0.0.1", Port: 6443},
		InfrastructureRef:    clusterv1.ContractVersionedObjectReference{APIGroup: clusterv1.GroupVersionInfrastructure.Group, Kind: "DevCluster", Name: meta.Name},
	}}
	Expect(admin.Create(ctx, cluster)).To(Succeed())
	cluster.Status.Initialization.InfrastructureProvisioned = new(true)

	machine := &clusterv1.Machine{ObjectMeta: meta, Spec: clusterv1.MachineSpec{
		ClusterName:       cluster.Name,
		Version:           "v1.35.0",
		InfrastructureRef: clusterv1.ContractVersionedObjectReference{APIGroup: clusterv1.GroupVersionInfrastructure.Group, Kind: "DevMachine", Name: meta.Name},
		Bootstrap:         clusterv1.Bootstrap{ConfigRef: clusterv1.ContractVersionedObjectReference{APIGroup: bootstrapv1.GroupVersion.Group, Kind: "KubeadmConfig", Name: meta.Name}},
	}}
	if isControlPlane {
		machine.Labels = map[string]string{clusterv1.MachineControlPlaneLabel: ""}
	} else {
		conditions.Set(cluster, metav1.Condition{Type: clusterv1.ClusterControlPlaneInitializedCondition, Status: metav1.ConditionTrue, Reason: clusterv1.ClusterControlPlaneInitializedReason})
	}
	owner := *metav1.NewControllerRef(cluster, clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind))
	certificates := secret.NewCertificatesForInitialControlPlane(&bootstrapv1.ClusterConfiguration{})
	Expect(certificates.LookupOrGenerate(ctx, admin, client.ObjectKeyFromObject(cluster), owner)).To(Succeed())
	Expect(admin.Status().Update(ctx, cluster)).To(Succeed())
	Expect(admin.Create(ctx, machine)).To(Succeed())
	return machine
}

// bootstrapData returns what the bootstrap controller makes of a config for the Machine.
func bootstrapData(ctx context.Context, machine *clusterv1.Machine, spec bootstrapv1.KubeadmConfigSpec) []byte {
	GinkgoHelper()
	meta := metav1.ObjectMeta{Namespace: machine.Namespace, Name: fixtures.UniqueName("config")}
	config := &bootstrapv1.KubeadmConfig{ObjectMeta: meta, Spec: spec}
	config.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(machine, clusterv1.GroupVersion.WithKind("Machine"))}
	Expect(admin.Create(ctx, config)).To(Succeed())
	data := &corev1.Secret{ObjectMeta: meta}
	Eventually(func() error { return admin.Get(ctx, client.ObjectKeyFromObject(data), data) }).Should(Succeed(), func() string {
		return "the bootstrap controller's log ends:\n" + management.LogTail(string(programs.CABPK), 8)
	})
	Expect(admin.Delete(ctx, config)).To(Succeed())
	return data.Data["value"]
}
