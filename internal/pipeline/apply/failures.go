package apply

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// explain tells a refusal, which someone must mend, from a failure that may pass.
func explain(step plan.Step, err error) *stall.Error {
	switch {
	case apierrors.HasStatusCause(err, limits.RefusalCause):
		return stall.Wait(v1.ReasonLimitReached, "%s could not grow: %s", step.Key(), err)
	case meta.IsNoMatchError(err), apierrors.HasStatusCause(err, metav1.CauseTypeUnexpectedServerResponse) && apierrors.IsNotFound(err):
		return stall.NotInstalled(step.Object.GroupVersionKind())
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err),
		// The API server reports a field that the schema lacks, or has another type for, as an error of its own.
		strings.Contains(err.Error(), "failed to create typed patch object"):
		return stall.New(v1.ReasonApplyRefused, "%s was refused: %s", step.Key(), err)
	}
	return stall.Wait(v1.ReasonApplyFailed, "%s could not be written, and is tried again: %s", step.Key(), err)
}
