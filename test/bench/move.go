package main

import (
	"context"
	"fmt"
	"os"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureMove times the two commands of a migration, on clusters of a class that run on in-memory machines.
func measureMove(ctx context.Context) {
	const perTeam, patience = 10, 15 * time.Minute
	withCluster(ctx, localcluster.FullStack(), func(cluster *localcluster.Cluster) {
		c := cluster.Client
		classes := newNamespace(ctx, c, false)
		clusterNamed := installDevClass(ctx, c, classes)
		for built := 0; built < *moved; {
			team := newNamespace(ctx, c, false)
			var members []*clusterv1.Cluster
			for ; len(members) < perTeam && built < *moved; built++ {
				member := clusterNamed(fmt.Sprint("cluster-", built))
				member.Namespace = team
				member.Spec.Topology.ClassRef.Namespace = classes
				member.Spec.Topology.Workers.MachineDeployments[0].Replicas = new(int32(1))
				script.Check(c.Create(ctx, member))
				members = append(members, member)
			}
			for _, member := range members {
				Eventually(ctx, fixtures.Live(ctx, c, member)).WithTimeout(patience).WithPolling(time.Second).
					Should(fixtures.HaveCondition(clusterv1.ClusterControlPlaneInitializedCondition, metav1.ConditionTrue))
			}
			say("move: %d clusters are up", built)
		}
		readyMachines := func() (uids []types.UID) {
			list := &clusterv1.MachineList{}
			script.Check(c.List(ctx, list))
			for _, machine := range list.Items {
				if machine.Status.Phase == string(clusterv1.MachinePhaseRunning) {
					uids = append(uids, machine.UID)
				}
			}
			return uids
		}
		Eventually(ctx, readyMachines).WithTimeout(patience).WithPolling(5 * time.Second).Should(HaveLen(2 * *moved))
		before := readyMachines()

		tenantry := func(args ...string) fixtures.Ran {
			return fixtures.Tenantry(ctx, nil, append(args, "-A", "--kubeconfig", cluster.Kubeconfig)...)
		}
		timed := func(command string, atMost time.Duration, args ...string) {
			start := time.Now()
			ran := tenantry(args...)
			Expect(ran.Code).To(BeZero(), ran.Out)
			results.add(absolute(fmt.Sprintf("%s -A, on %d clusters", command, *moved), "s", median(time.Since(start).Seconds()), atMost.Seconds()))
		}
		dir := script.Must(os.MkdirTemp("", "fleet"))
		defer os.RemoveAll(dir)
		Eventually(ctx, func() fixtures.Ran { return tenantry("detach", "--dry-run") }).WithTimeout(patience).WithPolling(10 * time.Second).Should(HaveField("Code", 0))
		timed("import cluster", time.Minute, "import", "cluster", "--out-dir", dir)
		script.Must(cluster.Kubectl(ctx, "apply", "-R", "-f", dir))
		timed("detach", 5*time.Minute, "detach", "--yes")
		Eventually(ctx, func() (waiting []string) {
			list := &tenancyv1.TenantClusterList{}
			script.Check(c.List(ctx, list))
			for _, tenant := range list.Items {
				if isReady, _ := fixtures.BeReady().Match(&tenant); !isReady {
					waiting = append(waiting, tenant.Name)
				}
			}
			return waiting
		}).WithTimeout(patience).WithPolling(5 * time.Second).Should(BeEmpty())
		Expect(readyMachines()).To(ConsistOf(before))
	})
}
