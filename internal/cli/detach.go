package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/internal/cli/detach"
	"github.com/tenantry-io/tenantry/internal/cli/importer"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// detacher is one run of tenantry detach.
type detacher struct {
	*writeFlags
	backupDir string
	client    client.Client
	webhook   *detach.Webhook
	fleet     *importer.Fleet
}

func newDetach(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "detach {NAME... | -n NAMESPACE | -A | -l SELECTOR}",
		Short: "Take Clusters out of their ClusterClass, and keep their machines",
		Long: `Take Clusters out of their ClusterClass, so that their TenantClusters adopt them.

It pauses each Cluster and removes spec.topology in place. For that one write it narrows Cluster API's webhook, and so needs
a cluster administrator. It refuses a cluster that could not be adopted afterwards, shows its steps, and asks first.
If it is interrupted, run it again.`,
		Example: `  tenantry detach -A --dry-run
  tenantry detach shop -n team-a`,
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return connection.completeNames(cmd, &clusterv1.ClusterList{})
		},
	}
	selection := addSelection(cmd, connection)
	d := &detacher{writeFlags: addWriteFlags(cmd, "detach a cluster even if it could not be adopted afterwards")}
	cmd.Flags().StringVar(&d.backupDir, "backup-dir", "", "folder that gets a copy of each Cluster first")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := selection.check(args, ""); err != nil {
			return err
		}
		s, err := connection.open()
		if err != nil {
			return err
		}
		keys, err := selection.clusters(cmd.Context(), s, args, detach.HasWork)
		if err != nil {
			return err
		}
		if d.client, err = s.writer(); err != nil {
			return err
		}
		if d.webhook, err = detach.FindWebhook(cmd.Context(), d.client); err != nil {
			return err
		}
		// It is first, since what a killed run has left counts toward the conditions that a webhook may have.
		if !d.dryRun {
			if err := d.webhook.Restore(cmd.Context()); err != nil {
				return err
			}
		}
		d.fleet = &importer.Fleet{Reader: s, SharesProfiles: len(args) != 1}
		if len(args) == 1 {
			return d.detachOne(cmd, keys[0])
		}
		return d.detachAll(cmd, keys)
	}
	return cmd
}

func (d *detacher) plan(ctx context.Context, key client.ObjectKey) (detach.Plan, error) {
	plan, err := d.jobFor(d.client, key).Detach(ctx, d.webhook, d.fleet)
	if d.backupDir != "" && len(plan.Steps) > 0 {
		backUp := detach.Step{Description: "Copy the Cluster to a file in " + d.backupDir, Run: func(ctx context.Context) error { return d.backUp(ctx, key) }}
		plan.Steps = append([]detach.Step{backUp}, plan.Steps...)
	}
	return plan, err
}

// backUp keeps the copy that an interrupted run has made.
func (d *detacher) backUp(ctx context.Context, key client.ObjectKey) error {
	cluster, err := observe.Object(ctx, d.client, clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind), key.Namespace, key.Name)
	if cluster == nil {
		return err
	}
	file := filepath.Join(d.backupDir, fmt.Sprintf("cluster-%s-%s.yaml", key.Name, cluster.GetUID()))
	if _, err := os.Stat(file); err == nil {
		return nil
	}
	cluster.SetManagedFields(nil)
	text, err := yaml.Marshal(cluster.Object)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

func (d *detacher) detachOne(cmd *cobra.Command, key client.ObjectKey) error {
	plan, err := d.plan(cmd.Context(), key)
	if err != nil {
		return err
	}
	if len(plan.Steps) == 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "Cluster %s belongs to no ClusterClass.\n", key)
		return nil
	}
	hasRun, err := d.runOne(cmd, fmt.Sprintf("To take Cluster %s out of its ClusterClass:", key), key, plan)
	if hasRun {
		fmt.Fprintf(cmd.OutOrStdout(), "Cluster %s belongs to no ClusterClass now.\n", key)
	}
	return err
}

func (d *detacher) detachAll(cmd *cobra.Command, keys []client.ObjectKey) error {
	plans := make([]detach.Plan, len(keys))
	failures := forEach(cmd, keys, "checked", func(i int) (err error) {
		plans[i], err = d.plan(cmd.Context(), keys[i])
		return err
	})
	var ready []int
	var longest detach.Plan
	var all warnings
	for i, plan := range plans {
		if failures[i] != nil || len(plan.Steps) == 0 {
			continue
		}
		ready = append(ready, i)
		all.add(keys[i], plan.Warnings)
		if len(plan.Steps) > len(longest.Steps) {
			longest = plan
		}
	}
	all.print(cmd)
	if len(ready) > 0 {
		printSteps(cmd, fmt.Sprintf("To take each of %s out of its ClusterClass:", count(len(ready), "Cluster")), longest)
	}

	outcome := "would be detached"
	detached := len(ready)
	if !d.dryRun && len(ready) > 0 {
		if err := d.confirm(cmd, "the number of Clusters", strconv.Itoa(len(ready))); err != nil {
			return err
		}
		readyKeys := make([]client.ObjectKey, len(ready))
		for i, at := range ready {
			readyKeys[i] = keys[at]
		}
		for i, err := range forEach(cmd, readyKeys, "detached", func(i int) error { return plans[ready[i]].Run(cmd.Context(), func(int) {}) }) {
			failures[ready[i]] = err
			if err != nil {
				detached--
			}
		}
	}
	if !d.dryRun {
		outcome = "detached"
	}

	p := &page{palette: paletteFor(cmd.OutOrStdout())}
	failed := tableOfFailures(p, keys, failures)
	p.line("%d of %s %s.", detached, count(len(keys), "Cluster"), outcome)
	_, err := cmd.OutOrStdout().Write(p.Bytes())
	if failed > 0 {
		return errors.Join(err, fmt.Errorf("%s cannot be detached as things stand", count(failed, "Cluster")))
	}
	return err
}
