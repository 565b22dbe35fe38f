package main

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureTurns counts the manager's writes for each turn of a rollout, in a fleet of each size.
func measureTurns(ctx context.Context) {
	medium, large := writesPerTurn(ctx, *mediumFleet), writesPerTurn(ctx, *largeFleet)
	results.add(relative(fmt.Sprintf("Writes a turn, %d clusters", *largeFleet), "writes", large, fmt.Sprint("at ", *mediumFleet), medium, 1.25))
}

// writesPerTurn lets the turns end one by one, and counts from the end of each until the next cluster is rolling.
func writesPerTurn(ctx context.Context, size int) figure {
	var samples []float64
	options, turns := localcluster.WithoutMachines(), min(*repeats, size-1)
	options.Audit = true
	withCluster(ctx, options, func(cluster *localcluster.Cluster) {
		census, standIn := startCensus(ctx, cluster, dev), script.Must(fixtures.StartStandIn(cluster.Config, ""))
		defer census.stop()
		defer standIn.Stop()
		namespace, profile := newNamespace(ctx, cluster.Client, false), fixtures.Profile().Build()
		script.Check(cluster.Client.Create(ctx, profile))
		name := func(number int) string { return fmt.Sprintf("c%06d", number) }
		census.build(ctx, 1, numbered(0, size, func(number int, _ string) client.Object {
			return fixtures.Tenant(namespace, name(number), profile.Name).Workers(tenancyv1.Pool{Name: "web", MachineType: "large"}).Build()
		})...)
		// Coming up, and a new revision, write to every cluster.
		patience := time.Minute + time.Duration(size)*time.Second
		awaitCounts := func(upToDate, rolling int) {
			Eventually(ctx, fixtures.Live(ctx, cluster.Client, profile)).WithTimeout(patience).Should(HaveField("Status.Clusters", &tenancyv1.ClusterCounts{
				Total: int32(size), UpToDate: int32(upToDate), Rolling: int32(rolling), Waiting: int32(size - upToDate - rolling),
			}))
			settle(ctx, cluster)
		}
		Eventually(ctx, func() ([]tenancyv1.TenantCluster, error) {
			tenants := &tenancyv1.TenantClusterList{}
			err := cluster.Client.List(ctx, tenants)
			return tenants.Items, err
		}).WithTimeout(patience).WithPolling(time.Duration(size) * 10 * time.Millisecond).Should(HaveEach(HaveField("Status", And(HaveField("Revision", Not(BeEmpty())), HaveField("Provisioning", false)))))
		awaitCounts(size, 0)

		for number := range turns + 1 {
			standIn.Hold(fixtures.PoolOf(name(number), "web"))
		}
		script.Check(fixtures.Edit(ctx, cluster.Client, profile, func(p *tenancyv1.TenantProfile) { fixtures.BootTime("large", "1s")(&p.Spec) }))
		awaitCounts(0, 1)
		for number := range turns {
			log := script.Must(cluster.Requests())
			standIn.Release(fixtures.PoolOf(name(number), "web"))
			awaitCounts(number+1, 1)
			samples = append(samples, float64(len(script.Must(log.ManagerWrites("")))))
		}
		say("turns: %v writes at %d clusters", samples, size)
	})
	return median(samples...)
}
