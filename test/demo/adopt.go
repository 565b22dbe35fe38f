package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/script"
)

func (d demo) adopt(ctx context.Context) {
	plain, legacy := fixtures.PlainCluster(namespace, "legacy"), fixtures.Tenant(namespace, "legacy", "").Build()
	web := plain.Workers("legacy-web", 1)
	script.Check(plain.Apply(ctx, d.Client, "kubectl"))
	fmt.Println("Applied the plain Cluster API manifests of a cluster named legacy. Waiting for its machines.")
	Eventually(ctx, fixtures.Live(ctx, d.Client, web)).Should(HaveField("Status.AvailableReplicas", new(int32(1))))
	Eventually(ctx, fixtures.Live(ctx, d.Client, plain.Cluster)).Should(fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue))
	machines := fixtures.MachineUIDs(ctx, d.Client, legacy)
	before := script.Must(machines())

	tenantry := func(args ...string) fixtures.Ran {
		return fixtures.Tenantry(ctx, nil, append(args, "--kubeconfig", d.Kubeconfig, "-n", namespace)...)
	}
	file := filepath.Join(d.Dir, "legacy.yaml")
	fmt.Println("$ tenantry import cluster legacy >", file)
	imported := tenantry("import", "cluster", "legacy")
	Expect(imported.Code).To(BeZero(), imported.Err)
	script.Check(os.WriteFile(file, []byte(imported.Out), 0o600))

	var plan string
	Eventually(ctx, func() string { plan = tenantry("plan", "-f", file).Out; return plan }).Should(ContainSubstring("it would be adopted"))
	lines := strings.Split(strings.TrimSpace(plan), "\n")
	fmt.Printf("$ tenantry plan -f %s | tail -1\n%s\n", file, lines[len(lines)-1])
	script.Must(d.kubectl(ctx, "apply", "-f", file))
	Eventually(ctx, fixtures.Live(ctx, d.Client, legacy)).Should(fixtures.BeReady())
	script.Must(d.kubectl(ctx, "get", "tenantclusters"))
	Expect(machines()).To(Equal(before))
	passed("Ready, with the same %d Machines", len(before))
}
