package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/reservations"
	"github.com/tenantry-io/tenantry/internal/admission/webhooks"
)

// handlers are the product's webhooks, by path.
type handlers struct {
	webhook.Server
	byPath map[string]admission.Handler
}

func (h handlers) Register(path string, hook http.Handler) {
	h.byPath[path] = hook.(*admission.Webhook).Handler
}

// webhookHost is as much of a manager as the webhooks register with.
type webhookHost struct {
	ctrl.Manager
	handlers handlers
}

func (h webhookHost) GetWebhookServer() webhook.Server { return h.handlers }

func (webhookHost) GetEventRecorder(string) events.EventRecorder { return &events.FakeRecorder{} }

func (w *world) registerWebhooks(cache *cache) handlers {
	host := webhookHost{handlers: handlers{byPath: map[string]admission.Handler{}}}
	webhooks.Register(host, webhooks.Deps{
		Cache: cache, Live: w.server(), Clock: w, Reservations: reservations.NewStore(w.server(), cache, "tenantry-system", w),
		Reconciles: func(client.Object) bool { return true },
	})
	return host.handlers
}

// admit calls a webhook, and returns its warnings or its refusal. old is nil for a create.
func (w *world) admit(path string, old *entry, object client.Object, fieldManager string) ([]string, error) {
	kind := groupVersions[kindOf(object)].WithKind(kindOf(object))
	w.requests++
	request := admissionv1.AdmissionRequest{
		UID: types.UID(fmt.Sprint("request-", w.requests)), Operation: admissionv1.Create, Namespace: object.GetNamespace(), Name: object.GetName(),
		Kind:     metav1.GroupVersionKind(kind),
		Resource: metav1.GroupVersionResource(kind.GroupVersion().WithResource(strings.ToLower(kind.Kind) + "s")),
	}
	request.Object.Raw = must(json.Marshal(object))
	request.Options.Raw = must(json.Marshal(metav1.UpdateOptions{FieldManager: fieldManager}))
	if old != nil {
		request.Operation = admissionv1.Update
		request.OldObject.Raw = must(json.Marshal(old.Object))
	}
	response := w.manager.webhooks.byPath[path].Handle(quiet, admission.Request{AdmissionRequest: request})
	if response.Allowed {
		return response.Warnings, nil
	}
	if response.Result.Code == http.StatusInternalServerError {
		panic(fmt.Sprintf("the webhook %s failed: %s", path, response.Result.Message))
	}
	return nil, &apierrors.StatusError{ErrStatus: *response.Result}
}

// submit stores one of Tenantry's objects, as a person's request does. It reports false if the object is refused, or is
// stored already.
func (w *world) submit(object client.Object) (warnings []string, isStored bool) {
	old := w.find(kindOf(object), object.GetNamespace(), object.GetName())
	if old != nil && equality.Semantic.DeepEqual(old.Object, object) {
		return nil, false
	}
	if old == nil {
		object.SetCreationTimestamp(metav1.NewTime(w.now))
	}
	changesSpec := old == nil || !equality.Semantic.DeepEqual(old.field("spec"), (&entry{Object: object}).field("spec"))
	if changesSpec {
		object.SetGeneration(object.GetGeneration() + 1)
	}
	if changesSpec || old.annotation(v1.TurnAnnotation) != object.GetAnnotations()[v1.TurnAnnotation] {
		var err error
		if warnings, err = w.admit("/validate-"+strings.ToLower(kindOf(object)), old, object, "kubectl"); err != nil {
			w.trace("refused: %s", err)
			return nil, false
		}
	}
	for _, warning := range warnings {
		w.trace("warning: %s", warning)
	}
	w.put(object)
	return warnings, true
}
