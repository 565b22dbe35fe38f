package workload

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	rbacapply "k8s.io/client-go/applyconfigurations/rbac/v1"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/certificate/csr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/access"
	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
)

const (
	signingRequests = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
	// signerTimeout is how long an approved request may wait for its certificate.
	signerTimeout = 5 * time.Second
	// clockSkew is how far the workload cluster's clock may be ahead of the manager's.
	clockSkew = 5 * time.Minute
	// maxCertificate is the most that a TenantAccessRequest's status can hold.
	maxCertificate = 65536
)

// ErrNotSigned is the error of a control plane that took a request, and gave no certificate that can be used.
var ErrNotSigned = errors.New("its control plane signed no client certificate")

// Bind keeps the ClusterRoleBinding of a role's group.
func (c *Client) Bind(ctx context.Context, grant access.Grant) error {
	binding := rbacapply.ClusterRoleBinding(grant.Group).
		WithRoleRef(rbacapply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind("ClusterRole").WithName(grant.ClusterRole)).
		WithSubjects(rbacapply.Subject().WithAPIGroup(rbacv1.GroupName).WithKind(rbacv1.GroupKind).WithName(grant.Group))
	path := "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/" + grant.Group
	apply := request{method: http.MethodPatch, path: path, query: url.Values{"fieldManager": {v1.FieldManager}, "force": {"true"}}, body: binding}
	if err := c.do(ctx, apply, nil); !apierrors.IsInvalid(err) {
		return err
	}
	// Someone has bound the group to another role, and a binding's role cannot be changed.
	if err := c.do(ctx, request{method: http.MethodDelete, path: path}, nil); err != nil {
		return err
	}
	return c.do(ctx, apply, nil)
}

// Sign has the cluster's own signer issue a client certificate that lasts no longer than the duration.
func (c *Client) Sign(ctx context.Context, certificateRequest string, duration time.Duration) ([]byte, error) {
	signing := &certificatesv1.CertificateSigningRequest{
		TypeMeta:   metav1.TypeMeta{APIVersion: certificatesv1.SchemeGroupVersion.String(), Kind: "CertificateSigningRequest"},
		ObjectMeta: metav1.ObjectMeta{GenerateName: "tenantry-login-"},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request: []byte(certificateRequest), SignerName: certificatesv1.KubeAPIServerClientSignerName,
			ExpirationSeconds: csr.DurationToExpirationSeconds(duration),
			Usages:            []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageClientAuth},
		},
	}
	if err := c.do(ctx, request{method: http.MethodPost, path: signingRequests, body: signing}, signing); err != nil {
		return nil, err
	}
	path := signingRequests + "/" + url.PathEscape(signing.Name)
	defer c.do(ctx, request{method: http.MethodDelete, path: path}, nil) //nolint:errcheck // Kubernetes deletes what is left within a day.

	signing.Status.Conditions = append(signing.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
		Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue, Reason: "TenantryLogin",
	})
	if err := c.do(ctx, request{method: http.MethodPut, path: path + "/approval", body: signing}, nil); err != nil {
		return nil, err
	}
	certificate, err := c.awaitCertificate(ctx, path)
	if err != nil {
		return nil, err
	}

	chain, err := certutil.ParseCertsPEM(certificate)
	if err != nil || len(certificate) > maxCertificate {
		return nil, fmt.Errorf("%w: what it gave is not a certificate", ErrNotSigned)
	}
	// A signer may ignore the duration, and nothing revokes a certificate.
	if chain[0].NotAfter.After(time.Now().Add(duration + clockSkew)) {
		return nil, fmt.Errorf("%w of at most %s: its certificate lasts until %s", ErrNotSigned, duration, chain[0].NotAfter.UTC().Format(time.RFC3339))
	}
	return certutil.EncodeCertificates(chain...)
}

func (c *Client) awaitCertificate(ctx context.Context, path string) (certificate []byte, err error) {
	err = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, signerTimeout, false, func(context.Context) (bool, error) {
		signing := &certificatesv1.CertificateSigningRequest{}
		if err := c.do(ctx, request{method: http.MethodGet, path: path}, signing); err != nil {
			return false, err
		}
		for _, condition := range signing.Status.Conditions {
			if condition.Type == certificatesv1.CertificateFailed || condition.Type == certificatesv1.CertificateDenied {
				return false, fmt.Errorf("%w: %s", ErrNotSigned, excerpt.Of(condition.Message, 500))
			}
		}
		certificate = signing.Status.Certificate
		return len(certificate) > 0, nil
	})
	if wait.Interrupted(err) {
		return nil, fmt.Errorf("%w within %s: some, such as EKS's, never do", ErrNotSigned, signerTimeout)
	}
	return certificate, err
}
