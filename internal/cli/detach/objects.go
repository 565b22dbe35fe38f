package detach

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

func isTopologyKey(key, _ string) bool { return strings.HasPrefix(key, "topology.cluster.x-k8s.io/") }

func withoutTopology(metadata map[string]string) map[string]string {
	out := maps.Clone(metadata)
	maps.DeleteFunc(out, isTopologyKey)
	return out
}

func hasTopology(metadata map[string]string) bool {
	return len(withoutTopology(metadata)) < len(metadata)
}

// releaseObjects changes every selector before the labels that it selects by. A MachineSet that lost sight of its
// Machines would create others.
func (j *Job) releaseObjects(ctx context.Context) error {
	for _, part := range []func(context.Context, *snapshot.Observed) error{j.reselectHealthChecks, j.reselectMachines, j.removeLabels} {
		observed, err := j.read(ctx)
		if err != nil {
			return err
		}
		if err := part(ctx, observed); err != nil {
			return err
		}
	}
	if err := j.removeFinalizers(ctx); err != nil {
		return err
	}
	if err := j.removeTopologyCondition(ctx); err != nil {
		return fmt.Errorf("removing the Cluster's condition TopologyReconciled: %w", err)
	}
	return j.editCluster(ctx, func(cluster *clusterv1.Cluster) error {
		delete(cluster.Annotations, v1.DetachingAnnotation)
		return nil
	})
}

func (j *Job) reselectHealthChecks(ctx context.Context, observed *snapshot.Observed) error {
	checks, err := observe.HealthChecks(ctx, j.Client, j.Key)
	if err != nil {
		return err
	}
	for i := range checks {
		if !hasTopology(checks[i].Spec.Selector.MatchLabels) {
			continue
		}
		if err := edit(ctx, j.Client, &checks[i], func(check *clusterv1.MachineHealthCheck) error {
			selector := withoutTopology(check.Spec.Selector.MatchLabels)
			if name, ofWorkers := check.Spec.Selector.MatchLabels[clusterv1.ClusterTopologyMachineDeploymentNameLabel]; ofWorkers {
				at := slices.IndexFunc(observed.MachineDeployments, func(md clusterv1.MachineDeployment) bool {
					return md.Labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel] == name
				})
				if at < 0 {
					return nil // It selects nothing, and a shorter selector would select every machine.
				}
				selector[clusterv1.MachineDeploymentNameLabel] = observed.MachineDeployments[at].Name
			}
			selector[clusterv1.ClusterNameLabel] = j.Key.Name
			check.Spec.Selector.MatchLabels = selector
			check.Labels = withoutTopology(check.Labels)
			return nil
		}); err != nil {
			return fmt.Errorf("changing MachineHealthCheck %s: %w", checks[i].Name, err)
		}
	}
	return nil
}

func (j *Job) reselectMachines(ctx context.Context, observed *snapshot.Observed) error {
	for i := range observed.MachineDeployments {
		md := &observed.MachineDeployments[i]
		if !hasTopology(md.Spec.Selector.MatchLabels) {
			continue
		}
		selector := snapshot.Selector(j.Key.Name, md.Name)
		if err := j.await(ctx, func(now *snapshot.Observed) (string, error) {
			return lacksLabels(now, md.Spec.Selector.MatchLabels, selector), nil
		}); err != nil {
			return err
		}
		if err := edit(ctx, j.Client, md, func(md *clusterv1.MachineDeployment) error {
			md.Spec.Selector.MatchLabels = selector
			md.Spec.Template.Labels = labels.Merge(md.Spec.Template.Labels, selector)
			return nil
		}); err != nil {
			return fmt.Errorf("changing the selector of MachineDeployment %s: %w", md.Name, err)
		}
	}
	return j.awaitMachineSets(ctx, "selector", func(set *clusterv1.MachineSet) map[string]string { return set.Spec.Selector.MatchLabels })
}

// lacksLabels names a MachineSet or a Machine that the old selector selects, and the new one would not.
func lacksLabels(observed *snapshot.Observed, old, selector labels.Set) string {
	var objects []metav1.ObjectMeta
	for _, set := range observed.MachineSets {
		objects = append(objects, set.ObjectMeta)
	}
	for _, machine := range observed.Machines {
		objects = append(objects, machine.ObjectMeta)
	}
	for _, object := range objects {
		if has := labels.Set(object.Labels); old.AsSelector().Matches(has) && !selector.AsSelector().Matches(has) {
			return fmt.Sprintf("%s to have the labels %s", object.Name, selector)
		}
	}
	return ""
}

// awaitMachineSets waits until Cluster API has carried a change of the MachineDeployments to their MachineSets.
func (j *Job) awaitMachineSets(ctx context.Context, what string, of func(*clusterv1.MachineSet) map[string]string) error {
	return j.await(ctx, func(observed *snapshot.Observed) (string, error) {
		for i := range observed.MachineSets {
			if set := &observed.MachineSets[i]; set.DeletionTimestamp == nil && hasTopology(of(set)) {
				return fmt.Sprintf("Cluster API to update the %s of MachineSet %s", what, set.Name), nil
			}
		}
		return "", nil
	})
}

func (j *Job) removeLabels(ctx context.Context, observed *snapshot.Observed) error {
	objects := slices.Collect(maps.Values(observed.Raw))
	referenced := []snapshot.Key{snapshot.KeyOfRef(observed.Cluster.Spec.InfrastructureRef)}
	for _, pool := range observed.MachinePools {
		if hasTopology(pool.Labels) {
			spec := snapshot.SpecOf(&pool.Spec.Template.Spec)
			referenced = append(referenced, spec.Machine, spec.Bootstrap)
		}
	}
	// These come first: a second run finds them by their MachinePool's labels.
	for _, key := range referenced {
		object, err := j.referenced(ctx, key)
		if err != nil {
			return err
		}
		objects = slices.Insert(objects, 0, object)
	}
	for _, object := range objects {
		if err := edit(ctx, j.Client, object, func(object *unstructured.Unstructured) error {
			for _, path := range [][]string{{"metadata"}, {"spec", "template", "metadata"}, {"spec", "machineTemplate", "metadata"}} {
				value, _, _ := unstructured.NestedFieldNoCopy(object.Object, append(path, "labels")...)
				entries, _ := value.(map[string]any)
				maps.DeleteFunc(entries, func(key string, _ any) bool { return isTopologyKey(key, "") })
			}
			return nil
		}); err != nil {
			return fmt.Errorf("changing the labels of %s: %w", snapshot.KeyOf(object), err)
		}
	}
	return j.awaitMachineSets(ctx, "labels", func(set *clusterv1.MachineSet) map[string]string { return set.Labels })
}
