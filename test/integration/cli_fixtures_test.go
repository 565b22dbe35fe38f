package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	. "github.com/tenantry-io/tenantry/test/fixtures"
)

// runPlan runs tenantry plan as the administrator.
func runPlan(ctx context.Context, objects ...client.Object) (preview.Report, Ran) {
	GinkgoHelper()
	return runPlanWith(ctx, management.Kubeconfig, objects...)
}

func runPlanWith(ctx context.Context, kubeconfig string, objects ...client.Object) (report preview.Report, ran Ran) {
	GinkgoHelper()
	ran = Tenantry(ctx, objects, "plan", "-f", "-", "-o", "json", "--kubeconfig", kubeconfig)
	Expect(json.Unmarshal([]byte(ran.Out), &report)).To(Succeed(), ran.Err)
	return report, ran
}

// secretAddon is a Secret that holds an add-on with the value in it, and the change that gives a profile that add-on.
func secretAddon(namespace, value string) (*corev1.Secret, func(*tenancyv1.TenantProfileSpec)) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "keys"}, StringData: map[string]string{
		"all": "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: ns}, data: {key: " + value + "}}",
	}}
	return secret, func(spec *tenancyv1.TenantProfileSpec) {
		spec.Addons = []tenancyv1.Addon{{Name: "keys", Manifests: []tenancyv1.ManifestSource{{Secret: &tenancyv1.ObjectRef{Namespace: namespace, Name: "keys"}}}}}
	}
}

// builtFields are the objects that Tenantry built for a cluster, as "Kind name", each with its values by their paths.
type builtFields map[string]map[string]any

func readBuiltFields(ctx context.Context, tenant *tenancyv1.TenantCluster) builtFields {
	GinkgoHelper()
	out := builtFields{}
	for apiVersion, kinds := range map[string][]string{
		"v1":                                      {"Secret"},
		"cluster.x-k8s.io/v1beta2":                {"Cluster", "MachineDeployment", "MachineHealthCheck"},
		"addons.cluster.x-k8s.io/v1beta2":         {"ClusterResourceSet"},
		"bootstrap.cluster.x-k8s.io/v1beta2":      {"KubeadmConfigTemplate"},
		"controlplane.cluster.x-k8s.io/v1beta2":   {"KubeadmControlPlane"},
		"infrastructure.cluster.x-k8s.io/v1beta2": {"DevCluster", "DevMachineTemplate"},
	} {
		for _, kind := range kinds {
			list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
			Expect(admin.List(ctx, list, client.InNamespace(tenant.Namespace), client.MatchingLabels{tenancyv1.BuiltForLabel: tenant.Name})).To(Succeed())
			for _, item := range list.Items {
				values, metadata := map[string]any{}, item.Object["metadata"].(map[string]any)
				addLeaves(values, "spec", item.Object["spec"])
				addLeaves(values, "metadata.labels", metadata["labels"])
				addLeaves(values, "metadata.annotations", metadata["annotations"])
				for _, record := range []string{tenancyv1.AppliedHashAnnotation, tenancyv1.RevisionAnnotation, tenancyv1.NamespaceParamsAnnotation, tenancyv1.PreviousRevisionsAnnotation} {
					delete(values, "metadata.annotations."+record)
				}
				out[kind+" "+item.GetName()] = values
			}
		}
	}
	return out
}

func addLeaves(into map[string]any, path string, value any) {
	if fields, ok := value.(map[string]any); ok {
		for name, child := range fields {
			addLeaves(into, path+"."+name, child)
		}
	} else if value != nil {
		into[path] = value
	}
}

// since lists what has happened, in the words of forecastLines. A template that has gone unused is in no forecast.
func (now builtFields) since(before builtFields) []string {
	lines := []string{}
	for name := range sets.KeySet(now).Union(sets.KeySet(before)) {
		switch {
		case before[name] == nil:
			lines = append(lines, "Create "+name)
		case now[name] == nil && !strings.Contains(name, "Template "):
			lines = append(lines, "Delete "+name)
		case now[name] != nil:
			for path := range sets.KeySet(now[name]).Union(sets.KeySet(before[name])) {
				if from, to := before[name][path], now[name][path]; !reflect.DeepEqual(from, to) {
					lines = append(lines, fmt.Sprintf("%s %s: %v -> %v", name, path, from, to))
				}
			}
		}
	}
	return lines
}

func forecastLines(cluster preview.Cluster) []string {
	lines := []string{}
	for _, change := range cluster.Changes {
		if change.Action != plan.Update {
			lines = append(lines, fmt.Sprintf("%s %s %s", change.Action, change.Kind, change.Name))
		}
		for _, field := range change.Fields {
			lines = append(lines, fmt.Sprintf("%s %s %s: %v -> %v", change.Kind, change.Name, field.Path, field.From, field.To))
		}
	}
	return lines
}
