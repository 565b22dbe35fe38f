package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// listedCluster is one line of tenantry list.
type listedCluster struct {
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Profile   string          `json:"profile"`
	Version   string          `json:"version"`
	Ready     bool            `json:"ready"`
	Reason    string          `json:"reason,omitempty"`
	Nodes     *v1.NodesStatus `json:"nodes,omitempty"`
	Stage     string          `json:"stage,omitempty"`
	Rollout   v1.RolloutState `json:"rollout,omitempty"`
	// Stuck says why a cluster is stalled or its turn is overdue. Since is when one that is not ready last was.
	Stuck string    `json:"stuck,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Next is the change that it waits for. AfterStage names the earlier stage that this waits for.
	Next        v1.NextChange         `json:"next,omitzero"`
	AfterStage  string                `json:"afterStage,omitempty"`
	Hibernation *v1.HibernationStatus `json:"hibernation,omitempty"`
}

// listing is what one page shows.
type listing struct {
	clusters []listedCluster
	quotas   []v1.TenantQuota
}

func newList(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List clusters: which are stuck and since when, and what comes next",
		Example: `  tenantry list -n team-a
  tenantry list -A -l tier=gold -w`,
		Args: cobra.NoArgs,
	}
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "list the clusters of every namespace")
	selected := cmd.Flags().StringP("selector", "l", "", "list the TenantClusters that have these labels")
	watch := cmd.Flags().BoolP("watch", "w", false, "keep the list current")
	output := addOutput(cmd, formatText, formatWide, formatJSON, formatYAML)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		selector, err := labels.Parse(*selected)
		if err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
		isWide := output.format == formatWide
		if *watch && output.format != formatText && !isWide {
			return errWatchFormat
		}
		s, err := connection.open()
		if err != nil {
			return err
		}
		if *everywhere {
			s.namespace = metav1.NamespaceAll
		}
		if *watch {
			return s.explain(s.watch(cmd.Context(), cmd.OutOrStdout(), func(p *page) (bool, error) {
				l, err := readListing(cmd.Context(), s, selector)
				printList(p, l, isWide)
				return false, err
			}))
		}
		l, err := readListing(cmd.Context(), s, selector)
		if err != nil {
			return s.explain(err)
		}
		return output.report(cmd.OutOrStdout(), l.clusters, func(p *page) { printList(p, l, isWide) })
	}
	return cmd
}

func readListing(ctx context.Context, s *session, selector labels.Selector) (listing, error) {
	tenants, err := observe.ListTenants(ctx, s, client.InNamespace(s.namespace), client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return listing{}, err
	}
	profiles := &v1.TenantProfileList{}
	if slices.ContainsFunc(tenants, func(t *v1.TenantCluster) bool { return t.Status.NextChange.WaitsFor != "" }) {
		if err := s.List(ctx, profiles); err != nil {
			return listing{}, err
		}
	}
	stages := map[string][]v1.StageStatus{}
	for _, profile := range profiles.Items {
		stages[profile.Name] = profile.Status.Stages
	}
	l := listing{clusters: make([]listedCluster, len(tenants))}
	for i, tenant := range tenants {
		l.clusters[i] = listed(tenant, stages[tenant.Spec.Profile])
	}
	slices.SortFunc(l.clusters, func(a, b listedCluster) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})

	quotas, err := observe.ListQuotas(ctx, tenantReader{s}, s.namespace)
	l.quotas = slices.DeleteFunc(quotas, func(quota v1.TenantQuota) bool {
		return fullness(quota) < nearlyFull || !slices.ContainsFunc(tenants, func(t *v1.TenantCluster) bool { return t.Namespace == quota.Namespace })
	})
	return l, err
}

// nearlyFull is also the threshold of the alert TenantQuotaNearlyFull.
const nearlyFull = 0.9

// fullness is the largest share that is used of any bound. A bound of zero forbids, and so is never full.
func fullness(quota v1.TenantQuota) (share float64) {
	for name, hard := range quota.Status.Hard {
		if used := quota.Status.Used[name]; !hard.IsZero() {
			share = max(share, used.AsApproximateFloat64()/hard.AsApproximateFloat64())
		}
	}
	return share
}

func listed(tenant *v1.TenantCluster, stages []v1.StageStatus) listedCluster {
	status := &tenant.Status
	c := listedCluster{
		Namespace: tenant.Namespace, Name: tenant.Name, Profile: tenant.Spec.Profile, Version: cmp.Or(status.Version, string(tenant.Spec.Version)),
		Nodes: status.Nodes, Stage: status.Rollout.Stage, Rollout: status.Rollout.State, Next: status.NextChange, Hibernation: status.Hibernation,
	}
	if c.Rollout == v1.RolloutUpToDate && c.Next.WaitsFor == v1.WaitsForApproval {
		c.Rollout = v1.RolloutWaiting // It has only the newest revision that its stage allows. Its profile counts it as waiting too.
	}
	switch ready := conditionOf(tenant, v1.ReadyCondition); {
	case ready.ObservedGeneration != tenant.Generation:
		c.Reason = "NotObserved"
	case ready.Status == metav1.ConditionTrue:
		c.Ready = true
		if ready.Reason == v1.ReasonHibernated {
			c.Reason = ready.Reason
		}
	default:
		c.Reason = ready.Reason
		c.Since = ready.LastTransitionTime.UTC()
	}
	if status.Rollout.Overdue || meta.IsStatusConditionTrue(status.Conditions, v1.StalledCondition) {
		c.Stuck = turns.Cause(tenant)
	}
	if i := slices.IndexFunc(stages, func(s v1.StageStatus) bool { return s.State != v1.StageDone }); i >= 0 && c.Next.WaitsFor != "" {
		if slices.ContainsFunc(stages[i+1:], func(s v1.StageStatus) bool { return s.Name == c.Stage }) {
			c.AfterStage = stages[i].Name
		}
	}
	return c
}

// conditionOf is the zero condition if the cluster has none of that type.
func conditionOf(tenant *v1.TenantCluster, conditionType string) metav1.Condition {
	if c := meta.FindStatusCondition(tenant.Status.Conditions, conditionType); c != nil {
		return *c
	}
	return metav1.Condition{}
}
