package detach

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	// webhookName is that of the only webhook which refuses to remove spec.topology.
	webhookName = "validation.cluster.cluster.x-k8s.io"
	refusal     = "cannot be removed from an existing Cluster"
)

var conditionPrefix = v1.GroupVersion.Group + "/detach-"

// Webhook is Cluster API's validating webhook for Clusters. Its methods may be called side by side.
type Webhook struct {
	client client.Client
	// configuration is empty if there is no such webhook.
	configuration string
}

// FindWebhook also checks, by a dry run, that the user may narrow it.
func FindWebhook(ctx context.Context, c client.Client) (*Webhook, error) {
	configurations := &registrationv1.ValidatingWebhookConfigurationList{}
	if err := c.List(ctx, configurations); err != nil {
		return nil, fmt.Errorf("looking for Cluster API's webhook: %w", err)
	}
	w := &Webhook{client: c}
	for i := range configurations.Items {
		if webhookIn(&configurations.Items[i]) != nil {
			w.configuration = configurations.Items[i].Name
		}
	}
	return w, w.patch(ctx, []condition{{Name: conditionPrefix + "check", Expression: "true"}}, client.DryRunAll)
}

func webhookIn(configuration *registrationv1.ValidatingWebhookConfiguration) *registrationv1.ValidatingWebhook {
	for i := range configuration.Webhooks {
		if configuration.Webhooks[i].Name == webhookName {
			return &configuration.Webhooks[i]
		}
	}
	return nil
}

// condition is a match condition in a strategic merge patch, which leaves every other condition as it is.
type condition struct {
	Name       string `json:"name"`
	Expression string `json:"expression,omitempty"`
	Directive  string `json:"$patch,omitempty"`
}

func (w *Webhook) patch(ctx context.Context, conditions []condition, options ...client.PatchOption) error {
	if w.configuration == "" || len(conditions) == 0 {
		return nil
	}
	data, err := json.Marshal(map[string]any{"webhooks": []map[string]any{{"name": webhookName, "matchConditions": conditions}}})
	if err != nil {
		return err
	}
	configuration := &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: w.configuration}}
	if err := w.client.Patch(ctx, configuration, client.RawPatch(types.StrategicMergePatchType, data), options...); err != nil {
		return fmt.Errorf("changing ValidatingWebhookConfiguration %s: %w", w.configuration, err)
	}
	return nil
}

// without runs the write that removes a paused Cluster's topology, while the webhook leaves out just that write.
func (w *Webhook) without(ctx context.Context, cluster *clusterv1.Cluster, timeout time.Duration, write func() error) (err error) {
	name := conditionPrefix + string(cluster.UID)
	defer func() {
		err = errors.Join(err, w.patch(context.WithoutCancel(ctx), []condition{{Name: name, Directive: "delete"}}))
	}()
	narrowed := []condition{{Name: name, Expression: fmt.Sprintf(
		"!(request.operation == 'UPDATE' && oldObject.metadata.uid == '%s' && oldObject.spec.?paused.orValue(false) && "+
			"has(oldObject.spec.topology) && !has(object.spec.topology))", cluster.UID)}}

	// The API server takes a moment to see the condition, and an operator or a GitOps tool may take it off at any time.
	var refused error
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, timeout, true, func(context.Context) (bool, error) {
		if err := w.patch(ctx, narrowed); err != nil {
			return false, err
		}
		refused = write()
		if (apierrors.IsInvalid(refused) || apierrors.IsForbidden(refused)) && strings.Contains(refused.Error(), refusal) {
			return false, nil
		}
		return true, refused
	})
	if wait.Interrupted(err) {
		return errors.Join(err, refused)
	}
	return err
}

// Restore takes away the conditions that a killed run has left. A run that is still under way adds its own again.
func (w *Webhook) Restore(ctx context.Context) error {
	if w.configuration == "" {
		return nil
	}
	configuration := &registrationv1.ValidatingWebhookConfiguration{}
	if err := w.client.Get(ctx, client.ObjectKey{Name: w.configuration}, configuration); err != nil || webhookIn(configuration) == nil {
		return err
	}
	var left []condition
	for _, existing := range webhookIn(configuration).MatchConditions {
		if strings.HasPrefix(existing.Name, conditionPrefix) {
			left = append(left, condition{Name: existing.Name, Directive: "delete"})
		}
	}
	return w.patch(ctx, left)
}
