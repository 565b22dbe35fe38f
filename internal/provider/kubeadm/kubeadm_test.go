package kubeadm_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/internal/provider/kubeadm"
)

var (
	bootstrapTemplate = schema.FromAPIVersionAndKind("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfigTemplate")
	controlPlane      = schema.FromAPIVersionAndKind("controlplane.cluster.x-k8s.io/v1beta1", "KubeadmControlPlane")
)

func build(g Gomega, kind schema.GroupVersionKind, text string) (string, error) {
	var spec map[string]any
	g.Expect(yaml.Unmarshal([]byte(text), &spec)).To(Succeed())
	built, err := kubeadm.BuiltSpec(kind, spec)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(built)
	return string(data), err
}

// If a new release of Cluster API changes these bytes, upgrading to it would replace the machines of every v1beta1 profile.
func TestConvertedBytesStay(t *testing.T) {
	g := NewWithT(t)
	g.Expect(build(g, bootstrapTemplate, `{}`)).To(Equal(`{"template":{"spec":{}}}`))
	g.Expect(build(g, bootstrapTemplate, `
template:
  spec:
    files: [{path: /etc/a, permissions: "0644", contentFrom: {secret: {name: a, key: b}}}]
    users: [{name: ops, sudo: ALL, sshAuthorizedKeys: [key]}]
    preKubeadmCommands: [date]
    joinConfiguration:
      discovery: {timeout: 5m}
      nodeRegistration: {name: node, taints: [], kubeletExtraArgs: {v: "2", cloud-provider: external}}
`)).To(Equal(`{"template":{"spec":{"files":[{"contentFrom":{"secret":{"key":"b","name":"a"}},"path":"/etc/a","permissions":"0644"}],` +
		`"joinConfiguration":{"nodeRegistration":{"kubeletExtraArgs":[{"name":"cloud-provider","value":"external"},{"name":"v","value":"2"}],"name":"node","taints":[]},` +
		`"timeouts":{"tlsBootstrapSeconds":300}},"preKubeadmCommands":["date"],"users":[{"name":"ops","sshAuthorizedKeys":["key"],"sudo":"ALL"}]}}}`))
	g.Expect(build(g, controlPlane, `
rolloutStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
machineTemplate: {nodeDrainTimeout: 2m}
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer: {timeoutForControlPlane: 20m, extraArgs: {b: "2", a: "1"}}
    etcd: {local: {dataDir: /etcd}}
`)).To(Equal(`{"kubeadmConfigSpec":{"clusterConfiguration":{"apiServer":{"extraArgs":[{"name":"a","value":"1"},{"name":"b","value":"2"}]},"etcd":{"local":{"dataDir":"/etcd"}}},` +
		`"initConfiguration":{"timeouts":{"controlPlaneComponentHealthCheckSeconds":1200}},"joinConfiguration":{"timeouts":{"controlPlaneComponentHealthCheckSeconds":1200}}},` +
		`"machineTemplate":{"spec":{"deletion":{"nodeDrainTimeoutSeconds":120}}},"rollout":{"strategy":{"rollingUpdate":{"maxSurge":1},"type":"RollingUpdate"}}}`))
}

func TestFieldOfAnotherVersionIsRefused(t *testing.T) {
	g := NewWithT(t)
	g.Expect(build(g, bootstrapTemplate, `template: {spec: {joinConfiguration: {timeouts: {}}}}`)).Error().To(MatchError(ContainSubstring("joinConfiguration.timeouts")))
	g.Expect(build(g, controlPlane, `kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs: [{name: v}]}}}`)).Error().To(MatchError(ContainSubstring("extraArgs")))
}
