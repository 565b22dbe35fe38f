// Package proofkey keeps the key with which every replica's webhook proves to the leader that it admitted a
// TenantAccessRequest. It imports no other package of this module.
//
// Tenantry signs only the requests that have this proof. The key is in the Secret tenantry-access-key, in the manager's
// namespace.
package proofkey

import (
	"context"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	secretName = "tenantry-access-key"
	dataKey    = "key"
)

// Store is a Secret in the manager's namespace. Deleting it replaces the key, and fails only the logins under way.
type Store struct {
	// Client is not cached.
	Client    client.Client
	Namespace string
}

// Key reads the key, and makes one if there is none.
func (s Store) Key(ctx context.Context) ([]byte, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: secretName}}
	err := s.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	if apierrors.IsNotFound(err) {
		secret.Data = map[string][]byte{dataKey: []byte(rand.Text())}
		err = s.Client.Create(ctx, secret)
	}
	if apierrors.IsAlreadyExists(err) {
		err = s.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	}
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", secretName, err)
	}
	if len(secret.Data[dataKey]) == 0 {
		return nil, fmt.Errorf("the Secret %s/%s has no key: delete it", s.Namespace, secretName)
	}
	return secret.Data[dataKey], nil
}
