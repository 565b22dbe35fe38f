package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/cluster-api/util/secret"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/script"
)

const timeServerParam = "timeServer"

// profileWithFeatures has a rollout stage, a patch, an add-on whose source is in a namespace, and autoscalers to run.
// Quotas, hibernation and windows come and go with the changes.
func profileWithFeatures(platform string) *tenancyv1.TenantProfile {
	return fixtures.Profile().Limit(lowestLimit+4).With(fixtures.Stages(time.Second, "dev")).
		Addons(platform, `[{name: settings, substitute: true, manifests: [{configMap: {namespace: PLATFORM, name: settings}}]}]`).
		With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Autoscaler.Deploy = &tenancyv1.AutoscalerDeploy{}
			script.Check(yaml.UnmarshalStrict([]byte(`
params: [{name: timeServer, type: string, default: time.example, pattern: "[a-z0-9.]+"}]
patches:
- name: time
  definitions:
  - target: Bootstrap
    jsonPatches: [{op: add, path: /spec/template/spec/ntp, valueFrom: {template: "servers: [{{ .timeServer }}]"}}]`), spec))
		}).Build()
}

func addonSource(platform string, version int) *corev1.ConfigMap {
	return fixtures.ManifestConfigMap(platform, "settings", fmt.Sprintf(
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: settings}, data: {cluster: "$(cluster.name)", version: "%d"}}`, version))
}

func (w *world) editAddonSource(ctx context.Context, random *rand.Rand, _ *tenancyv1.TenantCluster) error {
	return w.Client.Update(ctx, addonSource(w.platform, random.IntN(3)))
}

func setTimeServer(random *rand.Rand, spec *tenancyv1.TenantClusterSpec) {
	spec.Params = tenancyv1.Params{timeServerParam: *fixtures.Value(fmt.Sprintf("time%d.example", random.IntN(3)))}
}

// kubeconfigOf is what an autoscaler waits for. No pod runs to read it.
func kubeconfigOf(tenant *tenancyv1.TenantCluster) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: tenant.Namespace, Name: secret.Name(tenant.Name, secret.Kubeconfig)},
		StringData: map[string]string{secret.KubeconfigDataName: "unused"},
	}
}

func isAutoscaled(pool tenancyv1.Pool) bool { return pool.Autoscaling != nil }

// autoscaleAll gives an autoscaled pool to each cluster that has none. The manager watches the kubeconfig of each such
// cluster, so its goroutines can be compared only between moments at which there are as many.
func (w *world) autoscaleAll(ctx context.Context) {
	spare := tenancyv1.Pool{Name: "e", Autoscaling: &tenancyv1.Autoscaling{Max: 8}}
	for _, tenant := range w.tenants {
		script.Check(fixtures.Edit(ctx, w.Client, tenant.DeepCopy(), func(live *tenancyv1.TenantCluster) {
			switch pool := poolOf(&live.Spec, spare.Name); {
			case slices.ContainsFunc(live.Spec.Workers, isAutoscaled):
			case pool == nil:
				live.Spec.Workers = append(live.Spec.Workers, spare)
			default:
				pool.Replicas, pool.Autoscaling = nil, spare.Autoscaling
			}
		}))
	}
	// A cluster whose control plane has no room under a quota has the watch, and no autoscaler yet.
	Eventually(ctx, w.autoscalers).WithTimeout(2*time.Minute).Should(BeNumerically(">", len(w.tenants)/2), "the autoscalers")
}

func (w *world) autoscalers(ctx context.Context) (int, error) {
	deployments := &appsv1.DeploymentList{}
	err := w.Client.List(ctx, deployments)
	return len(deployments.Items), err
}
