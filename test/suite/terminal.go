package suite

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

// Terminal runs the manual's commands in a shell, each as a user who has only the role that the manual names for it.
type Terminal struct {
	// Dir is the working directory.
	Dir string

	path        string
	kubeconfigs map[string]string
}

// NewTerminal builds the command line, and binds the shipped roles as docs/tasks/onboard.md says: the viewer's and the
// tenant's in the namespace, and the admin's everywhere. The tenant may also read the kubeconfigs.
func NewTerminal(ctx context.Context, cluster *localcluster.Cluster, namespace string) *Terminal {
	GinkgoHelper()
	bin := GinkgoT().TempDir()
	cli, err := programs.CLI(ctx)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.Symlink(cli, filepath.Join(bin, "tenantry"))).To(Succeed())
	for _, program := range []programs.Program{programs.Kubectl, programs.Clusterctl} {
		path, err := program.Path()
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Symlink(path, filepath.Join(bin, string(program)))).To(Succeed())
	}
	t := &Terminal{
		Dir:         GinkgoT().TempDir(),
		path:        bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		kubeconfigs: map[string]string{manual.RoleClusterAdmin: cluster.Kubeconfig, manual.RoleNone: os.DevNull},
	}

	// The Role comes with the first cluster. This binding is in force once the later ones are.
	Expect(cluster.Client.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "kubeconfigs-", Namespace: namespace},
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: tenancyv1.KubeconfigsRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: manual.RoleTenant}},
	})).To(Succeed())
	bind := func(user string, role rbacv1.RoleRef, isClusterWide bool) {
		meta := metav1.ObjectMeta{GenerateName: user + "-", Namespace: namespace}
		subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: user}}
		if isClusterWide {
			Expect(cluster.Client.Create(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects})).To(Succeed())
		} else {
			Expect(cluster.Client.Create(ctx, &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects})).To(Succeed())
		}
		granted := authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "get", Resource: "events"}
		Eventually(func() (bool, error) {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: "system:serviceaccount:" + namespace + ":" + user, ResourceAttributes: &granted,
			}}
			err := cluster.Client.Create(ctx, review)
			return review.Status.Allowed, err
		}).Should(BeTrue(), "the authorizer has not seen the binding to %s", role.Name)
	}
	for _, role := range []string{manual.RoleViewer, manual.RoleTenant, manual.RoleAdmin} {
		kubeconfig, err := cluster.ServiceAccountKubeconfig(ctx, namespace, role)
		Expect(err).NotTo(HaveOccurred())
		t.kubeconfigs[role] = kubeconfig
		bind(role, rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, role == manual.RoleAdmin)
	}
	return t
}

// ActAsGroup has a role's commands run as a member of some groups, with whatever those are bound to.
func (t *Terminal) ActAsGroup(cluster *localcluster.Cluster, role string, groups ...string) {
	GinkgoHelper()
	config, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	for _, user := range config.AuthInfos {
		user.Impersonate, user.ImpersonateGroups = "member", groups
	}
	t.kubeconfigs[role] = filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*config, t.kubeconfigs[role])).To(Succeed())
}

// Run runs a command with a role, and returns all that it printed.
func (t *Terminal) Run(ctx context.Context, role, command string) (string, error) {
	GinkgoHelper()
	Expect(t.kubeconfigs).To(HaveKey(role))
	shell := exec.CommandContext(ctx, "sh", "-c", command)
	shell.Dir = t.Dir
	shell.Env = []string{"KUBECONFIG=" + t.kubeconfigs[role], "HOME=" + t.Dir, "PATH=" + t.path, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
	out, err := shell.CombinedOutput()
	GinkgoWriter.Printf("%s$ %s\n%s", role, strings.TrimSpace(command), out)
	return string(out), err
}
