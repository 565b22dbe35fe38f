package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/detach"
	"github.com/tenantry-io/tenantry/internal/cli/importer"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var errKilled = errors.New("killed")

// diesAfterWrites lets no request through once the API server has accepted that many writes.
type diesAfterWrites struct {
	http.RoundTripper
	left int
}

func (t *diesAfterWrites) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.left == 0 {
		return nil, errKilled
	}
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil && request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") && response.StatusCode < http.StatusBadRequest {
		t.left--
	}
	return response, err
}

// remainingSteps are those that a run of tenantry detach would take.
func remainingSteps(ctx context.Context, c client.Client, key client.ObjectKey) []detach.Step {
	GinkgoHelper()
	webhook, err := detach.FindWebhook(ctx, c)
	Expect(err).NotTo(HaveOccurred())
	job := &detach.Job{Client: c, Key: key, Timeout: 3 * time.Minute}
	plan, err := job.Detach(ctx, webhook, &importer.Fleet{Reader: c})
	Expect(err).NotTo(HaveOccurred())
	return plan.Steps
}

// detachUntilWrite runs tenantry detach until its nth write, and reports whether there was anything left to do.
func detachUntilWrite(ctx context.Context, key client.ObjectKey, n int) bool {
	GinkgoHelper()
	config := rest.CopyConfig(management.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &diesAfterWrites{RoundTripper: next, left: n} })
	c, err := client.New(config, client.Options{Scheme: localcluster.Scheme, Mapper: admin.RESTMapper()})
	Expect(err).NotTo(HaveOccurred())
	steps := remainingSteps(ctx, c, key)
	for _, step := range steps {
		if err := step.Run(ctx); err != nil {
			Expect(err).To(MatchError(errKilled), step.Description)
			break
		}
	}
	return len(steps) > 0
}

// clusterWebhooks is the configuration with Cluster API's webhook for Clusters.
func clusterWebhooks(ctx context.Context) *registrationv1.ValidatingWebhookConfiguration {
	GinkgoHelper()
	configuration := &registrationv1.ValidatingWebhookConfiguration{}
	Expect(admin.Get(ctx, client.ObjectKey{Name: "capi-validating-webhook-configuration"}, configuration)).To(Succeed())
	return configuration
}

// conditionsFor are the match conditions that name a Cluster. Other specs detach other Clusters meanwhile.
func conditionsFor(ctx context.Context, uid types.UID) (found []registrationv1.MatchCondition) {
	for _, webhook := range clusterWebhooks(ctx).Webhooks {
		for _, condition := range webhook.MatchConditions {
			if strings.Contains(condition.Expression, string(uid)) {
				found = append(found, condition)
			}
		}
	}
	return found
}

// putWebhooksBack does what an operator does that keeps Cluster API's manifests applied.
func putWebhooksBack(ctx context.Context) {
	GinkgoHelper()
	Expect(fixtures.Edit(ctx, admin, clusterWebhooks(ctx), func(configuration *registrationv1.ValidatingWebhookConfiguration) {
		for i := range configuration.Webhooks {
			configuration.Webhooks[i].MatchConditions = nil
		}
	})).To(Succeed())
}

