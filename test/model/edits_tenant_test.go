package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

const (
	quotedText = "hi'; touch /tmp/x; echo '"
	tenantFlag = "audit-log-maxage"
	// creation is the one edit of a tenant's that needs no TenantCluster.
	creation = "creates its cluster"
)

func newTenant(name string) *v1.TenantCluster {
	return &v1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespaces[name], Name: name},
		Spec: v1.TenantClusterSpec{
			Profile: platformProfile, Version: "v1.34.0", Workers: []v1.Pool{{Name: "web", MachineType: "small", Replicas: new(int32(2))}},
		},
	}
}

func tenantEdits() []*edit {
	var all []*edit
	add := func(subjects subject, text string, change func(*v1.TenantCluster)) {
		all = append(all, &edit{text: text, subjects: subjects, ofTenant: change})
	}
	ofPool := func(subjects subject, text string, change func(*v1.Pool)) {
		add(subjects, text, func(t *v1.TenantCluster) { change(&t.Spec.Workers[0]) })
	}
	add(offers|quotas, creation, func(*v1.TenantCluster) {})

	for _, v := range []struct {
		version  v1.Version
		subjects subject
	}{{"v1.34.0", upgrades}, {"v1.35.0", upgrades | quotas}, {"v1.36.0", upgrades}, {"v1.34", expiry}, {"v1.35", expiry}} {
		add(v.subjects, "names the version "+string(v.version), func(t *v1.TenantCluster) { t.Spec.Version = v.version })
	}
	ofPool(0, "pins its first pool to v1.34.0", func(p *v1.Pool) { p.Version = "v1.34.0" })
	ofPool(0, "unpins its first pool", func(p *v1.Pool) { p.Version = "" })
	for unavailable, subjects := range []subject{0, upgrades} {
		ofPool(subjects, fmt.Sprintf("has its first pool roll with no surge, %d at a time", unavailable+1), func(p *v1.Pool) {
			p.Rollout = v1.PoolRollout{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: new(intstr.FromInt(unavailable + 1))}
		})
	}

	for replicas, subjects := range []subject{rollouts, sleep, 0, quotas | adoption, 0, limits} {
		ofPool(subjects, fmt.Sprint("scales its first pool to ", replicas), func(p *v1.Pool) {
			p.Replicas = new(int32(replicas))
			p.Autoscaling = nil
		})
	}
	ofPool(limits|sleep, "leaves out the size of its first pool", func(p *v1.Pool) { p.Replicas = nil })
	ofPool(limits, "autoscales its first pool from 1 to 3", func(p *v1.Pool) {
		p.Replicas = nil
		p.Autoscaling = &v1.Autoscaling{Min: 1, Max: 3}
	})
	for _, bounds := range []v1.Autoscaling{{Min: 1, Max: 2}, {Min: 1, Max: 5}, {Min: 3, Max: 4}} {
		ofPool(0, fmt.Sprintf("autoscales its first pool from %d to %d", bounds.Min, bounds.Max), func(p *v1.Pool) {
			p.Replicas = nil
			p.Autoscaling = bounds.DeepCopy()
		})
	}
	ofPool(limits|adoption, "renames its first pool", func(p *v1.Pool) {
		p.Name = map[string]string{"web": "app", "app": "web"}[p.Name]
		p.MachineDeployments = nil
		p.MachinePool = ""
	})
	ofPool(quotas|offers, "makes its first pool large", func(p *v1.Pool) { p.MachineType = "large" })
	ofPool(0, "makes its first pool small", func(p *v1.Pool) { p.MachineType = "small" })
	for _, second := range []struct {
		machineType string
		replicas    int32
		subjects    subject
	}{{"gpu", 0, quotas}, {"small", 2, quotas | upgrades}, {"large", 1, offers}, {"gpu", 1, 0}, {"small", 0, 0}} {
		add(second.subjects, fmt.Sprintf("asks for a second pool of %d %s", second.replicas, second.machineType), func(t *v1.TenantCluster) {
			t.Spec.Workers = append(t.Spec.Workers[:1], v1.Pool{Name: "extra", MachineType: second.machineType, Replicas: new(second.replicas)})
		})
	}
	add(0, "removes its second pool", func(t *v1.TenantCluster) { t.Spec.Workers = t.Spec.Workers[:1] })
	for _, replicas := range []int32{1, 3} {
		add(0, fmt.Sprint("scales its control plane to ", replicas), func(t *v1.TenantCluster) { t.Spec.ControlPlane.Replicas = new(replicas) })
	}

	add(offers, "sets a flag of the API server", func(t *v1.TenantCluster) {
		utilruntime.Must(json.Unmarshal([]byte(`[{"name": "`+tenantFlag+`", "value": "7"}]`), &t.Spec.ControlPlane.APIServer.Args))
	})
	add(0, "removes its flag", func(t *v1.TenantCluster) { t.Spec.ControlPlane.APIServer.Args = nil })
	add(offers, "sets motd to text with a quote", func(t *v1.TenantCluster) {
		t.Spec.Params = v1.Params{"motd": apiextensionsv1.JSON{Raw: must(json.Marshal(quotedText))}}
	})
	add(0, "labels its Cluster", func(t *v1.TenantCluster) {
		t.Spec.ClusterMetadata.Labels = map[string]v1.MetadataValue{"cni": "calico"}
	})
	add(0, "removes motd", func(t *v1.TenantCluster) { t.Spec.Params = nil })
	for _, p := range []struct {
		name     string
		subjects subject
	}{{platformProfile, offers}, {roomyProfile, limits}, {"typo", offers}} {
		add(p.subjects, "names the profile "+p.name, func(t *v1.TenantCluster) { t.Spec.Profile = p.name })
	}

	add(sleep|rollouts, "hibernates", func(t *v1.TenantCluster) { t.Spec.Hibernation.Enabled = true })
	add(sleep|rollouts, "sleeps daily from 9 to 12", func(t *v1.TenantCluster) { t.Spec.Hibernation.Windows = daily(9, 3) })
	add(sleep, "ends its hibernation", func(t *v1.TenantCluster) { t.Spec.Hibernation = v1.Hibernation{} })
	add(0, "takes turns daily from 11 to 13", func(t *v1.TenantCluster) { t.Spec.MaintenanceWindows = daily(11, 2) })

	annotate := func(subjects subject, text, key, value string) {
		add(subjects, text, func(t *v1.TenantCluster) { metav1.SetMetaDataAnnotation(&t.ObjectMeta, key, value) })
	}
	annotate(limits|rollouts, "pauses its TenantCluster", clusterv1.PausedAnnotation, "true")
	add(limits, "unpauses its TenantCluster", func(t *v1.TenantCluster) { delete(t.Annotations, clusterv1.PausedAnnotation) })
	annotate(0, "is given a turn by hand", v1.TurnAnnotation, v1.TurnNow)
	annotate(0, "is skipped", v1.TurnAnnotation, v1.TurnSkip)
	return all
}

