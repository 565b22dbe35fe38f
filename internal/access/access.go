// Package access has the rules of a personal login: whose name and which group a certificate may have, and the proof
// that admission has checked a request. It is pure, and imports only the API.
//
// Tenantry signs only for a Cluster that it manages, and only with a kubeconfig that the Role tenantry-kubeconfigs would name.
package access

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// userPrefix keeps a login from being any user that the workload cluster knows already, such as system:kube-scheduler.
const userPrefix = "tenantry:"

// maxRequestLength is the CRD's bound, which the API server checks only after the webhook has parsed the request.
const maxRequestLength = 4096

// Grant is what a role comes to in the workload cluster.
type Grant struct {
	// Verbs are those on the TenantCluster of which a user needs one.
	Verbs []string
	// Group is bound to ClusterRole by a ClusterRoleBinding of the group's name.
	Group, ClusterRole string
}

// Grants are by role.
var Grants = map[v1.AccessRole]Grant{
	v1.AccessRoleAdmin:  {Verbs: []string{v1.VerbAdmin}, Group: "tenantry:admins", ClusterRole: "cluster-admin"},
	v1.AccessRoleViewer: {Verbs: []string{v1.VerbView, v1.VerbAdmin}, Group: "tenantry:viewers", ClusterRole: "view"},
}

// Duration is how long the certificates of a profile's clusters last. The error says why there are none. profile may be nil.
func Duration(tenant *v1.TenantCluster, profile *v1.TenantProfile) (time.Duration, error) {
	if profile == nil || profile.Spec.Access == nil {
		return 0, fmt.Errorf("TenantProfile %s offers no login: ask the platform team to set its spec.access, or use tenantry kubeconfig", tenant.Spec.Profile)
	}
	if duration := profile.Spec.Access.MaxDuration; duration != nil {
		return duration.Duration, nil
	}
	return time.Hour, nil
}

func subject(user string, role v1.AccessRole) pkix.Name {
	return pkix.Name{CommonName: userPrefix + user, Organization: []string{Grants[role].Group}}
}

// NewKey makes a private key and its certificate request, both in PEM.
func NewKey(user string, role v1.AccessRole) (key, request []byte, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if key, err = keyutil.MarshalPrivateKeyToPEM(private); err != nil {
		return nil, nil, err
	}
	request, err = certutil.MakeCSR(private, new(subject(user, role)), nil, nil)
	return key, request, err
}

// CheckRequest returns why a user may not have a certificate request signed for a role, or nil.
func CheckRequest(text, user string, role v1.AccessRole) error {
	request, err := parseRequest(text)
	if err != nil {
		return err
	}
	want := subject(user, role)
	got := request.Subject
	if got.CommonName != want.CommonName || !slices.Equal(got.Organization, want.Organization) || len(got.Names) != 2 {
		return fmt.Errorf("its subject must be %s, and nothing else", want)
	}
	if len(request.Extensions) > 0 {
		return errors.New("it must ask for no extension")
	}
	if !isStrong(request) {
		return errors.New("its key must be ECDSA of 256 bits or more, Ed25519, or RSA of 2048 bits or more")
	}
	if err := request.CheckSignature(); err != nil {
		return fmt.Errorf("it is not signed with its own key: %w", err)
	}
	return nil
}

// parseRequest takes no text beside the one block: another parser might read that as the request.
func parseRequest(text string) (*x509.CertificateRequest, error) {
	if len(text) > maxRequestLength {
		return nil, fmt.Errorf("it must have at most %d characters", maxRequestLength)
	}
	block, rest := pem.Decode([]byte(text))
	isAlone := strings.Count(text, "-----BEGIN") == 1 && strings.TrimSpace(string(rest)) == ""
	if block == nil || block.Type != certutil.CertificateRequestBlockType || !isAlone {
		return nil, errors.New("it must be one PEM block of the type " + certutil.CertificateRequestBlockType)
	}
	return x509.ParseCertificateRequest(block.Bytes)
}

func isStrong(request *x509.CertificateRequest) bool {
	switch key := request.PublicKey.(type) {
	case *ecdsa.PublicKey:
		return key.Params().BitSize >= 256
	case *rsa.PublicKey:
		return key.N.BitLen() >= 2048
	case ed25519.PublicKey:
		return true
	}
	return false
}
