package providerspecs

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// expectBlockedMove follows the manual. clusterctl is shown only the kinds of the Cluster and the control plane.
func (e env) expectBlockedMove(ctx context.Context, target *localcluster.Cluster) {
	profile := e.profile(ctx, kamaji.profile)
	Install(ctx, target.Client, e.crds("kamaji")...)
	c := e.build(ctx, profile, e.tenant(ctx, profile))
	c.provision(ctx, kamaji, target)
	Eventually(c.live(ctx)).Should(fixtures.BeReady())
	for _, name := range []string{"clusters.cluster.x-k8s.io", "kamajicontrolplanes.controlplane.cluster.x-k8s.io"} {
		definition := &crd{ObjectMeta: metav1.ObjectMeta{Name: name}}
		c.patch(ctx, definition, asPerson, `metadata: {labels: {`+clusterctlv1.ClusterctlLabel+`: ""}}`)
	}
	capiCluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: c.tenant.Namespace, Name: c.tenant.Name}}
	controlPlane := c.controlPlane(ctx)

	By("stopping before anything is copied or deleted")
	blocked := e.startMove(ctx, c.tenant.Namespace, target)
	Eventually(blocked.Err).Should(gbytes.Say("Move blocked by " + clusterctlv1.BlockMoveAnnotation))
	Eventually(blocked.Kill()).Should(gexec.Exit())
	Expect(target.Client.Get(ctx, client.ObjectKeyFromObject(controlPlane), controlPlane.DeepCopy())).To(Satisfy(apierrors.IsNotFound))
	Expect(c.controlPlane(ctx).GetDeletionTimestamp()).To(BeNil())
	Expect(fixtures.Live(ctx, c.client, capiCluster)()).To(HaveField("Spec.Paused", HaveValue(BeTrue())))

	By("going on after an unpause and the annotation")
	c.patch(ctx, capiCluster, asPerson, `spec: {paused: null}`)
	c.patch(ctx, c.tenant, asPerson, `metadata: {annotations: {`+tenancyv1.AllowMoveAnnotation+`: "true"}}`)
	Eventually(fixtures.Live(ctx, c.client, controlPlane)).ShouldNot(HaveField("GetAnnotations()", HaveKey(clusterctlv1.BlockMoveAnnotation)))
	Eventually(e.startMove(ctx, c.tenant.Namespace, target)).Should(gexec.Exit(0))
	Expect(fixtures.Live(ctx, target.Client, controlPlane)()).To(HaveField("GetName()", c.tenant.Name))
}

func (e env) startMove(ctx context.Context, namespace string, target *localcluster.Cluster) *gexec.Session {
	GinkgoHelper()
	command, err := (*e.management).MoveCommand(ctx, namespace, target)
	Expect(err).NotTo(HaveOccurred())
	session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	return session
}
