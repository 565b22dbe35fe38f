package clusterclass

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// converter is the state of one class's conversion.
type converter struct {
	Class
	Report
	profile *v1.TenantProfile
	// literals put back the text that would be taken for placeholders.
	literals []v1.PatchDefinition
	// fixed are the fields of the control plane's spec that the topology controller lets no patch change.
	fixed []fixedField
}

// Profile converts a class. The profile is complete but for what the report names.
func Profile(ctx context.Context, class Class) (*v1.TenantProfile, Report) {
	c := convert(class, ProfileName(class.Name))
	if c.profile.Name != class.Name {
		c.warn(field.NewPath("metadata", "name"), "a profile cannot have this name: it is called %s", c.profile.Name)
	}
	return c.shared(ctx)
}

// FleetProfile converts a class for its running clusters. What only a pool can say is left to each TenantCluster.
func FleetProfile(ctx context.Context, class Class, name string) (*v1.TenantProfile, Report) {
	class.ClusterClass = class.DeepCopy()
	for i := range class.Spec.Workers.MachinePools {
		moveMachinePoolOverrides(nil, &class.Spec.Workers.MachinePools[i])
	}
	for i := range class.Spec.Workers.MachineDeployments {
		moveToPools(&class.Spec.Workers.MachineDeployments[i], nil)
	}
	return convert(class, name).shared(ctx)
}

// shared completes a profile that several clusters use.
func (c *converter) shared(ctx context.Context) (*v1.TenantProfile, Report) {
	addNetworkParam(&c.profile.Spec)
	allowClusterMetadata(c.profile, c.Clusters)
	names := sets.New[string]()
	for _, cluster := range c.Clusters {
		if names.Has(cluster.Name) {
			c.profile.Spec.ClusterNames = v1.ClusterNamesPerNamespace
		}
		names.Insert(cluster.Name)
	}
	c.verifyProfile(ctx, c.profile)
	return c.profile, c.Report
}

func convert(class Class, name string) *converter {
	c := &converter{Class: class, profile: &v1.TenantProfile{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: "TenantProfile"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}}
	for _, version := range class.Spec.KubernetesVersions {
		c.profile.Spec.Versions = append(c.profile.Spec.Versions, v1.ProfileVersion{Version: v1.Version(version)})
	}
	c.profile.Spec.AvailabilityGates = class.Spec.AvailabilityGates
	c.params()
	infrastructure := c.infrastructure()
	c.workers()
	c.controlPlane()
	c.patches()
	if len(c.profile.Spec.Patches) == 0 {
		// Otherwise a patch may replace the empty values, and what is left of them is removed when the object is built.
		c.profile.Spec.Infrastructure.Template.Spec.Raw = toJSON(blueprint.WithoutEmptyEndpoint(infrastructure))
	}

	if class.Spec.Upgrade.External.GenerateUpgradePlanExtension != "" {
		c.differ(specPath.Child("upgrade", "external"), "Tenantry calls no Runtime Extension: list the versions to upgrade through in the profile's spec.versions")
	}
	return c
}

// infrastructure returns the template's spec.
func (c *converter) infrastructure() map[string]any {
	class := c.Spec.Infrastructure
	path := specPath.Child("infrastructure")
	c.naming(path, class.Naming.Template)
	template, spec := c.objectTemplate(path, class.TemplateRef)
	template.Spec = c.templateSpec(spec, objectSpecPointer, v1.PatchTargetInfrastructure)
	c.profile.Spec.Infrastructure.Template = template
	return spec
}

func (c *converter) naming(path *field.Path, template string) {
	if template != "" {
		c.warn(path.Child("naming"), "it is left out: Tenantry chooses the names of what it builds")
	}
}
