// Command demo is `make demo-machines`: a management cluster and a workload cluster in Docker, which stay until `demo down`.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kind/pkg/cluster"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/machines/management"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

const name = "tenantry-demo"

var (
	dir                  = filepath.Join(programs.Root(), ".local", "machines")
	managementKubeconfig = filepath.Join(dir, "management.kubeconfig")
	shopKubeconfig       = filepath.Join(dir, "shop.kubeconfig")
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == "down" {
		script.Main(down)
	} else {
		script.Main(up)
	}
}

func up(ctx context.Context) {
	Expect(cluster.NewProvider().List()).NotTo(ContainElement(name), "The demo is running already: `make demo-machines-down` removes it.")
	began := time.Now()

	fmt.Println("== A management cluster")
	kind := management.Create(ctx, name)
	script.Check(os.MkdirAll(dir, 0o700))
	script.Check(os.WriteFile(managementKubeconfig, script.Must(os.ReadFile(kind.GetKubeconfigPath())), 0o600))
	script.Check(os.Remove(kind.GetKubeconfigPath()))

	fmt.Println("\n== Cluster API and Tenantry, installed by clusterctl")
	c := management.Connect(name, managementKubeconfig)
	c.Install(ctx)
	c.ApplyProfile(ctx)
	go c.RetryProviderIDs(ctx, os.Stdout)

	fmt.Println("\n== The TenantCluster team-a/shop, with one control-plane machine and one worker")
	shop := fixtures.Tenant("team-a", "shop", management.Profile).Version(management.Version()).Pool("web", 1).Build()
	script.Check(c.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: shop.Namespace}}))
	script.Check(c.Client.Create(ctx, shop))
	Eventually(ctx, fixtures.Live(ctx, c.Client, shop)).WithTimeout(15 * time.Minute).Should(fixtures.BeReady())
	printed := fixtures.Tenantry(ctx, nil, "kubeconfig", shop.Name, "-n", shop.Namespace, "--kubeconfig", managementKubeconfig)
	Expect(printed.Code).To(BeZero(), printed.Err)
	script.Check(os.WriteFile(shopKubeconfig, []byte(printed.Out), 0o600))

	fmt.Printf(`
The cluster is Ready, after %s. Try:

  bin/kubectl --kubeconfig .local/machines/shop.kubeconfig get nodes
  bin/kubectl --kubeconfig .local/machines/management.kubeconfig -n team-a edit tenantcluster shop

make demo-machines-down removes both clusters.
`, time.Since(began).Round(time.Second))
}

func down(ctx context.Context) {
	if _, err := os.Stat(managementKubeconfig); err == nil {
		fmt.Println("Deleting the workload clusters.")
		management.Connect(name, managementKubeconfig).DeleteClusters(ctx)
	}
	script.Check(cluster.NewProvider().Delete(name, managementKubeconfig))
	script.Check(os.RemoveAll(dir))
}
