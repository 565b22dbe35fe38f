package access

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

func TestAccess(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Access")
}

var _ = Describe("A certificate request", func() {
	type request = x509.CertificateRequest
	sign := func(key crypto.Signer, change func(*request)) []byte {
		template := &request{Subject: pkix.Name{CommonName: "tenantry:member", Organization: []string{"tenantry:viewers"}}}
		change(template)
		der, err := x509.CreateCertificateRequest(rand.Reader, template, key)
		Expect(err).NotTo(HaveOccurred())
		return der
	}
	encode := func(der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der}))
	}
	check := func(text string) error { return CheckRequest(text, "member", v1.AccessRoleViewer) }
	asItIs := func(*request) {}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	commonName, unit := asn1.ObjectIdentifier{2, 5, 4, 3}, asn1.ObjectIdentifier{2, 5, 4, 11}

	It("is taken with the user's name and the role's group, also with a Windows file's line ends", func() {
		text := encode(sign(key, asItIs))
		Expect(check(text)).To(Succeed())
		Expect(check(strings.ReplaceAll(text, "\n", "\r\n"))).To(Succeed())
	})

	DescribeTable("is refused", func(change func(*request), want string) {
		Expect(check(encode(sign(key, change)))).To(MatchError(ContainSubstring(want)))
	},
		Entry("for another's name", func(r *request) { r.Subject.CommonName = "tenantry:other" }, "subject"),
		Entry("for the name with no prefix", func(r *request) { r.Subject.CommonName = "member" }, "subject"),
		Entry("for another group", func(r *request) { r.Subject.Organization = []string{"tenantry:admins"} }, "subject"),
		Entry("for a second group", func(r *request) { r.Subject.Organization = append(r.Subject.Organization, "system:masters") }, "subject"),
		Entry("for a second name", func(r *request) {
			r.Subject.ExtraNames = []pkix.AttributeTypeAndValue{{Type: commonName, Value: "admin"}, {Type: commonName, Value: "tenantry:member"}}
		}, "subject"),
		Entry("for any further attribute", func(r *request) { r.Subject.ExtraNames = []pkix.AttributeTypeAndValue{{Type: unit, Value: "ops"}} }, "subject"),
		Entry("for an alternative name", func(r *request) { r.DNSNames = []string{"kubernetes.default"} }, "extension"),
		Entry("for any extension", func(r *request) {
			r.ExtraExtensions = []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 19}, Value: []byte{0x30, 0}}}
		}, "extension"),
	)

	It("is refused for a weak key, a wrong signature, a second block and too much text", func() {
		weak, err := ecdsa.GenerateKey(elliptic.P224(), rand.Reader)
		Expect(err).NotTo(HaveOccurred())
		Expect(check(encode(sign(weak, asItIs)))).To(MatchError(ContainSubstring("its key must be")))

		der := sign(key, asItIs)
		Expect(check(encode(der) + encode(der))).To(MatchError(ContainSubstring("one PEM block")))
		Expect(check(encode(der) + strings.Repeat("\n", 4096))).To(MatchError(ContainSubstring("at most 4096")))
		der[len(der)-1]++
		Expect(check(encode(der))).To(MatchError(ContainSubstring("not signed with its own key")))
	})
})

var _ = Describe("The proof of admission", func() {
	type request = v1.TenantAccessRequest
	admitted := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	key, longBefore := []byte("key"), admitted.Add(-time.Hour)
	proved := func() *request {
		r := &request{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team", CreationTimestamp: metav1.NewTime(admitted)},
			Spec:       v1.TenantAccessRequestSpec{Cluster: "shop", Role: v1.AccessRoleViewer, CertificateRequest: "request"},
		}
		r.Annotations = map[string]string{v1.AdmittedAnnotation: Proof(key, r, admitted)}
		return r
	}

	It("holds for a minute, under the same key, and only if the webhook was installed before the request", func() {
		Expect(CheckProof(key, proved(), longBefore, admitted.Add(time.Minute))).To(Succeed())
		Expect(CheckProof(key, proved(), longBefore, admitted.Add(61*time.Second))).To(MatchError(ContainSubstring("more than a minute")))
		Expect(CheckProof([]byte("other"), proved(), longBefore, admitted)).To(MatchError(ContainSubstring("not admitted")))
		for _, installed := range []time.Time{{}, admitted.Add(time.Second), admitted.Add(-time.Second)} {
			Expect(CheckProof(key, proved(), installed, admitted)).To(MatchError(ContainSubstring("not installed")))
		}
	})

	DescribeTable("does not hold", func(change func(*request)) {
		r := proved()
		change(r)
		Expect(CheckProof(key, r, longBefore, admitted)).To(MatchError(ContainSubstring("not admitted")))
	},
		Entry("if it is missing", func(r *request) { r.Annotations = nil }),
		Entry("in another namespace", func(r *request) { r.Namespace = "other" }),
		Entry("for another cluster", func(r *request) { r.Spec.Cluster = "other" }),
		Entry("for another role", func(r *request) { r.Spec.Role = v1.AccessRoleAdmin }),
		Entry("for another key", func(r *request) { r.Spec.CertificateRequest = "other" }),
		Entry("for another time", func(r *request) {
			r.Annotations[v1.AdmittedAnnotation] = strings.Replace(r.Annotations[v1.AdmittedAnnotation], "12:00:00", "12:00:01", 1)
		}),
	)
})
