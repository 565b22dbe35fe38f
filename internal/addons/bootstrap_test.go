package addons_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/addons"
)

const (
	early       = "beforePodNetwork: true"
	endpointEnv = `{name: KUBERNETES_SERVICE_HOST, value: api.example.com}, {name: KUBERNETES_SERVICE_PORT, value: "7443"}`
	onHost      = `hostNetwork: true, dnsPolicy: Default, tolerations: [
		{key: node.kubernetes.io/not-ready, operator: Exists}, {key: node.kubernetes.io/network-unavailable, operator: Exists},
		{key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists}, {key: node.cluster.x-k8s.io/uninitialized, operator: Exists},
		{key: node-role.kubernetes.io/control-plane, operator: Exists}], `
)

// movable is the spec of a bootstrap add-on in which one port of the component w moves by a flag.
func movable(port int) string {
	return fmt.Sprintf(`{%s, components: [{name: w, ports: [{port: %d, arg: "--port=$(port)"}]}]}`, early, port)
}

// port is that of the Deployment w.
func (c *cluster) port() int32 {
	GinkgoHelper()
	return c.deployment("w").Template.Spec.Containers[0].Ports[0].ContainerPort
}

func beMoved() OmegaMatcher { return And(BeNumerically(">=", 20000), BeNumerically("<", 30000)) }

