package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/describe"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

func newDescribeProfile(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile [NAME]",
		Short: "Show what a profile offers to a namespace: versions, machine types, params and overrides",
		Long: `Show what a TenantProfile offers to a namespace: versions, machine types, params and overrides.

Without NAME, this lists the profiles, unless the namespace has a TenantCluster that is called profile.`,
		Example:           `  tenantry describe profile dev -n team-a`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: connection.completeProfiles,
	}
	output := addOutput(cmd, formatText, formatJSON, formatYAML)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return describeProfiles(cmd, connection, output)
		}
		if args[0] == "" {
			return fmt.Errorf("name one TenantProfile: %s", cmd.UseLine())
		}
		s, err := connection.open()
		if err != nil {
			return err
		}
		profile, err := observe.Get[v1.TenantProfile](cmd.Context(), s, "", args[0])
		if err != nil {
			return s.explain(err)
		}
		if profile == nil {
			return fmt.Errorf("there is no TenantProfile %s: tenantry describe profile lists them", args[0])
		}
		namespaced, err := observe.Get[v1.NamespacedTenantProfile](cmd.Context(), s, s.namespace, profile.Name)
		if apierrors.IsForbidden(err) {
			warn(cmd, "you may not read NamespacedTenantProfiles in namespace %s, so a team's own limit, params and machine types are not shown: pass -n", s.namespace)
		} else if err != nil {
			return err
		}
		offer := describe.Offer(profile, s.namespace, namespaced)
		return output.report(cmd.OutOrStdout(), offer, func(p *page) { printOffer(p, offer) })
	}
	return cmd
}

func describeProfiles(cmd *cobra.Command, connection *connection, output *output) error {
	s, err := connection.open()
	if err != nil {
		return err
	}
	// Whoever may not read the namespace may still read the profiles.
	if tenant, _ := observe.Get[v1.TenantCluster](cmd.Context(), s, s.namespace, cmd.Name()); tenant != nil {
		return describeCluster(cmd, connection, output, cmd.Name())
	}
	profiles := &v1.TenantProfileList{}
	if err := s.List(cmd.Context(), profiles); err != nil {
		return s.explain(err)
	}
	offers := []describe.Profile{}
	var rows [][]any
	for i := range profiles.Items {
		offer := describe.Offer(&profiles.Items[i], s.namespace, nil)
		offers = append(offers, offer)
		rows = append(rows, []any{offer.Name, offer.Infrastructure, offer.ControlPlane.Kind, cmp.Or(offer.NamespaceSelector, "all")})
	}
	return output.report(cmd.OutOrStdout(), offers, func(p *page) {
		if len(rows) == 0 {
			p.line("No TenantProfiles found.")
		}
		p.table("PROFILE\tINFRASTRUCTURE\tCONTROL PLANE\tNAMESPACES", rows)
	})
}

func printOffer(p *page, d describe.Profile) {
	p.line("Profile:         %s, in namespace %s", d.Name, d.Namespace)
	if d.NamespaceSelector != "" {
		p.line("Namespaces:      only those with %s", d.NamespaceSelector)
	}
	p.line("Infrastructure:  %s", d.Infrastructure)
	controlPlane := d.ControlPlane.Kind
	if d.ControlPlane.MachineType != "" {
		controlPlane += ", on machine type " + d.ControlPlane.MachineType
	}
	if replicas := d.ControlPlane.InitialReplicas; replicas != nil {
		controlPlane += ", starting with " + count(*replicas, "replica")
	}
	p.line("Control plane:   %s", controlPlane)
	if d.Limits.Nodes == nil {
		p.line("Nodes:           no limit")
	} else {
		p.line("Nodes:           at most %d in a cluster, set by %s", *d.Limits.Nodes, d.Limits.Source)
	}
	if d.Limits.Surge != nil {
		p.line("Surge:           at most %d in a MachineDeployment", *d.Limits.Surge)
	}
	if hosted := d.Limits.ControlPlane; hosted != nil {
		p.line("Hosted:          at most %s, and %s for a component", count(hosted.Replicas, "replica"), resourceText(hosted.Resources))
	}
	if d.Limits.NameLength != nil {
		p.line("Name length:     at most %d characters", *d.Limits.NameLength)
	}
	if d.Limits.NamePattern != "" {
		p.line("Name pattern:    %s", d.Limits.NamePattern)
	}
	var versions []string
	for _, offer := range d.Versions {
		if offer.Deprecated {
			offer.Version += " (deprecated)"
		}
		versions = append(versions, offer.Version)
	}
	p.line("Versions:        %s", cmp.Or(strings.Join(versions, ", "), "any"))

	printMachineTypes(p, d.MachineTypes)
	p.gap()
	if len(d.Params) == 0 {
		p.line("Params: none")
	} else {
		p.line("Params:")
	}
	for _, param := range d.Params {
		printParam(p, param, d.Versions)
	}

	p.gap()
	p.line("Overrides:")
	p.line("  control plane: %s", overrideList(d.ControlPlane.AllowedOverrides))
	for _, addon := range d.Addons {
		p.line("  add-on %s: %s", addon.Name, overrideList(addon.AllowedOverrides))
	}
}

func printMachineTypes(p *page, types []describe.MachineType) {
	var rows [][]any
	for _, t := range types {
		if t.Default {
			t.Name += " (default)"
		}
		var taints []string
		for _, taint := range t.Taints {
			taints = append(taints, (&corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect}).ToString())
		}
		rows = append(rows, []any{t.Name, cmp.Or(t.Use, "Any"), resourceText(t.Capacity), labels.Set(t.Labels.Strings()), strings.Join(taints, ",")})
	}
	p.table("MACHINE TYPE\tFOR\tCAPACITY\tLABELS\tTAINTS", rows)
}

func resourceText(list corev1.ResourceList) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		entries = append(entries, string(name)+"="+new(list[name]).String())
	}
	return strings.Join(entries, ",")
}

func overrideList(allowed []v1.AllowedOverride) string {
	names := make([]string, len(allowed))
	for i, override := range allowed {
		names[i] = string(override)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
