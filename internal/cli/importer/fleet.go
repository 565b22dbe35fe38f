package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// Fleet converts running clusters into TenantClusters that adopt them. Its methods may be called side by side.
type Fleet struct {
	Reader observe.Reader
	clusterclass.Options
	// Profile, if set, names the one that every cluster uses.
	Profile string
	// SharesProfiles gives the clusters of a class one profile. Otherwise each gets its own, as a cluster with no class does.
	SharesProfiles bool
	// Saved returns the profile of that name that an earlier import has written, or nil. It may be nil itself.
	Saved func(name string) (*v1.TenantProfile, error)

	// classes has, by key, a function that reads a class once.
	classes sync.Map
}

// Conversion is one cluster.
type Conversion struct {
	clusterclass.Report
	Tenant *v1.TenantCluster
	// Profile is the one that the import has made. It is nil if the TenantCluster uses one that exists.
	Profile *v1.TenantProfile
	// IsShared is true if the profile is that of its class.
	IsShared bool
}

func (c *Conversion) add(reports ...clusterclass.Report) {
	for _, report := range reports {
		c.Differences = append(c.Differences, report.Differences...)
		c.Warnings = append(c.Warnings, report.Warnings...)
	}
}

// Result is what an import of this cluster alone prints.
func (c *Conversion) Result() (*Result, error) {
	result := &Result{}
	result.report("Cluster "+client.ObjectKeyFromObject(c.Tenant).String(), c.Report)
	if c.Profile != nil {
		if err := result.Add(c.Profile); err != nil {
			return nil, err
		}
	}
	return result, result.Add(c.Tenant)
}

// Convert converts one cluster.
func (f *Fleet) Convert(ctx context.Context, key client.ObjectKey) (*Conversion, error) {
	running, err := readRunning(ctx, f.Reader, key)
	if err != nil {
		return nil, err
	}
	convert := f.convertPlain
	if running.Cluster.Spec.Topology.IsDefined() {
		convert = f.convertTopology
	}
	c, err := convert(ctx, running)
	if err != nil {
		return nil, fmt.Errorf("the Cluster %s: %w", key, err)
	}
	tracked := clusterclass.Tracked(running)
	// Only detach takes a tool's tracking off, and a cluster with no class is adopted as soon as its TenantCluster is applied.
	if f.SharesProfiles && !running.Cluster.Spec.Topology.IsDefined() {
		tracked = clusterclass.Report{Differences: tracked.Warnings}
	}
	c.add(tracked)
	return c, nil
}

func (f *Fleet) convertPlain(ctx context.Context, running clusterclass.Running) (*Conversion, error) {
	profile, tenant, reports := clusterclass.Plain(ctx, running)
	c := &Conversion{Tenant: tenant}
	if f.Profile == "" {
		c.add(reports...)
		f.withOwnProfile(c, profile)
		return c, nil
	}
	// The report on the profile that is not printed does not apply.
	c.add(reports[0], reports[2])
	c.Warnings = append(c.Warnings, "it has no class to take machine types and params from: set them for TenantProfile "+f.Profile+", and check the result with tenantry plan")
	tenant.Spec.Profile = f.Profile
	for i := range tenant.Spec.Workers {
		tenant.Spec.Workers[i].MachineType = ""
	}
	existing, err := f.existingProfile(ctx, f.Profile)
	c.add(f.Apply(tenant, existing))
	return c, err
}

func (f *Fleet) withOwnProfile(c *Conversion, profile *v1.TenantProfile) {
	c.Profile = profile
	f.OfferVersions(profile, blueprint.NamedVersions(c.Tenant)...)
	c.add(f.Apply(c.Tenant, profile))
}

