package apply

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// explain tells a refusal, which someone must fix, from a failure that may pass.
func explain(step plan.Step, err error) *stall.Error {
	switch {
	case apierrors.HasStatusCause(err, limits.RefusalCause):
		return stall.Wait(v1.ReasonLimitReached, "%s could not grow: %s", step.Key(), err)
	case apierrors.HasStatusCause(err, limits.QuotaCause):
		return stall.Wait(v1.ReasonQuotaReached, "%s could not grow: %s", step.Key(), err)
	case apierrors.HasStatusCause(err, v1.ReasonHibernated): // A window has ended by this manager's clock, and not yet by the webhook's.
	case meta.IsNoMatchError(err), apierrors.HasStatusCause(err, metav1.CauseTypeUnexpectedServerResponse) && apierrors.IsNotFound(err):
		return stall.NotInstalled(step.Object.GroupVersionKind())
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
	case isImmutablePoolField(step, err):
		return stall.New(v1.ReasonApplyRefused, "the provider will not change %s in place: rename pool %s to replace it, or take the edit back. %s",
			step.Key(), step.Object.GetLabels()[v1.PoolLabel], inStableOrder(err))
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err),
		strings.Contains(err.Error(), stall.SchemaMismatch):
		return stall.New(v1.ReasonApplyRefused, "%s was refused: %s", step.Key(), inStableOrder(err))
	}
	return stall.Wait(v1.ReasonApplyFailed, "%s could not be written, and is tried again: %s", step.Key(), err)
}

// immutable matches how providers' webhooks and schemas refuse a change.
var immutable = regexp.MustCompile(`(?i)immutable|cannot be (changed|modified)`)

func isImmutablePoolField(step plan.Step, err error) bool {
	return step.Role == render.RoleProviderPool && step.Action == plan.Update && immutable.MatchString(err.Error())
}

// inStableOrder sorts the causes of a validation error, which the API server lists in the order of a Go map.
func inStableOrder(err error) string {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsInvalid(err) || status.ErrStatus.Details == nil || len(status.ErrStatus.Details.Causes) < 2 {
		return err.Error()
	}
	var causes []string
	for _, cause := range status.ErrStatus.Details.Causes {
		causes = append(causes, cause.Field+": "+cause.Message)
	}
	slices.Sort(causes)
	return "it is invalid: " + strings.Join(slices.Compact(causes), "; ")
}
