package workload

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/utils/ptr"
)

// The writes without which no Node joins, and no pod of kube-system starts.
var (
	nodeWrites = []admission.Attributes{
		write("", "nodes", "", admission.Create), write("", "nodes", "", admission.Update), write("", "nodes", "status", admission.Update),
	}
	systemPodWrites = []admission.Attributes{
		write(metav1.NamespaceSystem, "pods", "", admission.Create),
		write(metav1.NamespaceSystem, "pods", "binding", admission.Create),
		write(metav1.NamespaceSystem, "pods", "status", admission.Update),
	}
)

func write(namespace, resource, subresource string, operation admission.Operation) admission.Attributes {
	of := corev1.SchemeGroupVersion.WithResource(resource)
	return admission.NewAttributesRecord(nil, nil, schema.GroupVersionKind{}, namespace, "", of, subresource, operation, nil, false, nil)
}

// webhook fails closed, is served in the cluster, and has a rule for some of those writes.
type webhook struct {
	name                              string
	service                           registrationv1.ServiceReference
	hasNodeRule, hasPodRule           bool
	namespaceSelector, objectSelector labels.Selector
}

// BlockingWebhooks names the webhooks that would keep the cluster from waking: once its workers have gone, nothing
// answers them, and they refuse the new Nodes or kube-system's pods. Match conditions are taken to be true, since the
// manager runs no tenant's expression. It returns what it found before an error.
func (c *Client) BlockingWebhooks(ctx context.Context) ([]string, error) {
	candidates, err := c.listWebhooks(ctx)
	if len(candidates) == 0 || err != nil {
		return nil, err
	}
	system, err := c.readSystem(ctx)
	if err != nil {
		return nil, err
	}
	found := findings{}
	for _, w := range candidates {
		intercepted := system.interceptedBy(w)
		if intercepted == "" {
			continue
		}
		needsWorkers, err := c.needsWorkers(ctx, w.service, system.controlPlaneNodes)
		if err != nil {
			return found.sorted(), err
		}
		if needsWorkers {
			found.add("webhook %s fails closed on %s and needs the workers, so the cluster would not wake from hibernation", w.name, intercepted)
		}
	}
	return found.sorted(), nil
}

func (c *Client) listWebhooks(ctx context.Context) ([]webhook, error) {
	const maxWebhooks = 200
	var found []webhook
	for _, resource := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
		// The two kinds have the same JSON for all that is read here.
		list := request{path: "/apis/admissionregistration.k8s.io/v1/" + resource}
		err := each(ctx, c, list, func(configuration *registrationv1.ValidatingWebhookConfiguration) {
			for i := range configuration.Webhooks {
				if w, isCandidate := candidate(configuration.Name, &configuration.Webhooks[i]); isCandidate && len(found) < maxWebhooks {
					found = append(found, w)
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func candidate(configuration string, hook *registrationv1.ValidatingWebhook) (webhook, bool) {
	if hook.ClientConfig.Service == nil || ptr.Deref(hook.FailurePolicy, registrationv1.Fail) != registrationv1.Fail {
		return webhook{}, false
	}
	w := webhook{
		name: hook.Name + " of " + configuration, service: *hook.ClientConfig.Service,
		hasNodeRule: hasRuleFor(hook, nodeWrites), hasPodRule: hasRuleFor(hook, systemPodWrites),
	}
	var errNamespaces, errObjects error
	w.namespaceSelector, errNamespaces = metav1.LabelSelectorAsSelector(hook.NamespaceSelector)
	w.objectSelector, errObjects = metav1.LabelSelectorAsSelector(hook.ObjectSelector)
	return w, (w.hasNodeRule || w.hasPodRule) && errors.Join(errNamespaces, errObjects) == nil
}

func hasRuleFor(hook *registrationv1.ValidatingWebhook, writes []admission.Attributes) bool {
	for _, rule := range hook.Rules {
		if slices.ContainsFunc(writes, func(w admission.Attributes) bool { return (&rules.Matcher{Rule: rule, Attr: w}).Matches() }) {
			return true
		}
	}
	return false
}

// system has the labels of what a waking cluster creates again.
type system struct {
	namespace         labels.Set
	pods, workers     []labels.Set
	controlPlaneNodes sets.Set[string]
}

func (c *Client) readSystem(ctx context.Context) (system, error) {
	// A webhook that selects every object counts even where none exists now.
	s := system{pods: []labels.Set{nil}, workers: []labels.Set{nil}, controlPlaneNodes: sets.New[string]()}
	namespace := &metav1.PartialObjectMetadata{}
	if err := c.do(ctx, request{method: http.MethodGet, path: "/api/v1/namespaces/" + metav1.NamespaceSystem}, namespace); err != nil {
		return s, err
	}
	s.namespace = namespace.Labels
	pods := request{path: inNamespace("/api/v1", metav1.NamespaceSystem, "pods"), metadataOnly: true}
	if err := each(ctx, c, pods, func(pod *metav1.PartialObjectMetadata) { s.pods = appendLabels(s.pods, pod) }); err != nil {
		return s, err
	}
	err := each(ctx, c, request{path: "/api/v1/nodes", metadataOnly: true}, func(node *metav1.PartialObjectMetadata) {
		if _, isControlPlane := node.Labels["node-role.kubernetes.io/control-plane"]; isControlPlane {
			s.controlPlaneNodes.Insert(node.Name)
		} else {
			s.workers = appendLabels(s.workers, node)
		}
	})
	return s, err
}

func appendLabels(all []labels.Set, object *metav1.PartialObjectMetadata) []labels.Set {
	const maxObjects = 5000
	if len(all) >= maxObjects {
		return all
	}
	return append(all, object.Labels)
}

// interceptedBy says what the webhook is called for, or is empty.
func (s system) interceptedBy(w webhook) string {
	isSelected := func(set labels.Set) bool { return w.objectSelector.Matches(set) }
	if w.hasNodeRule && slices.ContainsFunc(s.workers, isSelected) {
		return "Nodes"
	}
	if w.hasPodRule && w.namespaceSelector.Matches(s.namespace) && slices.ContainsFunc(s.pods, isSelected) {
		return "kube-system's pods"
	}
	return ""
}

// needsWorkers is false of a Service with an endpoint on a control-plane Node, or outside the cluster.
func (c *Client) needsWorkers(ctx context.Context, ref registrationv1.ServiceReference, controlPlaneNodes sets.Set[string]) (bool, error) {
	service := &corev1.Service{}
	err := c.do(ctx, request{method: http.MethodGet, path: inNamespace("/api/v1", ref.Namespace, "services/"+url.PathEscape(ref.Name))}, service)
	if err != nil && !apierrors.IsNotFound(err) {
		return false, err
	}
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		return false, nil
	}
	needs := true
	ofService := url.Values{"labelSelector": {discoveryv1.LabelServiceName + "=" + ref.Name}}
	list := request{path: inNamespace("/apis/discovery.k8s.io/v1", ref.Namespace, "endpointslices"), query: ofService}
	err = each(ctx, c, list, func(slice *discoveryv1.EndpointSlice) {
		for _, endpoint := range slice.Endpoints {
			if endpoint.NodeName == nil || controlPlaneNodes.Has(*endpoint.NodeName) {
				needs = false
			}
		}
	})
	return needs, err
}
