package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/detach"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var errKilled = errors.New("killed")

// diesAfterWrite lets no request through after the first write that the API server accepts.
type diesAfterWrite struct {
	http.RoundTripper
	dead bool
}

func (t *diesAfterWrite) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.dead {
		return nil, errKilled
	}
	response, err := t.RoundTripper.RoundTrip(request)
	t.dead = err == nil && request.Method != http.MethodGet && response.StatusCode < http.StatusBadRequest
	return response, err
}

// detachOneWrite runs tenantry detach until its first write, and reports whether there was anything left to do.
func detachOneWrite(ctx context.Context, key client.ObjectKey, dir string) bool {
	GinkgoHelper()
	config := rest.CopyConfig(management.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &diesAfterWrite{RoundTripper: next} })
	c, err := client.New(config, client.Options{Scheme: localcluster.Scheme, Mapper: admin.RESTMapper()})
	Expect(err).NotTo(HaveOccurred())
	steps, err := (&detach.Job{Client: c, Key: key, BackupDir: dir, Timeout: 3 * time.Minute}).Steps(ctx)
	Expect(err).NotTo(HaveOccurred())
	for _, step := range steps {
		if err := step.Run(ctx); err != nil {
			Expect(err).To(MatchError(errKilled), step.Description)
			break
		}
	}
	return len(steps) > 0
}

// detachAgainstLateWrite runs the last steps of tenantry detach on a cluster whose MachineSet has the class's finalizer.
// The first removal is undone, as by a reconcile of Cluster API's that has read the MachineSet just before.
func detachAgainstLateWrite(ctx context.Context, key client.ObjectKey) {
	GinkgoHelper()
	addFinalizer := func(set client.Object) error {
		return admin.Patch(ctx, set, client.RawPatch(types.JSONPatchType,
			fmt.Appendf(nil, `[{"op":"add","path":"/metadata/finalizers/-","value":%q}]`, clusterv1.MachineSetTopologyFinalizer)))
	}
	sets := func() []clusterv1.MachineSet {
		list := &clusterv1.MachineSetList{}
		Expect(admin.List(ctx, list, client.InNamespace(key.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: key.Name})).To(Succeed())
		return list.Items
	}
	Expect(addFinalizer(&sets()[0])).To(Succeed())
	out, err := management.Kubectl(ctx, "annotate", "-n", key.Namespace, "cluster", key.Name, tenancyv1.DetachingAnnotation+"=true")
	Expect(err).NotTo(HaveOccurred(), out)

	live, err := client.NewWithWatch(management.Config, client.Options{Scheme: localcluster.Scheme, Mapper: admin.RESTMapper()})
	Expect(err).NotTo(HaveOccurred())
	undone := false
	c := interceptor.NewClient(live, interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			err := c.Patch(ctx, object, patch, options...)
			if set, isSet := object.(*clusterv1.MachineSet); isSet && err == nil && !undone {
				undone = true
				return addFinalizer(set.DeepCopy())
			}
			return err
		},
	})
	steps, err := (&detach.Job{Client: c, Key: key, Timeout: 3 * time.Minute}).Steps(ctx)
	Expect(err).NotTo(HaveOccurred())
	for _, step := range steps {
		Expect(step.Run(ctx)).To(Succeed(), step.Description)
	}
	Expect(undone).To(BeTrue())
	Expect(sets()).To(HaveEach(And(
		HaveField("Finalizers", ConsistOf(clusterv1.MachineSetFinalizer)),
		HaveField("Annotations", Not(HaveKey(tenancyv1.DetachingAnnotation))))))
}

// imported returns the one object that an import prints.
func imported[T any](ctx context.Context, namespace string, args ...string) *T {
	GinkgoHelper()
	ran := tenantry(ctx, namespace, nil, append([]string{"import", "-o", "json"}, args...)...)
	Expect(ran.Code).To(BeZero(), ran.Err)
	objects, err := ran.Objects()
	Expect(objects, err).To(HaveLen(1))
	object := new(T)
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[0].Object, object)).To(Succeed())
	return object
}

