package importer

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

func readRunning(ctx context.Context, reader observe.Reader, key client.ObjectKey) (running clusterclass.Running, err error) {
	running.Observed, err = observe.ReadMachines(ctx, reader, key.Namespace, key.Name)
	switch {
	case err != nil:
		return running, err
	case running.Cluster == nil:
		return running, fmt.Errorf("namespace %s has no Cluster %s: check the name, or pass -n", key.Namespace, key.Name)
	case running.ControlPlane == nil || !running.Cluster.Spec.InfrastructureRef.IsDefined():
		return running, fmt.Errorf("the Cluster %s lacks a control plane object or an infrastructure cluster, and Tenantry needs both", key)
	}
	read := func(of snapshot.Key) *unstructured.Unstructured {
		object, failure := getReferenced(ctx, reader, key.Namespace, of)
		err = errors.Join(err, failure)
		return object
	}
	running.Infrastructure = read(snapshot.KeyOfRef(running.Cluster.Spec.InfrastructureRef))
	running.Templates = map[snapshot.Key]*unstructured.Unstructured{}
	if running.ControlPlane.OnMachines {
		running.ControlPlaneTemplate = read(running.ControlPlane.MachineTemplateKey())
	}
	for _, workers := range running.Workers() {
		spec := workers.Spec()
		for _, template := range []snapshot.Key{spec.Machine, spec.Bootstrap} {
			if _, known := running.Templates[template]; !known && template.Name != "" {
				running.Templates[template] = read(template)
			}
		}
	}
	if err == nil {
		running.ControlPlaneCRDLabels, err = crdLabels(ctx, reader, reader.RESTMapper(), running.ControlPlane.Object.GroupVersionKind().GroupKind())
	}
	return running, err
}

func getReferenced(ctx context.Context, reader observe.Reader, namespace string, key snapshot.Key) (object *unstructured.Unstructured, err error) {
	mapping, err := reader.RESTMapper().RESTMapping(key.GroupKind)
	if err == nil {
		object, err = get(ctx, reader, mapping.GroupVersionKind, client.ObjectKey{Namespace: namespace, Name: key.Name})
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	return object, nil
}
