// Package flux drives Tenantry with Flux's real kustomize-controller, which make test-flux builds into bin/.
// It stands in for source-controller, by serving a folder as an artifact, and in some specs for Cluster API's controllers.
package flux

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var management *localcluster.Cluster

func TestFlux(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Flux")
}

var _ = suite.Share(localcluster.WithoutMachines(), 2*time.Minute, func(cluster *localcluster.Cluster) { management = cluster })

var _ = Describe("The manual's Kustomization", Ordered, func() {
	var (
		admin                     client.Client
		standIn                   *fixtures.StandIn
		repository, kustomization *unstructured.Unstructured
		profile                   *tenancyv1.TenantProfile
		team                      *tenancyv1.NamespacedTenantProfile
		tenant                    *tenancyv1.TenantCluster
	)
	flux := func(ctx context.Context) func() (*unstructured.Unstructured, error) {
		return fixtures.Live(ctx, admin, kustomization)
	}
	applied := func(revision string) OmegaMatcher {
		return fixtures.HaveCondition("Ready", metav1.ConditionTrue, fixtures.WithMessage(revision))
	}

	BeforeAll(func(ctx context.Context) {
		admin = management.Client
		startKustomizeController(ctx)
		namespace := suite.Namespace(ctx, management)
		standIn = suite.StandIn(management, namespace)
		profile = fixtures.Profile().Build()
		team = fixtures.NamespacedLimit(namespace, profile.Name, 8)
		tenant = fixtures.Tenant(namespace, "shop", profile.Name).AutoscaledPool("batch", 1, 6).Build()

		Expect(admin.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "flux-system"}})).To(Succeed())
		repository = createFrom(ctx, `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository,
			metadata: {name: fleet, namespace: flux-system}, spec: {url: "https://git.example.invalid/fleet", interval: 1h}}`)
		kustomization = createFrom(ctx, manual.Examples("kustomize.toolkit.fluxcd.io", "docs/tasks/gitops.md")[0].Text)
	})

	It("applies a folder in one pass, and is Ready only once the cluster is", func(ctx context.Context) {
		standIn.Hold(fixtures.PoolOf("shop", "batch"))
		revision := commit(ctx, repository, tenant, team, profile)
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(
			fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForWorkers)))
		// Flux looks every five seconds.
		Consistently(flux(ctx), 7*time.Second).Should(fixtures.HaveCondition("Ready", metav1.ConditionUnknown))
		standIn.Release(fixtures.PoolOf("shop", "batch"))
		Eventually(flux(ctx)).Should(applied(revision))

		Expect(fixtures.Live(ctx, admin, tenant)()).To(HaveField("Labels", HaveKey("kustomize.toolkit.fluxcd.io/name")))
		Expect(management.Kubectl(ctx, "get", "-n", tenant.Namespace, "-o", "yaml",
			"clusters,devclusters,kubeadmcontrolplanes,machinedeployments,devmachinetemplates,kubeadmconfigtemplates,tenantprofilerevisions",
		)).To(And(ContainSubstring(tenancyv1.BuiltForLabel), Not(ContainSubstring("fluxcd"))))
	})

	It("changes nothing when it applies the same objects again, and leaves an autoscaled pool at its size", func(ctx context.Context) {
		pool, err := fixtures.Pool(ctx, admin, tenant, "batch")()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, pool, 4)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", BeEquivalentTo(5))))
		before, err := fixtures.Live(ctx, admin, tenant)()
		Expect(err).NotTo(HaveOccurred())

		Eventually(flux(ctx)).Should(applied(commit(ctx, repository, profile, team, tenant)))
		Expect(fixtures.Live(ctx, admin, tenant)()).To(HaveField("ResourceVersion", before.ResourceVersion))
		Expect(fixtures.Live(ctx, admin, pool)()).To(fixtures.HaveReplicas(4))
	})

	It("fails at once for a cluster that stalls", func(ctx context.Context) {
		Expect(admin.Create(ctx, fixtures.ForeignCluster(tenant.Namespace, "taken"))).To(Succeed())
		commit(ctx, repository, profile, team, tenant, fixtures.Tenant(tenant.Namespace, "taken", profile.Name).Build())
		Eventually(flux(ctx)).Should(fixtures.HaveCondition("Ready", metav1.ConditionFalse, fixtures.WithMessage("/taken status: 'Failed'")))
	})

	It("prunes clusters together with their profile", func(ctx context.Context) {
		commit(ctx, repository, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.Namespace, Name: "all-that-is-left"}})
		suite.ExpectGone(ctx, admin, tenant, team, profile, &clusterv1.Cluster{ObjectMeta: tenant.ObjectMeta})
	})
})

