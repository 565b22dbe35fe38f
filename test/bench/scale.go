package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureScale times an admitted /scale up of a pool, by turns with the same call on a copy in an exempt namespace.
func (f *fleet) measureScale(ctx context.Context) {
	limited := script.Must(fixtures.Pool(ctx, f.Client, f.tenant(0, "first").(*tenancyv1.TenantCluster), "free")())
	exempt := &clusterv1.MachineDeployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: newNamespace(ctx, f.Client, true), Name: limited.Name},
		Spec:       *limited.Spec.DeepCopy(),
	}
	script.Check(f.Client.Create(ctx, exempt))
	samples := map[*clusterv1.MachineDeployment][]float64{}
	for i := range *scales {
		for _, pool := range alternate(i, limited, exempt) {
			samples[pool] = append(samples[pool], timeScaleUp(ctx, f.Client, pool))
		}
	}
	settle(ctx, f.Cluster)
	results.add(relative(fmt.Sprintf("An admitted /scale up, %d clusters", f.size), "ms", median(samples[limited]...), "exempt", median(samples[exempt]...), 4))
}

// timeScaleUp gives the milliseconds of a /scale from one replica to two, and takes it back.
func timeScaleUp(ctx context.Context, c client.Client, pool *clusterv1.MachineDeployment) float64 {
	start := time.Now()
	script.Check(fixtures.Scale(ctx, c, pool, 2))
	took := time.Since(start)
	script.Check(fixtures.Scale(ctx, c, pool, 1))
	// The status write that follows a change must not fall into the next timing.
	pause(ctx, 50*time.Millisecond)
	return milliseconds(took)
}
