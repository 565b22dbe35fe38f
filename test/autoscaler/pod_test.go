package autoscaler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/localcluster"
)

// pod stands in for the Deployment controller and the kubelet of the management cluster. It runs the program with the
// Deployment's arguments, ServiceAccount and Secret, and starts it again when the pod's template changes.
type pod struct {
	deployment client.ObjectKey
	// edit changes the arguments, for a spec that shows what a flag is needed for.
	edit func([]string) []string
	dir  string

	starts   atomic.Int32
	process  *exec.Cmd
	template *corev1.PodTemplateSpec
}

func startPod(deployment client.ObjectKey, edit func([]string) []string) *pod {
	p := &pod{deployment: deployment, edit: edit, dir: GinkgoT().TempDir()}
	DeferCleanup(func() {
		p.stop()
		log := p.log()
		if dir := os.Getenv("TENANTRY_TEST_LOGS"); dir != "" {
			Expect(errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "autoscaler-"+deployment.Namespace+".log"), []byte(log), 0o644))).To(Succeed())
		}
		if CurrentSpecReport().Failed() {
			GinkgoWriter.Printf("The autoscaler's log ends:\n%s\n", log[max(0, len(log)-8000):])
		}
		Expect(strings.Split(log, "\n")).NotTo(ContainElement(ContainSubstring("is forbidden: User")), "the autoscaler lacked a permission")
	})
	repeat("The autoscaler's kubelet", p.pass)
	return p
}

// without takes away the flags that start with one of the prefixes.
func without(prefixes ...string) func([]string) []string {
	return func(args []string) []string {
		return slices.DeleteFunc(args, func(arg string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
}

func (p *pod) pass(ctx context.Context) error {
	deployment := &appsv1.Deployment{}
	if err := admin.Get(ctx, p.deployment, deployment); err != nil || deployment.Status.ObservedGeneration == deployment.Generation {
		return err
	}
	template, replicas := deployment.Spec.Template.DeepCopy(), *deployment.Spec.Replicas
	if container := &template.Spec.Containers[0]; p.edit != nil {
		container.Args = p.edit(container.Args)
	}
	if replicas == 0 || !reflect.DeepEqual(template, p.template) {
		p.stop()
	}
	if replicas > 0 && p.process == nil {
		if err := p.start(ctx, &template.Spec); err != nil {
			return err
		}
	}
	p.template = template
	return admin.Status().Patch(ctx, deployment, merge(`{"status":{"observedGeneration":%d,"replicas":%d,"updatedReplicas":%[2]d,"readyReplicas":%[2]d,"availableReplicas":%[2]d}}`,
		deployment.Generation, replicas))
}

func (p *pod) start(ctx context.Context, spec *corev1.PodSpec) error {
	container, secret := spec.Containers[0], &corev1.Secret{}
	err := admin.Get(ctx, client.ObjectKey{Namespace: p.deployment.Namespace, Name: spec.Volumes[0].Secret.SecretName}, secret)
	for key, data := range secret.Data {
		err = errors.Join(err, os.WriteFile(filepath.Join(p.dir, key), data, 0o600))
	}
	account, accountErr := management.ServiceAccountKubeconfig(ctx, p.deployment.Namespace, spec.ServiceAccountName)
	if err := errors.Join(err, accountErr); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(p.dir, "log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	// A pod would have its account's token mounted, and a network of its own.
	args := []string{"--cloud-config=" + account, "--address=" + workload.Address("autoscaler")}
	for _, arg := range container.Args {
		args = append(args, strings.Replace(arg, container.VolumeMounts[0].MountPath, p.dir, 1))
	}
	if err := disownLease(ctx); err != nil {
		return err
	}
	process := exec.Command(program, args...)
	process.Stdout, process.Stderr, process.Env = log, log, []string{}
	if err := process.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", program, err)
	}
	p.process = process
	p.starts.Add(1)
	return nil
}

// disownLease has the next process wait for the last one's Lease, as a new pod would: here they have one host name.
func disownLease(ctx context.Context) error {
	lease := leaderLease()
	if err := workload.Client.Get(ctx, client.ObjectKeyFromObject(lease), lease); err != nil || ptr.Deref(lease.Spec.HolderIdentity, "") == "" {
		return client.IgnoreNotFound(err)
	}
	lease.Spec.HolderIdentity = new("the-last-pod")
	return workload.Client.Update(ctx, lease)
}

func leaderLease() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "cluster-autoscaler"}}
}

func (p *pod) stop() {
	if p.process != nil {
		// It may have ended by itself, which its log shows.
		_ = p.process.Process.Signal(syscall.SIGTERM)
		_ = p.process.Wait()
		p.process = nil
	}
}

func (p *pod) log() string {
	text, _ := os.ReadFile(filepath.Join(p.dir, "log")) // There is none if it never started.
	return string(text)
}

// loops reads how many loops the running program has finished, and how many seconds they took.
func loops() (count, seconds float64, err error) {
	response, err := http.Get("http://" + workload.Address("autoscaler") + "/metrics")
	if err != nil {
		return 0, 0, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	const name, label = "cluster_autoscaler_function_duration_seconds", `function="main"`
	count, countErr := localcluster.Metrics(text).Sum(name+"_count", label)
	seconds, sumErr := localcluster.Metrics(text).Sum(name+"_sum", label)
	return count, seconds, errors.Join(err, countErr, sumErr)
}

// awaitLoops returns once the autoscaler has had that many more chances to act.
func awaitLoops(more float64) {
	GinkgoHelper()
	count := func() (float64, error) { n, _, err := loops(); return n, err }
	Eventually(count).Should(BeNumerically(">", 0))
	Eventually(count).Should(BeNumerically(">=", must(count())+more))
}