var _ = Describe("two clusters of a ClusterClass", Label("adoption"), func() {
	It("are detached, though that is killed after each write, and adopted into one imported profile", func(ctx context.Context) {
		namespace, dir, profileName := newNamespace(ctx), GinkgoT().TempDir(), fixtures.UniqueName("prod")
		out, err := management.Kubectl(ctx, "apply", "-n", namespace, "-f", filepath.Join("testdata", "class.yaml"))
		Expect(err).NotTo(HaveOccurred(), out)
		Expect(tenantry(ctx, namespace, nil, "detach", "shop", "--yes", "--backup-dir", dir).Err).To(ContainSubstring("nothing is changed, because the Cluster is not Available"))
		for _, name := range []string{"shop", "bank"} {
			awaitRunning(ctx, fixtures.Tenant(namespace, name, "").Build(), 2)
		}
		profile := imported[tenancyv1.TenantProfile](ctx, namespace, "class", "prod")
		profile.Name, profile.Spec.ClusterNames = profileName, tenancyv1.ClusterNamesPerNamespace
		shop := imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", "shop", "--profile", profileName)
		bank := imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", "bank", "--profile", profileName)
		before, log, stopProbe := machinesNow(ctx, shop).Union(machinesNow(ctx, bank)), machineLog(ctx, admin, namespace), probe(ctx, shop)
		Eventually(func() string {
			return tenantry(ctx, namespace, []client.Object{profile, shop, bank}, "plan", "-f", "-").Out
		}).
			Should(MatchRegexp(`(?s)(it would be adopted.*){2}and 0 machines would be replaced`))

		By("asking first")
		for _, name := range []string{"shop", "bank"} {
			Eventually(func() string { return tenantry(ctx, namespace, nil, "detach", name).Err }).Should(ContainSubstring("pass --yes"))
		}
		cluster := fixtures.Live(ctx, admin, fixtures.ClusterFor(shop))
		Expect(cluster()).NotTo(HaveField("Annotations", HaveKey(tenancyv1.DetachingAnnotation)))
		create(ctx, profile)
		Eventually(fixtures.Live(ctx, admin, create(ctx, bank))).Should(fixtures.BeStalled(tenancyv1.ReasonAdoptionRefused, fixtures.WithMessage("run tenantry detach bank")))
		ran := tenantry(ctx, namespace, nil, "detach", "bank", "--yes", "--backup-dir", dir)
		Expect(ran.Code).To(BeZero(), ran.Err)

		By("killing it after each write")
		writes, refusals := 0, 0
		for detachOneWrite(ctx, client.ObjectKeyFromObject(shop), dir) {
			writes++
			Expect(writes).To(BeNumerically("<", 30))
			if live, err := cluster(); err == nil && live.DeletionTimestamp != nil {
				refusals++
				Expect(fixtures.SetPaused(ctx, admin, shop, false)).To(MatchError(ContainSubstring("would delete all its machines")))
			}
		}
		AddReportEntry("writes", writes)
		Expect(refusals).To(Equal(1))
		Expect(filepath.Glob(filepath.Join(dir, "cluster-*.yaml"))).To(HaveLen(2))

		By("removing a finalizer that Cluster API has put back")
		detachAgainstLateWrite(ctx, client.ObjectKeyFromObject(shop))

		awaitReady(ctx, create(ctx, shop), bank)
		stopProbe()
		Expect(machinesNow(ctx, shop).Union(machinesNow(ctx, bank))).To(Equal(before))
		Expect(log()).To(BeEmpty())
		checks, copies := &clusterv1.MachineHealthCheckList{}, &corev1.ConfigMapList{}
		Eventually(func() ([]clusterv1.MachineHealthCheck, error) {
			err := admin.List(ctx, checks, client.InNamespace(namespace))
			return checks.Items, err
		}).Should(And(HaveLen(3), HaveEach(HaveField("Labels", HaveKey(tenancyv1.BuiltForLabel)))))
		Expect(admin.List(ctx, copies, client.InNamespace(namespace))).To(Succeed())
		Expect(copies.Items).NotTo(ContainElement(HaveField("Name", HaveSuffix("-detach"))))

		By("deleting both, which leaves only the class")
		Expect(errors.Join(admin.Delete(ctx, shop), admin.Delete(ctx, bank))).To(Succeed())
		kinds, err := fixtures.ClusterKinds(ctx, admin)
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() ([]string, error) { return fixtures.Names(ctx, admin, kinds, client.InNamespace(namespace)) }).Should(HaveEach(HaveSuffix("/prod")))
	})
})