var _ = Describe("Bootstrap mode", func() {
	DescribeTable("lets a workload run alone on the first node",
		func(kind, written, delivered string) {
			c := newCluster().bootstrapping().with("x", early, workload(kind, "w", written, "initContainers: [{name: i}], containers: [{name: c, future: 1}]"))
			Expect(c.object("w")).To(sameAs(workload(kind, "w", delivered,
				onHost+"initContainers: [{name: i, env: ["+endpointEnv+"]}], containers: [{name: c, future: 1, env: ["+endpointEnv+"]}]")))
		},
		Entry("a Deployment", "Deployment", "replicas: 3, strategy: {rollingUpdate: {maxSurge: 1}}", "replicas: 1, strategy: {type: Recreate}"),
		Entry("a Deployment that is turned off", "Deployment", "replicas: 0", "replicas: 0, strategy: {type: Recreate}"),
		Entry("a StatefulSet", "StatefulSet", "replicas: 3", "replicas: 1"),
		Entry("a DaemonSet", "DaemonSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 2}}", "updateStrategy: {rollingUpdate: {maxUnavailable: 2}}"),
		Entry("a DaemonSet that surges", "DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}", "updateStrategy: {}"),
		Entry("a CronJob", "CronJob", "", ""),
	)

	It("moves a Job to the host network too", func() {
		c := newCluster().bootstrapping().with("x", early, workload("Job", "w", "", ""))
		Expect(podOf(string(c.objects()[0]))).To(HaveKeyWithValue("hostNetwork", true))
	})

	DescribeTable("resolves names without the cluster's DNS",
		func(written, delivered corev1.DNSPolicy) {
			c := newCluster().bootstrapping().with("x", early, workload("Deployment", "w", "", "dnsPolicy: "+string(written)))
			Expect(c.deployment("w").Template.Spec.DNSPolicy).To(Equal(delivered))
		},
		Entry(nil, corev1.DNSClusterFirst, corev1.DNSDefault),
		Entry(nil, corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault),
		Entry(nil, corev1.DNSNone, corev1.DNSNone),
	)

	It("keeps an endpoint that the manifest sets", func() {
		c := newCluster().bootstrapping().with("x", early, deployment("w", "env: [{name: KUBERNETES_SERVICE_HOST, value: localhost}]"))
		Expect(c.deployment("w").Template.Spec.Containers[0].Env).To(ConsistOf(HaveField("Value", "localhost")))
	})

	It("comes after the overrides", func() {
		c := newCluster().bootstrapping().with("x", early, deployment("w", "")).overriding("x", "{name: w, replicas: 3}")
		Expect(c.deployment("w").Replicas).To(HaveValue(BeEquivalentTo(1)))
	})

	It("touches no other add-on, and none once it is over", func() {
		written := listening("w", 10250)
		Expect(newCluster().bootstrapping().with("x", "", written).object("w")).To(sameAs(written))
		Expect(newCluster().with("x", movable(10250), written).object("w")).To(sameAs(written))
	})

	It("waits for the endpoint", func() {
		c := newCluster().bootstrapping().with("x", early, deployment("w", "")).with("y", "", deployment("v", ""))
		c.Endpoint = clusterv1.APIEndpoint{}
		Expect(c.build()).To(HaveExactElements(HaveField("Waiting", ContainSubstring("endpoint")), HaveField("Chunks", HaveLen(1))))
	})

	It("makes its other add-ons wait while one cannot be read, so that no port shifts", func() {
		c := newCluster().bootstrapping().with("a", movable(80), listening("w", 80)).with("b", early).with("c", "", deployment("v", ""))
		Expect(c.build()).To(HaveExactElements(
			And(HaveField("Waiting", ContainSubstring("add-on b")), HaveField("Chunks", BeEmpty())),
			HaveField("Blocked", ContainSubstring("does not exist")), HaveField("Chunks", HaveLen(1))))
	})

	Describe("moves a port", func() {
		const uses = `ports: [{name: p, containerPort: %[1]d, hostPort: %[1]d}, {containerPort: 81}], livenessProbe: {httpGet: {port: %[1]d}},
			readinessProbe: {tcpSocket: {port: p}}, startupProbe: {grpc: {port: %[1]d}}, lifecycle: {preStop: {httpGet: {port: %[1]d}}}, `

		DescribeTable("and the program, its probes and its Services follow",
			func(how, written, delivered string) {
				c := newCluster().bootstrapping().with("x", "{"+early+", components: [{name: w, ports: [{port: 10250, "+how+"}]}]}",
					deployment("w", fmt.Sprintf(uses, 10250)+written), service("other", "app: v", "{port: 10250}"),
					service("s", "app: w", "{port: 10250}, {port: 443, targetPort: 10250}, {port: 444, targetPort: p}, {port: 81}"))
				port := c.port()
				Expect(port).To(beMoved())
				Expect(c.deployment("w").Template.Spec.Containers).To(Equal(
					parse[appsv1.Deployment](deployment("w", fmt.Sprintf(uses+delivered, port))).Spec.Template.Spec.Containers))
				Expect(c.object("s")).To(sameAs(service("s", "app: w", "{port: 10250, targetPort: p}, {port: 443, targetPort: p}, {port: 444, targetPort: p}, {port: 81}")))
				Expect(c.object("other")).To(sameAs(service("other", "app: v", "{port: 10250}")))
			},
			Entry("by a flag that is there", `arg: "--port=$(port)"`, "args: [--port=10250, --v=2]", "args: [--port=%[1]d, --v=2], env: ["+endpointEnv+"]"),
			Entry("by a flag in two words", `arg: "--port=$(port)"`, `command: [app, --port, "10250"]`, "command: [app, --port=%[1]d], env: ["+endpointEnv+"]"),
			Entry("by a new flag", `arg: "-listen=$(POD_IP):$(port)"`, "", `args: ["-listen=$(POD_IP):%[1]d"], env: [`+endpointEnv+"]"),
			Entry("by a variable", "env: PORT", "", "env: ["+endpointEnv+`, {name: PORT, value: "%[1]d"}]`),
		)

		It("in the container that has it", func() {
			c := newCluster().bootstrapping().with("x", movable(2379),
				workload("Deployment", "w", "", "containers: [{name: w}, {name: side, ports: [{containerPort: 2379}]}]"))
			Expect(c.deployment("w").Template.Spec.Containers).To(HaveExactElements(HaveField("Args", BeEmpty()), HaveField("Args", HaveLen(1))))
		})

		DescribeTable("in the sidecar that listens on it, although another container declares it",
			func(how, written, delivered string) {
				const containers = `containers: [{name: w, ports: [{containerPort: %d}], env: [%s]},
					{name: other, args: ["--port=:102500"], env: [%[2]s]}, {name: side, %s}]`
				c := newCluster().bootstrapping().with("x", "{"+early+", components: [{name: w, ports: [{port: 10250, "+how+"}]}]}",
					workload("Deployment", "w", "", fmt.Sprintf(containers, 10250, "", written)))
				port := c.port()
				Expect(port).To(beMoved())
				want := workload("Deployment", "w", "", fmt.Sprintf(containers, port, endpointEnv, fmt.Sprintf(delivered, port, endpointEnv)))
				Expect(c.deployment("w").Template.Spec.Containers).To(Equal(parse[appsv1.Deployment](want).Spec.Template.Spec.Containers))
			},
			Entry("by a flag", `arg: "--port=$(port)"`, "args: [--port=10250]", "args: [--port=%d], env: [%s]"),
			Entry("by a flag in two words", `arg: "--port=:$(port)"`, `args: [--port, ":10250"]`, `args: ["--port=:%d"], env: [%s]`),
			Entry("by a flag that reads a variable", `arg: "--port=$(port)"`, `args: [--port=$(P)], env: [{name: P, value: "10250"}]`,
				`args: [--port=%d], env: [%s, {name: P, value: "10250"}]`),
			Entry("by a variable", "env: PORT", `env: [{name: PORT, value: "10250"}]`, `env: [%[2]s, {name: PORT, value: "%[1]d"}]`),
		)

		It("that only the profile knows of", func() {
			c := newCluster().bootstrapping().with("x", movable(10257), deployment("w", ""))
			Expect(c.deployment("w").Template.Spec.Containers[0].Args).To(ConsistOf(MatchRegexp(`^--port=2\d{4}$`)))
		})

		DescribeTable("only if it is taken",
			func(port int, spec, other string, want OmegaMatcher) {
				Expect(newCluster().bootstrapping().with("a", movable(port), listening("w", port)).with("b", spec, other).port()).To(want)
			},
			Entry("by nobody", 80, early, listening("v", 81), BeEquivalentTo(80)),
			Entry("by the endpoint", 7443, early, listening("v", 81), beMoved()),
			Entry("by a later add-on that cannot move", 80, early, listening("v", 80), beMoved()),
			Entry("by a port that is only probed", 80, early, deployment("v", "livenessProbe: {httpGet: {port: 80}}"), beMoved()),
			Entry("for UDP alone", 80, early, deployment("v", "ports: [{containerPort: 80, protocol: UDP}]"), BeEquivalentTo(80)),
			Entry("by an ordinary add-on's host port", 80, "", deployment("v", "ports: [{containerPort: 81, hostPort: 80}]"), beMoved()),
			Entry("on the pod network alone", 80, "", listening("v", 80), BeEquivalentTo(80)),
		)

		It("to a number that no release may change, since that would restart the pod", func() {
			// 20000 + crc32("x/Deployment/ns/w/10250") % 10000
			Expect(newCluster().bootstrapping().with("x", movable(10250), listening("w", 10250)).port()).To(BeEquivalentTo(26126))
		})
	})

	It("lets workloads for different nodes share a port", func() {
		on := func(os string) string {
			return workload("DaemonSet", os, "", "nodeSelector: {os: "+os+"}, containers: [{ports: [{containerPort: 80}]}]")
		}
		Expect(newCluster().bootstrapping().with("x", early, on("linux"), on("windows")).names()).To(HaveLen(2))
	})

	DescribeTable("refuses the profile, and blocks the add-on",
		func(message, spec string, documents ...string) {
			c := newCluster().bootstrapping().with("a", early, listening("first", 80)).with("b", spec, documents...)
			errs, _ := addons.ValidateProfile(field.NewPath("spec", "addons"), c.Addons, c.Sources)
			Expect(errs).To(ConsistOf(And(HaveField("Field", HavePrefix("spec.addons[1]")), HaveField("Detail", ContainSubstring(message)))))
			Expect(c.build()).To(HaveExactElements(HaveField("Chunks", HaveLen(1)), HaveField("Blocked", ContainSubstring(message))))
		},
		Entry("for the kubelet's port", "needs port 10250 on the host, and so does the kubelet", early, listening("w", 10250)),
		Entry("for a clash across add-ons", "and so does Deployment ns/first in ConfigMap platform/a (add-on a)", early, listening("w", 80)),
		Entry("for a clash within the add-on", "and so does Deployment ns/v", early, listening("w", 81), listening("v", 81)),
		Entry("for an ordinary add-on's host port", "that add-on's port", "", deployment("w", "ports: [{containerPort: 81, hostPort: 80}]")),
		Entry("for a Service that cannot follow", "use that name as targetPort", movable(81),
			deployment("w", "ports: [{name: a, containerPort: 81}]"), deployment("v", "ports: [{name: b, containerPort: 81}]"), service("s", "tier: edge", "{port: 81}")),
		Entry("for a flag that a script would ignore", "shell script", movable(80), deployment("w", "command: [sh, -c, app]")),
		Entry("for two ports behind one variable", "give each its own",
			"{"+early+", components: [{name: w, ports: [{port: 81, env: P}, {port: 82, env: P}]}]}", deployment("w", "")),
		Entry("for a user namespace", "cannot use the host network", early, workload("Deployment", "w", "", "hostUsers: false")),
		Entry("for a network sysctl", "cannot use the host network", early, workload("Deployment", "w", "", "securityContext: {sysctls: [{name: net.ipv4.x}]}")),
	)
})
