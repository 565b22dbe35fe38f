package upgrade

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// stored is what an upgrade must not change of an object. Labels, annotations and status may change.
type stored struct {
	UID         types.UID
	Terminating bool
	Spec, Data  any
}

// inventory has Tenantry's objects, all that it built, and all that Cluster API made of those, by NAMESPACE/KIND/NAME.
// A ClusterResourceSetBinding's spec has the hash and the time of each add-on's last delivery.
type inventory map[string]stored

// kinds are those that an inventory looks at.
var kinds []schema.GroupVersionKind

// findKinds must be called whenever CRDs have been installed. Reading them all costs more than an inventory does.
func findKinds(ctx context.Context) {
	GinkgoHelper()
	clusterKinds, err := fixtures.ClusterKinds(ctx, admin)
	Expect(err).NotTo(HaveOccurred())
	kinds = append(clusterKinds, tenancyv1.GroupVersion.WithKind("TenantProfile"), tenancyv1.GroupVersion.WithKind("TenantProfileRevision"),
		corev1.SchemeGroupVersion.WithKind("ConfigMap"), corev1.SchemeGroupVersion.WithKind("ServiceAccount"), appsv1.SchemeGroupVersion.WithKind("Deployment"),
		rbacv1.SchemeGroupVersion.WithKind("Role"), rbacv1.SchemeGroupVersion.WithKind("RoleBinding"))
}

func takeInventory(ctx context.Context, c client.Client) inventory {
	GinkgoHelper()
	objects := inventory{}
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		Expect(c.List(ctx, list)).To(Succeed())
		for _, object := range list.Items {
			if strings.HasSuffix(kind.Group, clusterv1.GroupVersion.Group) || object.GetLabels()[tenancyv1.BuiltForLabel] != "" {
				objects.add(object)
			}
		}
	}
	return objects
}

// settledInventory waits until nothing changes.
func settledInventory(ctx context.Context, c client.Client) inventory {
	GinkgoHelper()
	var latest inventory
	Eventually(func() string {
		previous := latest
		latest = takeInventory(ctx, c)
		return latest.changesSince(previous)
	}).MustPassRepeatedly(3).Should(BeEmpty())
	return latest
}

func (i inventory) add(objects ...unstructured.Unstructured) {
	for _, object := range objects {
		key := fmt.Sprintf("%s/%s/%s", object.GetNamespace(), object.GetKind(), object.GetName())
		i[key] = stored{object.GetUID(), object.GetDeletionTimestamp() != nil, object.Object["spec"], object.Object["data"]}
	}
}

// only keeps the objects whose key contains one of the parts.
func (i inventory) only(parts ...string) inventory {
	kept := maps.Clone(i)
	maps.DeleteFunc(kept, func(key string, _ stored) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(key, part) })
	})
	return kept
}

// changesSince is a diff, which is empty if nothing has changed.
func (i inventory) changesSince(before inventory) string { return cmp.Diff(before, i) }
