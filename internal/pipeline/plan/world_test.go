package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// world makes the snapshots that follow from earlier plans. Its managed fields come from the API server's own library,
// with no schema, so every list is atomic: drift in keyed lists is tested against a real API server.
type world struct {
	profile *v1.TenantProfile
	tenant  *v1.TenantCluster
	objects map[snapshot.Key]*unstructured.Unstructured
	sets    []clusterv1.MachineSet
	asleep  bool
	// inspection is nil unless the workload cluster has been looked into.
	inspection *snapshot.Inspection
	// step is that of the last plan.
	step *pace.Decision
}

// built is a world in which the TenantCluster has been built, and all its machines are ready.
func built(tenant string) *world {
	GinkgoHelper()
	w := &world{profile: bt.Profile(), tenant: bt.Tenant(tenant), objects: map[snapshot.Key]*unstructured.Unstructured{}}
	w.run()
	w.ready()
	return w
}

func (w *world) limit(nodes int32) *world {
	w.profile.Spec.Limits.MaxNodesTotal = &nodes
	return w
}

func (w *world) wants(tenant string) *world {
	w.tenant.Spec = bt.Tenant(tenant).Spec
	return w
}

func typed[T any](object *unstructured.Unstructured) (out T) {
	GinkgoHelper()
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &out)).To(Succeed())
	return out
}

func (w *world) try() (*plan.Plan, error) {
	observed := &snapshot.Observed{Raw: w.objects, MachineSets: w.sets}
	for _, key := range slices.SortedFunc(maps.Keys(w.objects), func(a, b snapshot.Key) int { return cmp.Compare(a.Name, b.Name) }) {
		switch object := w.objects[key]; key.Kind {
		case "Cluster":
			observed.Cluster = new(typed[clusterv1.Cluster](object))
		case "KubeadmControlPlane":
			observed.ControlPlane = &snapshot.ControlPlane{State: controlplane.Read(object), Object: object, OnMachines: true}
		case "MachineDeployment":
			observed.MachineDeployments = append(observed.MachineDeployments, typed[clusterv1.MachineDeployment](object))
		}
	}
	bp := bt.Resolve(w.profile, w.tenant)
	bp.Asleep = w.asleep
	var err error
	groups := observed.Groups(w.tenant)
	groups.Inspection = w.inspection
	w.step, err = pace.Next(bp, groups)
	Expect(err).NotTo(HaveOccurred())
	desired, err := render.Objects(w.step, render.Dependencies{})
	Expect(err).NotTo(HaveOccurred())
	return plan.Make(plan.Input{Blueprint: bp, Step: w.step, Desired: desired, Observed: observed, Live: &snapshot.Objects{ByKey: w.objects}})
}

func (w *world) plan() *plan.Plan {
	GinkgoHelper()
	made, err := w.try()
	Expect(err).NotTo(HaveOccurred())
	return made
}

// run carries out one plan, and spells its steps as "Update web=3": the action, the pool or kind, and any count sent.
func (w *world) run() (spelt []string) {
	GinkgoHelper()
	for _, step := range w.plan().Steps {
		text := fmt.Sprintf("%s %s", step.Action, step.Object.GetKind())
		if step.Role == render.RoleWorkers {
			text = fmt.Sprintf("%s %s", step.Action, strings.Split(step.Object.GetName(), "-")[1])
		}
		if step.Action == plan.Delete {
			delete(w.objects, step.Key())
		} else if w.apply(step); hasCount(step.Object) {
			text += fmt.Sprint("=", countOf(step.Object))
		}
		spelt = append(spelt, text)
	}
	return spelt
}

func fieldManager(object *unstructured.Unstructured) *managedfields.FieldManager {
	return managedfieldstest.NewFakeFieldManager(managedfields.NewDeducedTypeConverter(), object.GroupVersionKind())
}

func (w *world) apply(step plan.Step) {
	sent, manager, live := step.Object.DeepCopy(), v1.FieldManager, w.objects[step.Key()]
	if step.Action == plan.HandOver {
		manager = v1.HandOverFieldManager
	} else if step.Owner == render.OwnedByCluster {
		sent.SetOwnerReferences([]metav1.OwnerReference{plan.OwnerReference(w.find("Cluster"))})
	}
	if live == nil {
		live = &unstructured.Unstructured{}
		live.SetGroupVersionKind(sent.GroupVersionKind())
	}
	result, err := fieldManager(sent).Apply(live, sent, manager, true)
	Expect(err).NotTo(HaveOccurred())
	live = result.(*unstructured.Unstructured)
	if step.Group != nil && !hasCount(live) {
		// Cluster API's default.
		set(live, bt.Parse[int64](cmp.Or(live.GetAnnotations()[clusterv1.AutoscalerMinSizeAnnotation], "1")), "spec", "replicas")
	}
	w.objects[step.Key()] = live
}

// edit changes a field as kubectl would.
func (w *world) edit(live *unstructured.Unstructured, value any, path ...string) {
	w.editAs("kubectl-edit", live, value, path...)
}

func (w *world) editAs(manager string, live *unstructured.Unstructured, value any, path ...string) {
	changed := live.DeepCopy()
	set(changed, value, path...)
	*live = *fieldManager(live).UpdateNoErrors(live, changed, manager).(*unstructured.Unstructured)
}

// ready reports every machine as ready and up to date.
func (w *world) ready() {
	for _, object := range w.objects {
		if hasCount(object) {
			n := countOf(object)
			object.Object["status"] = map[string]any{
				"replicas": n, "readyReplicas": n, "upToDateReplicas": n, "initialized": true, "version": string(w.tenant.Spec.Version),
			}
		}
	}
}

func (w *world) find(kind string) *unstructured.Unstructured {
	for key, object := range w.objects {
		if key.Kind == kind {
			return object
		}
	}
	return nil
}

func (w *world) pool(name string) *unstructured.Unstructured {
	return w.objects[snapshot.Key{GroupKind: clusterv1.GroupVersion.WithKind("MachineDeployment").GroupKind(), Name: blueprint.DerivedName("shop", name, "")}]
}

// setOf is the MachineSet that Cluster API would make for a pool as it stands, without its owner.
func (w *world) setOf(pool string) clusterv1.MachineSet {
	md := typed[clusterv1.MachineDeployment](w.pool(pool))
	return clusterv1.MachineSet{
		ObjectMeta: metav1.ObjectMeta{Name: md.Name + "-1", Labels: md.Spec.Selector.MatchLabels},
		Spec:       clusterv1.MachineSetSpec{Replicas: md.Spec.Replicas, Template: md.Spec.Template},
	}
}

func set(object *unstructured.Unstructured, value any, path ...string) {
	GinkgoHelper()
	Expect(unstructured.SetNestedField(object.Object, value, path...)).To(Succeed())
}

func hasCount(object *unstructured.Unstructured) bool { return countOf(object) >= 0 }

func countOf(object *unstructured.Unstructured) int64 {
	if n, found, _ := unstructured.NestedInt64(object.Object, "spec", "replicas"); found {
		return n
	}
	return -1
}
