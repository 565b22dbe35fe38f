package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// rolloutStatus is how far a profile's present revision has got.
type rolloutStatus struct {
	Profile  string           `json:"profile"`
	Revision string           `json:"revision"`
	Counts   v1.ClusterCounts `json:"counts"`
	Stalled  []string         `json:"stalled,omitempty"`
	Stages   []v1.StageStatus `json:"stages,omitempty"`
	Clusters []rolloutCluster `json:"clusters"`
}

type rolloutCluster struct {
	turns.Place
	// Why says what a rolling cluster's turn waits for, or why a cluster is passed over.
	Why string `json:"why,omitempty"`
}

func newRollout(connection *connection) *cobra.Command {
	const example = "  tenantry rollout status dev"
	status := &cobra.Command{
		Use:     "status PROFILE",
		Short:   "Show a profile's stages, who is rolling, who waits for what, and when each may start",
		Example: example,
		Args:    cobra.ExactArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return connection.completeNames(cmd, &v1.TenantProfileList{})
		},
	}
	output := addOutput(status, formatText, formatJSON, formatYAML)
	status.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := connection.open()
		if err != nil {
			return err
		}
		report, err := readRollout(cmd.Context(), s, args[0])
		if err != nil {
			return s.explain(err)
		}
		return output.report(cmd.OutOrStdout(), report, func(p *page) { printRollout(p, report) })
	}
	return withSubcommands(&cobra.Command{Use: "rollout", Short: "Follow a profile's change through its clusters", Example: example}, status)
}

// readRollout decides as the manager would now.
func readRollout(ctx context.Context, s *session, name string) (rolloutStatus, error) {
	profile, err := observe.Get[v1.TenantProfile](ctx, s, "", name)
	if profile == nil {
		return rolloutStatus{}, cmp.Or(err, fmt.Errorf("there is no TenantProfile %s: check the name", name))
	}
	tenants, err := observe.Tenants(ctx, s, name, "")
	if err != nil {
		return rolloutStatus{}, err
	}
	in, err := pipeline.ReadFleet(ctx, s, profile, tenants)
	if err != nil {
		return rolloutStatus{}, err
	}
	in.Revision = revisions.Of(profile).Name
	in.Unresponsive = &turns.UnresponsiveClusters{}
	in.Now = time.Now().Truncate(time.Second)
	if revisions.PinsSources(profile) {
		in.Revision = profile.Status.Revision
	}
	fleet := turns.Grant(in)

	report := rolloutStatus{Profile: name, Revision: in.Revision, Counts: fleet.Counts, Stages: fleet.Stages, Clusters: []rolloutCluster{}}
	for _, stalled := range fleet.Stalls {
		report.Stalled = append(report.Stalled, stalled.Message)
	}
	byName := map[[2]string]*v1.TenantCluster{}
	for _, tenant := range tenants {
		byName[[2]string{tenant.Namespace, tenant.Name}] = tenant
	}
	for _, place := range fleet.Places {
		cluster := rolloutCluster{Place: place}
		tenant := byName[[2]string{place.Namespace, place.Name}]
		if slices.Contains(fleet.Overdue, place.Namespace+"/"+place.Name) {
			cluster.Why = "it has kept its stage waiting for 14 days"
		} else if place.State == v1.RolloutPassedOver {
			cluster.Why = conditionOf(tenant, v1.ProfileUpToDateCondition).Message
		} else if place.State != v1.RolloutWaiting {
			cluster.Why = turns.Cause(tenant)
		}
		report.Clusters = append(report.Clusters, cluster)
	}
	return report, nil
}

func printRollout(p *page, r rolloutStatus) {
	p.line("Profile:   %s (revision %s)", r.Profile, r.Revision)
	p.line("Clusters:  %d of %d up to date, %d rolling, %d waiting, %d passed over", r.Counts.UpToDate, r.Counts.Total, r.Counts.Rolling, r.Counts.Waiting, r.Counts.PassedOver)
	for _, message := range r.Stalled {
		p.line("%s   %s", p.bad("Stalled:"), message)
	}
	var stages, clusters [][]any
	for _, s := range r.Stages {
		stages = append(stages, []any{s.Name, s.State, fmt.Sprintf("%d/%d", s.Clusters.UpToDate, s.Clusters.Total), timeText(s.SoakEndTime.Time)})
	}
	for _, c := range r.Clusters {
		clusters = append(clusters, []any{c.Namespace + "/" + c.Name, c.Stage, cmp.Or(c.State, "NotHeardFrom"), c.WaitsFor, timeText(c.NotBefore), c.Why})
	}
	p.table("STAGE\tSTATE\tUP-TO-DATE\tSOAK ENDS", stages)
	p.table("CLUSTER\tSTAGE\tSTATE\tWAITS FOR\tNOT BEFORE\tWHY", clusters)
}
