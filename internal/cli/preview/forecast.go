package preview

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Forecast says what the manager would do to each cluster that the files bear on. The Preview must be of a live cluster.
// The client is for the dry runs that an adoption needs.
func (p *Preview) Forecast(ctx context.Context, dryRun client.Client) (Report, error) {
	p.world.dryRun = dryRun
	report := Report{Edits: append([]Change{}, p.edits...), Clusters: []Cluster{}}
	tenants, err := p.affected(ctx)
	if err != nil {
		return report, err
	}
	for _, tenant := range tenants {
		cluster, err := p.world.forecast(ctx, tenant)
		if err != nil {
			return report, fmt.Errorf("TenantCluster %s/%s: %w", tenant.Namespace, tenant.Name, err)
		}
		report.Clusters = append(report.Clusters, cluster)
	}
	schedule(report.Clusters)
	if report.Quotas, err = p.usages(ctx, tenants); err != nil {
		return report, err
	}
	if hidden := sets.List(p.world.hidden); len(hidden) > 0 {
		p.Warnings = append(p.Warnings, "the plan leaves out what you may not read: "+strings.Join(hidden, ", "))
	}
	return report, nil
}

// affected are the clusters of the files, and those that are built from anything in them.
func (p *Preview) affected(ctx context.Context) ([]*v1.TenantCluster, error) {
	found := map[key]*v1.TenantCluster{}
	sources := sets.New[addons.SourceKey]()
	var failed error
	add := func(tenants []*v1.TenantCluster, err error) {
		for _, tenant := range tenants {
			found[keyOf(tenant)] = tenant
		}
		failed = errors.Join(failed, err)
	}
	for _, d := range p.files {
		switch object := d.object.(type) {
		case *v1.TenantCluster:
			tenant, err := observe.Get[v1.TenantCluster](ctx, p.world, object.Namespace, object.Name)
			if tenant == nil {
				return nil, errors.Join(err, fmt.Errorf("%s: it could not be read again: run the command again", d.from))
			}
			found[keyOf(tenant)] = tenant
		case *v1.TenantProfile, *v1.NamespacedTenantProfile:
			add(observe.Tenants(ctx, p.world, object.GetName(), object.GetNamespace()))
		case *v1.TenantQuota:
			add(observe.ListTenants(ctx, p.world, client.InNamespace(object.Namespace)))
		case *corev1.ConfigMap, *corev1.Secret:
			sources.Insert(addons.SourceKey{Secret: d.from.Kind == "Secret", Namespace: object.GetNamespace(), Name: object.GetName()})
		}
	}
	if len(sources) > 0 {
		users, err := observe.ReadSourceUsers(ctx, p.world)
		failed = errors.Join(failed, err)
		for source := range sources {
			for _, profile := range users.Of(source) {
				failed = errors.Join(failed, p.world.sourceChanged(ctx, profile))
				add(observe.Tenants(ctx, p.world, profile, ""))
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *v1.TenantCluster) int { return compareNames(a, b) }), failed
}

func (w *world) forecast(ctx context.Context, tenant *v1.TenantCluster) (Cluster, error) {
	c := Cluster{Namespace: tenant.Namespace, Name: tenant.Name, Changes: []Change{}}
	observed, err := pipeline.Observe(ctx, w, tenant, time.Now())
	if err != nil {
		return c, err
	}
	state := *observed
	if cluster := state.Observed.Cluster; tenant.DeletionTimestamp != nil || (cluster != nil && cluster.DeletionTimestamp != nil) {
		c.Blocked = "the cluster is being deleted"
		return c, nil
	}
	w.planned.addTo(&state.Inputs.Groups.Quota, tenant.Namespace)
	record := w.planned.since(state)
	f, err := w.decide(ctx, state, &c, "")
	record(f)
	if err != nil || c.Blocked != "" {
		return c, err
	}
	if pause := snapshot.PauseReason(tenant, f.Observed.Cluster); pause != "" {
		c.note("nothing is written for now: %s", pause)
	}
	c.report = f.Choice.Rollout
	c.inputs = f.Inputs
	switch c.Rollout = f.Choice.Rollout.State; {
	case c.Rollout == v1.RolloutPassedOver:
		c.note("the profile's rollout passes it over: %s", f.Choice.Why)
	case c.Rollout == v1.RolloutWaiting && f.Inputs.IsOnHold():
		c.note("it waits for its turn, and %s", f.Choice.Why)
	case c.Rollout == v1.RolloutWaiting:
		c.note("it waits for its turn in the rollout of TenantProfile %s", f.Inputs.Profile.Name)
	default:
		return c, nil
	}

	// Its turn does what a turn given by hand would.
	state.Inputs.Cluster = state.Inputs.Cluster.DeepCopy()
	metav1.SetMetaDataAnnotation(&state.Inputs.Cluster.ObjectMeta, v1.TurnAnnotation, v1.TurnNow)
	f, err = w.decide(ctx, state, &c, WaitsForTurn)
	record(f)
	return c, err
}

func (c *Cluster) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}
