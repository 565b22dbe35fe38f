package main

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureQuiet counts the manager's writes and dry runs when it has no cause for any. A stand-in makes the clusters Ready.
func measureQuiet(ctx context.Context) {
	options := localcluster.WithoutMachines()
	options.Audit = true
	withCluster(ctx, options, func(cluster *localcluster.Cluster) {
		ours := tenantrySide(ctx, cluster.Client, dev, watched(false))
		standIn := script.Must(fixtures.StartStandIn(cluster.Config, ours.namespace))
		defer standIn.Stop()
		tenants := ours.clusters(*smallFleet)
		var pools []fixtures.Part
		for _, tenant := range tenants {
			script.Check(cluster.Client.Create(ctx, tenant))
			pools = append(pools, fixtures.PoolOf(tenant.GetName(), "web"))
		}
		allCome := func(to types.GomegaMatcher) {
			for _, tenant := range tenants {
				Eventually(ctx, fixtures.Live(ctx, cluster.Client, tenant)).Should(to)
			}
			settle(ctx, cluster)
		}
		count := func(measure string, counts func(localcluster.Request) bool, during func()) {
			log := script.Must(cluster.Requests())
			during()
			writes := slices.DeleteFunc(script.Must(log.ManagerWrites("")), func(r localcluster.Request) bool { return !counts(r) })
			row := absolute(measure, "requests", median(float64(len(writes))), 0)
			row.Requests = breakDown(writes)
			results.add(row)
		}
		allCome(fixtures.BeReady())

		count("Writes and dry runs after a restart", notAboutLeadership, func() {
			script.Check(cluster.Manager.Restart(ctx))
			Eventually(ctx, func() (float64, error) {
				return script.Must(cluster.Manager.Metrics(ctx)).Sum("controller_runtime_reconcile_total", `controller="tenantcluster"`)
			}).Should(BeNumerically(">=", len(tenants)))
			settle(ctx, cluster)
		})
		count("Writes and dry runs on built objects when a status changes", dev.builds, func() {
			standIn.Fail(pools...)
			allCome(Not(fixtures.BeReady()))
			standIn.Release(pools...)
			allCome(fixtures.BeReady())
		})
		count(fmt.Sprintf("Writes and dry runs in %s idle, %d clusters", *idle, len(tenants)), localcluster.Request.IsWrite, func() { pause(ctx, *idle) })
	})
}

// notAboutLeadership leaves out the events that leader election records in the manager's own namespace.
func notAboutLeadership(r localcluster.Request) bool {
	return r.Object.Resource != "events" || r.Object.Namespace != localcluster.ManagerNamespace
}
