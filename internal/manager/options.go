package manager

import (
	"flag"
	"time"

	"github.com/spf13/pflag"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/logs"
	logsv1 "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register" // For --logging-format=json.
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/flags"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/tenantry-io/tenantry/controllers"
)

// Options are the manager's flags, which have the names that Cluster API's own managers use.
type Options struct {
	scope       controllers.Scope
	concurrency int
	qps         float32
	burst       int

	leaderElect                               bool
	leaseDuration, renewDeadline, retryPeriod time.Duration

	webhook                        webhook.Options
	healthAddress, profilerAddress string
	serving                        flags.ManagerOptions
	logs                           *logsv1.LoggingConfiguration
}

// NewOptions adds the flags to the set.
func NewOptions(set *pflag.FlagSet) *Options {
	o := &Options{logs: logs.NewOptions()}
	set.StringVar(&o.scope.Namespace, "namespace", "", "Reconcile only the TenantClusters of this namespace.")
	set.StringVar(&o.scope.WatchFilter, "watch-filter", "", "Reconcile only the TenantClusters whose label "+clusterv1.WatchLabel+" has this value.")
	set.IntVar(&o.concurrency, "tenantcluster-concurrency", 10, "How many TenantClusters are reconciled at a time.")
	set.Float32Var(&o.qps, "kube-api-qps", 100, "Requests a second that the controllers may make for each kind. The webhooks are not throttled.")
	set.IntVar(&o.burst, "kube-api-burst", 200, "Requests that the controllers may make at once for each kind.")

	set.BoolVar(&o.leaderElect, "leader-elect", false, "Let one replica reconcile at a time. All serve the webhooks.")
	set.DurationVar(&o.leaseDuration, "leader-elect-lease-duration", 15*time.Second, "How long the others wait for a silent leader.")
	set.DurationVar(&o.renewDeadline, "leader-elect-renew-deadline", 10*time.Second, "How long the leader tries to renew before it stops.")
	set.DurationVar(&o.retryPeriod, "leader-elect-retry-period", 2*time.Second, "The time between tries to take or renew the lead.")

	set.StringVar(&o.webhook.Host, "webhook-host", "", "The address on which the webhooks listen. Empty, it is every one.")
	set.IntVar(&o.webhook.Port, "webhook-port", 9443, "The port of the webhooks.")
	set.StringVar(&o.webhook.CertDir, "webhook-cert-dir", "/tmp/k8s-webhook-server/serving-certs/", "The folder of the webhooks' certificate, which is read again when it changes.")
	set.StringVar(&o.webhook.CertName, "webhook-cert-name", "tls.crt", "The certificate's file.")
	set.StringVar(&o.webhook.KeyName, "webhook-key-name", "tls.key", "The key's file.")
	set.StringVar(&o.healthAddress, "health-addr", ":9440", "The address of /healthz and /readyz.")
	set.StringVar(&o.profilerAddress, "profiler-address", "", "The address of /debug/pprof, with no authentication. Empty, it is off.")

	flags.AddManagerOptions(set, &o.serving)
	logsv1.AddFlags(o.logs, set)
	set.SetNormalizeFunc(cliflag.WordSepNormalizeFunc)
	set.AddGoFlagSet(flag.CommandLine) // controller-runtime has put --kubeconfig there.
	return o
}
