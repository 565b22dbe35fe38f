package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantAccessRequest asks for a short-lived client certificate of one workload cluster, in the name of the user who
// creates it. Tenantry answers it once, and deletes it after a minute. It holds no secret.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=tenantaccessrequests
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.role`
// +kubebuilder:printcolumn:name="Result",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantAccessRequest struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the request. It cannot change.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change: create another request"
	Spec TenantAccessRequestSpec `json:"spec"`

	// status is the answer.
	// +optional
	Status TenantAccessRequestStatus `json:"status,omitempty,omitzero"`
}

// TenantAccessRequestList is a list of TenantAccessRequests.
// +kubebuilder:object:root=true
type TenantAccessRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantAccessRequest `json:"items"`
}

// TenantAccessRequestSpec says which cluster a certificate is for, and for which key.
type TenantAccessRequestSpec struct {
	// cluster names a TenantCluster in this namespace.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Cluster string `json:"cluster"`

	// role is what the certificate allows. Admin needs the verb admin on the TenantCluster, and Viewer that or view.
	// +required
	Role AccessRole `json:"role"`

	// certificateRequest is a PKCS #10 request in PEM, with no extension. Its subject is CN=tenantry:USER, and
	// O=tenantry:admins or O=tenantry:viewers. Its key is ECDSA of 256 bits or more, Ed25519, or RSA of 2048 bits or more.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	CertificateRequest string `json:"certificateRequest"`
}

// AccessRole is what a login may do in the workload cluster.
// +kubebuilder:validation:Enum=Admin;Viewer
type AccessRole string

// The roles of a login.
const (
	// AccessRoleAdmin has the ClusterRole cluster-admin.
	AccessRoleAdmin AccessRole = "Admin"
	// AccessRoleViewer has the ClusterRole view.
	AccessRoleViewer AccessRole = "Viewer"
)

// TenantAccessRequestStatus has the certificate, or says why there is none.
type TenantAccessRequestStatus struct {
	// conditions has Ready, once the request has been answered.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// certificate is the client certificate, in PEM.
	// +optional
	// +kubebuilder:validation:MaxLength=65536
	Certificate string `json:"certificate,omitempty"`

	// certificateAuthority verifies the server, in PEM.
	// +optional
	// +kubebuilder:validation:MaxLength=65536
	CertificateAuthority string `json:"certificateAuthority,omitempty"`

	// server is the URL of the workload cluster's API server.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	Server string `json:"server,omitempty"`
}

// ProfileAccess lets people log in to a profile's clusters with tenantry login.
type ProfileAccess struct {
	// maxDuration is how long a certificate lasts, from 10 minutes to 24 hours. Omitted, it is an hour.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('10m') && duration(self) <= duration('24h')",message="must be from 10m to 24h"
	MaxDuration *metav1.Duration `json:"maxDuration,omitempty"`
}
