package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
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
}

func newList(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List clusters with their version, health, nodes and place in the rollout",
		Example: `  tenantry list -n team-a
  tenantry list -A`,
		Args: cobra.NoArgs,
	}
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "list the clusters of every namespace")
	output := addOutput(cmd, formatText, formatJSON, formatYAML)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := connection.open()
		if err != nil {
			return err
		}
		if *everywhere {
			s.namespace = metav1.NamespaceAll
		}
		tenants, err := observe.ListTenants(cmd.Context(), s, client.InNamespace(s.namespace))
		if err != nil {
			return s.explain(err)
		}
		clusters := make([]listedCluster, len(tenants))
		for i, tenant := range tenants {
			clusters[i] = listed(tenant)
		}
		return output.report(cmd.OutOrStdout(), clusters, func(p *page) { printList(p, clusters) })
	}
	return cmd
}

func listed(tenant *v1.TenantCluster) listedCluster {
	c := listedCluster{
		Namespace: tenant.Namespace, Name: tenant.Name, Profile: tenant.Spec.Profile, Version: cmp.Or(tenant.Status.Version, string(tenant.Spec.Version)),
		Nodes: tenant.Status.Nodes, Stage: tenant.Status.Rollout.Stage, Rollout: tenant.Status.Rollout.State,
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

func printList(p *page, clusters []listedCluster) {
	if len(clusters) == 0 {
		p.line("No TenantClusters found.")
	}
	var rows [][]any
	for _, c := range clusters {
		ready := "yes"
		nodes := ""
		if !c.Ready {
			ready = "no"
		}
		if c.Reason != "" {
			ready += ": " + c.Reason
		}
		if c.Nodes != nil {
			nodes = fmt.Sprintf("%d/%d", c.Nodes.Ready, c.Nodes.Desired)
		}
		rows = append(rows, []any{c.Namespace, c.Name, c.Profile, c.Version, ready, nodes, c.Stage, c.Rollout})
	}
	p.table("NAMESPACE\tNAME\tPROFILE\tVERSION\tREADY\tNODES\tSTAGE\tROLLOUT", rows)
}