func daily(hour int, hours time.Duration) []v1.Window {
	return []v1.Window{{Start: fmt.Sprintf("0 %d * * *", hour), Duration: metav1.Duration{Duration: hours * time.Hour}}}
}

// editTenant makes the edits in one request.
func (w *world) editTenant(name string, changes []*edit) bool {
	old, tenant := w.tenant(name), w.tenant(name).DeepCopy()
	if creates := changes[0].text == creation; creates != (old == nil) {
		return false
	}
	if old == nil {
		old = &v1.TenantCluster{}
		tenant = newTenant(name)
	}
	for _, change := range changes {
		change.ofTenant(tenant)
	}
	warnings, isStored := w.submit(tenant)
	if isStored {
		w.noteTenantEdit(old, tenant, warnings)
	}
	return isStored
}

func clusterEdits() []*edit {
	all := []*edit{
		{text: "adopts a running cluster", subjects: adoption, inCluster: (*world).adopt},
		{text: "loses a worker", inCluster: func(w *world, cluster string) bool {
			workers := w.machines(cluster, func(m *clusterv1.Machine) bool { return isReady(m) && !isControlPlane(m) })
			if len(workers) > 0 {
				w.deleteMachine(workers[0], crashed)
			}
			return len(workers) > 0
		}},
	}
	drains := func(subjects subject, text string, blocks bool) *edit {
		return &edit{text: text, subjects: subjects, inCluster: func(w *world, cluster string) bool {
			changes := w.clusters[cluster].blocksDrains != blocks
			w.clusters[cluster].blocksDrains = blocks
			return changes
		}}
	}
	pause := func(subjects subject, text string, paused bool) *edit {
		return &edit{text: text, subjects: subjects, inCluster: func(w *world, cluster string) bool {
			old := w.cluster(cluster)
			if old == nil || (old.field("spec", "paused") == true) == paused {
				return false
			}
			if paused {
				w.forgetEarlyFailure(cluster)
			}
			err := w.server().edit(old, "kubectl", func(next *unstructured.Unstructured) {
				utilruntime.Must(unstructured.SetNestedField(next.Object, paused, "spec", "paused"))
			})
			return err == nil
		}}
	}
	scale := func(subjects subject, replicas int) *edit {
		return &edit{text: fmt.Sprint("scales its first group by hand to ", replicas), subjects: subjects, inCluster: func(w *world, cluster string) bool {
			return w.scaleByHand(cluster, replicas)
		}}
	}
	hook := func(text string, holds bool) *edit {
		return &edit{text: text, inCluster: func(w *world, cluster string) bool { return w.holdUpgrades(cluster, holds) }}
	}
	webhook := func(subjects subject, text string, blocks bool) *edit {
		return &edit{text: text, subjects: subjects, inCluster: func(w *world, cluster string) bool {
			changes := w.clusters[cluster].blocksWaking != blocks
			w.clusters[cluster].blocksWaking = blocks
			delete(w.manager.queue, cluster) // As the next inspection does.
			return changes
		}}
	}
	all = append(all, webhook(sleep, "adds a webhook that blocks waking", true), webhook(0, "removes its webhook", false))
	all = append(all, hook("holds its upgrades", true), hook("lets its upgrades go on", false))
	return append(all, drains(rollouts, "blocks its drains", true), drains(0, "unblocks its drains", false),
		pause(0, "pauses its Cluster", true), pause(0, "unpauses its Cluster", false), scale(0, 1), scale(sleep|quotas, 4), scale(limits, 7))
}

