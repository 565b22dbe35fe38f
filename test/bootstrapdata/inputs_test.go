package bootstrapdata

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// kubeadmConfig has a param of its own wherever it says PARAM.
const kubeadmConfig = `
files:
- {path: /etc/whole-1, permissions: "0644", content: PARAM}
- {path: /etc/whole-2, permissions: "0644", content: PARAM}
- {path: /etc/line, permissions: "0644", content: "first\nPARAM\nlast\n"}
- {path: /etc/adjacent, permissions: "0644", content: "PARAMPARAM"}
- {path: /etc/a.yaml, permissions: "0644", content: "plain: xPARAM\nflow: [xPARAM]\ndouble: \"PARAM\"\nsingle: 'PARAM'\nblock: |\n  PARAM\n"}
- {path: /etc/a.sh, permissions: "0644", content: "#!/bin/sh\necho PARAM 'PARAM'\n"}
- {path: "/etc/PARAM/file", permissions: "0644", owner: "root:PARAM", content: a}
preKubeadmCommands: ["echo PARAM", "echo 'PARAM'", 'echo "PARAM"']
postKubeadmCommands: ["echo 'PARAM' \"PARAM\""]
users:
- {name: PARAM, gecos: PARAM, homeDir: "/PARAM", shell: PARAM, passwd: PARAM, sudo: PARAM, groups: "users, PARAM", sshAuthorizedKeys: [PARAM, PARAM, "ssh-rsa PARAM"]}
ntp: {enabled: true, servers: [PARAM, PARAM]}
mounts: [[data, /data, "xPARAM"]]
diskSetup:
  filesystems: [{device: "/dev/PARAM", filesystem: ext4, label: data, overwrite: false, extraOpts: [PARAM]}]
initConfiguration:
  nodeRegistration: &registration
    kubeletExtraArgs: [{name: node-labels, value: "team=PARAM"}, {name: provider-id, value: PARAM}]
joinConfiguration:
  nodeRegistration: *registration
  discovery:
    bootstrapToken: {token: abcdef.0123456789abcdef, apiServerEndpoint: "127.0.0.1:6443", unsafeSkipCAVerification: true}
`

// clusterConfiguration is the control plane's alone.
const clusterConfiguration = `
clusterConfiguration:
  apiServer: {certSANs: [PARAM], extraArgs: [{name: from-param, value: PARAM}]}
  scheduler: {extraEnvs: [{name: FIRST, value: PARAM}]}
`

var paramCount = strings.Count(kubeadmConfig+clusterConfiguration, "PARAM")

// newProfile has params that take any string, and allows every arg and variable.
func newProfile(format bootstrapv1.Format) *tenancyv1.TenantProfile {
	configAsJSON := func(text string) []byte {
		next := -1
		text = regexp.MustCompile(`PARAM`).ReplaceAllStringFunc(text, func(string) string {
			next++
			return fmt.Sprintf("$(params.p%d)", next)
		})
		config, err := yaml.YAMLToJSON([]byte(text + "format: " + string(format)))
		utilruntime.Must(err)
		return config
	}
	return fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
		for i := range paramCount {
			spec.Params = append(spec.Params, tenancyv1.Param{Name: fmt.Sprint("p", i), Type: tenancyv1.ParamTypeString, Pattern: "(?s).*"})
		}
		spec.ControlPlane.AllowedOverrides = []tenancyv1.AllowedOverride{"args", "env"}
		spec.ControlPlane.Template.Spec.Raw = fmt.Appendf(nil, `{"kubeadmConfigSpec":%s}`, configAsJSON(kubeadmConfig+clusterConfiguration))
		workers := strings.Replace(kubeadmConfig, "servers: [", "servers: [$(pool.failureDomain), ", 1)
		spec.Bootstrap.Template.Spec.Raw = fmt.Appendf(nil, `{"template":{"spec":%s}}`, configAsJSON(workers))
	}).Build()
}

// input is one string of a TenantCluster.
type input struct {
	// field matches the start of an error about it.
	field *regexp.Regexp
	set   func(spec *tenancyv1.TenantClusterSpec, value string)
}

