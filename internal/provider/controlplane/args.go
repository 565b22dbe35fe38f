package controlplane

import (
	"slices"
	"strings"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// dataStoreFlags tell an API server where its data is. Hosted control planes may share one data store.
var dataStoreFlags = []string{"etcd-prefix", "etcd-servers", "etcd-servers-overrides", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "etcd-compaction-interval"}

// providerFlags are the flags, by component, that Kamaji and Steward derive from their own spec and certificates.
// Depending on the provider and the component, a tenant's value is ignored or breaks the control plane.
var providerFlags = map[string][]string{
	"apiServer": {
		"advertise-address", "client-ca-file", "kubelet-client-certificate", "kubelet-client-key", "proxy-client-cert-file",
		"proxy-client-key-file", "requestheader-allowed-names", "requestheader-client-ca-file", "secure-port",
		"service-account-key-file", "service-account-signing-key-file", "service-cluster-ip-range", "tls-cert-file", "tls-private-key-file",
	},
	"controllerManager": {"kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig"},
	"scheduler":         {"kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig", "bind-address", "leader-elect"},
}

// ignoredByKamaji are the flags for which Kamaji, unlike Steward, ignores a tenant's value.
var ignoredByKamaji = map[string][]string{"apiServer": {"enable-admission-plugins", "kubelet-preferred-address-types"}}

const (
	setByProvider = "sets this flag itself: remove it"
	bareFlag      = "passes an empty value as a bare flag, which would take the next flag for its value: give a value, or remove the arg"
)

func refuseDataStoreArg(c component, arg v1alpha1.Arg) string {
	if c.name == "apiServer" && isFlag(arg, dataStoreFlags) {
		return "chooses the data store itself: remove it"
	}
	return ""
}

func refuseKamajiArg(c component, arg v1alpha1.Arg) string {
	switch {
	case isFlag(arg, providerFlags[c.name]), isFlag(arg, ignoredByKamaji[c.name]):
		return setByProvider
	case arg.Value == "" && c.name != "apiServer":
		return bareFlag
	}
	return refuseDataStoreArg(c, arg)
}

func refuseStewardArg(c component, arg v1alpha1.Arg) string {
	switch {
	case isFlag(arg, providerFlags[c.name]):
		return setByProvider
	case arg.Value == "":
		return bareFlag
	}
	return refuseDataStoreArg(c, arg)
}

// isFlag compares names as Kubernetes' programs do, to which an underscore is a dash.
func isFlag(arg v1alpha1.Arg, names []string) bool {
	return slices.Contains(names, strings.ReplaceAll(arg.Name, "_", "-"))
}
