package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

func newKubeconfig(connection *connection) *cobra.Command {
	return &cobra.Command{
		Use:   "kubeconfig NAME",
		Short: "Print one cluster's kubeconfig",
		Long: `Print the kubeconfig of a TenantCluster's workload cluster. It is that cluster's administrator, and nothing revokes it.
It is for Flux and for emergencies: people use tenantry login.

It needs the Role ` + v1.KubeconfigsRole + ` of the cluster's namespace, and the right to read the TenantCluster.`,
		Example:           `  tenantry kubeconfig shop -n team-a > shop.kubeconfig`,
		Args:              oneName,
		ValidArgsFunction: connection.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, tenant, err := connection.openTenant(cmd, args[0])
			if err != nil {
				return err
			}
			ref := tenant.Status.KubeconfigSecretRef
			secret := &corev1.Secret{}
			if ref.Name == "" {
				return fmt.Errorf("TenantCluster %s has no kubeconfig yet: see what it waits for with tenantry describe", client.ObjectKeyFromObject(tenant))
			}
			switch err := s.Get(cmd.Context(), client.ObjectKey{Namespace: tenant.Namespace, Name: ref.Name}, secret); {
			case apierrors.IsForbidden(err):
				return fmt.Errorf("%w: ask for a binding to the Role %s in that namespace", err, v1.KubeconfigsRole)
			case err != nil:
				return fmt.Errorf("reading Secret %s: %w", ref.Name, err)
			case len(secret.Data[ref.Key]) == 0:
				return fmt.Errorf("the Secret %s has nothing under the key %s: look at the control plane's provider, which writes it", ref.Name, ref.Key)
			}
			_, err = cmd.OutOrStdout().Write(secret.Data[ref.Key])
			return err
		},
	}
}
