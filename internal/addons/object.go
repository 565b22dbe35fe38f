package addons

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
)

// Cluster API reads every number of a manifest as a float64, which would round an integer beyond this.
const maxExactInteger = 1 << 53

// object is one object of a manifest. It is kept as JSON, so that delivering it unchanged needs no encoding.
type object struct {
	identity
	at              place
	json            []byte
	hash            [sha256.Size]byte
	hasPlaceholders bool
	// written is the name before placeholders are replaced. Components go by it.
	written string
}

type identity struct {
	schema.GroupKind
	namespace, name string
}

// namespaced are the kinds that are known, without asking a cluster, to need a namespace.
var namespaced = map[string][]string{
	"":                          {"ConfigMap", "PersistentVolumeClaim", "Pod", "Secret", "Service", "ServiceAccount"},
	"apps":                      {"DaemonSet", "Deployment", "StatefulSet"},
	"autoscaling":               {"HorizontalPodAutoscaler"},
	"batch":                     {"CronJob", "Job"},
	"networking.k8s.io":         {"Ingress", "NetworkPolicy"},
	"policy":                    {"PodDisruptionBudget"},
	"rbac.authorization.k8s.io": {"Role", "RoleBinding"},
}

func newObject(at place, tree map[string]any) (object, error) {
	u := unstructured.Unstructured{Object: tree}
	o := object{at: at, identity: identity{u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName()}, written: u.GetName()}
	if u.GroupVersionKind().Version == "" || o.Kind == "" || o.name == "" {
		return o, at.fault("lacks apiVersion, kind or metadata.name", nil, "set all three")
	}
	if o.namespace == "" && slices.Contains(namespaced[o.Group], o.Kind) {
		return o, fmt.Errorf("%s has no namespace, and a ClusterResourceSet adds none: set metadata.namespace", o)
	}
	// A schema's bounds are floats in the API server too, so nothing is lost there.
	if o.Kind != "CustomResourceDefinition" && hasInexactInteger(tree) {
		return o, fmt.Errorf("%s holds an integer beyond 2^53, which a ClusterResourceSet would round: use a smaller one, or a string", o)
	}
	// What kubectl get leaves in an exported object would make its creation fail.
	for _, key := range []string{"uid", "resourceVersion", "managedFields"} {
		unstructured.RemoveNestedField(tree, "metadata", key)
	}
	err := o.encode(tree)
	o.hasPlaceholders = placeholders.Contains(o.json)
	return o, err
}

// encode sets the object's JSON. Keys are sorted, so equal trees give equal bytes.
func (o *object) encode(tree map[string]any) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(tree); err != nil {
		return o.at.fault("cannot be written as JSON", err, "correct it")
	}
	o.json = bytes.TrimSuffix(out.Bytes(), []byte("\n"))
	o.hash = sha256.Sum256(o.json)
	if len(o.json) > maxObjectSize {
		return errors.New(o.String() + " is larger than the 1 MiB that a Secret can deliver: split the object")
	}
	return nil
}

// String names the object for a message: one from a Secret only by where it stands.
func (o object) String() string {
	switch {
	case o.at.source.Secret:
		return "the object in " + o.at.String()
	case o.namespace == "":
		return fmt.Sprintf("%s %s in %s", o.Kind, o.name, o.at.source)
	}
	return fmt.Sprintf("%s %s/%s in %s", o.Kind, o.namespace, o.name, o.at.source)
}

func hasInexactInteger(tree any) bool {
	switch v := tree.(type) {
	case int64:
		return math.Abs(float64(v)) >= maxExactInteger
	case []any:
		return slices.ContainsFunc(v, hasInexactInteger)
	case map[string]any:
		for _, child := range v {
			if hasInexactInteger(child) {
				return true
			}
		}
	}
	return false
}