func (w *world) holdUpgrades(cluster string, holds bool) bool {
	const hook = clusterv1.BeforeClusterUpgradeHookAnnotationPrefix + "/backup"
	old := w.cluster(cluster)
	if old == nil || (old.field("metadata", "annotations", hook) != nil) == holds {
		return false
	}
	return w.server().edit(old, "kubectl", func(next *unstructured.Unstructured) {
		unstructured.RemoveNestedField(next.Object, "metadata", "annotations", hook)
		if holds {
			utilruntime.Must(unstructured.SetNestedField(next.Object, "true", "metadata", "annotations", hook))
		}
	}) == nil
}

func (w *world) scaleByHand(cluster string, replicas int) bool {
	deployments := w.groups(cluster)
	i := slices.IndexFunc(deployments, func(e *entry) bool {
		return w.tenant(cluster) != nil && poolOf(e) == w.tenant(cluster).Spec.Workers[0].Name
	})
	if i < 0 || deployments[i].replicas() == replicas {
		return false
	}
	if err := w.server().scale(deployments[i], "kubectl", int64(replicas)); err != nil {
		w.trace("refused: %s", err)
		return false
	}
	w.noteResize(cluster, poolOf(deployments[i]))
	return true
}

// adopt runs a cluster that is what the platform's profile would build, but for its names and its health checks. It then
// creates the TenantCluster.
func (w *world) adopt(name string) bool {
	tenant := newTenant(name)
	if w.adoptsCloudScaling {
		tenant.Spec.Workers[0].Replicas = nil
		tenant.Spec.Workers[0].Autoscaling = &v1.Autoscaling{Min: 2, Max: 4}
	}
	bp, errs := blueprint.Resolve(blueprint.Inputs{Tenant: tenant, Profile: &w.profile(platformProfile).Spec})
	if w.tenant(name) != nil || w.cluster(name) != nil || len(errs) > 0 {
		return false
	}
	built := slices.DeleteFunc(must(render.NewCluster(bp, render.Dependencies{})).Objects, func(o render.Object) bool { return o.GetKind() == healthCheckKind })
	var renames []string
	for _, object := range built {
		if object.Role == render.RoleWorkers {
			renames = append(renames, object.GetName(), name+"-workers")
		} else if object.GetName() != name {
			renames = append(renames, object.GetName(), "old-"+object.GetName())
		}
	}
	for _, object := range built {
		plain := &unstructured.Unstructured{}
		utilruntime.Must(plain.UnmarshalJSON([]byte(strings.NewReplacer(renames...).Replace(string(must(object.MarshalJSON()))))))
		plain.SetAnnotations(nil)
		if w.adoptsCloudScaling {
			leaveToCloud(plain, 2, 4)
		}
		plain.SetLabels(map[string]string{clusterv1.ClusterNameLabel: name})
		unstructured.RemoveNestedField(plain.Object, "spec", "template", "metadata", "labels", v1.BuiltForLabel)
		unstructured.RemoveNestedField(plain.Object, "spec", "template", "metadata", "labels", v1.PoolLabel)
		utilruntime.Must(w.server().Apply(quiet, client.ApplyConfigurationFromUnstructured(plain), client.FieldOwner("kubectl")))
	}
	w.settle()
	tenant.Spec.Adopt = true
	if bp.Pools[0].IsMachinePool() {
		tenant.Spec.Workers[0].MachinePool = name + "-workers"
	} else {
		tenant.Spec.Workers[0].MachineDeployments = []string{name + "-workers"}
	}
	if warnings, isStored := w.submit(tenant); isStored {
		w.noteTenantEdit(tenant, tenant, warnings)
	}
	return true
}
