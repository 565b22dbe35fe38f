// Package manager wires the caches, the controllers and the webhooks into one process. Only main imports it.
package manager

import (
	"context"
	"errors"
	"os"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	logsv1 "k8s.io/component-base/logs/api/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/flags"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/controllers"
	"github.com/tenantry-io/tenantry/internal/admission/proofkey"
	"github.com/tenantry-io/tenantry/internal/admission/reservations"
	"github.com/tenantry-io/tenantry/internal/admission/webhooks"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/metrics"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/store"
)

// userAgent also names the field manager of the manager's writes to Tenantry's own kinds.
const userAgent = "tenantry-manager"

// reconcileTimeout frees a worker whose request is never answered.
const reconcileTimeout = 5 * time.Minute

// Run runs the manager until the context ends.
func Run(ctx context.Context, o *Options) error {
	if err := logsv1.ValidateAndApply(o.logs, nil); err != nil {
		return err
	}
	ctrl.SetLogger(klog.Background())
	namespace := os.Getenv("POD_NAMESPACE")
	if namespace == "" {
		return errors.New("POD_NAMESPACE is not set: set it to the namespace that holds Tenantry's Leases, the same for every manager")
	}
	mgr, err := newManager(o, namespace)
	if err != nil {
		return err
	}
	// The watches must outlast the signal, to serve the requests that are still being answered.
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go paceGarbageCollection(lifetime)
	if err := wire(lifetime, mgr, o, namespace); err != nil {
		return err
	}
	// controller-runtime's priority queue can deadlock when it is shut down with work left. Nothing is lost by leaving it.
	if err := mgr.Start(ctx); ctx.Err() == nil || !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

func newManager(o *Options, namespace string) (ctrl.Manager, error) {
	config, err := ctrl.GetConfig()
	if err != nil {
		return nil, err
	}
	config.UserAgent = userAgent
	config.QPS = o.qps
	config.Burst = o.burst
	tlsOptions, metricsOptions, err := flags.GetManagerOptions(o.serving)
	if err != nil {
		return nil, err
	}
	o.webhook.TLSOpts = tlsOptions

	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(v1.AddToScheme, clusterv1.AddToScheme, addonsv1.AddToScheme, controlplanev1.AddToScheme,
		corev1.AddToScheme, appsv1.AddToScheme, rbacv1.AddToScheme, coordinationv1.AddToScheme, authorizationv1.AddToScheme, apiextensionsv1.AddToScheme,
		registrationv1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	// Managers that split a fleet each have a leader of their own.
	election := "tenantry-leader"
	if o.scope != (controllers.Scope{}) {
		election += "-" + digest.Of(o.scope.Namespace, o.scope.WatchFilter)
	}
	return ctrl.NewManager(config, ctrl.Options{
		Scheme: scheme, Metrics: *metricsOptions, WebhookServer: &drainingServer{Server: webhook.NewServer(o.webhook)},
		MapperProvider: newResettableMapper, Controller: ctrlconfig.Controller{ReconciliationTimeout: reconcileTimeout},
		HealthProbeBindAddress: o.healthAddress, PprofBindAddress: o.profilerAddress,
		Cache:          cache.Options{DefaultTransform: slim, ByObject: controllers.KubeconfigsCache(), SyncPeriod: new(time.Duration(0))},
		LeaderElection: o.leaderElect, LeaderElectionID: election, LeaderElectionNamespace: namespace, LeaderElectionReleaseOnCancel: true,
		GracefulShutdownTimeout: new(5 * time.Second),
		LeaseDuration:           &o.leaseDuration, RenewDeadline: &o.renewDeadline, RetryPeriod: &o.retryPeriod,
	})
}

// slim drops the managed fields, and the copy of the whole object that kubectl leaves on a CRD.
func slim(item any) (any, error) {
	if crd, ok := item.(*metav1.PartialObjectMetadata); ok {
		crd.Annotations = nil
	}
	return cache.TransformStripManagedFields()(item)
}

func wire(lifetime context.Context, mgr ctrl.Manager, o *Options, namespace string) error {
	// A webhook that queued behind the controllers would time out, and the API server paces it already.
	unthrottled := rest.CopyConfig(mgr.GetConfig())
	unthrottled.QPS = -1
	options := client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()}
	writer, errWriter := client.New(mgr.GetConfig(), options)
	live, errLive := client.New(unthrottled, options)
	watcher, errWatcher := dynamic.NewForConfigAndClient(unthrottled, mgr.GetHTTPClient())
	core, errCore := corev1client.NewForConfigAndClient(unthrottled, mgr.GetHTTPClient())
	if err := errors.Join(errWriter, errLive, errWatcher, errCore, observe.Index(lifetime, mgr.GetCache())); err != nil {
		return err
	}
	objects := store.New(lifetime, watcher, live, mgr.GetCache())
	sources := observe.NewSources(lifetime, core.RESTClient())
	sources.Namespace = namespace
	kubeconfigs := observe.NewSources(lifetime, core.RESTClient())
	wallClock := clock.RealClock{}
	reserved := reservations.NewStore(live, objects, namespace, wallClock)
	proofKey := proofkey.Store{Client: live, Namespace: namespace}

	webhooks.Register(mgr, webhooks.Deps{Cache: objects, Live: live, Sources: sources, Reservations: reserved, ProofKey: proofKey, Clock: wallClock, Reconciles: o.scope.Includes})
	clients := controllers.Clients{Client: writer, Cache: objects, Clock: wallClock}
	// The manager is not ready until the namespaces are labelled, so those writes do not queue either.
	namespaces := &controllers.Namespace{Clients: controllers.Clients{Client: live, Cache: objects, Clock: wallClock}}
	warm := &warmUp{cache: mgr.GetCache(), objects: objects, sources: sources, namespaces: namespaces}
	inspector := &controllers.Inspector{Clients: clients}
	return errors.Join(
		inspector.Setup(mgr),
		(&controllers.TenantCluster{Clients: clients, Sources: sources, Kubeconfigs: kubeconfigs, Reservations: reserved, Inspector: inspector, Scope: o.scope}).Setup(mgr, o.concurrency),
		(&controllers.TenantProfile{Clients: clients, Sources: sources}).Setup(mgr),
		(&controllers.NamespacedTenantProfile{Clients: clients, Scope: o.scope}).Setup(mgr),
		(&controllers.Kubeconfigs{Clients: clients, Scope: o.scope}).Setup(mgr),
		(&controllers.TenantQuota{Clients: clients, Reservations: reserved, Scope: o.scope}).Setup(mgr),
		(&controllers.TenantAccessRequest{Clients: clients, ProofKey: proofKey, Scope: o.scope}).Setup(mgr),
		namespaces.Setup(mgr),
		mgr.Add(&metrics.Fleet{Cache: objects, Namespace: o.scope.Namespace, Includes: o.scope.Includes}),
		mgr.GetRESTMapper().(*resettableMapper).resetOnChangedCRDs(lifetime, mgr.GetCache()),
		mgr.Add(warm),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("cache", warm.check),
		mgr.AddReadyzCheck("webhook", mgr.GetWebhookServer().StartedChecker()),
	)
}
