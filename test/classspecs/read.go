package classspecs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	kjson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// wakeAnnotation is this package's own, on a Cluster.
const wakeAnnotation = "topology.cluster.x-k8s.io/wake"

// built are a cluster's objects by what they are to it, such as "pool web: bootstrap template".
type built map[string]any

// ownKeys start the labels and annotations that one of the two builders, or a controller of Cluster API, sets for itself.
var ownKeys = []string{
	tenancyv1.GroupVersion.Group + "/", tenancyv1.ShapeLabel, clusterv1.MachineDeploymentNameLabel,
	"topology.cluster.x-k8s.io/", "cluster.x-k8s.io/cloned-from-", clusterv1.ClusterNameLabel, clusterv1.WatchLabel,
	clusterv1.RevisionAnnotation,
}

// reader collects the objects of one cluster.
type reader struct {
	*Class
	objects map[string]*unstructured.Unstructured
}

// read returns a cluster's objects in the form in which they are compared, or an error if one is missing.
// declared is the Cluster that both builders were given.
func (c *Class) read(ctx context.Context, name, profile string, declared *clusterv1.Cluster) (built, error) {
	cluster := &clusterv1.Cluster{}
	if err := c.management.Client.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, cluster); err != nil {
		return nil, err
	}
	r := &reader{c, map[string]*unstructured.Unstructured{}}
	machines, err := r.controlPlane(ctx, cluster)
	if err == nil {
		err = errors.Join(r.follow(ctx, "infrastructure", cluster.Spec.InfrastructureRef), r.pools(ctx, name, declared, machines), r.machinePools(ctx, name, declared))
	}
	if err == nil {
		err = r.healthChecks(ctx, name, machines)
	}
	if err != nil {
		return nil, err
	}

	out := built{"Cluster": map[string]any{
		"labels": cluster.Labels, "annotations": cluster.Annotations, "clusterNetwork": cluster.Spec.ClusterNetwork,
	}}
	names := map[string]string{name: "CLUSTER", profile: "CLASS"}
	for role, object := range r.objects {
		out[role] = map[string]any{
			"apiVersion": object.GetAPIVersion(), "kind": object.GetKind(), "spec": object.Object["spec"],
			"labels": withoutTopologyLabels(role, object.GetLabels(), declared), "annotations": object.GetAnnotations(),
		}
		if strings.HasSuffix(role, "template") || strings.HasSuffix(role, "MachineDeployment") || strings.HasSuffix(role, "bootstrap config") {
			names[object.GetName()] = "NAME OF " + role
		}
		// Tenantry gives a MachinePool and its provider's object one name.
		if pool, _, _ := strings.Cut(role, ":"); strings.HasSuffix(role, "MachinePool") || strings.HasSuffix(role, "provider's object") {
			names[object.GetName()] = "NAME OF " + pool
		}
	}
	return normalize(out, names)
}

// controlPlane returns the labels of its Machines, under the name of their group.
func (r *reader) controlPlane(ctx context.Context, cluster *clusterv1.Cluster) (map[string]labels.Set, error) {
	const role = "control plane"
	machines := map[string]labels.Set{role: {clusterv1.ClusterNameLabel: cluster.Name, clusterv1.MachineControlPlaneLabel: ""}}
	if err := r.follow(ctx, role, cluster.Spec.ControlPlaneRef); err != nil || !r.Spec.ControlPlane.MachineInfrastructure.TemplateRef.IsDefined() {
		return machines, err
	}
	var controlPlane struct {
		Spec struct {
			MachineTemplate struct {
				Metadata          clusterv1.ObjectMeta
				InfrastructureRef corev1.ObjectReference
				Spec              struct {
					InfrastructureRef clusterv1.ContractVersionedObjectReference
				}
			}
		}
	}
	if err := convert(r.objects[role], &controlPlane); err != nil {
		return nil, err
	}
	template := controlPlane.Spec.MachineTemplate
	machines[role] = labels.Merge(template.Metadata.Labels, machines[role])
	ref := template.Spec.InfrastructureRef
	if old := template.InfrastructureRef; old.Name != "" {
		ref = clusterv1.ContractVersionedObjectReference{APIGroup: old.GroupVersionKind().Group, Kind: old.Kind, Name: old.Name}
	}
	return machines, r.follow(ctx, role+": machine template", ref)
}

func (r *reader) pools(ctx context.Context, cluster string, declared *clusterv1.Cluster, machines map[string]labels.Set) error {
	items, err := r.list(ctx, "MachineDeployment", cluster)
	if want := len(declared.Spec.Topology.Workers.MachineDeployments); err == nil && len(items) != want {
		err = fmt.Errorf("%s has %d MachineDeployments, not %d", cluster, len(items), want)
	}
	for _, item := range items {
		md := &clusterv1.MachineDeployment{}
		err = errors.Join(err, convert(&item, md))
		role := "pool " + cmp.Or(md.Labels[tenancyv1.PoolLabel], md.Labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel])
		r.objects[role+": MachineDeployment"], machines[role] = &item, md.Spec.Template.Labels
		err = errors.Join(err,
			r.follow(ctx, role+": machine template", md.Spec.Template.Spec.InfrastructureRef),
			r.follow(ctx, role+": bootstrap template", md.Spec.Template.Spec.Bootstrap.ConfigRef))
	}
	return err
}

