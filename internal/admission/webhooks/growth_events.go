package webhooks

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// refusalEventInterval is the least time between two of one manager's events on one cluster.
const refusalEventInterval = time.Minute

// refusalEvents shows refused growth on the TenantCluster, since an autoscaler only logs it.
type refusalEvents struct {
	recorder events.EventRecorder
	reader   observe.Reader

	mutex  sync.Mutex
	recent *cache.Expiring
}

func (e *refusalEvents) record(ctx context.Context, req admission.Request, refused admit.Size, cause *metav1.StatusCause) {
	if ptr.Deref(req.DryRun, false) {
		return
	}
	// The refusal stands whether or not it can be shown.
	tenant, _ := observe.Get[v1.TenantCluster](ctx, e.reader, req.Namespace, refused.Cluster)
	if tenant == nil || !e.isDue(tenant) {
		return
	}
	const maxNote = 1024
	note := fmt.Sprintf("%s %s may not grow: %s", refused.Kind, req.Name, cause.Message)
	// Events that differ only in their text are merged, so the action has the kind of refusal.
	related := &corev1.ObjectReference{Kind: refused.Kind, Namespace: req.Namespace, Name: req.Name}
	e.recorder.Eventf(tenant, related, corev1.EventTypeWarning, "ScaleUpRefused", string(cause.Type), "%s", strings.ToValidUTF8(note[:min(len(note), maxNote)], ""))
}

func (e *refusalEvents) isDue(tenant *v1.TenantCluster) bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	_, isRecent := e.recent.Get(tenant.UID)
	if !isRecent {
		e.recent.Set(tenant.UID, nil, refusalEventInterval)
	}
	return !isRecent
}
