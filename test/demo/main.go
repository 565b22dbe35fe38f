// Command demo is `make demo`: Tenantry's main job on a management cluster of its own, each step shown and checked.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

const namespace = "team-a"

type demo struct {
	*localcluster.Cluster
	shop *tenancyv1.TenantCluster
}

func main() { script.Main(run) }

func run(ctx context.Context) {
	began := time.Now()
	script.Check(os.Chdir(programs.Root()))
	fmt.Println("== A local management cluster, with Cluster API's real controllers and in-memory machines")
	options := localcluster.FullStack()
	options.Progress, options.DirectWebhook = os.Stdout, true
	script.WithCluster(ctx, options, func(cluster *localcluster.Cluster) {
		d := demo{cluster, &tenancyv1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop"}}}
		script.Must(d.kubectl(ctx, "apply", "-f", filepath.Join("templates", "profile-dev.yaml")))
		script.Must(d.kubectl(ctx, "create", "namespace", namespace))
		for i, step := range []struct {
			title string
			run   func(context.Context)
		}{
			{"A TenantCluster becomes a running cluster", d.create},
			{"Replicas that the tenant omitted are free for others to scale", d.scaleControlPlane},
			{"Replicas that the tenant set are restored", d.repairDrift},
			{"Growth past the profile's limit is refused", d.passProfileLimit},
			{"One namespace gets a stricter limit", d.limitNamespace},
			{"The flags for cluster-autoscaler are ready to paste", d.showAutoscalerFlags},
			{"Deleting the TenantCluster leaves nothing", d.delete},
			{"A running cluster is adopted, with no machine replaced", d.adopt},
		} {
			fmt.Printf("\n== %d. %s (at %s)\n", i+1, step.title, time.Since(began).Round(time.Second))
			step.run(ctx)
		}
	})
	fmt.Printf("\nEvery step passed, in %s. The management cluster is deleted; `make up` starts one that stays.\n", time.Since(began).Round(time.Second))
}

// kubectl shows a command and its output.
func (d demo) kubectl(ctx context.Context, args ...string) (string, error) {
	fmt.Println("$ kubectl", strings.Join(args, " "))
	out, err := d.Kubectl(ctx, append([]string{"--namespace", namespace}, args...)...)
	fmt.Println(strings.TrimRight(out, "\n"))
	return out, err
}

// apply shows one of the demo's files and applies it.
func (d demo) apply(ctx context.Context, name string) {
	path := filepath.Join("test", "demo", name)
	fmt.Printf("$ cat %s\n%s", path, script.Must(os.ReadFile(path)))
	script.Must(d.kubectl(ctx, "apply", "-f", path))
}

func passed(format string, args ...any) { fmt.Printf("ok: "+format+"\n", args...) }