// appliedResources applies a ClusterResourceSet once to every cluster of a namespace. The function that it returns gives the record of that.
func appliedResources(ctx context.Context, namespace string) func() (map[types.UID][]addonsv1.ResourceSetBinding, error) {
	GinkgoHelper()
	source := create(ctx, fixtures.ManifestConfigMap(namespace, "once", "{apiVersion: v1, kind: ConfigMap, metadata: {name: once, namespace: default}}"))
	create(ctx, &addonsv1.ClusterResourceSet{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "once"}, Spec: addonsv1.ClusterResourceSetSpec{
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"cni": "once"}},
		Resources:       []addonsv1.ResourceRef{{Kind: "ConfigMap", Name: source.Name}},
	}})
	return func() (map[types.UID][]addonsv1.ResourceSetBinding, error) {
		list, applied := &addonsv1.ClusterResourceSetBindingList{}, map[types.UID][]addonsv1.ResourceSetBinding{}
		err := admin.List(ctx, list, client.InNamespace(namespace))
		for _, binding := range list.Items {
			applied[binding.UID] = binding.Spec.Bindings
		}
		return applied, err
	}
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
	for _, step := range remainingSteps(ctx, c, key) {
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
		applied := appliedResources(ctx, namespace)
		profile := imported[tenancyv1.TenantProfile](ctx, namespace, "class", "prod")
		profile.Name, profile.Spec.ClusterNames = profileName, tenancyv1.ClusterNamesPerNamespace
		shop := imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", "shop", "--profile", profileName)
		bank := imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", "bank", "--profile", profileName)
		Eventually(applied).Should(And(HaveLen(2), HaveEach(HaveEach(HaveField("Resources", ConsistOf(HaveField("Applied", HaveValue(BeTrue()))))))))
		appliedBefore, err := applied()
		Expect(err).NotTo(HaveOccurred())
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

		Expect(filepath.Glob(filepath.Join(dir, "cluster-*.yaml"))).To(HaveLen(1))

		By("killing it after each write, on a Cluster that has a foreign finalizer")
		const foreign = "example.com/keep"
		Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(shop), func(c *clusterv1.Cluster) { c.Finalizers = append(c.Finalizers, foreign) })).To(Succeed())
		original, err := cluster()
		Expect(err).NotTo(HaveOccurred())
		runs, narrowed := 0, 0
		for writes := 1; detachUntilWrite(ctx, client.ObjectKeyFromObject(shop), writes); runs++ {
			Expect(runs).To(BeNumerically("<", 40))
			live, err := cluster()
			Expect(live, err).To(And(HaveField("UID", original.UID), HaveField("DeletionTimestamp", BeNil())))
			// Each run narrows the webhook anew, so one write would never get past that.
			writes = 1
			if live.Spec.Topology.IsDefined() && len(conditionsFor(ctx, live.UID)) > 0 {
				narrowed++
				writes = 2
				if narrowed == 1 {
					putWebhooksBack(ctx)
				}
			}
		}
		AddReportEntry("runs", runs)
		Expect(narrowed).To(BeNumerically(">", 0))
		Expect(tenantry(ctx, namespace, nil, "detach", "shop", "--yes")).To(HaveField("Out", ContainSubstring("belongs to no ClusterClass")))
		Expect(conditionsFor(ctx, original.UID)).To(BeEmpty())
		Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(shop), func(c *clusterv1.Cluster) {
			Expect(controllerutil.RemoveFinalizer(c, foreign)).To(BeTrue())
		})).To(Succeed())

		By("removing a finalizer that Cluster API has put back")
		detachAgainstLateWrite(ctx, client.ObjectKeyFromObject(shop))

		awaitReady(ctx, create(ctx, shop), bank)
		stopProbe()
		Expect(machinesNow(ctx, shop).Union(machinesNow(ctx, bank))).To(Equal(before))
		Expect(log()).To(BeEmpty())
		Expect(applied()).To(Equal(appliedBefore))
		checks := &clusterv1.MachineHealthCheckList{}
		Eventually(func() ([]clusterv1.MachineHealthCheck, error) {
			err := admin.List(ctx, checks, client.InNamespace(namespace))
			return checks.Items, err
		}).Should(And(HaveLen(3), HaveEach(HaveField("Labels", HaveKey(tenancyv1.BuiltForLabel)))))

		By("deleting both, which leaves only the class")
		Expect(errors.Join(admin.Delete(ctx, shop), admin.Delete(ctx, bank))).To(Succeed())
		kinds, err := fixtures.ClusterKinds(ctx, admin)
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() ([]string, error) { return fixtures.Names(ctx, admin, kinds, client.InNamespace(namespace)) }).Should(HaveEach(MatchRegexp("/(prod|once)$")))
	})
})
