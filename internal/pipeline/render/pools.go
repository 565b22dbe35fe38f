package render

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Domains are a pool's failure domains, or the one empty name if it has none. Each has a MachineDeployment.
func Domains(pool *v1.Pool) []string {
	if len(pool.FailureDomains) == 0 {
		return []string{""}
	}
	return pool.FailureDomains
}

func (r *renderer) pools() error {
	r.desired.Upgrading = r.waitingPools()
	for _, pool := range r.bp.Pools {
		for i := range Domains(&pool.Pool) {
			if err := r.machineDeployment(pool, i); err != nil {
				return fmt.Errorf("pool %s: %w", pool.Name, err)
			}
		}
		if err := r.healthCheck(pool); err != nil {
			return err
		}
	}
	return nil
}

func (r *renderer) machineDeployment(pool blueprint.Pool, index int) error {
	clusterName, domains := r.bp.Tenant.Name, Domains(&pool.Pool)
	mdName := MachineDeploymentName(clusterName, pool.Name, domains[index])
	machine, err := r.machineSpec(pool, mdName, domains[index])
	if err != nil {
		return err
	}
	machine.ClusterName, machine.FailureDomain = clusterName, domains[index]
	machine.Deletion.NodeDrainTimeoutSeconds = pool.Deletion.NodeDrainTimeoutSeconds

	// The selector is atomic, and Cluster API's defaulter adds the cluster's name to it: declare all of it.
	selector := map[string]string{clusterv1.ClusterNameLabel: clusterName, clusterv1.MachineDeploymentNameLabel: mdName}
	poolLabel := map[string]string{v1.PoolLabel: pool.Name}
	shape := map[string]string{v1.ShapeLabel: autoscaler.Shape(pool.MachineType, pool.Labels, pool.Taints)}
	md := &clusterv1.MachineDeployment{
		ObjectMeta: metav1.ObjectMeta{Name: mdName, Labels: poolLabel},
		Spec: clusterv1.MachineDeploymentSpec{
			ClusterName: clusterName,
			Selector:    metav1.LabelSelector{MatchLabels: selector},
			Template: clusterv1.MachineTemplateSpec{
				ObjectMeta: clusterv1.ObjectMeta{Labels: merged(bootstrap.InPlaceLabels(pool.Labels), shape, poolLabel, r.machineLabels(), selector)},
				Spec:       machine,
			},
		},
	}
	if pool.Rollout != (v1.PoolRollout{}) {
		md.Spec.Rollout.Strategy = clusterv1.MachineDeploymentRolloutStrategy{
			Type:          clusterv1.RollingUpdateMachineDeploymentStrategyType,
			RollingUpdate: clusterv1.MachineDeploymentRolloutStrategyRollingUpdate{MaxSurge: pool.Rollout.MaxSurge, MaxUnavailable: pool.Rollout.MaxUnavailable},
		}
	}
	if pool.Replicas != nil {
		md.Spec.Replicas = new(limits.Share(*pool.Replicas, index, len(domains)))
	}
	if bounds := pool.Autoscaling; bounds != nil {
		md.Annotations = merged(autoscaler.FromZeroAnnotations(pool.Type.Capacity, merged(pool.Labels.Strings(), shape), pool.Taints), map[string]string{
			clusterv1.AutoscalerMinSizeAnnotation: fmt.Sprint(limits.Share(bounds.Min, index, len(domains))),
			clusterv1.AutoscalerMaxSizeAnnotation: fmt.Sprint(limits.Share(bounds.Max, index, len(domains))),
		})
	}
	return r.addTyped(RolePool, clusterv1.GroupVersion.WithKind(limits.KindMachineDeployment), md, TemplatesOf(&machine)...)
}

// machineSpec adds a MachineDeployment's templates, and returns the part of its spec that replaces machines.
func (r *renderer) machineSpec(pool blueprint.Pool, mdName, domain string) (clusterv1.MachineSpec, error) {
	live := r.observed.MachineDeployment(mdName)
	if live != nil && slices.Contains(r.desired.Upgrading, pool.Name) && version.Compare(live.Spec.Template.Spec.Version, string(pool.Version)) < 0 {
		// The pool keeps its templates with its version, so that it takes the new ones in a single rollout.
		has := live.Spec.Template.Spec
		kept := clusterv1.MachineSpec{Version: has.Version, InfrastructureRef: has.InfrastructureRef, Bootstrap: clusterv1.Bootstrap{ConfigRef: has.Bootstrap.ConfigRef}}
		// They are still repaired, if the blueprint can still produce them.
		templates, _ := r.poolTemplates(pool, mdName, domain, has.Version)
		for _, template := range templates {
			if slices.Contains(TemplatesOf(&kept), snapshot.KeyOf(template)) {
				r.add(RoleTemplate, template)
			}
		}
		return kept, nil
	}

	templates, err := r.poolTemplates(pool, mdName, domain, string(pool.Version))
	if err != nil {
		return clusterv1.MachineSpec{}, err
	}
	machines, config := templates[0], templates[1]
	r.add(RoleTemplate, machines)
	r.add(RoleTemplate, config)
	return clusterv1.MachineSpec{
		Version:           string(pool.Version),
		InfrastructureRef: refTo(machines.GroupVersionKind(), machines.GetName()),
		Bootstrap:         clusterv1.Bootstrap{ConfigRef: refTo(config.GroupVersionKind(), config.GetName())},
	}, nil
}

// poolTemplates returns the machine template and the bootstrap template, at a version.
func (r *renderer) poolTemplates(pool blueprint.Pool, mdName, domain, at string) ([]*unstructured.Unstructured, error) {
	values := r.bp.Values
	if at != r.bp.Version {
		values, _ = r.bp.ValuesAt(at) // A param that is missing there fails below, if a template uses it.
	}
	values = blueprint.ForPool(values, pool.Name, domain)
	machines, err := machineTemplate(pool.Type, mdName, values)
	if err != nil {
		return nil, err
	}
	template := r.bp.Profile.Bootstrap.Template
	spec, err := blueprint.ExpandSpec(template, values)
	if err == nil {
		spec, err = bootstrap.Spec(template.GroupVersionKind().GroupKind(), spec, pool.Labels, pool.Taints)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", template.Kind, err)
	}
	config, err := hashedTemplate(template, mdName, spec, values)
	if err != nil {
		return nil, err
	}
	return []*unstructured.Unstructured{machines, config}, nil
}

// TemplatesOf are the templates that a machine spec refers to.
func TemplatesOf(machine *clusterv1.MachineSpec) []snapshot.Key {
	return []snapshot.Key{snapshot.KeyOfRef(machine.InfrastructureRef), snapshot.KeyOfRef(machine.Bootstrap.ConfigRef)}
}

func (r *renderer) healthCheck(pool blueprint.Pool) error {
	check, clusterName := r.bp.Profile.HealthCheck, r.bp.Tenant.Name
	if check == nil {
		return nil
	}
	return r.addTyped(RoleHealthCheck, clusterv1.GroupVersion.WithKind("MachineHealthCheck"), &clusterv1.MachineHealthCheck{
		ObjectMeta: metav1.ObjectMeta{Name: name(clusterName, pool.Name), Labels: map[string]string{v1.PoolLabel: pool.Name}},
		Spec: clusterv1.MachineHealthCheckSpec{
			ClusterName: clusterName,
			Selector:    metav1.LabelSelector{MatchLabels: map[string]string{clusterv1.ClusterNameLabel: clusterName, v1.PoolLabel: pool.Name}},
			Checks:      check.Checks,
			Remediation: check.Remediation,
		},
	})
}
