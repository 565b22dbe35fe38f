package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/cluster-api/util/kubeconfig"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureLogin times one kubectl call to a second API server, by turns with a static kubeconfig, with a login whose key
// is cached, and with one that must be renewed.
func measureLogin(ctx context.Context) {
	const calls = 30
	if *released {
		return // It has no logins.
	}
	tenantry, kubectl := script.Must(programs.CLI(ctx)), script.Must(programs.Kubectl.Path())
	withCluster(ctx, localcluster.WithoutMachines(), func(management *localcluster.Cluster) {
		script.WithCluster(ctx, localcluster.Options{Untuned: true, SignsClients: true, Controllers: []string{"csrsigning"}}, func(workload *localcluster.Cluster) {
			c, profile := management.Client, fixtures.Profile().Build()
			tenant := fixtures.Tenant(newNamespace(ctx, c, false), "shop", profile.Name).Build()
			script.Check(c.Create(ctx, profile))
			script.Check(c.Create(ctx, tenant))
			cluster := fixtures.ClusterFor(tenant)
			Eventually(ctx, fixtures.Live(ctx, c, cluster)).ShouldNot(BeNil())
			script.Check(c.Create(ctx, kubeconfig.GenerateSecret(script.Must(fixtures.Live(ctx, c, cluster)()), script.Must(os.ReadFile(workload.Kubeconfig)))))

			home := script.Must(os.MkdirTemp("", "home"))
			defer os.RemoveAll(home)
			timed := func(program string, args ...string) float64 {
				command := exec.CommandContext(ctx, program, args...)
				command.Env = []string{"HOME=" + home}
				start := time.Now()
				output, err := command.CombinedOutput()
				Expect(err).NotTo(HaveOccurred(), string(output))
				return milliseconds(time.Since(start))
			}
			pause(ctx, 6*time.Second) // A request is not signed within five seconds of the webhook's installation.
			login := filepath.Join(home, "login.kubeconfig")
			timed(tenantry, "login", tenant.Name, "-n", tenant.Namespace, "--kubeconfig", management.Kubeconfig, "--out-file", login)
			cache := script.Must(filepath.Glob(filepath.Join(home, "*", "tenantry", "logins")))
			call := func(kubeconfig string) float64 {
				return timed(kubectl, "get", "--raw", "/api", "--kubeconfig", kubeconfig)
			}

			var warm, renewal []float64
			for range calls {
				static := call(workload.Kubeconfig)
				warm = append(warm, call(login)-static)
				script.Check(os.RemoveAll(cache[0]))
				renewal = append(renewal, call(login)-static)
			}
			results.add(absolute("What a cached login adds to a kubectl call", "ms", median(warm...), 50),
				absolute("What a renewal adds to a kubectl call", "ms", median(renewal...), 2000))
		})
	})
}
