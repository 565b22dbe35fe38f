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
		f := newReadyFleet(ctx, cluster, census, size)

		for number := range turns + 1 {
			standIn.Hold(fixtures.PoolOf(readyName(number), "web"))
		}
		script.Check(fixtures.Edit(ctx, cluster.Client, f.profile, func(p *tenancyv1.TenantProfile) { fixtures.BootTime("large", "1s")(&p.Spec) }))
		f.awaitCounts(ctx, 0, 1)
		settle(ctx, cluster)
		for number := range turns {
			log := script.Must(cluster.Requests())
			standIn.Release(fixtures.PoolOf(readyName(number), "web"))
			f.awaitCounts(ctx, number+1, 1)
			settle(ctx, cluster)
			samples = append(samples, float64(len(script.Must(log.ManagerWrites("")))))
		}
		say("turns: %v writes at %d clusters", samples, size)
	})
	return median(samples...)
}

// measureInPlace times an edit that replaces no machine through a fleet, one turn at a time.
func measureInPlace(ctx context.Context) {
	withCluster(ctx, localcluster.WithoutMachines(), func(cluster *localcluster.Cluster) {
		census, standIn := startCensus(ctx, cluster, dev), script.Must(fixtures.StartStandIn(cluster.Config, ""))
		defer census.stop()
		defer standIn.Stop()
		f := newReadyFleet(ctx, cluster, census, *mediumFleet)

		start := time.Now()
		script.Check(fixtures.Edit(ctx, cluster.Client, f.profile, func(p *tenancyv1.TenantProfile) {
			p.Spec.Rollout.Scope = tenancyv1.RolloutScopeAllChanges
			p.Spec.PoolDefaults.MinReadySeconds = new(int32(1))
		}))
		Eventually(ctx, fixtures.Live(ctx, cluster.Client, f.profile)).Should(HaveField("Status.Clusters.Waiting", BeNumerically(">", 0)))
		f.awaitCounts(ctx, f.size, 0)
		results.add(absolute(fmt.Sprintf("A turn of an edit in place, %d clusters", f.size), "s", median(time.Since(start).Seconds()/float64(f.size)), 1))
	})
}

// readyFleet is clusters of one pool, which a stand-in has made Ready.
type readyFleet struct {
	*localcluster.Cluster
	profile *tenancyv1.TenantProfile
	size    int
}

func readyName(number int) string { return fmt.Sprintf("c%06d", number) }

func newReadyFleet(ctx context.Context, cluster *localcluster.Cluster, census *census, size int) readyFleet {
	f := readyFleet{Cluster: cluster, profile: fixtures.Profile().Build(), size: size}
	namespace := newNamespace(ctx, cluster.Client, false)
	script.Check(cluster.Client.Create(ctx, f.profile))
	census.build(ctx, 1, numbered(0, size, func(number int, _ string) client.Object {
		return fixtures.Tenant(namespace, readyName(number), f.profile.Name).Workers(tenancyv1.Pool{Name: "web", MachineType: "large"}).Build()
	})...)
	Eventually(ctx, func() ([]tenancyv1.TenantCluster, error) {
		tenants := &tenancyv1.TenantClusterList{}
		err := cluster.Client.List(ctx, tenants)
		return tenants.Items, err
	}).WithTimeout(f.patience()).WithPolling(time.Duration(size) * 10 * time.Millisecond).Should(HaveEach(HaveField("Status", And(HaveField("Revision", Not(BeEmpty())), HaveField("Provisioning", false)))))
	f.awaitCounts(ctx, size, 0)
	settle(ctx, cluster)
	return f
}

// patience grows with the fleet, since coming up and a new revision write to every cluster.
func (f readyFleet) patience() time.Duration {
	return time.Minute + time.Duration(f.size)*3*time.Second
}

func (f readyFleet) awaitCounts(ctx context.Context, upToDate, rolling int) {
	Eventually(ctx, fixtures.Live(ctx, f.Client, f.profile)).WithTimeout(f.patience()).Should(HaveField("Status.Clusters", &tenancyv1.ClusterCounts{
		Total: int32(f.size), UpToDate: int32(upToDate), Rolling: int32(rolling), Waiting: int32(f.size - upToDate - rolling),
	}))
}
