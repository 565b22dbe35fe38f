package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	kubeversion "github.com/tenantry-io/tenantry/internal/provider/version"
)

func newAutoscalerManifest(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "manifest NAME",
		Short: "Print a cluster-autoscaler Deployment and its RBAC for one cluster",
		Long: `Print a cluster-autoscaler for one TenantCluster, to run beside it in the management cluster.

Printing it needs the role tenantry-viewer. Applying it needs a cluster administrator.
The flags are those of status.autoscaler.args now. Print and apply it again when the node limit or the version changes,
or have Tenantry run the autoscaler, with the profile's spec.autoscaler.deploy.`,
		Example:           `  tenantry autoscaler manifest shop -n team-a | kubectl apply -f -`,
		Args:              oneName,
		ValidArgsFunction: connection.completeTenants,
	}
	image := cmd.Flags().String("image", "", "the autoscaler's image; by default, the release for the cluster's Kubernetes minor")
	byShape := cmd.Flags().Bool("by-shape", false, "compare pools by the label "+v1.ShapeLabel+" alone")
	output := addOutput(cmd, formatYAML, formatJSON)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, tenant, err := connection.openTenant(cmd, args[0])
		if err != nil {
			return err
		}
		if len(tenant.Status.Autoscaler.Args) == 0 {
			return fmt.Errorf("TenantCluster %s: status.autoscaler.args is not there yet: see what it waits for with tenantry describe",
				client.ObjectKeyFromObject(tenant))
		}
		minor := kubeversion.MinorName(kubeversion.Normalize(cmp.Or(v1.Version(tenant.Status.Version), tenant.Spec.Version)))
		profile := &v1.TenantProfile{}
		if err := s.Get(cmd.Context(), client.ObjectKey{Name: tenant.Spec.Profile}, profile); err != nil {
			return fmt.Errorf("reading TenantProfile %s: %w", tenant.Spec.Profile, err)
		}
		templates, err := s.machineTemplates(profile)
		if err != nil {
			return err
		}

		warnOfPools(cmd, tenant, profile, *byShape)
		release, known := autoscaler.Image(profile.Spec.Autoscaler.Deploy, minor)
		if *image == "" && !known {
			warn(cmd, "no release of cluster-autoscaler is known for Kubernetes %s, so %s may not exist or not work: pass --image", strings.TrimPrefix(minor, "v"), release)
		}
		if *image == "" && !*byShape && autoscaler.MayLoseIgnoreLabels(minor) {
			warn(cmd, "cluster-autoscaler %s may ignore --balancing-ignore-label with Cluster API: pass --by-shape", strings.TrimPrefix(minor, "v"))
		}
		var objects []map[string]any
		for _, typed := range (autoscaler.Installation{
			Namespace:        tenant.Namespace,
			Cluster:          tenant.Name,
			Image:            cmp.Or(*image, release),
			Args:             tenant.Status.Autoscaler.Args,
			ByShape:          *byShape,
			Kubeconfig:       autoscaler.DefaultKubeconfig(),
			MachineTemplates: templates,
		}).Objects() {
			object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
			if err != nil {
				return err
			}
			delete(object, "status")
			objects = append(objects, object)
		}
		return output.objects(cmd.OutOrStdout(), objects)
	}
	return cmd
}

// warnOfPools says where the manifest will not scale or balance the cluster's pools.
func warnOfPools(cmd *cobra.Command, tenant *v1.TenantCluster, profile *v1.TenantProfile, byShape bool) {
	pools := blueprint.BalancedPools(&profile.Spec, tenant.Spec.Workers)
	if !slices.ContainsFunc(pools, func(pool v1.Pool) bool { return pool.Autoscaling != nil }) {
		warn(cmd, "no pool of %s has autoscaling, so the autoscaler will find nothing to scale", tenant.Name)
	} else if profile.Spec.Autoscaler.Deploy != nil {
		warn(cmd, "TenantProfile %s has spec.autoscaler.deploy, so Tenantry runs an autoscaler of this name itself: do not apply this one", profile.Name)
	}
	for _, obstacle := range autoscaler.Unbalanceable(pools, &profile.Spec, byShape) {
		warn(cmd, "these flags will not balance every pool: %s", obstacle)
	}
	if names := autoscaler.BalancedOnlyByShape(pools); len(names) > 0 && !byShape {
		warn(cmd, "pool %s can have a zone with no Node, which these flags will not balance with the others: pass --by-shape", strings.Join(names, ", "))
	}
}

// machineTemplates are the resources of all the profile's machine types, so that a new pool needs no new rule.
func (s *session) machineTemplates(profile *v1.TenantProfile) ([]schema.GroupResource, error) {
	var resources []schema.GroupResource
	for _, machineType := range profile.Spec.MachineTypes {
		mapping, err := s.mapper.RESTMapping(machineType.Template.GroupVersionKind().GroupKind())
		if err != nil {
			return nil, fmt.Errorf("machine type %s of TenantProfile %s: %w: install its provider", machineType.Name, profile.Name, err)
		}
		if resource := mapping.Resource.GroupResource(); !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	return resources, nil
}
