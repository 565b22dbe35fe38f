package injection_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/provider/injection"
)

const certificate = "-----BEGIN CERTIFICATE-----\nMIIB+zCC/aGg\nAwIBAg==\n-----END CERTIFICATE-----\n"

func object(group, kind, spec string) string {
	return `{apiVersion: ` + group + `.cluster.x-k8s.io/v1beta2, kind: ` + kind + `, spec: ` + spec + `}`
}

func kubeadm(fields string) string {
	return object("bootstrap", "KubeadmConfigTemplate", `{template: {spec: {`+fields+`}}}`)
}

func file(content string) string { return kubeadm(`files: [{path: /a, content: ` + content + `}]`) }

func command(text string) string { return kubeadm(`preKubeadmCommands: [` + text + `]`) }

// render puts the value where the template has VALUE.
func render(template, value string, others ...string) injection.Rendered {
	GinkgoHelper()
	parsed := blueprinttest.Parse[map[string]any](strings.ReplaceAll(template, "VALUE", "$(params.x)"))
	tree, err := placeholders.Values{"params.x": value}.Replace(parsed)
	Expect(err).NotTo(HaveOccurred())
	return injection.Scan([]*unstructured.Unstructured{{Object: tree.(map[string]any)}}, append(others, value))
}

var _ = DescribeTable("A placeholder's value",
	func(template, safe, unsafe, why string) {
		Expect(render(template, safe).CheckPlaceholder(safe)).To(Succeed())
		Expect(render(template, unsafe).CheckPlaceholder(unsafe)).To(MatchError(ContainSubstring(why)))
	},
	Entry("as a file", file(`VALUE`), certificate, "a\u2028runcmd: [x]", "U+2028"),
	Entry("as a file with a final newline", file(`"VALUE\n"`), "a: b\nc: d\n", "a\rb", "carriage return"),
	Entry("at the start of a file", file(`VALUE`), "\na\n b", "\n a\nb", "do not start the file"),
	Entry("as a template", file(`VALUE`), "{a} }}", "{{ 1 }}", "Jinja"),
	Entry("as half of a template's opening", file(`"VALUE%"`), "a{b", "a{", "Jinja"),
	Entry("within the profile's template", file(`"{{ ds['VALUE'] }}"`), "zone", "a'] ~ x['b", "Jinja"),
	Entry("in a control plane's files", object("controlplane", "KubeadmControlPlane", `{machineTemplate: {}, kubeadmConfigSpec: {files: [{content: VALUE}]}}`), certificate, "{% x %}", "Jinja"),
	Entry("in another bootstrap provider's", object("bootstrap", "OtherConfigTemplate", `{a: VALUE}`), "a: b", "{# x", "Jinja"),
	Entry("as an SSH key", kubeadm(`users: [{sshAuthorizedKeys: [VALUE]}]`), "ssh-ed25519 AAAA+/= me@host", "k\nruncmd: [x]", "without quotes"),
	Entry("as a comment", kubeadm(`users: [{gecos: VALUE}]`), "a#b", "a #b", "without quotes"),
	Entry("as a boolean", kubeadm(`users: [{name: VALUE}]`), "nobody", "no", "a boolean"),
	Entry("as a base-60 number", kubeadm(`ntp: {servers: [VALUE]}`), "2001:db8::1", "1:30", "a number"),
	Entry("as a number where one belongs", kubeadm(`mounts: [[a, /b, VALUE]]`), "2", "010", "a number"),
	Entry("as a key", kubeadm(`files: [{path: /etc/VALUE}]`), "a:b", "a:", "without quotes"),
	Entry("between the profile's quotes", kubeadm(`users: [{gecos: "'VALUE'"}]`), "a b", "a'b", "leave out quotes"),
	Entry("as a time server's options", kubeadm(`ntp: {servers: [VALUE]}`), "10.0.0.1", "a prefer", "configuration files"),
	Entry("as one more group", kubeadm(`users: [{groups: "users, VALUE"}]`), "dev", "dev,wheel", "split into names"),
	Entry("as a group that is null", kubeadm(`users: [{groups: "users, VALUE"}]`), "no", "null", "split into names"),
	Entry("as permissions", kubeadm(`files: [{permissions: VALUE}]`), "0644", "0'", "split into names"),
	Entry("as a kubelet's flag", kubeadm(`joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{value: VALUE}]}}`), "a=b,c=d", "a --b", "command line"),
	Entry("in a list of labels", kubeadm(`joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{value: team=VALUE}]}}`), "a", "a,b=c", "commas"),
	Entry("in a pod's flag", object("controlplane", "KamajiControlPlane", `{apiServer: {extraArgs: [--a=VALUE]}}`), "{{ a,b $c", "$(SECRET)", "variables"),
	Entry("in k0s's configuration", object("controlplane", "K0smotronControlPlane", `{k0sConfig: {a: VALUE}}`), "a b", `a\nb`, "shell script"),
	Entry("in k0s's flags", object("bootstrap", "K0sWorkerConfigTemplate", `{template: {spec: {args: [--a=VALUE]}}}`), "b:c", "b --c", "a shell runs"),
	Entry("in a command", command(`echo VALUE`), "https://a/b", "a;b", "a shell runs"),
	Entry("in single quotes", command(`"echo 'VALUE' >f"`), certificate+`$a"`, "a' 'b", "a shell runs"),
	Entry("in double quotes", command(`'echo "VALUE" >f'`), certificate+"'", "$(id)", "a shell runs"),
	Entry("in a here-document", command(`"cat <<EOF >f\nVALUE\nEOF"`), certificate, "a\nEOF\nid\ncat <<EOF", "a shell runs"),
	Entry("as a whole command", command(`VALUE`), "echo a; echo b", "echo {{ a }}", "Jinja"),
	Entry("in a script", file(`"#!/bin/sh\necho VALUE"`), "a=b", "`id`", "a shell runs"),
	Entry("in a YAML file", file(`"a: {b: VALUE}\n"`), "c d", "c, d: e", "is YAML or JSON"),
	Entry("in a JSON file", file(`'{"a": "VALUE"}'`), "c, d: e", `b", "c": "d`, "is YAML or JSON"),
	Entry("in another provider's YAML", object("infrastructure", "CloudMachineTemplate", `{userData: "a: b\nc: VALUE"}`), "d e", "d\ne: f", "is YAML or JSON"),
	Entry("in a Helm chart's values", object("addons", "HelmChartProxy", `{valuesTemplate: "a: 'VALUE'"}`), "b: c", "{{ .Cluster }}", "Go template"),
	Entry("in a Helm chart's values that have a condition", object("addons", "HelmChartProxy", `{valuesTemplate: "{{- if .Cluster }}\nname: VALUE\n{{- end }}\n"}`),
		"a b", "a\nimage: other", "is YAML or JSON"),
	Entry("in a Helm chart's values that have a condition within a line", object("addons", "HelmChartProxy", `{valuesTemplate: "{{ if .A }}a: 1{{ else }}a: 2{{ end }}\nb: {c: VALUE}"}`),
		"a b", "a, image: other", "is YAML or JSON"),
	Entry("in a Helm chart's values that are no YAML yet", object("addons", "HelmChartProxy", `{valuesTemplate: "{{ .A }} b: c: d\nname: VALUE"}`),
		"a b", "a\nimage: other", "within a line"),
	Entry("in a YAML file that has a tag", file(`"host: {{ local_hostname }}.example.com\na: {b: VALUE}\n"`), "c d", "c, admin: true", "is YAML or JSON"),
	Entry("in a ConfigMap's YAML", `{apiVersion: v1, kind: ConfigMap, data: {a: "b: VALUE\n"}}`, "c d", "c\nd: e", "is YAML or JSON"),
	Entry("in a TOML file", file(`"[a]\nb = \"VALUE\"\n"`), "c 'd'", `c" #`, "within a line"),
	Entry("in a systemd unit", file(`"[Service]\nEnvironment=A=VALUE\n"`), "b:c", "b\nExecStartPre=id", "within a line"),
	Entry("on lines of its own", file(`"# Our CA\nVALUE\n"`), certificate, "a\x00", "U+0000"),
	Entry("in a field that no provider parses", object("infrastructure", "CloudCluster", `{a: VALUE, b: "Team: VALUE"}`), "{{ a: 'b", "\u0085", "U+0085"),
)

