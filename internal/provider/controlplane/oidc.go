package controlplane

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

const (
	oidcIssuerFlag = "oidc-issuer-url"
	oidcClientFlag = "oidc-client-id"
	halfOIDCSet    = "the API server exits if it has any oidc-* flag without both " + oidcIssuerFlag + " and " + oidcClientFlag
)

var oidcFlags = []string{
	oidcIssuerFlag, oidcClientFlag, "oidc-ca-file", "oidc-username-claim", "oidc-username-prefix",
	"oidc-groups-claim", "oidc-groups-prefix", "oidc-signing-algs", "oidc-required-claim",
}

// flags are a program's values by the flag's name.
type flags map[string]string

// set spells the name as Kubernetes' programs do, to which an underscore is a dash.
func (f flags) set(name, value string) {
	f[strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")] = value
}

// readAPIServerFlags reads the flags of a control plane's spec, in each form that a known kind has for them.
func readAPIServerFlags(k kind, spec map[string]any) flags {
	all := flags{}
	if k.apiServerArgs == nil {
		return all
	}
	args, _, _ := unstructured.NestedFieldNoCopy(spec, k.apiServerArgs...)
	byName, _ := args.(map[string]any)
	for name, value := range byName {
		all.set(name, fmt.Sprint(value))
	}
	list, _ := args.([]any)
	for _, item := range list {
		switch arg := item.(type) {
		case string:
			name, value, _ := strings.Cut(arg, "=")
			all.set(name, value)
		case map[string]any:
			name, _ := arg["name"].(string)
			value, _ := arg["value"].(string)
			all.set(name, value)
		}
	}
	return all
}

func (f flags) usesOIDC() bool {
	return slices.ContainsFunc(oidcFlags, func(name string) bool {
		_, isSet := f[name]
		return isSet
	})
}

// missingOIDC names the flags without which the other oidc-* flags stop the API server.
func (f flags) missingOIDC() []string {
	if !f.usesOIDC() {
		return nil
	}
	return slices.DeleteFunc([]string{oidcIssuerFlag, oidcClientFlag}, func(name string) bool { return f[name] != "" })
}

// validateOIDC refuses the oidc-* flags, the profile's and the tenant's together, with which the API server would exit.
func validateOIDC(in Input) field.ErrorList {
	all := readAPIServerFlags(kindOf(in.Profile.Template.GroupVersionKind()), in.Spec)
	for _, arg := range in.Tenant.APIServer.Args {
		all.set(arg.Name, arg.Value)
	}
	path := tenantPath.Child("apiServer", "args")
	var errs field.ErrorList
	for _, name := range all.missingOIDC() {
		errs = append(errs, field.Required(path.Key(name), halfOIDCSet+": set it, or remove the others"))
	}
	if issuer := all[oidcIssuerFlag]; issuer != "" && !isIssuerURL(issuer) {
		errs = append(errs, field.Invalid(path.Key(oidcIssuerFlag), issuer, "the API server exits unless this is an https URL with no user, query or fragment: correct it"))
	}
	if all.usesOIDC() && all["authentication-config"] != "" {
		errs = append(errs, field.Forbidden(path, "the API server exits if it has oidc-* flags beside authentication-config: use only one of the two"))
	}
	return errs
}

func isIssuerURL(text string) bool {
	issuer, err := url.Parse(text)
	return err == nil && issuer.Scheme == "https" && issuer.User == nil && issuer.RawQuery == "" && issuer.Fragment == ""
}

// IncompleteOIDC is a flag that the oidc-* flags of a profile's template need, and that the template lacks.
type IncompleteOIDC struct {
	Flag    string
	Message string
	// TenantMaySet is true if the profile's allowedOverrides leave the flag to each cluster.
	TenantMaySet bool
}

// CheckProfileOIDC reads the template as it is written, before any patch.
func CheckProfileOIDC(p v1alpha1.ProfileControlPlane) []IncompleteOIDC {
	var spec map[string]any
	if json.Unmarshal(p.Template.Spec.Raw, &spec) != nil {
		return nil // It is empty, or ValidateProfile refuses it.
	}
	var incomplete []IncompleteOIDC
	for _, name := range readAPIServerFlags(kindOf(p.Template.GroupVersionKind()), spec).missingOIDC() {
		override := v1alpha1.ComponentOverrides{ContainerOverrides: v1alpha1.ContainerOverrides{Args: []v1alpha1.Arg{{Name: name}}}}
		incomplete = append(incomplete, IncompleteOIDC{
			Flag: name, Message: name + " is missing, and " + halfOIDCSet,
			TenantMaySet: len(overrides.Check(tenantPath, override, p.AllowedOverrides)) == 0,
		})
	}
	return incomplete
}
