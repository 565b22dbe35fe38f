package localcluster

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	crdKind           = "CustomResourceDefinition"
	policyBindingKind = "ValidatingAdmissionPolicyBinding"
)

var (
	// accessKinds are what a provider's process needs of its manifest. The rest is there to run a pod.
	accessKinds  = []string{"Namespace", crdKind, "ServiceAccount", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ValidatingAdmissionPolicy", policyBindingKind}
	webhookKinds = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}
)

// manifest is the objects of a file, in order.
type manifest []unstructured.Unstructured

func readManifest(path string) (manifest, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	objects, err := utilyaml.ToUnstructured(text)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return objects, nil
}

func (m manifest) only(kinds ...string) manifest {
	return slices.DeleteFunc(slices.Clone(m), func(o unstructured.Unstructured) bool { return !slices.Contains(kinds, o.GetKind()) })
}

func (m manifest) without(kind string) manifest {
	return slices.DeleteFunc(slices.Clone(m), func(o unstructured.Unstructured) bool { return o.GetKind() == kind })
}

// account is the ServiceAccount that the manifest's Deployment runs as.
func (m manifest) account() (client.ObjectKey, error) {
	for _, deployment := range m.only("Deployment") {
		name, _, err := unstructured.NestedString(deployment.Object, "spec", "template", "spec", "serviceAccountName")
		return client.ObjectKey{Namespace: deployment.GetNamespace(), Name: name}, err
	}
	return client.ObjectKey{}, errors.New("the manifest has no Deployment to name a ServiceAccount")
}

// servedAt is the manifest for a process whose webhooks are on a local port. Only their addresses change.
func (m manifest) servedAt(port int, ca []byte) (manifest, error) {
	redirect := func(webhook map[string]any) error {
		path, _, err := unstructured.NestedString(webhook, "clientConfig", "service", "path")
		// One that was served elsewhere before has a URL in place of its Service.
		if before, _, _ := unstructured.NestedString(webhook, "clientConfig", "url"); strings.HasPrefix(before, "https://"+loopback+":") {
			path = "/" + strings.SplitN(before, "/", 4)[3]
		}
		if path != "" {
			webhook["clientConfig"] = map[string]any{"url": "https://" + address(port) + path, "caBundle": base64.StdEncoding.EncodeToString(ca)}
		}
		return err
	}
	var err error
	for _, crd := range m.only(crdKind) {
		conversion, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "conversion", "webhook")
		if webhook, ok := conversion.(map[string]any); ok {
			err = errors.Join(err, redirect(webhook))
		}
	}
	for _, configuration := range m.only(webhookKinds...) {
		for _, webhook := range configuration.Object["webhooks"].([]any) {
			err = errors.Join(err, redirect(webhook.(map[string]any)))
		}
	}
	return m.installable(), err
}

// installable leaves out what is there to run a pod.
func (m manifest) installable() manifest {
	return m.only(slices.Concat(accessKinds, webhookKinds)...)
}

// unserved is the manifest for a provider that does not run. Nothing converts, so CRDs keep only their stored version.
func (m manifest) unserved() manifest {
	for _, crd := range m.only(crdKind) {
		spec := crd.Object["spec"].(map[string]any)
		delete(spec, "conversion")
		spec["versions"] = slices.DeleteFunc(spec["versions"].([]any), func(version any) bool { return version.(map[string]any)["storage"] != true })
	}
	return m.only(accessKinds...)
}

// ApplyFiles applies every object of some manifests as it is, and waits until the CRDs among them are served.
// The garbage collector can take half a minute to learn of a new kind: Options.Manifests spares that wait.
func (c *Cluster) ApplyFiles(ctx context.Context, paths ...string) error {
	for _, path := range paths {
		objects, err := readManifest(path)
		if err != nil {
			return err
		}
		if err := c.apply(ctx, objects); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) installManifests(ctx context.Context) error {
	return c.ApplyFiles(ctx, c.options.Manifests...)
}

func (c *Cluster) apply(ctx context.Context, objects manifest) error {
	for _, object := range objects {
		if object.Object["aggregationRule"] != nil {
			// An empty list would take the aggregated rules away for a moment.
			delete(object.Object, "rules")
		}
		err := c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), client.FieldOwner("localcluster"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	for _, object := range objects.only(crdKind) {
		err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(ctx context.Context) (bool, error) {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			err := c.Client.Get(ctx, client.ObjectKeyFromObject(&object), crd)
			return apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established), err
		})
		if err != nil {
			return fmt.Errorf("waiting for the CRD %s: %w", object.GetName(), err)
		}
	}
	return nil
}

// awaitKind waits until discovery lists a kind.
func (c *Cluster) awaitKind(ctx context.Context, kind schema.GroupVersionKind) error {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(context.Context) (bool, error) {
		_, err := c.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the kind %s: %w", kind.Kind, err)
	}
	return nil
}
