package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

const (
	// flat is the most that a command on one cluster may slow down from the first size to a later one.
	flat = 1.25
	// admissionSeconds is the target for a profile edit. No other kind has more to do.
	admissionSeconds = 2
	// wideInFleet is how many of the widest clusters the largest fleet gains, for one more profile edit.
	wideInFleet = 50
)

// parseSizes reads the flag -sizes.
func parseSizes() ([]int, error) {
	var parsed []int
	last := 0
	for text := range strings.SplitSeq(*sizes, ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size <= last {
			return nil, fmt.Errorf("-sizes must be rising numbers, such as 200,2000, but is %q", *sizes)
		}
		parsed = append(parsed, size)
		last = size
	}
	return parsed, nil
}

// measureInterfaces times what a person waits for, the commands and admission, in a fleet of each class and size.
func measureInterfaces(ctx context.Context, classes []class) {
	if *released {
		return // It has neither quotas nor all of the commands.
	}
	tenantry := script.Must(programs.CLI(ctx))
	original := bringUpWorker(ctx)
	for _, k := range classes {
		say("With the class %s", k.name)
		options := localcluster.WithoutMachines()
		options.Manifests = k.manifests
		withCluster(ctx, options, func(cluster *localcluster.Cluster) {
			f := newRunningFleet(ctx, cluster, k, original)
			atFirstSize := map[string]figure{}
			for _, size := range script.Must(parseSizes()) {
				f.growTo(ctx, size)
				f.recordMemory(ctx)
				f.measureCommands(ctx, tenantry, atFirstSize)
				f.measureAdmission(ctx)
			}
			f.addWideClusters(ctx, wideInFleet)
			f.timeAdmission(fmt.Sprintf("a profile edit, with %d more of %d groups", wideInFleet, widePools*wideDomains), f.editProfile(ctx))
		})
	}
}

// command is one run of a program. Its exit code and output show that it did the work that is timed.
type command struct {
	name     string
	args     []string
	exitCode int
	prints   string
	// atMost bounds its ratio to kubectl's list. It is zero for a command on one cluster, which is to stay flat.
	atMost float64
}

func (f *runningFleet) commands() []command {
	last := f.tenants[len(f.tenants)-1]
	scaled := f.tenant(0)
	scaled.Spec.Workers[0].Replicas = new(int32(runningPoolSize + 1))
	profileEdit := f.write("profile.yaml", f.editedProfile())
	clusterEdit := f.write("cluster.yaml", scaled)
	everything := f.write("fleet.yaml", append([]client.Object{f.profile}, f.tenants...)...)
	return []command{
		{name: "plan of a profile edit", args: []string{"plan", "-f", profileEdit}, exitCode: 1, prints: "replaces", atMost: 3},
		{name: "render", args: []string{"render", "-f", everything}, prints: last.GetName(), atMost: 2},
		{name: "list", args: []string{"list", "-A"}, prints: last.GetName(), atMost: 1},
		{name: "rollout status", args: []string{"rollout", "status", f.profile.Name}, prints: f.profile.Name, atMost: 1},
		{name: "plan of one cluster", args: []string{"plan", "-f", clusterEdit}, exitCode: 1, prints: "spec.replicas"},
		{name: "describe", args: []string{"describe", scaled.Name, "-n", scaled.Namespace}, prints: scaled.Name},
	}
}

// measureCommands runs kubectl and the commands by turns, since a machine's speed drifts.
func (f *runningFleet) measureCommands(ctx context.Context, tenantry string, atFirstSize map[string]figure) {
	kubectl := script.Must(programs.Kubectl.Path())
	list := command{name: "kubectl get", args: []string{"get", "tenantclusters", "-A", "-o", "json"}, prints: f.profile.Name}
	commands := f.commands()
	samples := map[string][]float64{}
	f.timeCommand(ctx, kubectl, list) // The first run fills kubectl's cache of discovery.
	for range *repeats {
		samples[list.name] = append(samples[list.name], f.timeCommand(ctx, kubectl, list))
		for _, c := range commands {
			samples[c.name] = append(samples[c.name], f.timeCommand(ctx, tenantry, c))
		}
	}

	for _, c := range commands {
		took := median(samples[c.name]...)
		r := relative(f.measure(c.name), "s", took, list.name, median(samples[list.name]...), c.atMost)
		first, isLaterSize := atFirstSize[c.name]
		switch {
		case c.atMost > 0:
			results.add(r)
		case isLaterSize:
			results.add(relative(r.Measure, "s", took, "at the first size", first, flat))
		default:
			atFirstSize[c.name] = took
			results.add(r.withoutTarget())
		}
	}
}

