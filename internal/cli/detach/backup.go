package detach

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

const backupDataKey = "cluster.yaml"

func (j *Job) backupKey() client.ObjectKey {
	return client.ObjectKey{Namespace: j.Key.Namespace, Name: j.Key.Name + "-tenantry-detach"}
}

// readBackup returns nil if there is none.
func (j *Job) readBackup(ctx context.Context) (*corev1.ConfigMap, error) {
	backup := &corev1.ConfigMap{}
	switch err := j.Client.Get(ctx, j.backupKey(), backup); {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading ConfigMap %s: %w", j.backupKey(), err)
	case backup.Annotations[v1.DetachingAnnotation] == "":
		return nil, fmt.Errorf("the ConfigMap %s is not a copy of the Cluster, and its name is needed for one: rename it", j.backupKey())
	}
	return backup, nil
}

// backUp stores the Cluster as it is to be created again.
func (j *Job) backUp(ctx context.Context) error {
	var old *unstructured.Unstructured
	if err := j.await(ctx, func(observed *snapshot.Observed) (string, error) {
		if observed.Cluster == nil || !isPaused(observed.Cluster) {
			return "", errUnpaused
		}
		if old = observed.Raw[snapshot.ClusterKey(j.Key.Name)]; !conditions.IsTrue(observed.Cluster, clusterv1.PausedCondition) {
			return "Cluster API to see that the Cluster is paused", nil
		}
		return "", nil
	}); err != nil {
		return err
	}
	text, err := yaml.Marshal(successor(old).Object)
	if err != nil {
		return fmt.Errorf("encoding the Cluster: %w", err)
	}
	if err := os.WriteFile(filepath.Join(j.BackupDir, fmt.Sprintf("cluster-%s-%s.yaml", j.Key.Name, old.GetUID())), text, 0o600); err != nil {
		return err
	}
	backup := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: j.Key.Namespace, Name: j.backupKey().Name}}
	_, err = controllerutil.CreateOrUpdate(ctx, j.Client, backup, func() error {
		metav1.SetMetaDataAnnotation(&backup.ObjectMeta, v1.DetachingAnnotation, "true")
		backup.Data = map[string]string{backupDataKey: string(text)}
		return nil
	})
	return err
}

// successor is the paused Cluster without its class, and without what the API server sets.
func successor(old *unstructured.Unstructured) *unstructured.Unstructured {
	cluster := &unstructured.Unstructured{Object: map[string]any{"spec": old.DeepCopy().Object["spec"]}}
	unstructured.RemoveNestedField(cluster.Object, "spec", "topology")
	cluster.SetGroupVersionKind(old.GroupVersionKind())
	cluster.SetNamespace(old.GetNamespace())
	cluster.SetName(old.GetName())
	cluster.SetOwnerReferences(old.GetOwnerReferences())
	cluster.SetLabels(withoutTopology(old.GetLabels()))
	annotations := withoutTopology(old.GetAnnotations())
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	cluster.SetAnnotations(annotations)
	return cluster
}

func (j *Job) finish(ctx context.Context) error {
	backup := &corev1.ConfigMap{}
	backup.Namespace, backup.Name = j.Key.Namespace, j.backupKey().Name
	return client.IgnoreNotFound(j.Client.Delete(ctx, backup))
}
