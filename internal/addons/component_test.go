package addons_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/addons"
)

const allowAll = "allowedOverrides: [scheduling, labels, resources, replicas, args, env]"

func podOf(document string) map[string]any {
	GinkgoHelper()
	spec := parse[map[string]any](document)["spec"].(map[string]any)
	if job, ok, _ := unstructured.NestedMap(spec, "jobTemplate", "spec"); ok {
		spec = job
	}
	return spec["template"].(map[string]any)["spec"].(map[string]any)
}

var _ = Describe("A component override", func() {
	const (
		affinity = "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: Exists}]}]}}}"
		spread   = "[{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]"
		sidecar  = "{name: sidecar, image: s}"
		// Each "future" stands for a field that a later Kubernetes adds.
		pod = `future: 1, nodeSelector: {os: linux}, tolerations: [{key: own, future: 1}], affinity: {podAffinity: {}},
			topologySpreadConstraints: [{maxSkew: 2, topologyKey: host, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}],
			containers: [{name: main, future: 1, args: [--v=2], env: [{name: A, valueFrom: {future: 1}}], resources: {limits: {cpu: 1}}}, ` + sidecar + "]"
	)
	main := func(args, env, resources string) string {
		return fmt.Sprintf("containers: [{name: main, future: 1, args: [%s], env: [%s], resources: {limits: {cpu: 1}, %s}}, %s]", args, env, resources, sidecar)
	}
	const ownEnv = "{name: A, valueFrom: {future: 1}}"

	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"} {
		DescribeTable("changes one field of one "+kind+" and nothing else",
			func(override, changed string) {
				other := workload("Deployment", "other", "", pod)
				c := newCluster().with("x", "", workload(kind, "w", "", pod)).with("y", "", other).overriding("x", "{name: w, "+override+"}")
				want := parse[map[string]any]("{" + pod + "}")
				for key, value := range parse[map[string]any](changed) {
					want[key] = value
				}
				Expect(podOf(string(c.objects()[0]))).To(Equal(want))
				Expect(c.object("other")).To(sameAs(other))
			},
			Entry("node selector", "scheduling: {nodeSelector: {infra: ''}}", "nodeSelector: {os: linux, infra: ''}"),
			Entry("tolerations", "scheduling: {tolerations: [{key: infra}]}", "tolerations: [{key: own, future: 1}, {key: infra}]"),
			Entry("affinity", "scheduling: {affinity: "+affinity+"}", "affinity: "+affinity),
			Entry("spread constraints", "scheduling: {topologySpreadConstraints: "+spread+"}", "topologySpreadConstraints: "+spread),
			Entry("args", "args: [{name: v, value: '4'}, {name: new, value: $(A)}]", main("--v=4, --new=$$(A)", ownEnv, "")),
			Entry("a new variable", "env: [{name: B, value: b}]", main("--v=2", ownEnv+", {name: B, value: b}", "")),
			Entry("a variable that is there", "env: [{name: A, value: a}]", main("--v=2", "{name: A, value: a}", "")),
			Entry("resources", "resources: {requests: {cpu: 100m}}", main("--v=2", ownEnv, "requests: {cpu: 100m}")),
		)
	}

	It("sets replicas, 0 included", func() {
		c := newCluster().with("x", "", workload("StatefulSet", "w", "replicas: 3", "")).overriding("x", "{name: w, replicas: 0}")
		Expect(c.object("w")).To(sameAs(workload("StatefulSet", "w", "replicas: 0", "")))
	})

	It("labels the workload and its pods, never the selector", func() {
		c := newCluster().with("x", "", deployment("w", "")).overriding("x", "{name: w, labels: {team: a, app: w}}")
		Expect(parse[unstructured.Unstructured](c.object("w")).Object["metadata"]).To(HaveKeyWithValue("labels", HaveKey("team")))
		Expect(c.deployment("w").Template.Labels).To(Equal(map[string]string{"app": "w", "tier": "edge", "team": "a"}))
		Expect(c.deployment("w").Selector.MatchLabels).To(Equal(map[string]string{"app": "w"}))
	})

	It("comes after the profile's, and leaves the shared source as it was", func() {
		c := newCluster().with("x", "components: [{name: w, replicas: 2, scheduling: {nodeSelector: {a: profile, b: profile}}}]", deployment("w", ""))
		before := c.build()
		got := c.overriding("x", "{name: w, scheduling: {nodeSelector: {b: tenant}}}").deployment("w")
		Expect(got.Replicas).To(HaveValue(BeEquivalentTo(2)))
		Expect(got.Template.Spec.NodeSelector).To(Equal(map[string]string{"a": "profile", "b": "tenant"}))
		c.Overrides = nil
		Expect(c.build()).To(Equal(before))
	})

	DescribeTable("sets a flag where it stands",
		func(written, delivered string) {
			c := newCluster().with("x", "", workload("Deployment", "w", "", written)).overriding("x", "{name: w, args: [{name: v, value: '4'}]}")
			Expect(c.object("w")).To(sameAs(workload("Deployment", "w", "", delivered)))
		},
		Entry("in command", "containers: [{command: [tini, --, app, -v, '2']}]", "containers: [{command: [tini, --, app, -v=4]}]"),
		Entry("in the container of the workload's name", "containers: [{name: proxy}, {name: w}]", "containers: [{name: proxy}, {name: w, args: [--v=4]}]"),
		Entry("after an init process", "containers: [{command: [tini], args: [--, app, --x=1]}]", "containers: [{command: [tini], args: [--, app, --x=1, --v=4]}]"),
		Entry("before the program's own operands", "containers: [{command: [app], args: [--, file]}]", "containers: [{command: [app], args: [--v=4, --, file]}]"),
		Entry("after a script's name", `containers: [{command: [sh, -c], args: ['app "$@"', --, --x=1]}]`, `containers: [{command: [sh, -c], args: ['app "$@"', --, --x=1, --v=4]}]`),
		Entry("for a script that has no name", `containers: [{command: [sh, -c, 'app "$@"']}]`, `containers: [{command: [sh, -c, 'app "$@"'], args: [sh, --v=4]}]`),
		Entry("for such a script after --", `containers: [{command: [bash, -eo, pipefail, -c, --], args: ['app "$@"']}]`,
			`containers: [{command: [bash, -eo, pipefail, -c, --], args: ['app "$@"', sh, --v=4]}]`),
		Entry("beside a flag that looks like the shell's", `containers: [{command: [sh, -c, 'app "$@"', --], args: [-config, a, --, file]}]`,
			`containers: [{command: [sh, -c, 'app "$@"', --], args: [-config, a, --v=4, --, file]}]`),
		Entry("after an init process that a script starts", "containers: [{command: [/entry.sh], args: [tini, --, app]}]", "containers: [{command: [/entry.sh], args: [tini, --, app, --v=4]}]"),
		Entry("for a script after the shell's options", `containers: [{command: [bash, +x, -O, extglob, -c, -o, pipefail, 'app "$@"']}]`,
			`containers: [{command: [bash, +x, -O, extglob, -c, -o, pipefail, 'app "$@"'], args: [sh, --v=4]}]`),
		Entry("for a script in a file", "containers: [{command: [sh, run.sh, -config, a]}]", "containers: [{command: [sh, run.sh, -config, a], args: [--v=4]}]"),
		Entry("in place of a negative number", "containers: [{args: [-v, '-1', -x]}]", "containers: [{args: [-v=4, -x]}]"),
		Entry("for a script that passes its args on", `containers: [{command: [sh, -c, 'app "$@"', sh]}]`, `containers: [{command: [sh, -c, 'app "$@"', sh], args: [--v=4]}]`),
	)

	It("tells workloads of one name apart by kind and namespace", func() {
		daemon := workload("DaemonSet", "w", "", "")
		c := newCluster().with("x", "", daemon, deployment("w", "")).overriding("x", "{name: Deployment/ns/w, replicas: 2}")
		Expect(c.objects()).To(HaveExactElements(sameAs(daemon), sameAs(workload("Deployment", "w", "replicas: 2", ""))))
	})

	manifests := []string{
		deployment("web", "resources: {limits: {cpu: 1}}"), deployment("script", "command: [/bin/sh, -ec, app]"),
		workload("DaemonSet", "agent", "", ""), workload("Job", "twin", "", ""), workload("CronJob", "twin", "", ""),
		service("s", "tier: edge", "{port: 80}"),
	}
	DescribeTable("is refused for a tenant and for a profile, and blocks delivery if it got in",
		func(component, path, message string) {
			refused := ConsistOf(And(HaveField("Field", "spec.addons[0].components[0]."+path), HaveField("Detail", ContainSubstring(message))))
			tenant := newCluster().with("x", allowAll, manifests...).overriding("x", component)
			Expect(addons.ValidateTenant(tenant.Input)).To(refused)
			Expect(tenant.build()[0].Blocked).To(ContainSubstring(message))

			profile := newCluster().with("x", "components: ["+component+"]", manifests...)
			errs, _ := addons.ValidateProfile(field.NewPath("spec", "addons"), profile.Addons, profile.Sources)
			Expect(errs).To(refused)
			Expect(profile.build()[0].Blocked).To(ContainSubstring(message))
		},
		Entry("for an unknown component", "{name: wbe}", "name", "use one of CronJob/ns/twin, Job/ns/twin, agent, script, web"),
		Entry("for a name that two workloads have", "{name: twin}", "name", "several workloads"),
		Entry("for replicas of a DaemonSet", "{name: agent, replicas: 2}", "replicas", "only a Deployment or a StatefulSet"),
		Entry("for a label of the selector", "{name: web, labels: {app: other}}", "labels[app]", "selects pods by this label"),
		Entry("for a label that a Service selects by", "{name: web, labels: {tier: other}}", "labels[tier]", "selects pods by this label"),
		Entry("for a request above the manifest's limit", "{name: web, resources: {requests: {cpu: 2}}}", "resources.requests[cpu]", "above the limit of 1"),
		Entry("for args that a script would ignore", "{name: script, args: [{name: v}]}", "args", "shell script"),
	)

	DescribeTable("is refused without the manifest",
		func(addon, component, message string) {
			c := newCluster().with("x", "allowedOverrides: [scheduling, replicas]").overriding(addon, component)
			c.Sources = nil
			Expect(addons.ValidateTenant(c.Input).ToAggregate()).To(MatchError(ContainSubstring(message)))
		},
		Entry("outside allowedOverrides", "x", "{name: w, env: [{name: A}]}", "allows only scheduling, replicas"),
		Entry("for an unknown add-on", "z", "{name: w}", "no such add-on: use one of x"),
	)

	It("is admitted while the source is missing, with a warning for the profile", func() {
		c := newCluster().with("x", allowAll).overriding("x", "{name: w, replicas: 2}")
		Expect(addons.ValidateTenant(c.Input)).To(BeEmpty())
		errs, warnings := addons.ValidateProfile(field.NewPath("spec", "addons"), c.Addons, c.Sources)
		Expect(errs).To(BeEmpty())
		Expect(warnings).To(ConsistOf(ContainSubstring("ConfigMap platform/x does not exist")))
	})

	It("is checked by name while the manifest waits for a value", func() {
		waiting := func() *cluster {
			return newCluster().with("x", "{substitute: true, beforePodNetwork: true, components: [{name: w}], "+allowAll+"}",
				workload("Deployment", "w", "replicas: $(params.count)", "hostname: $(cluster.podCIDR)"))
		}
		Expect(addons.ValidateTenant(waiting().overriding("x", "{name: w, env: [{name: A}]}").Input)).To(BeEmpty())
		Expect(addons.ValidateTenant(waiting().overriding("x", "{name: v}").Input)).To(HaveLen(1))
		errs, warnings := addons.ValidateProfile(field.NewPath("spec", "addons"), waiting().Addons, waiting().Sources)
		Expect(errs).To(BeEmpty())
		Expect(warnings).To(BeEmpty())
	})
})
