package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	// Lifetime is for how long after its admission a request may be signed, and for how long it is kept.
	Lifetime = time.Minute
	// MaxRequests is how many requests a namespace may have at a time.
	MaxRequests = 100
	// webhookDelay is how long an API server may take to start calling a webhook that has been installed.
	webhookDelay = 5 * time.Second
)

// Proof says that the webhook admitted a request at a time. It is the value of AdmittedAnnotation. It leaves out the
// request's name, which may be generated later: a copy of a request gets a certificate only for the original's key.
func Proof(key []byte, request *v1.TenantAccessRequest, at time.Time) string {
	stamp := at.UTC().Format(time.RFC3339)
	mac := hmac.New(sha256.New, key)
	spec := request.Spec
	fmt.Fprintf(mac, "%q %q %q %q %q", stamp, request.Namespace, spec.Cluster, spec.Role, spec.CertificateRequest)
	return fmt.Sprintf("%s %x", stamp, mac.Sum(nil))
}

// CheckProof returns why a stored request cannot be taken as admitted, or nil. installed is when the webhook's
// configuration was last written, or zero if there is none.
//
// Whoever can reach the webhook's port can claim to be any user, and be given a proof. The API server replaces that
// one for as long as it calls the webhook, so a proof counts only on a request that was stored meanwhile.
func CheckProof(key []byte, request *v1.TenantAccessRequest, installed, now time.Time) error {
	if installed.IsZero() || request.CreationTimestamp.Sub(installed) < webhookDelay {
		return errors.New("the request was stored while Tenantry's webhook was not installed: log in again")
	}
	proof := request.Annotations[v1.AdmittedAnnotation]
	stamp, _, _ := strings.Cut(proof, " ")
	admitted, err := time.Parse(time.RFC3339, stamp)
	if err != nil || !hmac.Equal([]byte(proof), []byte(Proof(key, request, admitted))) {
		return errors.New("the request was not admitted by Tenantry's webhook: log in again")
	}
	if now.Sub(admitted).Abs() > Lifetime {
		return errors.New("the request was admitted more than a minute ago: log in again")
	}
	return nil
}
