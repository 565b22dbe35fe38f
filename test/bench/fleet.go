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
	// peak is the most resident memory that a manager has had so far.
	peak float64
}

// measureFleet grows one fleet through its sizes. It runs once: the largest takes minutes.
func measureFleet(ctx context.Context) {
	withCluster(ctx, localcluster.WithoutMachines(), func(cluster *localcluster.Cluster) {
		f := &fleet{Cluster: cluster, census: startCensus(ctx, cluster, dev), profile: fixtures.Profile().Build()}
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
		f.measureScale(ctx)
		f.growTo(ctx, *mediumFleet)
		mediumTime, mediumMemory := f.costOfOne(ctx, base)
		recordCost := func() {
			ms, kib := f.costOfOne(ctx, base)
			against := fmt.Sprint("at ", *mediumFleet)
			results.add(relative(f.measure("Time a cluster"), "ms", ms, against, mediumTime, 1.25), relative(f.measure("Resident memory a cluster"), "KiB", kib, against, mediumMemory, 1.25))
		}

		f.sampleResident(ctx, "fleet", func() { f.growTo(ctx, min(*fleetStep, *largeFleet)) })
		recordCost()
		f.measureScale(ctx)
		f.sampleResident(ctx, "limit", func() { f.measureLimitChange(ctx) })
		f.recordPeak()
		f.measureRestart(ctx, min(*repeats, 3))
		if f.size == *largeFleet {
			return
		}
		for f.size < *largeFleet {
			size := min(f.size+*fleetStep, *largeFleet)
			f.sampleResident(ctx, fmt.Sprint("fleet-", size), func() { f.growTo(ctx, size) })
		}
		recordCost()
		f.recordPeak()
		f.measureRestart(ctx, 1)
	})
}

func (f *fleet) measure(name string) string {
	return fmt.Sprintf("%s, %d clusters of %d pools", name, f.size, fleetPools)
}

// recordPeak has no target, which is for a fleet that has Machines.
func (f *fleet) recordPeak() {
	results.add(absolute(f.measure("Peak resident memory"), "MiB", median(f.peak/mebibyte), 0).withoutTarget())
}

func (f *fleet) tenant(number int, name string) client.Object {
	return fixtures.Tenant(f.namespaces[number / *perNamespace], name, f.profile.Name).
		ControlPlane(1).Pool("web", poolSize).AutoscaledPool("batch", 1, 10).FreePool("free").Build()
}

func (f *fleet) growTo(ctx context.Context, size int) {
	f.building += f.census.build(ctx, fleetPools, numbered(f.size, size, f.tenant)...)
	f.size = size
	settle(ctx, f.Cluster)
	say("fleet: %d clusters in %.1f s, %.0f MiB resident; at most %.0f MiB in the manager and %.0f in the API server",
		size, f.building.Seconds(), f.resident(ctx)/mebibyte, f.Manager.PeakResident()/mebibyte, f.APIServer.PeakResident()/mebibyte)
}

func (f *fleet) costOfOne(ctx context.Context, base float64) (ms, kib figure) {
	return median(milliseconds(f.building) / float64(f.size)), median((f.resident(ctx) - base) / 1024 / float64(f.size))
}

func (f *fleet) resident(ctx context.Context) float64 {
	return metric(ctx, f.Cluster, "process_resident_memory_bytes")
}

// sampleResident follows the manager's resident memory through some work, and ends with the kernel's own record of the
// peak, where there is one. It looks ever more seldom, since the metrics grow with the fleet.
func (f *fleet) sampleResident(ctx context.Context, profile string, work func()) {
	interval, done := 3*time.Second*time.Duration(1+f.size/2500), make(chan error, 1)
	go func() { done <- script.Try(func() { profiled(ctx, f.Cluster, profile, work) }) }()
	for {
		select {
		case err := <-done:
			script.Check(err)
			f.peak = max(f.peak, f.resident(ctx), f.Manager.PeakResident())
			return
		case <-time.After(interval):
			f.peak = max(f.peak, f.resident(ctx))
		}
	}
}