// timeCommand gives the seconds from the start of the process to its end.
func (f *runningFleet) timeCommand(ctx context.Context, program string, c command) float64 {
	var out, errOut bytes.Buffer
	process := exec.CommandContext(ctx, program, c.args...)
	process.Env = append(os.Environ(), "KUBECONFIG="+f.Kubeconfig, "KUBECACHEDIR="+filepath.Join(f.Dir, "kubectl"))
	process.Stdout = &out
	process.Stderr = &errOut
	start := time.Now()
	err := process.Run()
	took := time.Since(start)
	Expect(process.ProcessState.ExitCode()).To(Equal(c.exitCode), "%s: %v: %s", c.name, err, &errOut)
	Expect(bytes.Contains(out.Bytes(), []byte(c.prints))).To(BeTrue(), "%s does not print %q", c.name, c.prints)
	return took.Seconds()
}

// write puts objects into one YAML file, and returns its path.
func (f *runningFleet) write(name string, objects ...client.Object) string {
	var text []byte
	for _, object := range objects {
		typed := object.DeepCopyObject()
		typed.GetObjectKind().SetGroupVersionKind(script.Must(apiutil.GVKForObject(object, localcluster.Scheme)))
		text = fmt.Appendf(text, "---\n%s", script.Must(yaml.Marshal(typed)))
	}
	path := filepath.Join(f.Dir, name)
	script.Check(os.WriteFile(path, text, 0o600))
	return path
}

// measureAdmission times dry runs, which pass the same webhooks and leave the fleet as it is.
func (f *runningFleet) measureAdmission(ctx context.Context) {
	dryRun := client.NewDryRunClient(f.Client)
	first := f.tenant(0)
	create := func(object client.Object) func() error {
		return func() error { return dryRun.Create(ctx, object.DeepCopyObject().(client.Object)) }
	}
	patch := func(object client.Object, change client.Patch) func() error {
		return func() error { return dryRun.Patch(ctx, object.DeepCopyObject().(client.Object), change) }
	}
	newcomer := f.class.tenant(first.Namespace, "newcomer", f.profile.Name)
	moreWorkers := f.tenant(0)
	moreWorkers.Spec.Workers[0].Replicas = new(int32(runningPoolSize + 1))
	stored := script.Must(fixtures.Live(ctx, f.Client, f.profile)())
	revision := &tenancyv1.TenantProfileRevision{ObjectMeta: metav1.ObjectMeta{Name: stored.Status.Revision}}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: first.Namespace}}
	addLabel := mergePatch(`{"metadata":{"labels":{"example.com/timed":"true"}}}`)

	for _, request := range []struct {
		name string
		send func() error
	}{
		{"a profile edit", f.editProfile(ctx)},
		{"a new cluster", create(newcomer)},
		{"a cluster edit", patch(first, mergePatch("%s", script.Must(client.MergeFrom(first).Data(moreWorkers))))},
		{"a new NamespacedTenantProfile", create(fixtures.NamespacedLimit(first.Namespace, f.profile.Name, runningMachines+1))},
		{"a new TenantQuota", create(fixtures.Quota(first.Namespace, "nodes=100k"))},
		{"a revision's label", patch(revision, addLabel)},
		{"a Namespace's label", patch(namespace, addLabel)},
	} {
		f.timeAdmission(request.name, request.send)
	}
}

// editProfile sends a dry run, whose warning must count every machine of the fleet.
func (f *runningFleet) editProfile(ctx context.Context) func() error {
	change := mergePatch("%s", script.Must(client.MergeFrom(f.profile).Data(f.editedProfile())))
	var warnings bytes.Buffer
	config := rest.CopyConfig(f.Config)
	config.WarningHandlerWithContext = nil
	config.WarningHandler = rest.NewWarningWriter(&warnings, rest.WarningWriterOptions{})
	c := script.Must(client.New(config, client.Options{Scheme: localcluster.Scheme, Mapper: f.Client.RESTMapper()}))
	return func() error {
		warnings.Reset()
		if err := c.Patch(ctx, f.profile.DeepCopy(), change, client.DryRunAll); err != nil {
			return err
		}
		if counted := fmt.Sprintf("replaces %d machines of %d clusters", runningMachines*len(f.tenants), len(f.tenants)); !strings.Contains(warnings.String(), counted) {
			return fmt.Errorf("no warning says %q: %s", counted, &warnings)
		}
		return nil
	}
}

func (f *runningFleet) timeAdmission(name string, send func() error) {
	var samples []float64
	for range *repeats {
		start := time.Now()
		Expect(send()).To(Succeed(), name)
		samples = append(samples, time.Since(start).Seconds())
	}
	results.add(absolute(f.measure("Admission of "+name), "s", median(samples...), admissionSeconds))
}