// inputs are all the params, args and variables for each component, and a pool's label, taint and failure domain.
func inputs() []input {
	var all []input
	add := func(field string, set func(*tenancyv1.TenantClusterSpec, string)) {
		all = append(all, input{regexp.MustCompile(`^spec\.` + field), set})
	}
	for i := range paramCount {
		add(fmt.Sprintf(`params\[p%d\]`, i), func(spec *tenancyv1.TenantClusterSpec, value string) {
			text, err := json.Marshal(value)
			utilruntime.Must(err)
			spec.Params[fmt.Sprint("p", i)] = apiextensionsv1.JSON{Raw: text}
		})
	}
	for position, name := range []string{"apiServer", "controllerManager", "scheduler"} {
		component := func(spec *tenancyv1.TenantClusterSpec) *tenancyv1.ContainerOverrides {
			return []*tenancyv1.ContainerOverrides{&spec.ControlPlane.APIServer, &spec.ControlPlane.ControllerManager, &spec.ControlPlane.Scheduler}[position]
		}
		for i := range 8 {
			add(fmt.Sprintf(`controlPlane\.%s\.args\[a?%d\]`, name, i), func(spec *tenancyv1.TenantClusterSpec, value string) {
				component(spec).Args = append(component(spec).Args, tenancyv1.Arg{Name: fmt.Sprint("a", i), Value: value})
			})
			add(fmt.Sprintf(`controlPlane\.%s\.env\[E?%d\]`, name, i), func(spec *tenancyv1.TenantClusterSpec, value string) {
				component(spec).Env = append(component(spec).Env, tenancyv1.EnvVar{Name: fmt.Sprint("E", i), Value: value})
			})
		}
	}
	add(`workers\[0\]\.labels`, func(spec *tenancyv1.TenantClusterSpec, value string) {
		spec.Workers[0].Labels = tenancyv1.Labels{"example.com/a": tenancyv1.LabelValue(value)}
	})
	add(`workers\[0\]\.taints`, func(spec *tenancyv1.TenantClusterSpec, value string) {
		spec.Workers[0].Taints = []tenancyv1.Taint{{Key: "a", Value: value, Effect: corev1.TaintEffectNoSchedule}}
	})
	add(`workers\[0\]\.failureDomains`, func(spec *tenancyv1.TenantClusterSpec, value string) {
		spec.Workers[0].FailureDomains = []string{value}
	})
	return all
}

var (
	// syntaxFragments mean something to YAML, Jinja, a shell, systemd or the kubelet.
	syntaxFragments = []string{
		"\n", "\n", "\n\n", "\r", "\r\n", "\t", " ", "  ", "\u0085", "\u2028", "\u2029", "\ufeff", "\u00a0", "\u3000", "\x00", "\x1b", "\x7f", "\ufffe",
		":", ": ", "#", " #", "-", "- ", "---", "...", "?", ",", "[", "]", "{", "}", "&", "*", "!", "!!", "|", ">", "%", "@", "=", "<<", "~",
		"'", `"`, "`", `\`, `\n`, "$", "$$", "$(", "$(A)", "${A}", ";", "(", ")", "{{", "}}", "{%", "{#", "/", ".", "+", "_",
		"\nruncmd: [a]", "\u2028imageRepository: x", "\n      a: b", "é", "\U0001F600", strings.Repeat("long ", 20),
	}
	// wordFragments are harmless in most places, but YAML reads some as other than a string.
	wordFragments = []string{"a", "b", "word", "x.y", "key", "A1", "no", "true", "null", "y", "0", "1", "010", "0x1f", "1e3", "1.5", "1:30", "2001-01-01"}
)

// randomString joins one to five fragments. The more often a field has been refused, the more of them are words.
func randomString(random *rand.Rand, refusals int) string {
	var text strings.Builder
	for range 1 + random.IntN(5) {
		fragments := syntaxFragments
		if random.IntN(12) < 4+refusals {
			fragments = wordFragments
		}
		text.WriteString(fragments[random.IntN(len(fragments))])
	}
	return text.String()
}
