package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// largestObjects builds a cluster with as many pools, failure domains, labels, taints, args and params as the API
// allows, from a profile with as many versions and machine types. Names are at their bounds, but label keys, args
// and env are not: with those an object would pass etcd's limit first.
func largestObjects(ctx context.Context, cluster *localcluster.Cluster) {
	namespace, profile := fixtures.Namespace(), largestProfile()
	tenant := largestTenant(namespace.Name, profile)
	standIn := script.Must(fixtures.StartStandIn(cluster.Config, namespace.Name))
	defer standIn.Stop()
	script.Check(cluster.Client.Create(ctx, namespace))
	script.Check(cluster.Client.Create(ctx, profile))
	script.Check(cluster.Client.Create(ctx, tenant))
	var peak float64
	Eventually(ctx, func() (*tenancyv1.TenantCluster, error) {
		peak = max(peak, script.Must(script.Must(cluster.Manager.Metrics(ctx)).Sum("process_resident_memory_bytes"))/mebibyte)
		Expect(peak).To(BeNumerically("<=", *memoryCap), "resident MiB with the largest objects")
		return fixtures.Live(ctx, cluster.Client, tenant)()
	}).WithPolling(time.Second).WithTimeout(10 * time.Minute).Should(fixtures.BeReady())
	built := len(script.Must(fixtures.MachineDeployments(ctx, cluster.Client, tenant)()))
	Expect(built).To(Equal(len(tenant.Spec.Workers) * len(tenant.Spec.Workers[0].FailureDomains)))
	say("The largest cluster (%d KiB, %d MachineDeployments) is Ready, with at most %.0f MiB resident", len(asJSON(tenant.Spec))/1024, built, peak)
}

// long is a name of a length that differs with its number.
func long(number, length int) string {
	return fmt.Sprintf("%s%03d", strings.Repeat("x", length-3), number)
}

func largestProfile() *tenancyv1.TenantProfile {
	profile := fixtures.Profile().Limit(100).Build()
	spec := &profile.Spec
	spec.ControlPlane.AllowedOverrides = []tenancyv1.AllowedOverride{"labels", "args", "env"}
	for i := len(spec.Versions); i < 100; i++ {
		spec.Versions = append(spec.Versions, tenancyv1.ProfileVersion{Version: tenancyv1.Version(fmt.Sprint("v1.35.", i))})
	}
	for i := len(spec.MachineTypes); i < 64; i++ {
		spec.MachineTypes = append(spec.MachineTypes, tenancyv1.MachineType{Name: long(i, 63), Template: spec.MachineTypes[0].Template})
	}
	for i := range 64 {
		param := tenancyv1.Param{Name: long(i, 63), Type: tenancyv1.ParamTypeString}
		for j := range 100 {
			param.Enum = append(param.Enum, apiextensionsv1.JSON{Raw: asJSON(long(j, 63))})
		}
		spec.Params = append(spec.Params, param)
	}
	return profile
}

func largestTenant(namespace string, profile *tenancyv1.TenantProfile) *tenancyv1.TenantCluster {
	tenant := fixtures.Tenant(namespace, "largest", profile.Name).ControlPlane(1).Build()
	spec, labels := &tenant.Spec, tenancyv1.Labels{}
	spec.Params = tenancyv1.Params{}
	var overrides tenancyv1.ContainerOverrides
	for i, param := range profile.Spec.Params {
		spec.Params[param.Name] = param.Enum[0]
		// Labels of other domains share one kubelet flag, which holds only a few of this length.
		labels["node.cluster.x-k8s.io/"+long(i, 63)] = tenancyv1.LabelValue(long(i, 63))
		overrides.Args = append(overrides.Args, tenancyv1.Arg{Name: long(i, 128), Value: long(i, 256)})
		overrides.Env = append(overrides.Env, tenancyv1.EnvVar{Name: long(i, 128), Value: long(i, 256)})
	}
	spec.ControlPlane.Labels = labels
	spec.ControlPlane.APIServer, spec.ControlPlane.ControllerManager, spec.ControlPlane.Scheduler = overrides, overrides, overrides
	for i := range 50 {
		pool := tenancyv1.Pool{Name: long(i, 63), MachineType: profile.Spec.MachineTypes[i].Name, Replicas: new(int32(1)), Labels: labels}
		for j := range 10 {
			pool.FailureDomains = append(pool.FailureDomains, long(j, 128))
		}
		for j := range 32 {
			pool.Taints = append(pool.Taints, tenancyv1.Taint{Key: long(j, 63), Value: long(i, 63), Effect: corev1.TaintEffectNoSchedule})
		}
		spec.Workers = append(spec.Workers, pool)
	}
	return tenant
}