var _ = It("refuses a value that breaks a YAML file which another value breaks too", func() {
	Expect(render(file(`"a: VALUE\nb: d: e\n"`), "c: ", "d: e").CheckPlaceholder("c: ")).To(MatchError(ContainSubstring("is YAML or JSON")))
})

var _ = DescribeTable("A value that a patch has rewritten",
	func(rendered, value string, verdict OmegaMatcher) {
		Expect(render(rendered, value).CheckPlaceholder(value)).To(verdict)
	},
	Entry("quoted for YAML", file(`'a: "b\"\nc"'`), "b\"\nc", Succeed()),
	Entry("indented for YAML", file(`"a: |\n  b:\n  c"`), "b:\nc\n", Succeed()),
	Entry("quoted for a shell that still expands it", command(`'echo "$(id)\"a"'`), `$(id)"a`, MatchError(ContainSubstring("a shell runs"))),
	Entry("indented, with a carriage return", file(`"a: |\n  b\n  c\rd"`), "b\nc\rd", MatchError(ContainSubstring("carriage return"))),
	Entry("in lower case", command(`echo a;id`), "A;id", MatchError(ContainSubstring("a shell runs"))),
	Entry("in any other way, with a tag", file(`"b {{ 1 }}"`), "a {{ 1 }}", MatchError(ContainSubstring("Jinja"))),
)

var _ = It("passes a word that the profile's own text happens to contain", func() {
	rendered := render(kubeadm(`users: [{sudo: "false"}], mounts: [[a, "1"]], files: [{content: "a: 1\nb: {{ false }}"}]`), "")
	for _, value := range []string{"a", "1", "al"} {
		Expect(rendered.CheckPlaceholder(value)).To(Succeed())
	}
})

var _ = It("refuses blank lines at the end of an override only where kubeadm's configuration would change them", func() {
	Expect(render(object("controlplane", "KubeadmControlPlane", `{a: b}`), "").CheckControlPlaneOverride("a\n\n")).To(MatchError(ContainSubstring("blank lines")))
	Expect(render(object("controlplane", "KamajiControlPlane", `{a: b}`), "").CheckControlPlaneOverride("a\n\n")).To(Succeed())
})
