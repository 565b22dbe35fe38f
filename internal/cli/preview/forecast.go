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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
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
	p.world.dryRun = checkedDryRun{dryRun}
	report := Report{Edits: append([]Change{}, p.edits...), Deletions: p.deleted}
	tenants, err := p.affected(ctx)
	if err != nil {
		return report, err
	}
	if report.Clusters, err = p.forecastAll(ctx, tenants); err != nil {
		return report, err
	}
	report.Revisions = p.world.newRevisions()
	schedule(report.Clusters)
	if report.Quotas, err = p.usages(ctx, tenants); err != nil {
		return report, err
	}
	if hidden := sets.List(p.world.hidden); len(hidden) > 0 {
		p.Warnings = append(p.Warnings, "the plan leaves out what you may not read: "+strings.Join(hidden, ", "))
	}
	return report, nil
}

// changed are the files' objects. With a base they are only those that would be written or deleted, so that a pull
// request does not answer for what is under way elsewhere.
func (p *Preview) changed() (objects []client.Object) {
	for _, d := range p.files {
		if p.base == nil || p.isEdited.Has(keyOf(d.object)) {
			objects = append(objects, d.object)
		}
	}
	for _, d := range p.deleted {
		if d.Refused == "" {
			objects = append(objects, d.object)
		}
	}
	return objects
}

// affected are the clusters that are changed, and those that are built from anything that is.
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
	for _, changed := range p.changed() {
		switch object := changed.(type) {
		case *v1.TenantCluster:
			tenant, err := observe.Get[v1.TenantCluster](ctx, p.world, object.Namespace, object.Name)
			if tenant != nil {
				found[keyOf(tenant)] = tenant
			} else if !p.world.deleted.Has(keyOf(object)) {
				return nil, errors.Join(err, fmt.Errorf("TenantCluster %s/%s could not be read again: run the command again", object.Namespace, object.Name))
			}
		case *corev1.Namespace:
			if p.isEdited.Has(keyOf(object)) { // Its labels may choose their stage.
				add(observe.ListTenants(ctx, p.world, client.InNamespace(object.Name)))
			}
		case *v1.TenantProfile, *v1.NamespacedTenantProfile:
			add(observe.Tenants(ctx, p.world, object.GetName(), object.GetNamespace()))
		case *v1.TenantQuota:
			add(observe.ListTenants(ctx, p.world, client.InNamespace(object.Namespace)))
		case *corev1.ConfigMap, *corev1.Secret:
			sources.Insert(addons.SourceKey{Secret: kindOf(object) == "Secret", Namespace: object.GetNamespace(), Name: object.GetName()})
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
	state.Inputs.Groups.Inspection = snapshot.ReportedInspection(tenant)
	if cluster := state.Observed.Cluster; tenant.DeletionTimestamp != nil || (cluster != nil && cluster.DeletionTimestamp != nil) {
		c.Blocked = "the cluster is being deleted"
		return c, nil
	}
	w.planned.addTo(&state.Inputs.Groups.Quota, tenant.Namespace)
	record := w.planned.since(state)
	f, err := w.decide(ctx, state, &c, "")
	record(f)
	if errors.Is(err, errMayNotDryRun) {
		c.note("its adoption was not checked, since that needs the right to patch its objects, in dry runs")
		return c, nil
	}
	if err != nil || c.Blocked != "" {
		return c, err
	}
	if pause := snapshot.PauseReason(tenant, f.Observed.Cluster); pause != "" {
		c.note("nothing is written for now: %s", pause)
	}
	if drainable := meta.FindStatusCondition(tenant.Status.Conditions, v1.DrainableCondition); drainable != nil && drainable.Status == metav1.ConditionFalse {
		c.NotDrainable = drainable.Message
	}
	c.report = f.Choice.Rollout
	c.inputs = f.Inputs
	c.Rollout = f.Choice.Rollout.State
	switch {
	case c.Rollout == v1.RolloutPassedOver:
		c.note("the profile's rollout passes it over: %s", f.Choice.Why)
	case c.Rollout == v1.RolloutWaiting && f.Inputs.IsOnHold():
		c.note("it waits for its turn: %s", f.Choice.Why)
	case c.Rollout == v1.RolloutWaiting:
		c.note("it waits for its turn in the rollout of TenantProfile %s", f.Inputs.Profile.Name)
	}
	if state.Inputs.Cluster == nil {
		return c, nil
	}

	// Its turn does what a turn given by hand would, once it is neither paused nor skipped.
	state.Inputs.Tenant = tenant.DeepCopy()
	state.Inputs.Cluster = state.Inputs.Cluster.DeepCopy()
	state.Inputs.Cluster.Spec.Paused = nil
	for _, annotations := range []map[string]string{state.Inputs.Tenant.Annotations, state.Inputs.Cluster.Annotations} {
		delete(annotations, clusterv1.PausedAnnotation)
		delete(annotations, v1.TurnAnnotation)
	}
	metav1.SetMetaDataAnnotation(&state.Inputs.Cluster.ObjectMeta, v1.TurnAnnotation, v1.TurnNow)
	if c.Rollout == v1.RolloutPassedOver || c.Rollout == v1.RolloutWaiting {
		if f, err = w.decide(ctx, state, &c, WaitsForTurn); err != nil {
			return c, err
		}
		record(f)
	}
	if state.Inputs.NeedsApproval() && !state.Inputs.Groups.Adoption.IsPending() {
		state.Inputs = state.Inputs.AsIfApproved()
		_, err = w.decide(ctx, state, &c, WaitsForApproval)
	}
	return c, err
}

var errMayNotDryRun = errors.New("the user may not make a dry run")

// checkedDryRun tells a user who may only read from a write that would be refused.
type checkedDryRun struct{ client.Client }

// Apply implements client.Client.
func (c checkedDryRun) Apply(ctx context.Context, object runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	err := c.Client.Apply(ctx, object, options...)
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot patch resource") {
		return errMayNotDryRun
	}
	return err
}

func (c *Cluster) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}
