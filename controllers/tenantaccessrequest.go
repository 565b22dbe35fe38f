package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/access"
	"github.com/tenantry-io/tenantry/internal/admission/proofkey"
	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/workload"
)

// +kubebuilder:rbac:groups=tenancy.cluster.x-k8s.io,resources=tenantaccessrequests,verbs=list;watch;delete
// +kubebuilder:rbac:groups=tenancy.cluster.x-k8s.io,resources=tenantaccessrequests/status,verbs=update
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingwebhookconfigurations,resourceNames=tenantry-mutating-webhook-configuration,verbs=get

// These name the webhook that admits TenantAccessRequests.
const (
	webhookConfiguration = "tenantry-mutating-webhook-configuration"
	webhookName          = "tenantaccessrequest.tenancy.cluster.x-k8s.io"
)

// TenantAccessRequest has workload clusters sign the logins that admission has checked, and deletes the requests.
type TenantAccessRequest struct {
	Clients
	ProofKey proofkey.Store
	Scope    Scope

	slots   slots
	retries retries
}

// Setup adds the controller to a manager.
func (r *TenantAccessRequest) Setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1.TenantAccessRequest{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: workloadWorkers}).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *TenantAccessRequest) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result, err := r.reconcile(ctx, req)
	return r.retries.finish(ctx, req, result, err)
}

func (r *TenantAccessRequest) reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	request := &v1.TenantAccessRequest{}
	if err := r.Cache.Get(ctx, req.NamespacedName, request); err != nil || request.DeletionTimestamp != nil || !r.Scope.includesNamespace(req.Namespace) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	expires := request.CreationTimestamp.Add(access.Lifetime)
	if !r.now().Before(expires) {
		return ctrl.Result{}, r.delete(ctx, request, "it is a minute old")
	}
	tenant, err := observe.Get[v1.TenantCluster](ctx, r.Cache, request.Namespace, request.Spec.Cluster)
	if err != nil {
		return ctrl.Result{}, err
	}
	isAnswered := meta.FindStatusCondition(request.Status.Conditions, v1.ReadyCondition) != nil
	if isAnswered || (tenant != nil && !r.Scope.Includes(tenant)) {
		return r.requeueAt(expires), nil
	}
	return r.slots.run(clusterOf(request), retrySlot, func() (ctrl.Result, error) {
		answer, err := r.answer(ctx, request, tenant)
		if err != nil {
			return ctrl.Result{}, err
		}
		log.FromContext(ctx).Info("Answered a request for a login", "cluster", request.Spec.Cluster, "role", request.Spec.Role, "result", answer.Conditions[0].Reason)
		return r.requeueAt(expires), setStatus(ctx, r.Clients, request, &request.Status, answer)
	})
}

// answer returns an error only if the management cluster could not be read. tenant may be nil.
func (r *TenantAccessRequest) answer(ctx context.Context, request *v1.TenantAccessRequest, tenant *v1.TenantCluster) (v1.TenantAccessRequestStatus, error) {
	var none v1.TenantAccessRequestStatus
	key, errKey := r.ProofKey.Key(ctx)
	installed, errInstalled := r.webhookInstalled(ctx)
	if err := errors.Join(errKey, errInstalled); err != nil {
		return none, err
	}
	if err := access.CheckProof(key, request, installed, r.now()); err != nil {
		return r.refused(v1.ReasonNotAdmitted, err), nil
	}
	if tenant == nil {
		return r.refused(v1.ReasonLoginNotOffered, fmt.Errorf("namespace %s has no TenantCluster %s", request.Namespace, request.Spec.Cluster)), nil
	}
	profile, err := observe.Get[v1.TenantProfile](ctx, r.Cache, "", tenant.Spec.Profile)
	if err != nil {
		return none, err
	}
	duration, err := access.Duration(tenant, profile)
	if err != nil {
		return r.refused(v1.ReasonLoginNotOffered, err), nil
	}

	status, err := r.sign(ctx, request, duration)
	switch {
	case ctx.Err() != nil:
		return none, ctx.Err() // The next leader answers.
	case errors.Is(err, workload.ErrNotSigned):
		return r.refused(v1.ReasonNotSigned, fmt.Errorf("cluster %s: %w", tenant.Name, err)), nil
	case err != nil:
		return r.refused(v1.ReasonClusterUnreachable, fmt.Errorf("cluster %s: %w", tenant.Name, err)), nil
	}
	status.Conditions = r.ready(metav1.ConditionTrue, v1.ReasonIssued, "")
	return status, nil
}

// webhookInstalled is since when the webhook has been configured as it is. It is zero while a request could pass it by.
func (r *TenantAccessRequest) webhookInstalled(ctx context.Context) (since time.Time, err error) {
	configuration, err := observe.Get[registrationv1.MutatingWebhookConfiguration](ctx, r.Client, "", webhookConfiguration)
	if configuration == nil || !slices.ContainsFunc(configuration.Webhooks, admitsRequests) {
		return time.Time{}, err
	}
	since = configuration.CreationTimestamp.Time
	for _, write := range configuration.ManagedFields {
		if write.Time != nil && write.Time.After(since) {
			since = write.Time.Time
		}
	}
	return since, nil
}

func admitsRequests(webhook registrationv1.MutatingWebhook) bool {
	return webhook.Name == webhookName && ptr.Deref(webhook.FailurePolicy, "") == registrationv1.Fail
}

func clusterOf(request *v1.TenantAccessRequest) client.ObjectKey {
	return client.ObjectKey{Namespace: request.Namespace, Name: request.Spec.Cluster}
}

func (r *TenantAccessRequest) sign(ctx context.Context, request *v1.TenantAccessRequest, duration time.Duration) (v1.TenantAccessRequestStatus, error) {
	var none v1.TenantAccessRequestStatus
	cluster, err := r.connect(ctx, clusterOf(request))
	if err != nil {
		return none, err
	}
	defer cluster.Close()
	if err := cluster.Bind(ctx, access.Grants[request.Spec.Role]); err != nil {
		return none, err
	}
	certificate, err := cluster.Sign(ctx, request.Spec.CertificateRequest, duration)
	return v1.TenantAccessRequestStatus{Certificate: string(certificate), CertificateAuthority: string(cluster.CertificateAuthority), Server: cluster.Server}, err
}

func (r *TenantAccessRequest) refused(reason string, why error) v1.TenantAccessRequestStatus {
	return v1.TenantAccessRequestStatus{Conditions: r.ready(metav1.ConditionFalse, reason, excerpt.Of(why.Error(), 1024))}
}

func (r *TenantAccessRequest) ready(status metav1.ConditionStatus, reason, message string) []metav1.Condition {
	return []metav1.Condition{{Type: v1.ReadyCondition, Status: status, Reason: reason, Message: message, LastTransitionTime: metav1.NewTime(r.now())}}
}
