package main

import (
	"context"
	"fmt"
	"os"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// providers stands in for the controllers of the infrastructure, the control plane and the pools, in the same steps
// whoever built the cluster. Cluster API's own Cluster controller does the rest, and decides when it is Available.
type providers struct {
	*localcluster.Cluster
	standIn *fixtures.StandIn
}

// poolParts are the one pool of a cluster, with Tenantry's label and without.
func poolParts(cluster string) []fixtures.Part {
	return []fixtures.Part{fixtures.PoolOf(cluster, "web"), fixtures.PoolOf(cluster, "")}
}

// hold must come before the clusters are created.
func (p providers) hold(clusters ...client.Object) {
	for _, cluster := range clusters {
		p.standIn.Hold(append(poolParts(cluster.GetName()), fixtures.ClusterOf(cluster.GetName()), fixtures.ControlPlaneOf(cluster.GetName()))...)
	}
}

// bringUp leaves both builders two seconds after each step, since Cluster API reconciles an object at most once a second.
func (p providers) bringUp(ctx context.Context, clusters ...client.Object) {
	for _, step := range []func(client.ObjectKey){
		func(key client.ObjectKey) {
			p.standIn.Fail(append(poolParts(key.Name), fixtures.ControlPlaneOf(key.Name))...)
		},
		func(key client.ObjectKey) { p.provisionInfrastructure(ctx, key) },
		// The watch filter hides a pool's change from Cluster API. The control plane's wakes it, so that comes last.
		func(key client.ObjectKey) { p.standIn.Release(poolParts(key.Name)...) },
		func(key client.ObjectKey) { p.standIn.Release(fixtures.ControlPlaneOf(key.Name)) },
	} {
		settle(ctx, p.Cluster)
		for _, cluster := range clusters {
			step(client.ObjectKeyFromObject(cluster))
		}
	}
}

// provisionInfrastructure also writes the kubeconfig. Cluster API's probe needs an API server, and gets the management cluster's.
func (p providers) provisionInfrastructure(ctx context.Context, key client.ObjectKey) {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	Eventually(ctx, fixtures.Live(ctx, p.Client, cluster)).Should(HaveField("Spec.InfrastructureRef.Name", Not(BeEmpty())))
	script.Check(p.Client.Get(ctx, key, cluster))
	script.Check(p.Client.Create(ctx, kubeconfig.GenerateSecret(cluster, script.Must(os.ReadFile(p.Kubeconfig)))))

	ref, infrastructure := cluster.Spec.InfrastructureRef, &unstructured.Unstructured{}
	infrastructure.SetGroupVersionKind(script.Must(p.Client.RESTMapper().RESTMapping(ref.GroupKind())).GroupVersionKind)
	script.Check(p.Client.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: ref.Name}, infrastructure))
	owner := client.FieldOwner(fixtures.StandInManager)
	if host, _, _ := unstructured.NestedString(infrastructure.Object, "spec", "controlPlaneEndpoint", "host"); host == "" {
		endpoint := mergePatch(`{"spec":{"controlPlaneEndpoint":{"host":%q,"port":%d}}}`, fixtures.StandInEndpoint.Host, fixtures.StandInEndpoint.Port)
		script.Check(p.Client.Patch(ctx, infrastructure, endpoint, owner))
	}
	script.Check(p.Client.Status().Patch(ctx, infrastructure, mergePatch(`{"status":{"initialization":{"provisioned":true}}}`), owner))
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}
