package webhooks

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/review"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// +kubebuilder:webhook:name=hosted.tenancy.cluster.x-k8s.io,path=/validate-hosted,groups=controlplane.cluster.x-k8s.io,versions=*,resources=kamajicontrolplanes;kamajicontrolplanes/scale;stewardcontrolplanes;stewardcontrolplanes/scale;k0smotroncontrolplanes;k0smotroncontrolplanes/scale,verbs=update,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=hosted-elsewhere.tenancy.cluster.x-k8s.io,path=/validate-hosted,groups=controlplane.cluster.x-k8s.io,versions=*,resources=kamajicontrolplanes;kamajicontrolplanes/scale;stewardcontrolplanes;stewardcontrolplanes/scale;k0smotroncontrolplanes;k0smotroncontrolplanes/scale,verbs=update,mutating=false,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1

// replicated is what a hosted control plane and its Scale have in common.
type replicated struct {
	Spec struct {
		Replicas int32 `json:"replicas"`
	} `json:"spec"`
}

// hosted checks a write that raises a hosted control plane's replicas against its profile's bound.
func (d Deps) hosted(ctx context.Context, req request[replicated]) (review.Verdict, error) {
	verdict, err := d.checkHosted(ctx, req)
	if err != nil && d.failsOpen(ctx, req.Request, err) {
		return review.Verdict{}, nil
	}
	return verdict, err
}

func (d Deps) checkHosted(ctx context.Context, req request[replicated]) (review.Verdict, error) {
	if req.object.Spec.Replicas <= req.old.Spec.Replicas {
		return review.Verdict{}, nil
	}
	// A Scale has neither labels nor owners, and the stored ones are those that the request cannot change.
	kind, err := d.Live.RESTMapper().KindFor(schema.GroupVersionResource(req.Resource))
	if err != nil {
		return review.Verdict{}, fmt.Errorf("looking up the kind of %s: %w", req.Resource.Resource, err)
	}
	stored := &metav1.PartialObjectMetadata{}
	stored.SetGroupVersionKind(kind)
	if err := d.Live.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: req.Name}, stored); err != nil {
		return review.Verdict{}, client.IgnoreNotFound(err)
	}

	name := clusterOfControlPlane(stored)
	tenant, err := observe.Get[v1.TenantCluster](ctx, d.Live, req.Namespace, name)
	if err != nil {
		return review.Verdict{}, err
	}
	cluster, err := observe.Cluster(ctx, d.Live, req.Namespace, name)
	if err != nil {
		return review.Verdict{}, err
	}
	if tenant == nil || !(admit.Growth{Tenant: tenant, Cluster: cluster}).IsLimited() {
		refused, err := d.checkUnboundedGrowth(ctx, req.Request, name)
		if refused == nil {
			return review.Verdict{}, err
		}
		return review.Verdict{Errors: field.ErrorList{field.Forbidden(field.NewPath(refused.Field), refused.Message).WithOrigin(admit.ReasonVerb)}}, nil
	}
	// While the cluster changes its profile, the bounds of both apply.
	for _, name := range slices.Compact([]string{snapshot.BuiltFromProfile(tenant, cluster), tenant.Spec.Profile}) {
		profile, err := observe.Get[v1.TenantProfile](ctx, d.Live, "", name)
		if err != nil {
			return review.Verdict{}, err
		}
		if errs := admit.HostedGrowth(tenant, profile, req.object.Spec.Replicas); len(errs) > 0 {
			return review.Verdict{Errors: errs}, nil
		}
	}
	return review.Verdict{}, nil
}
