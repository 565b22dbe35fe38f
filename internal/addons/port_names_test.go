package addons_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var _ = Describe("A Service whose port moves in bootstrap mode", func() {
	// reached is the port to which the Service s of one cluster sends a pod of the other's Deployment w, or 0 for none.
	reached := func(services, pods *cluster) int32 {
		port := parse[corev1.Service](services.object("s")).Spec.Ports[0]
		if port.TargetPort.Type == intstr.Int {
			return port.TargetPort.IntVal
		}
		for _, declared := range pods.deployment("w").Template.Spec.Containers[0].Ports {
			if declared.Name == port.TargetPort.StrVal {
				return declared.ContainerPort
			}
		}
		return 0
	}

	DescribeTable("reaches its own pods, old and new, when the mode ends or begins",
		func(container string) {
			documents := []string{deployment("w", container), service("s", "app: w", "{port: 80, targetPort: 10250}")}
			inMode, after := newCluster().bootstrapping().with("x", movable(10250), documents...), newCluster().with("x", movable(10250), documents...)
			after.NamedPorts = true
			for _, services := range []*cluster{inMode, after} {
				Expect(reached(services, inMode)).To(And(beMoved(), Equal(inMode.port())))
				Expect(reached(services, after)).To(BeEquivalentTo(10250))
			}
		},
		Entry("by the port's own name", "ports: [{name: http, containerPort: 10250}]"),
		Entry("if it has none", "ports: [{containerPort: 10250}]"),
		Entry("if it is only probed", "readinessProbe: {httpGet: {port: 10250}}"),
		Entry("if only the profile knows of it", ""),
	)

	It("gives the port one name in all the workloads that it selects", func() {
		c := newCluster().bootstrapping().with("x", movable(81),
			listening("w", 81), deployment("v", "ports: [{name: http, containerPort: 81}]"), service("s", "tier: edge", "{port: 81}"))
		Expect(c.object("s")).To(sameAs(service("s", "tier: edge", "{port: 81, targetPort: http}")))
		Expect(reached(c, c)).To(beMoved())
	})

	It("keeps a number if a name would miss a workload that it selects", func() {
		c := newCluster().bootstrapping().with("x", movable(10250), listening("w", 10250), deployment("v", ""), service("s", "tier: edge", "{port: 10250}"))
		Expect(c.object("s")).To(sameAs(service("s", "tier: edge", "{port: 10250, targetPort: 26126}")))
	})

	It("stays as it is written in a cluster that has no record of the mode", func() {
		documents := []string{listening("w", 10250), service("s", "app: w", "{port: 10250}")}
		Expect(newCluster().with("x", movable(10250), documents...).objects()).To(HaveExactElements(sameAs(documents[0]), sameAs(documents[1])))
	})
})
