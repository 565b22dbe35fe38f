package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// rolloutStatus is how far a profile's present revision has got.
type rolloutStatus struct {
	Profile  string           `json:"profile"`
	Revision string           `json:"revision"`
	Counts   v1.ClusterCounts `json:"counts"`
	Stalled  []string         `json:"stalled,omitempty"`
	Stages   []v1.StageStatus `json:"stages,omitempty"`
	// Unapproved are the stages that wait for the revision to be approved.
	Unapproved []string   `json:"unapproved,omitempty"`
	Freeze     *v1.Freeze `json:"freeze,omitempty"`
	// HasEnded is true once every cluster is up to date or passed over.
	HasEnded bool             `json:"ended"`
	Clusters []rolloutCluster `json:"clusters"`
}

type rolloutCluster struct {
	turns.Place
	// Why says what a rolling cluster's turn waits for, or why a cluster is passed over.
	Why string `json:"why,omitempty"`
	// Stuck is true of a cluster whose turn is overdue, or that has stalled.
	Stuck bool `json:"stuck,omitempty"`

	listed listedCluster
}

// dropEstimates leaves out the times that move with the clock, which a watch would print anew at each look.
func (r rolloutStatus) dropEstimates() {
	for i, c := range r.Clusters {
		if c.WaitsFor != v1.WaitsForWindow && c.WaitsFor != v1.WaitsForFreeze {
			r.Clusters[i].NotBefore = time.Time{}
		}
	}
}

func newRollout(connection *connection) *cobra.Command {
	const example = `  tenantry rollout status
  tenantry rollout status dev --watch`
	status := &cobra.Command{
		Use:               "status [PROFILE]",
		Short:             "Show a profile's stages, who is rolling, who waits for what, and when each may start",
		Example:           example,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: connection.completeProfiles,
	}
	watch := status.Flags().BoolP("watch", "w", false, "follow the rollout until it has ended")
	output := addOutput(status, formatText, formatJSON, formatYAML)
	status.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *watch && output.format != formatText:
			return errWatchFormat
		case slices.Contains(args, ""), *watch && len(args) == 0:
			return fmt.Errorf("name one TenantProfile: %s", cmd.UseLine())
		}
		s, err := connection.open()
		if err != nil {
			return err
		}
		s.namespace = metav1.NamespaceAll
		ctx := cmd.Context()
		if len(args) == 0 {
			reports, err := readRollouts(ctx, s)
			if err != nil {
				return s.explain(err)
			}
			return output.report(cmd.OutOrStdout(), reports, func(p *page) { printRollouts(p, reports) })
		}
		if *watch {
			return s.explain(s.watch(ctx, cmd.OutOrStdout(), func(p *page) (bool, error) {
				report, err := readRolloutOf(ctx, s, args[0])
				report.dropEstimates()
				printRollout(p, report)
				return report.HasEnded, err
			}))
		}
		report, err := readRolloutOf(ctx, s, args[0])
		if err != nil {
			return s.explain(err)
		}
		return output.report(cmd.OutOrStdout(), report, func(p *page) { printRollout(p, report) })
	}
	return withSubcommands(&cobra.Command{Use: "rollout", Short: "Follow a profile's change through its clusters", Example: example}, status)
}

func readRollouts(ctx context.Context, s *session) ([]rolloutStatus, error) {
	profiles := &v1.TenantProfileList{}
	if err := s.List(ctx, profiles); err != nil {
		return nil, err
	}
	reports := make([]rolloutStatus, len(profiles.Items))
	for i := range profiles.Items {
		var err error
		if reports[i], err = readRollout(ctx, s, &profiles.Items[i]); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func readRolloutOf(ctx context.Context, s *session, name string) (rolloutStatus, error) {
	profile, err := observe.Get[v1.TenantProfile](ctx, s, "", name)
	if profile == nil {
		return rolloutStatus{}, cmp.Or(err, fmt.Errorf("there is no TenantProfile %s: check the name", name))
	}
	return readRollout(ctx, s, profile)
}

// readRollout decides as the manager would now.
func readRollout(ctx context.Context, s *session, profile *v1.TenantProfile) (rolloutStatus, error) {
	name := profile.Name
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
	report.Freeze = schedule.Freezes(profile.Spec.Rollout.Freezes).At(in.Now)
	// The manager passes over a cluster that does not report, which one look cannot tell.
	isObserved := profile.Status.ObservedGeneration == profile.Generation && profile.Status.Revision == in.Revision
	counted := ptr.Deref(profile.Status.Clusters, v1.ClusterCounts{})
	report.HasEnded = isObserved && fleet.Counts.Rolling+fleet.Counts.Waiting == 0 && counted.UpToDate+counted.PassedOver == fleet.Counts.Total
	for _, stage := range fleet.Stages {
		if stage.Clusters.UpToDate < stage.Clusters.Total && turns.AwaitsApproval(profile, stage.Name, in.Revision) {
			report.Unapproved = append(report.Unapproved, stage.Name)
		}
	}
	for _, stalled := range fleet.Stalls {
		report.Stalled = append(report.Stalled, stalled.Message)
	}
	byName := map[[2]string]*v1.TenantCluster{}
	for _, tenant := range tenants {
		byName[[2]string{tenant.Namespace, tenant.Name}] = tenant
	}
	for _, place := range fleet.Places {
		tenant := byName[[2]string{place.Namespace, place.Name}]
		cluster := rolloutCluster{Place: place, listed: listed(tenant, fleet.Stages)}
		cluster.Stuck = cluster.listed.Stuck != ""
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