func (r *reader) machinePools(ctx context.Context, cluster string, declared *clusterv1.Cluster) error {
	items, err := r.list(ctx, "MachinePool", cluster)
	if want := len(declared.Spec.Topology.Workers.MachinePools); err == nil && len(items) != want {
		err = fmt.Errorf("%s has %d MachinePools, not %d", cluster, len(items), want)
	}
	for _, item := range items {
		pool := &clusterv1.MachinePool{}
		err = errors.Join(err, convert(&item, pool))
		role := "pool " + cmp.Or(pool.Labels[tenancyv1.PoolLabel], pool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel])
		r.objects[role+": MachinePool"] = &item
		err = errors.Join(err,
			r.follow(ctx, role+": provider's object", pool.Spec.Template.Spec.InfrastructureRef),
			r.follow(ctx, role+": bootstrap config", pool.Spec.Template.Spec.Bootstrap.ConfigRef))
	}
	return err
}

// healthChecks names each after the groups that it selects, since a selector has only its builder's own labels.
func (r *reader) healthChecks(ctx context.Context, cluster string, machines map[string]labels.Set) error {
	items, err := r.list(ctx, "MachineHealthCheck", cluster)
	if err != nil {
		return err
	}
	for _, item := range items {
		check := &clusterv1.MachineHealthCheck{}
		if err := convert(&item, check); err != nil {
			return err
		}
		selector, err := metav1.LabelSelectorAsSelector(&check.Spec.Selector)
		if err != nil {
			return err
		}
		selected := slices.DeleteFunc(slices.Sorted(maps.Keys(machines)), func(group string) bool { return !selector.Matches(machines[group]) })
		role := strings.Join(selected, " and ") + ": health check"
		if r.objects[role] != nil {
			return fmt.Errorf("%s: there are two", role)
		}
		unstructured.RemoveNestedField(item.Object, "spec", "selector")
		unstructured.RemoveNestedField(item.Object, "metadata", "labels", clusterv1.MachineControlPlaneLabel) // Tenantry finds it by this.
		r.objects[role] = &item
	}
	return nil
}

func (r *reader) follow(ctx context.Context, role string, ref clusterv1.ContractVersionedObjectReference) (err error) {
	if r.objects[role], err = r.get(ctx, ref); err != nil {
		return fmt.Errorf("%s: %w", role, err)
	}
	return nil
}

func (c *Class) get(ctx context.Context, ref clusterv1.ContractVersionedObjectReference) (*unstructured.Unstructured, error) {
	mapping, err := c.management.Client.RESTMapper().RESTMapping(ref.GroupKind())
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(mapping.GroupVersionKind)
	return object, c.management.Client.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: ref.Name}, object)
}

func (c *Class) list(ctx context.Context, kind, cluster string) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(kind + "List"))
	err := c.management.Client.List(ctx, list, client.InNamespace(c.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster})
	return list.Items, err
}

// withoutTopologyLabels drops from a control plane's or a MachineDeployment's own labels those that the Cluster gave it.
// Tenantry puts a tenant's labels only on the Machines, through the spec, which is compared.
func withoutTopologyLabels(role string, objectLabels map[string]string, declared *clusterv1.Cluster) map[string]string {
	given := map[string]labels.Set{"control plane": declared.Spec.Topology.ControlPlane.Metadata.Labels}
	for _, md := range declared.Spec.Topology.Workers.MachineDeployments {
		given["pool "+md.Name+": MachineDeployment"] = md.Metadata.Labels
	}
	for _, pool := range declared.Spec.Topology.Workers.MachinePools {
		given["pool "+pool.Name+": MachinePool"] = pool.Metadata.Labels
	}
	maps.DeleteFunc(objectLabels, func(key, _ string) bool { return given[role].Has(key) })
	return objectLabels
}

// normalize replaces each name, wherever it stands, by what it names, and drops the builders' own labels and annotations.
func normalize(objects built, names map[string]string) (built, error) {
	data, err := json.Marshal(objects)
	if err != nil {
		return nil, err
	}
	// A longer name may start with a shorter one.
	for _, name := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		data = bytes.ReplaceAll(data, []byte(name), []byte(names[name]))
	}
	var out map[string]any
	err = kjson.Unmarshal(data, &out)
	dropOwnKeys(out)
	return out, err
}

func dropOwnKeys(tree map[string]any) {
	for key, value := range tree {
		child, _ := value.(map[string]any)
		if key != "labels" && key != "annotations" && key != "matchLabels" {
			dropOwnKeys(child)
			continue
		}
		maps.DeleteFunc(child, func(name string, _ any) bool {
			return slices.ContainsFunc(ownKeys, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		})
		if _, isList := value.([]any); len(child) == 0 && !isList {
			delete(tree, key)
		}
	}
}

func convert(from *unstructured.Unstructured, to any) error {
	data, err := from.MarshalJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
