package management

import (
	"context"
	"encoding/json"
	"errors"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// injectAnnotation names the Certificate whose CA an object wants, as NAMESPACE/NAME.
const injectAnnotation = "cert-manager.io/inject-ca-from"

// certificateList has the fields that are read of cert-manager's Certificates.
type certificateList struct {
	Items []struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			SecretName string   `json:"secretName"`
			DNSNames   []string `json:"dnsNames"`
		} `json:"spec"`
	} `json:"items"`
}

// issueCertificates stands in for cert-manager, whose programs are in no Go module. It gives each Certificate a self-signed
// Secret, which lasts a year, and puts that into the webhook configurations and CRDs that ask for it.
func (c Cluster) issueCertificates(ctx context.Context) error {
	raw, err := c.GetClientSet().RESTClient().Get().AbsPath("/apis/cert-manager.io/v1/certificates").DoRaw(ctx)
	if err != nil {
		return err
	}
	var certificates certificateList
	if err := json.Unmarshal(raw, &certificates); err != nil {
		return err
	}

	bundles := map[string][]byte{}
	for _, certificate := range certificates.Items {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: certificate.Metadata.Namespace, Name: certificate.Spec.SecretName}}
		err := c.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret)
		if apierrors.IsNotFound(err) {
			err = c.createSelfSigned(ctx, secret, certificate.Spec.DNSNames)
		}
		if err != nil {
			return err
		}
		bundles[certificate.Metadata.Namespace+"/"+certificate.Metadata.Name] = secret.Data[corev1.TLSCertKey]
	}
	return c.injectBundles(ctx, bundles)
}

func (c Cluster) createSelfSigned(ctx context.Context, secret *corev1.Secret, names []string) error {
	chain, key, err := cert.GenerateSelfSignedCertKey("webhook", nil, names)
	if err != nil {
		return err
	}
	secret.Type = corev1.SecretTypeTLS
	secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
	return c.Client.Create(ctx, secret)
}

func (c Cluster) injectBundles(ctx context.Context, bundles map[string][]byte) error {
	var (
		validating admissionv1.ValidatingWebhookConfigurationList
		mutating   admissionv1.MutatingWebhookConfigurationList
		crds       apiextensionsv1.CustomResourceDefinitionList
	)
	err := errors.Join(c.Client.List(ctx, &validating), c.Client.List(ctx, &mutating), c.Client.List(ctx, &crds))
	if err != nil {
		return err
	}

	// fields has each object's caBundle fields.
	fields := map[client.Object][]*[]byte{}
	for _, configuration := range validating.Items {
		for i := range configuration.Webhooks {
			fields[&configuration] = append(fields[&configuration], &configuration.Webhooks[i].ClientConfig.CABundle)
		}
	}
	for _, configuration := range mutating.Items {
		for i := range configuration.Webhooks {
			fields[&configuration] = append(fields[&configuration], &configuration.Webhooks[i].ClientConfig.CABundle)
		}
	}
	for _, crd := range crds.Items {
		if crd.Spec.Conversion != nil && crd.Spec.Conversion.Webhook != nil {
			fields[&crd] = append(fields[&crd], &crd.Spec.Conversion.Webhook.ClientConfig.CABundle)
		}
	}

	for object, targets := range fields {
		bundle, issued := bundles[object.GetAnnotations()[injectAnnotation]]
		if !issued || len(*targets[0]) > 0 {
			continue
		}
		for _, target := range targets {
			*target = bundle
		}
		if err := c.Client.Update(ctx, object); err != nil {
			return err
		}
	}
	return nil
}
