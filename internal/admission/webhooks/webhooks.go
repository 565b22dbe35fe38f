package webhooks

import (
	"context"
	"errors"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/proofkey"
	"github.com/tenantry-io/tenantry/internal/admission/reservations"
	"github.com/tenantry-io/tenantry/internal/admission/review"
	"github.com/tenantry-io/tenantry/internal/metrics"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// Deps are what the handlers read through.
type Deps struct {
	// Cache serves every kind.
	Cache observe.Reader
	// Live is neither cached nor throttled.
	Live         client.Client
	Sources      *observe.Sources
	Reservations *reservations.Store
	ProofKey     proofkey.Store
	Clock        clock.PassiveClock
	// Reconciles reports whether a TenantCluster is one of this manager's.
	Reconciles func(client.Object) bool

	refusals *refusalEvents
}

// Register serves the webhooks.
func Register(mgr ctrl.Manager, deps Deps) {
	deps.refusals = &refusalEvents{recorder: mgr.GetEventRecorder(v1.FieldManager), reader: deps.Cache, recent: cache.NewExpiring()}
	for path, handler := range map[string]admission.Handler{
		"/validate-tenantcluster":           handle(deps, deps.tenantCluster),
		"/validate-tenantprofile":           handle(deps, deps.tenantProfile),
		"/validate-namespacedtenantprofile": handle(deps, deps.namespacedProfile),
		"/validate-namespaced-deletion":     handle(deps, deps.deleteNamespacedProfile),
		"/validate-tenantprofilerevision":   handle(deps, revision),
		"/validate-tenantquota":             handle(deps, deps.quota),
		"/default":                          admission.HandlerFunc(deps.setDefaults),
		"/admit-tenantaccessrequest":        admission.HandlerFunc(deps.accessRequest),
		"/validate-growth":                  admission.HandlerFunc(deps.growth),
		"/validate-hosted":                  handle(deps, deps.hosted),
		"/validate-namespace":               handle(deps, deps.namespace),
		"/validate-infrastructure":          handle(deps, deps.infrastructure),
	} {
		mgr.GetWebhookServer().Register(path, &admission.Webhook{Handler: handler})
	}
}

// request is a decoded admission request. A create has no old object, and a delete no new one.
type request[T any] struct {
	admission.Request
	object, old *T
	user        admit.User
}

func handle[T any](deps Deps, validate func(context.Context, request[T]) (review.Verdict, error)) admission.HandlerFunc {
	return func(ctx context.Context, raw admission.Request) admission.Response {
		req := request[T]{Request: raw}
		if errs := newQuantitiesOutOfRange[T](raw); len(errs) > 0 {
			return refusal(ctx, raw, errs)
		}
		if err := errors.Join(decode(raw.Object.Raw, &req.object), decode(raw.OldObject.Raw, &req.old)); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		asked := &verbs{client: deps.Live, request: raw}
		req.user = asked.user(ctx)
		v, err := validate(ctx, req)
		if err = errors.Join(err, asked.err); err != nil {
			return failure(ctx, err)
		}
		if len(v.Errors) == 0 {
			return admission.Allowed("").WithWarnings(v.Warnings...)
		}
		return refusal(ctx, raw, v.Errors).WithWarnings(v.Warnings...)
	}
}

// decode leaves the pointer nil if the request has no such object.
func decode[T any](raw []byte, into **T) error {
	if len(raw) == 0 {
		return nil
	}
	return json.Unmarshal(raw, into)
}

func refusal(ctx context.Context, req admission.Request, errs field.ErrorList) admission.Response {
	reason := admit.Reason(errs)
	fields := make([]string, len(errs))
	for i, err := range errs {
		fields[i] = err.Field
	}
	recordRefusal(ctx, req, req.Kind.Kind, reason, fields...)
	status := apierrors.NewInvalid(schema.GroupKind{Group: req.Kind.Group, Kind: req.Kind.Kind}, req.Name, errs).Status()
	if req.Operation == admissionv1.Delete || reason == admit.ReasonVerb {
		// Nothing is wrong with the object itself.
		return admission.Denied(errs.ToAggregate().Error())
	}
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &status}}
}

// recordRefusal logs fields and not their values, which may be a tenant's secret. The logger names the object and the user.
func recordRefusal(ctx context.Context, req admission.Request, kind, reason string, fields ...string) {
	metrics.Refused(kind, reason)
	log.FromContext(ctx).Info("Refused a request", "operation", req.Operation, "reason", reason, "fields", fields)
}

// failure refuses a request that could not be checked.
func failure(ctx context.Context, err error) admission.Response {
	log.FromContext(ctx).Error(err, "Cannot check a request, and so refuse it")
	return admission.Errored(http.StatusInternalServerError, err)
}