func createFrom(ctx context.Context, text string) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
	Expect(management.Client.Create(ctx, object, client.FieldValidation("Strict"))).To(Succeed())
	return object
}

// useFullStack gives one spec a management cluster with Cluster API's real controllers, and with Flux.
func useFullStack(ctx context.Context) {
	GinkgoHelper()
	shared := management
	own, err := localcluster.Start(ctx, localcluster.FullStack())
	Expect(err).NotTo(HaveOccurred())
	management = own
	DeferCleanup(func() {
		management = shared
		Expect(own.Stop()).To(Succeed())
	})
	startKustomizeController(ctx)
}

// followRepository has Flux apply and prune a folder.
func followRepository(ctx context.Context, path string) (repository, kustomization *unstructured.Unstructured) {
	GinkgoHelper()
	repository = createFrom(ctx, `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository,
		metadata: {name: fleet, namespace: default}, spec: {url: "https://git.example.invalid/fleet", interval: 1h}}`)
	kustomization = createFrom(ctx, `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: fleet, namespace: default},
		spec: {interval: 1h, retryInterval: 5s, path: `+path+`, prune: true, sourceRef: {kind: GitRepository, name: fleet}}}`)
	return repository, kustomization
}

func startKustomizeController(ctx context.Context) {
	GinkgoHelper()
	goOutput := func(args ...string) []byte {
		out, err := exec.CommandContext(ctx, "go", append([]string{"-C", filepath.Join(programs.Root(), "test", "tools", "flux")}, args...)...).Output()
		Expect(err).NotTo(HaveOccurred())
		return out
	}
	// The two controllers are released together, and the one needs the other's CRDs.
	version := bytes.TrimSpace(goOutput("list", "-m", "-f", "{{.Version}}", "github.com/fluxcd/kustomize-controller"))
	for _, name := range []string{"kustomize-controller", "source-controller"} {
		var module struct{ Dir string }
		Expect(json.Unmarshal(goOutput("mod", "download", "-json", fmt.Sprintf("github.com/fluxcd/%s@%s", name, version)), &module)).To(Succeed())
		crds, err := filepath.Glob(filepath.Join(module.Dir, "config", "crd", "bases", "*.yaml"))
		Expect(management.ApplyFiles(ctx, crds...), err).To(Succeed())
	}
	cmd := exec.Command(filepath.Join(programs.Root(), "bin", "kustomize-controller"), "--metrics-addr=0", "--health-addr=0")
	cmd.Env = []string{"KUBECONFIG=" + management.Kubeconfig, "HOME=" + GinkgoT().TempDir()}
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait("1m") })
}

// commit does what source-controller would for a new commit that holds these objects. It returns the revision.
func commit(ctx context.Context, repository *unstructured.Unstructured, objects ...client.Object) string {
	GinkgoHelper()
	text, err := fixtures.Manifest(objects...)
	Expect(err).NotTo(HaveOccurred())
	var artifact bytes.Buffer
	compressed := gzip.NewWriter(&artifact)
	archive := tar.NewWriter(compressed)
	Expect(archive.AddFS(fstest.MapFS{"clusters": {Mode: fs.ModeDir | 0o755}, "clusters/all.yaml": {Data: text, Mode: 0o644}})).To(Succeed())
	Expect(errors.Join(archive.Close(), compressed.Close())).To(Succeed())
	return publish(ctx, repository, artifact.Bytes())
}

// publish serves a compressed archive as the repository's newest commit. It returns the revision.
func publish(ctx context.Context, repository *unstructured.Unstructured, artifact []byte) string {
	GinkgoHelper()
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{"fleet.tar.gz": {Data: artifact}}))
	DeferCleanup(server.Close)

	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(artifact))
	status := fmt.Appendf(nil, `{"status":{"artifact":{"url":"%s/fleet.tar.gz","path":"fleet.tar.gz","digest":%q,"revision":"main@%s","lastUpdateTime":%q}}}`,
		server.URL, digest, digest, time.Now().Format(time.RFC3339))
	Expect(management.Client.Status().Patch(ctx, repository, client.RawPatch(types.MergePatchType, status))).To(Succeed())
	return digest
}
