package webhooks

import (
	"context"
	"errors"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/limits/reservations"
	"github.com/tenantry-io/tenantry/internal/manager/metrics"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// Deps are what the handlers read through.
type Deps struct {
	// Cache serves every kind.
	Cache observe.Reader
	// Live is neither cached nor throttled.
	Live    client.Client
	Sources *observe.Sources
	Book    *reservations.Book
}

// Register serves the webhooks.
func Register(mgr ctrl.Manager, deps Deps) {
	for path, handler := range map[string]admission.Handler{
		"/validate-tenantcluster":           handle(deps, deps.tenantCluster),
		"/validate-tenantprofile":           handle(deps, deps.tenantProfile),
		"/validate-namespacedtenantprofile": handle(deps, deps.namespacedProfile),
		"/validate-tenantprofilerevision":   handle(deps, revision),
		"/validate-growth":                  admission.HandlerFunc(deps.growth),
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

// verdict is what a function of package admit returns.
type verdict struct {
	errs     field.ErrorList
	warnings []string
}

func verdictOf(errs field.ErrorList, warnings []string) verdict { return verdict{errs, warnings} }

func handle[T any](deps Deps, judge func(context.Context, request[T]) (verdict, error)) admission.HandlerFunc {
	return func(ctx context.Context, raw admission.Request) admission.Response {
		req := request[T]{Request: raw}
		if err := errors.Join(decode(raw.Object.Raw, &req.object), decode(raw.OldObject.Raw, &req.old)); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		asked := &verbs{client: deps.Live, request: raw}
		req.user = asked.user(ctx)
		v, err := judge(ctx, req)
		if err = errors.Join(err, asked.err); err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		if len(v.errs) == 0 {
			return admission.Allowed("").WithWarnings(v.warnings...)
		}
		return refusal(raw, v.errs).WithWarnings(v.warnings...)
	}
}

// decode leaves the pointer nil if the request has no such object.
func decode[T any](raw []byte, into **T) error {
	if len(raw) == 0 {
		return nil
	}
	return json.Unmarshal(raw, into)
}

func refusal(req admission.Request, errs field.ErrorList) admission.Response {
	reason := admit.Reason(errs)
	metrics.Refused(req.Kind.Kind, reason)
	status := apierrors.NewInvalid(schema.GroupKind{Group: req.Kind.Group, Kind: req.Kind.Kind}, req.Name, errs).Status()
	if req.Operation == admissionv1.Delete || reason == admit.ReasonVerb {
		// Nothing is wrong with the object itself.
		return admission.Denied(errs.ToAggregate().Error())
	}
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &status}}
}
