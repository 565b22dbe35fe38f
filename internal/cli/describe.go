package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/cli/describe"
	"github.com/tenantry-io/tenantry/internal/pipeline"
)

func newDescribe(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe NAME",
		Short: "Show one cluster's limit and quota, its pools, who owns each count, and what blocks it",
		Example: `  tenantry describe shop -n team-a
  tenantry describe profile dev -n team-a`,
		Args:              oneName,
		ValidArgsFunction: connection.completeTenants,
	}
	output := addOutput(cmd, formatText, formatJSON, formatYAML)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return describeCluster(cmd, connection, output, args[0])
	}
	cmd.AddCommand(newDescribeProfile(connection))
	return cmd
}

func describeCluster(cmd *cobra.Command, connection *connection, output *output, name string) error {
	s, tenant, err := connection.openTenant(cmd, name)
	if err != nil {
		return err
	}
	f, err := pipeline.Observe(cmd.Context(), tenantReader{s}, tenant, time.Now())
	if err != nil {
		return err
	}
	description := describe.Cluster(f.Inputs, f.Observed)
	// No shipped role may read Deployments. Such a user misses only the check of the autoscaler's flags.
	deployment := &appsv1.Deployment{}
	if err := s.Get(cmd.Context(), client.ObjectKey{Namespace: tenant.Namespace, Name: autoscaler.Name(tenant.Name)}, deployment); err == nil {
		description.AddAutoscaler(deployment)
	} else if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		description.AddMissingAutoscaler(tenant)
	} else {
		return fmt.Errorf("reading Deployment %s: %w", autoscaler.Name(tenant.Name), err)
	}
	return output.report(cmd.OutOrStdout(), description, func(p *page) { printDescription(p, description) })
}

func printDescription(p *page, d describe.Description) {
	ready := p.bad("no")
	if d.Ready {
		ready = p.good("yes")
	}
	p.line("Cluster:   %s/%s", d.Namespace, d.Name)
	p.line("Profile:   %s (revision %s)", d.Profile, cmp.Or(d.Revision, "not chosen yet"))
	p.line("Version:   %s", d.Version)
	p.line("Endpoint:  %s", cmp.Or(d.Endpoint, "none yet"))
	p.line("Ready:     %s", ready)
	if h := d.Hibernation; h != nil {
		state := "no"
		if h.Asleep {
			state = "yes"
		}
		if !h.Until.IsZero() {
			state += ", until " + timeText(h.Until.Time)
		}
		p.line("Asleep:    %s", state)
	}
	if d.Limit == nil {
		p.line("Nodes:     %d desired, with no limit", d.Desired)
	} else {
		p.paragraph("Nodes:    ", fmt.Sprintf("%d desired of the %d that %s allows; room for %d", d.Desired, d.Limit.Nodes, d.Limit.Source, d.Limit.Room))
	}
	for _, quota := range d.Quotas {
		p.paragraph("Quota:    ", fmt.Sprintf("%s (TenantQuota %s, for the whole namespace)", quota.Summary, quota.Name))
	}

	var rows [][]any
	for _, c := range d.Counts {
		owner := string(c.Owner)
		if c.Bounds != nil {
			owner += fmt.Sprintf(" (%d to %d)", c.Bounds.Min, c.Bounds.Max)
		}
		if !c.Counted {
			owner += ", outside the limit"
		}
		var upToDate string
		if c.UpToDate != nil {
			upToDate = fmt.Sprint(*c.UpToDate)
		}
		rows = append(rows, []any{c.Pool, c.Kind + "/" + c.Name, c.Version, c.Desired, c.Ready, upToDate, owner})
		if row := &rows[len(rows)-1]; p.isNarrow() {
			*row = append([]any{cmp.Or(c.Pool, c.Kind)}, (*row)[2:]...)
		}
	}
	header := "POOL\tOBJECT\tVERSION\tDESIRED\tREADY\tUP-TO-DATE\tCOUNT OWNED BY"
	if p.isNarrow() {
		header = strings.Replace(header, "OBJECT\t", "", 1)
	}
	p.table(header, rows)

	p.gap()
	if len(d.Problems) == 0 {
		p.line("Nothing blocks it.")
	}
	for _, problem := range d.Problems {
		p.paragraph(p.notice(fmt.Sprintf("%s=%s (%s):", problem.Condition, problem.Status, problem.Reason)), problem.Message)
	}
}
