package admit_test

import (
	"encoding/json"
	"os"
	"slices"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// edited lays YAML over an object: maps by key, and lists as a whole.
func edited[T any](base *T, edits ...string) *T {
	tree, out := map[string]any{}, new(T)
	text, err := json.Marshal(base)
	utilruntime.Must(err)
	utilruntime.Must(json.Unmarshal(text, &tree))
	for _, edit := range edits {
		var over map[string]any
		utilruntime.Must(yaml.Unmarshal([]byte(edit), &over))
		merge(tree, over)
	}
	text, err = json.Marshal(tree)
	utilruntime.Must(err)
	utilruntime.Must(yaml.UnmarshalStrict(text, out))
	return out
}

func merge(tree, over map[string]any) {
	for key, value := range over {
		inner, isMap := tree[key].(map[string]any)
		if fields, overIsMap := value.(map[string]any); isMap && overIsMap {
			merge(inner, fields)
		} else if tree[key] = value; value == nil {
			delete(tree, key)
		}
	}
}

// profile is the profile dev, with its kubeadm control plane, a limit of 20 and a surge of 2, and edits of its spec.
func profile(edits ...string) *v1.TenantProfile {
	text, err := os.ReadFile("../../../templates/profile-dev.yaml")
	utilruntime.Must(err)
	p := edited(&v1.TenantProfile{}, string(text))
	p.Spec = *edited(&p.Spec, edits...)
	return p
}

// tenant is the cluster team/shop at v1.35.0, with edits of its spec.
func tenant(edits ...string) *v1.TenantCluster {
	return &v1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "shop", Finalizers: []string{v1.Finalizer}},
		Spec:       *edited(&v1.TenantClusterSpec{Profile: "dev", Version: "v1.35.0"}, edits...),
	}
}

func namespaced(spec string) *v1.NamespacedTenantProfile {
	return &v1.NamespacedTenantProfile{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "dev"}, Spec: *edited(&v1.NamespacedTenantProfileSpec{}, spec)}
}

func param(name, value string) v1.Params {
	return v1.Params{name: apiextensionsv1.JSON{Raw: []byte(`"` + value + `"`)}}
}

func holding(verbs ...string) admit.User {
	return func(verb string) bool { return slices.Contains(verbs, verb) }
}

func creating(t *v1.TenantCluster, p *v1.TenantProfile) admit.ClusterRequest {
	return admit.ClusterRequest{Inputs: turns.Inputs{Tenant: t, Profile: p}, User: holding()}
}

func updating(old, now *v1.TenantCluster, p *v1.TenantProfile) admit.ClusterRequest {
	req := creating(now, p)
	req.Old = old
	return req
}

// builtFrom gives the request a Cluster that records a revision of that profile.
func builtFrom(recorded *v1.TenantProfile, req admit.ClusterRequest) admit.ClusterRequest {
	req.Recorded, req.Revision = revisions.Of(recorded), revisions.Of(req.Profile).Name
	req.Cluster = &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{
		Name:        req.Tenant.Name,
		Labels:      map[string]string{v1.BuiltForLabel: req.Tenant.Name},
		Annotations: map[string]string{v1.RevisionAnnotation: req.Recorded.Name, v1.NamespaceParamsAnnotation: "{}"},
	}}
	return req
}

// outcome is a verdict as a user reads it.
type outcome struct{ Errors, Warnings []string }

func verdict(errs field.ErrorList, warnings []string) outcome {
	out := outcome{Warnings: warnings}
	for _, err := range errs {
		out.Errors = append(out.Errors, err.Error())
	}
	return out
}

func saying(texts []string) types.GomegaMatcher {
	var all []types.GomegaMatcher
	for _, text := range texts {
		all = append(all, ContainSubstring(text))
	}
	return And(all...)
}

func admitted() types.GomegaMatcher {
	return And(HaveField("Errors", BeEmpty()), HaveField("Warnings", BeEmpty()))
}

func warned(texts ...string) types.GomegaMatcher {
	return And(HaveField("Errors", BeEmpty()), HaveField("Warnings", ContainElement(saying(texts))))
}

// refused wants exactly one error, so that no fault is reported twice.
func refused(texts ...string) types.GomegaMatcher {
	return HaveField("Errors", ConsistOf(saying(texts)))
}
