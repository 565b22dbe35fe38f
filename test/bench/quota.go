package main

import (
	"context"
	"fmt"

	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const smallTeam = 2

// measureQuota times an admitted /scale up under a quota, by turns in a namespace of many clusters and in one of two.
// Each call goes to the namespace's next cluster, so that the ledger is as full as it gets.
func measureQuota(ctx context.Context) {
	if *released {
		return // It has no quotas.
	}
	withCluster(ctx, localcluster.WithoutMachines(), func(cluster *localcluster.Cluster) {
		census, profile := startCensus(ctx, cluster, dev), fixtures.Profile().Build()
		defer census.stop()
		script.Check(cluster.Client.Create(ctx, profile))
		team := func(size int) (pools []*clusterv1.MachineDeployment) {
			quota := fixtures.Quota(newNamespace(ctx, cluster.Client, false), "nodes=100k", "cpu=1M", "memory=900Ti")
			script.Check(cluster.Client.Create(ctx, quota))
			f := &fleet{profile: profile, namespaces: []string{quota.Namespace}}
			tenants := numbered(0, size, func(_ int, name string) client.Object { return f.tenant(0, name) })
			census.build(ctx, fleetPools, tenants...)
			Eventually(ctx, fixtures.Live(ctx, cluster.Client, quota)).Should(fixtures.BeReady())
			for _, tenant := range tenants {
				pools = append(pools, script.Must(fixtures.Pool(ctx, cluster.Client, tenant.(*tenancyv1.TenantCluster), "free")()))
			}
			return pools
		}
		teams, samples := [][]*clusterv1.MachineDeployment{team(*perNamespace), team(smallTeam)}, make([][]float64, 2)
		settle(ctx, cluster)
		for i := range *scales {
			for _, side := range alternate(i, 0, 1) {
				samples[side] = append(samples[side], timeScaleUp(ctx, cluster.Client, teams[side][i%len(teams[side])]))
			}
		}
		results.add(relative(fmt.Sprintf("An admitted /scale up under a quota, %d clusters in the namespace", *perNamespace), "ms",
			median(samples[0]...), fmt.Sprint("at ", smallTeam), median(samples[1]...), 1.5))
	})
}
