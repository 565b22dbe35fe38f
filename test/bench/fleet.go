package main

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const (
	fleetPools = 3
	mebibyte   = 1 << 20
)

// fleet is many clusters of one profile, on which no controller of Cluster API works.
type fleet struct {
	*localcluster.Cluster
	census     *census
	profile    *tenancyv1.TenantProfile
	namespaces []string
	size       int
	// building is the time that all clusters so far took, until their objects existed.
	building time.Duration
}

// measureFleet grows one fleet through its three sizes. It runs once: the largest takes minutes.
func measureFleet(ctx context.Context) (rows []row) {
	withCluster(ctx, localcluster.WithoutMachines(), func(cluster *localcluster.Cluster) {
		f := &fleet{Cluster: cluster, census: startCensus(ctx, cluster), profile: fixtures.Profile().Build()}
		defer f.census.stop()
		script.Check(f.Client.Create(ctx, f.profile))
		for range *largeFleet / *perNamespace + 1 {
			f.namespaces = append(f.namespaces, newNamespace(ctx, f.Client, false))
		}
		// What the first cluster costs is paid once, so it is left out of the cost of a cluster.
		f.census.build(ctx, fleetPools, f.tenant(0, "first"))
		settle(ctx, cluster)
		base := f.resident(ctx)

		f.growTo(ctx, *smallFleet)
		rows = append(rows, f.measureScale(ctx))
		f.growTo(ctx, *mediumFleet)
		mediumTime, mediumMemory := f.costOfOne(ctx, base)
		peak := f.peakResident(ctx, func() { profiled(ctx, cluster, "fleet", func() { f.growTo(ctx, *largeFleet) }) })
		largeTime, largeMemory := f.costOfOne(ctx, base)
		rows = append(rows, f.measureScale(ctx))
		var limitRows []row
		peak = max(peak, f.peakResident(ctx, func() { profiled(ctx, cluster, "limit", func() { limitRows = f.measureLimitChange(ctx) }) }))

		at, against := fmt.Sprintf(", %d clusters of %d pools", f.size, fleetPools), fmt.Sprint("at ", *mediumFleet)
		rows = append(rows,
			absolute("Peak resident memory"+at, "MiB", median(peak/mebibyte), 400),
			relative("Time a cluster"+at, "ms", largeTime, against, mediumTime, 1.25),
			relative("Resident memory a cluster"+at, "KiB", largeMemory, against, mediumMemory, 1.25),
		)
		rows = append(rows, limitRows...)
	})
	return rows
}

func (f *fleet) tenant(number int, name string) client.Object {
	return fixtures.Tenant(f.namespaces[number / *perNamespace], name, f.profile.Name).
		ControlPlane(1).Pool("web", poolSize).AutoscaledPool("batch", 1, 10).FreePool("free").Build()
}

func (f *fleet) growTo(ctx context.Context, size int) {
	f.building += f.census.build(ctx, fleetPools, numbered(f.size, size, f.tenant)...)
	f.size = size
	settle(ctx, f.Cluster)
	say("fleet: %d clusters in %.1f s, %.0f MiB resident", size, f.building.Seconds(), f.resident(ctx)/mebibyte)
}

func (f *fleet) costOfOne(ctx context.Context, base float64) (ms, kib figure) {
	return median(milliseconds(f.building) / float64(f.size)), median((f.resident(ctx) - base) / 1024 / float64(f.size))
}

func (f *fleet) resident(ctx context.Context) float64 {
	return metric(ctx, f.Cluster, "process_resident_memory_bytes")
}

// peakResident samples the manager's resident memory through some work. It looks seldom, since the metrics grow with the fleet.
func (f *fleet) peakResident(ctx context.Context, work func()) (peak float64) {
	done := make(chan error, 1)
	go func() { done <- script.Try(work) }()
	for {
		select {
		case err := <-done:
			script.Check(err)
			return max(peak, f.resident(ctx))
		case <-time.After(3 * time.Second):
			peak = max(peak, f.resident(ctx))
		}
	}
}
