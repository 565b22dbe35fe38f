package localcluster

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RunInstalled stands in for the kubelet, for a provider that clusterctl has installed: it runs a program with
// the arguments, the downward API and the ServiceAccount of the provider's Deployment. Only addresses and the extra
// arguments differ. The provider is named by its label, such as addon-tenantry, and so is the process.
func (c *Cluster) RunInstalled(ctx context.Context, provider, program string, extraArgs ...string) error {
	objects, err := c.installedObjects(ctx, provider, appsv1.SchemeGroupVersion.WithKind("Deployment"))
	if err != nil {
		return err
	}
	if len(objects) != 1 {
		return fmt.Errorf("the provider %s has %d Deployments, not one", provider, len(objects))
	}
	deployment := &appsv1.Deployment{}
	if err := Scheme.Convert(&objects[0], deployment, nil); err != nil {
		return err
	}
	roles, err := c.installedObjects(ctx, provider, schema.FromAPIVersionAndKind("rbac.authorization.k8s.io/v1", "ClusterRole"))
	if err != nil {
		return err
	}
	if err := c.waitForAggregation(ctx, roles); err != nil {
		return err
	}

	p := c.newProcess(provider)
	if _, err := c.wireController(ctx, p, objects); err != nil {
		return err
	}
	container := deployment.Spec.Template.Spec.Containers[0]
	p.Path, p.Args, p.wiring = program, extraArgs, slices.Concat(container.Args, p.wiring)
	downward := map[string]string{"metadata.namespace": deployment.Namespace, "metadata.name": deployment.Name, "status.podIP": loopback}
	for _, env := range container.Env {
		if env.ValueFrom != nil && env.ValueFrom.FieldRef != nil {
			p.Env = append(p.Env, env.Name+"="+downward[env.ValueFrom.FieldRef.FieldPath])
		}
	}
	// CAPD's in-memory backend needs no Docker, and must not find the user's.
	p.Env = append(p.Env, "DOCKER_HOST=unix://"+c.state("no-docker"))
	return c.launch(ctx, p)
}

// RouteWebhooks stands in for an installed provider's Service and for cert-manager: its admission and conversion
// webhooks go to the process that RunInstalled starts for it in the cluster to.
func (c *Cluster) RouteWebhooks(ctx context.Context, provider string, to *Cluster) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		objects, err := c.installedObjects(ctx, provider, apiextensionsv1.SchemeGroupVersion.WithKind(crdKind),
			admissionv1.SchemeGroupVersion.WithKind(webhookKinds[0]), admissionv1.SchemeGroupVersion.WithKind(webhookKinds[1]))
		if err != nil {
			return err
		}
		if objects, err = objects.servedAt(to.port(provider+"/webhook"), to.cert); err != nil {
			return err
		}
		for _, object := range objects {
			if err := c.Client.Update(ctx, &object); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Cluster) installedObjects(ctx context.Context, provider string, kinds ...schema.GroupVersionKind) (manifest, error) {
	var objects manifest
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		if err := c.Client.List(ctx, list, client.MatchingLabels{clusterv1.ProviderNameLabel: provider}); err != nil {
			return nil, err
		}
		objects = append(objects, list.Items...)
	}
	return objects, nil
}