func (f *Fleet) convertTopology(ctx context.Context, running clusterclass.Running) (*Conversion, error) {
	cluster := clusterclass.Declared(running.Cluster)
	class, err := f.class(ctx, cluster.GetClassKey())
	if err != nil {
		return nil, err
	}
	c := &Conversion{}
	c.add(class.decoded)
	if class.profile == nil {
		profile, tenant, onClass, onCluster := clusterclass.ClusterWithProfile(ctx, cluster, class.Class)
		c.Tenant = tenant
		c.add(onClass, onCluster)
		f.withOwnProfile(c, profile)
	} else {
		tenant, onCluster := clusterclass.Cluster(ctx, cluster, clusterclass.Target{Name: class.profile.Name, Profile: class.profile, Class: class.ClusterClass})
		c.Tenant = tenant
		c.add(class.converted, onCluster, f.Apply(tenant, class.profile))
		if class.isNew {
			c.Profile = class.profile
			c.IsShared = true
		}
	}
	hooks, err := LifecycleHooks(ctx, f.Reader, cluster.Namespace)
	c.add(clusterclass.Adopt(c.Tenant, running), clusterclass.Report{Warnings: hooks})
	return c, err
}

// fleetClass is a class with the profile that its clusters use.
type fleetClass struct {
	clusterclass.Class
	decoded, converted clusterclass.Report
	// profile is nil if each cluster gets its own. isNew is true if it is to be written.
	profile *v1.TenantProfile
	isNew   bool
}

func (f *Fleet) class(ctx context.Context, key client.ObjectKey) (*fleetClass, error) {
	read, _ := f.classes.LoadOrStore(key, sync.OnceValues(func() (*fleetClass, error) { return f.readClass(ctx, key) }))
	return read.(func() (*fleetClass, error))()
}

func (f *Fleet) readClass(ctx context.Context, key client.ObjectKey) (*fleetClass, error) {
	class, decoded, err := ReadClass(ctx, f.Reader, key)
	c := &fleetClass{Class: class, decoded: decoded}
	if err != nil || (f.Profile == "" && !f.SharesProfiles) {
		return c, err
	}
	name, err := f.profileName(ctx, key)
	if err != nil {
		return nil, err
	}
	if c.profile, err = f.existingProfile(ctx, name); err != nil || c.profile != nil {
		return c, err
	}

	if c.Clusters, err = clustersOf(ctx, f.Reader, key); err != nil {
		return nil, err
	}
	profile, report := clusterclass.FleetProfile(ctx, c.Class, name)
	f.OfferVersions(profile, clusterclass.VersionsOf(c.Clusters)...)
	c.profile = profile
	namesRepeat, err := haveSameNameCluster(ctx, f.Reader, c.Clusters)
	if err != nil {
		return nil, err
	}
	if namesRepeat {
		profile.Spec.ClusterNames = v1.ClusterNamesPerNamespace
	}
	// A profile that is named is imported apart, and what differs in its class is reported then.
	if f.Profile == "" {
		c.converted = report
		c.isNew = true
	}
	return c, nil
}

// profileName is the class's name. Profiles have no namespace, so classes of one name are told apart by theirs.
func (f *Fleet) profileName(ctx context.Context, class client.ObjectKey) (string, error) {
	namespaces, err := namespacesOfClass(ctx, f.Reader, class.Name)
	if slices.ContainsFunc(namespaces, func(namespace string) bool { return namespace != class.Namespace }) {
		class.Name = class.Namespace + "-" + class.Name
	}
	return cmp.Or(f.Profile, clusterclass.ProfileName(class.Name)), err
}

// existingProfile returns nil if there is none. Its author may have reviewed it, and other clusters may be built from it.
func (f *Fleet) existingProfile(ctx context.Context, name string) (*v1.TenantProfile, error) {
	if f.Saved != nil {
		if saved, err := f.Saved(name); saved != nil || err != nil {
			return saved, err
		}
	}
	live, err := observe.Get[v1.TenantProfile](ctx, f.Reader, "", name)
	return live, observe.IgnoreNotInstalled(err)
}
