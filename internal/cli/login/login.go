// Package login gets a person's short-lived certificate for a workload cluster, and keeps it on their disk.
// It imports only access.
//
// A certificate is renewed two minutes before it ends.
package login

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/access"
)

const (
	// answerTimeout is longer than the manager waits for a workload cluster.
	answerTimeout = 15 * time.Second
	// renewBefore keeps a certificate from ending between its use and the API server's check of it.
	renewBefore = 2 * time.Minute
)

// Login is an answered request.
type Login struct {
	// User is the person's name in the management cluster.
	User                         string
	Server, CertificateAuthority string
	// Credential has the private key, and is in the form that kubectl takes from a plugin.
	Credential *clientauthv1.ExecCredential
}

// HighestRole is Admin if the user may have that, and otherwise Viewer.
func HighestRole(ctx context.Context, c client.Client, cluster client.ObjectKey) (v1.AccessRole, error) {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: cluster.Namespace, Name: cluster.Name, Verb: v1.VerbAdmin, Group: v1.GroupVersion.Group, Resource: "tenantclusters",
		},
	}}
	if err := c.Create(ctx, review); err != nil {
		return "", fmt.Errorf("asking for your rights: %w", err)
	}
	if review.Status.Allowed {
		return v1.AccessRoleAdmin, nil
	}
	return v1.AccessRoleViewer, nil
}

// Request makes a key, and has its certificate signed. The key is sent nowhere.
func Request(ctx context.Context, c client.Client, cluster client.ObjectKey, role v1.AccessRole) (*Login, error) {
	self := &authenticationv1.SelfSubjectReview{}
	if err := c.Create(ctx, self); err != nil {
		return nil, fmt.Errorf("asking for your name: %w", err)
	}
	user := self.Status.UserInfo.Username
	key, certificateRequest, err := access.NewKey(user, role)
	if err != nil {
		return nil, err
	}

	request := &v1.TenantAccessRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, GenerateName: "login-"},
		Spec:       v1.TenantAccessRequestSpec{Cluster: cluster.Name, Role: role, CertificateRequest: string(certificateRequest)},
	}
	if err := c.Create(ctx, request); apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("you may not log in to %s: %w", cluster, err)
	} else if err != nil {
		return nil, fmt.Errorf("creating a TenantAccessRequest: %w", err)
	}
	if err := awaitAnswer(ctx, c, request); err != nil {
		return nil, err
	}

	status := request.Status
	chain, err := certutil.ParseCertsPEM([]byte(status.Certificate))
	if err != nil {
		return nil, fmt.Errorf("reading the certificate of TenantAccessRequest %s: %w", request.Name, err)
	}
	return &Login{User: user, Server: status.Server, CertificateAuthority: status.CertificateAuthority, Credential: &clientauthv1.ExecCredential{
		TypeMeta: metav1.TypeMeta{APIVersion: clientauthv1.SchemeGroupVersion.String(), Kind: "ExecCredential"},
		Status: &clientauthv1.ExecCredentialStatus{
			ClientCertificateData: status.Certificate, ClientKeyData: string(key),
			ExpirationTimestamp: new(metav1.NewTime(chain[0].NotAfter.Add(-renewBefore))),
		},
	}}, nil
}

func awaitAnswer(ctx context.Context, c client.Client, request *v1.TenantAccessRequest) error {
	var ready *metav1.Condition
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, answerTimeout, false, func(ctx context.Context) (bool, error) {
		err := c.Get(ctx, client.ObjectKeyFromObject(request), request)
		ready = meta.FindStatusCondition(request.Status.Conditions, v1.ReadyCondition)
		return ready != nil, err
	})
	switch {
	case wait.Interrupted(err):
		return fmt.Errorf("no manager answered TenantAccessRequest %s within %s: check that Tenantry runs and watches this namespace", request.Name, answerTimeout)
	case err != nil:
		return fmt.Errorf("reading TenantAccessRequest %s: %w", request.Name, err)
	case ready.Status != metav1.ConditionTrue:
		return errors.New(ready.Message)
	}
	return nil
}
