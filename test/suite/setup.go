package suite

import (
	"context"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

const namespaceEntry = "namespace"

// Namespace creates a fresh namespace. If the spec fails, the manager's log lines about it are printed.
func Namespace(ctx context.Context, cluster *localcluster.Cluster) string {
	GinkgoHelper()
	namespace := fixtures.Namespace()
	Expect(cluster.Client.Create(ctx, namespace)).To(Succeed())
	AddReportEntry(namespaceEntry, namespace.Name, ReportEntryVisibilityFailureOrVerbose)
	return namespace.Name
}

// ExpectGone waits until the API server no longer has the objects.
func ExpectGone(ctx context.Context, c client.Reader, objects ...client.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Eventually(func() error {
			_, err := fixtures.Live(ctx, c, object)()
			return err
		}).Should(MatchError(apierrors.IsNotFound, "IsNotFound"), "%T %s", object, object.GetName())
	}
}

// StandIn stands in for Cluster API's controllers in a namespace until the spec ends.
func StandIn(cluster *localcluster.Cluster, namespace string, held ...fixtures.Part) *fixtures.StandIn {
	GinkgoHelper()
	standIn, err := fixtures.StartStandIn(cluster.Config, namespace, held...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(standIn.Stop)
	return standIn
}

// ClientWithRole acts as a new ServiceAccount that is bound to a ClusterRole within its namespace.
func ClientWithRole(ctx context.Context, cluster *localcluster.Cluster, namespace, clusterRole string) client.WithWatch {
	GinkgoHelper()
	name := fixtures.UniqueName("user")
	config, err := cluster.ServiceAccountConfig(ctx, namespace, name)
	Expect(err).NotTo(HaveOccurred())
	user, err := localcluster.NewClient(config)
	Expect(err).NotTo(HaveOccurred())
	rules := func() ([]authorizationv1.ResourceRule, error) {
		review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
		err := user.Create(ctx, review)
		return review.Status.ResourceRules, err
	}
	unbound, err := rules()
	Expect(err).NotTo(HaveOccurred())
	Expect(cluster.Client.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: clusterRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}},
	})).To(Succeed())
	// Until the authorizer has seen the binding, a refusal would prove nothing.
	Eventually(rules).ShouldNot(HaveLen(len(unbound)), "the binding to %s gave no rule", clusterRole)
	return user
}

// Warnings are those that the API server sent to one client.
type Warnings struct {
	mutex sync.Mutex
	texts []string
}

// HandleWarningHeader implements rest.WarningHandler.
func (w *Warnings) HandleWarningHeader(_ int, _, text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// A write that is tried again after a conflict is warned again. kubectl, too, shows each warning once.
	if !slices.Contains(w.texts, text) {
		w.texts = append(w.texts, text)
	}
}

// Take returns the warnings since the last call.
func (w *Warnings) Take() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	texts := slices.Clone(w.texts)
	w.texts = nil
	return texts
}

// ClientWithWarnings is a client that keeps the warnings it is sent.
func ClientWithWarnings(config *rest.Config) (client.WithWatch, *Warnings) {
	GinkgoHelper()
	warnings := &Warnings{}
	config = rest.CopyConfig(config)
	config.WarningHandler, config.WarningHandlerWithContext = warnings, nil
	c, err := localcluster.NewClient(config)
	Expect(err).NotTo(HaveOccurred())
	return c, warnings
}
