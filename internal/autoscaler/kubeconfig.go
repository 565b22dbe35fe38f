package autoscaler

import (
	"path"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/cluster-api/util/secret"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

// Kubeconfig is the entry of a cluster's kubeconfig Secret that its autoscaler reads.
type Kubeconfig struct {
	Key string
	// Hash is of the entry's content, or empty if the pod does not follow that.
	Hash string
}

// DefaultKubeconfig is the entry that Cluster API's contract gives every cluster.
func DefaultKubeconfig() Kubeconfig { return Kubeconfig{Key: secret.KubeconfigDataName} }

// KubeconfigIn picks the entry of a Secret. For EKS the usual one has a token that lasts 15 minutes, and a restart that
// often would stop every scale-down. So the AWS provider adds one that reads its token from a file beside it.
func KubeconfigIn(from *corev1.Secret) Kubeconfig {
	chosen := DefaultKubeconfig()
	if len(from.Data["relative"]) > 0 && len(from.Data["token-file"]) > 0 {
		chosen.Key = "relative"
	}
	chosen.Hash = digest.Of(from.Data[chosen.Key])
	return chosen
}

// KubeconfigOf is the entry that a Deployment was built with.
func KubeconfigOf(deployment *appsv1.Deployment) Kubeconfig {
	chosen := DefaultKubeconfig()
	if file := lastValue(ArgsOf(deployment), kubeconfigFlag); file != "" {
		chosen.Key = path.Base(file)
	}
	chosen.Hash = deployment.Spec.Template.Annotations[v1.KubeconfigHashAnnotation]
	return chosen
}
