package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = Describe("Half a set of oidc-* flags", func() {
	const (
		client   = `controlPlane: {apiServer: {args: [{name: oidc-client-id, value: shop}]}}`
		issuer   = `controlPlane: {template: {spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs: [{name: oidc-issuer-url, value: "https://id.example.com"}]}}}}}}`
		noArgs   = `controlPlane: {allowedOverrides: [labels]}`
		noIssuer = "spec.controlPlane.apiServer.args[oidc-issuer-url]"
	)

	DescribeTable("in a cluster", judgeCluster,
		Entry("is refused", editingRunning(``, client), refused(noIssuer, "the API server exits")),
		Entry("stays if it is stored", editingRunning(client, "{"+client+", workers: [{name: a}]}"), warned(noIssuer)),
		Entry("is whole with the profile's", creating(tenant(client), profile(issuer)), admitted()),
		Entry("is refused if it is the profile's alone", creating(tenant(), profile(issuer)), refused("args[oidc-client-id]")),
	)

	DescribeTable("in a profile", judgeProfile,
		Entry("is refused", editing(profile(noArgs), profile(noArgs, issuer)), refused("spec.controlPlane.template", "oidc-client-id is missing")),
		Entry("is left to the clusters that may set the rest", editing(profile(), profile(issuer)), warned("every cluster must get it")),
		Entry("stays if it is stored", editing(profile(noArgs, issuer), profile(noArgs, issuer, `clusterMetadata: {labels: {a: b}}`)), warned("oidc-client-id is missing")),
		Entry("is restored", editing(nil, profile(noArgs, issuer)), warned("oidc-client-id is missing")),
	)
})
