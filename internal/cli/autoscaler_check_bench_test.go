package cli_test

import (
	"encoding/json"
	"fmt"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// BenchmarkCheck runs the whole command on 5,000 Nodes. With no owners and an ID on each, every Node is a set of its own.
func BenchmarkCheck(b *testing.B) {
	indented := func(list any) ([]byte, error) { return json.MarshalIndent(list, "", "    ") }
	for _, c := range []struct {
		name    string
		pools   int
		marshal func(any) ([]byte, error)
	}{{"json/50-pools", 50, indented}, {"json/no-owners", 0, indented}, {"yaml/50-pools", 50, yaml.Marshal}} {
		b.Run(c.name, func(b *testing.B) {
			list := corev1.NodeList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
			for i := range 5000 {
				list.Items = append(list.Items, cloudNode(i, c.pools))
			}
			data, err := c.marshal(list)
			if err != nil {
				b.Fatal(err)
			}
			before := cpuSeconds(b)
			for text := string(data); b.Loop(); {
				if got := run(text, "autoscaler", "check", "--nodes", "-"); got.Code != 1 {
					b.Fatalf("exit code %d: %s", got.Code, got.Err)
				}
			}
			b.ReportMetric((cpuSeconds(b)-before)/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(len(data))/(1<<20), "MiB")
		})
	}
}

// cpuSeconds is what the process has used on all cores. Unlike the clock, it hardly depends on what else the machine does.
func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func cloudNode(i, pools int) corev1.Node {
	name, zone := fmt.Sprint("node-", i), fmt.Sprint("zone-", i%5)
	resources := corev1.ResourceList{
		"cpu": resource.MustParse(fmt.Sprint(2 + i%10)), "memory": resource.MustParse(fmt.Sprint(16_000_000+i, "Ki")),
		"pods": resource.MustParse("110"), "ephemeral-storage": resource.MustParse("100Gi"), "hugepages-2Mi": resource.MustParse("0"),
	}
	node := corev1.Node{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			"kubernetes.io/hostname": name, "kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux", "alpha.eksctl.io/instance-id": name,
			"node.kubernetes.io/instance-type": fmt.Sprint("type-", i%10), "topology.kubernetes.io/zone": zone, "topology.ebs.csi.aws.com/zone": zone,
		}},
		Status: corev1.NodeStatus{Capacity: resources, Allocatable: resources, Conditions: []corev1.NodeCondition{{Type: "Ready", Status: "True"}}},
	}
	if pools > 0 {
		node.Annotations = map[string]string{"cluster.x-k8s.io/owner-kind": "MachineSet", "cluster.x-k8s.io/owner-name": fmt.Sprint("pool-", i%pools)}
	}
	// Images are most of a real Node's size.
	for image := range 20 {
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{SizeBytes: 1 << 27, Names: []string{
			fmt.Sprintf("example.com/team/app-%d@sha256:%064x", image, image), fmt.Sprintf("example.com/team/app-%d:v1.2.3", image),
		}})
	}
	return node
}
