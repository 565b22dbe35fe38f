package integration

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = Describe("tenantry plan of many clusters", Label("cli"), func() {
	const clusters = 5
	// runningClusters gives the files of clusters that have one control-plane machine and one worker.
	runningClusters := func(s *scene, edit func(*fixtures.TenantBuilder) *fixtures.TenantBuilder) []client.Object {
		GinkgoHelper()
		s.standIn.SetMakesMachines(true)
		var files []client.Object
		for i := range clusters {
			name := fmt.Sprint("shop", i)
			s.running(s.tenant(name).ControlPlane(1).Pool("web", 1))
			files = append(files, edit(s.tenant(name).ControlPlane(1)).Build())
		}
		return files
	}

	It("says of each what its own plan says, from lists, to a user of one namespace", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		files := runningClusters(s, func(b *fixtures.TenantBuilder) *fixtures.TenantBuilder { return b.Pool("batch", 1) })

		for _, role := range []string{"tenantry-tenant", "tenantry-planner"} {
			kubeconfig, err := management.ServiceAccountKubeconfig(ctx, s.namespace, role)
			Expect(err).NotTo(HaveOccurred())
			create(ctx, &rbacv1.RoleBinding{
				ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: role},
				RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
				Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: s.namespace, Name: role}},
			})
			Eventually(func() fixtures.Ran {
				return fixtures.Tenantry(ctx, nil, "list", "-n", s.namespace, "--kubeconfig", kubeconfig)
			}).Should(HaveField("Code", 0))

			log, err := management.Requests()
			Expect(err).NotTo(HaveOccurred())
			together, _ := runPlanWith(ctx, kubeconfig, files...)
			readsMachines := func(r localcluster.Request) bool {
				return r.User.Name == "system:serviceaccount:"+s.namespace+":"+role && r.Object.Resource == "machines"
			}
			Expect(log.Read(readsMachines)).To(HaveLen(2), "one list is for admission, and one for the forecast")

			Expect(together.Clusters).To(HaveLen(clusters))
			for i, file := range files {
				alone, _ := runPlanWith(ctx, kubeconfig, file)
				Expect(alone.Clusters).To(HaveExactElements(together.Clusters[i]))
				Expect(alone.Clusters[0].MachineCount()).To(BeEquivalentTo(1))
			}
		}
	})

	It("gives the room under each namespace's quota to its first clusters", func(ctx context.Context) {
		var files []client.Object
		for range 2 {
			s := newScene(ctx, fixtures.Profile())
			files = append(files, runningClusters(s, func(b *fixtures.TenantBuilder) *fixtures.TenantBuilder { return b.Pool("web", 2) })...)
			// The declared counts fit the quota, but 15 nodes run, so only two clusters can grow.
			blog := s.running(s.tenant("blog").ControlPlane(1).AutoscaledPool("web", 1, 4))
			pool, err := fixtures.Pool(ctx, s.client, blog, "web")()
			Expect(err).NotTo(HaveOccurred())
			Expect(fixtures.Scale(ctx, s.client, pool, 4)).To(Succeed())
			s.create(fixtures.Quota(s.namespace, "nodes=17"))
		}

		report, _ := runPlan(ctx, files...)
		Expect(report.Clusters).To(HaveLen(2 * clusters))
		grows := HaveField("Changes", Not(BeEmpty()))
		waits := HaveField("Notes", ContainElement(ContainSubstring("gets 1 of 2 machines until there is room")))
		Expect(report.Clusters).To(HaveExactElements(grows, grows, waits, waits, waits, grows, grows, waits, waits, waits))
	})
})
