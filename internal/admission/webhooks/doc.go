// Package webhooks serves admission. Each handler reads what a decision needs and calls the pure packages.
// When each is called is set in config/webhook/match_conditions.yaml. It may import every package but the controllers.
//
// Each webhook on Cluster API's kinds is registered twice: it fails closed in namespaces with the label "managed", and open in
// the rest. So a limit holds from the moment that a TenantCluster is stored, before the API server has seen the label. Every
// replica keeps the labels, and a new replica is not ready until it has set them and the requests from before have ended. A
// rolling upgrade thus keeps the old manager for as long as the webhooks fail open.
//
// Each manager records the event ScaleUpRefused at most once a minute for a cluster.
package webhooks

// +kubebuilder:webhook:name=tenantcluster.tenancy.cluster.x-k8s.io,path=/validate-tenantcluster,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=tenantclusters,verbs=create;update;delete,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=tenantprofile.tenancy.cluster.x-k8s.io,path=/validate-tenantprofile,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=tenantprofiles,verbs=create;update;delete,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=namespacedtenantprofile.tenancy.cluster.x-k8s.io,path=/validate-namespacedtenantprofile,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=namespacedtenantprofiles,verbs=create;update,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=tenantprofilerevision.tenancy.cluster.x-k8s.io,path=/validate-tenantprofilerevision,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=tenantprofilerevisions,verbs=create;update,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=tenantquota.tenancy.cluster.x-k8s.io,path=/validate-tenantquota,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=tenantquotas,verbs=create;update,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=growth.tenancy.cluster.x-k8s.io,path=/validate-growth,groups=cluster.x-k8s.io;controlplane.cluster.x-k8s.io,versions=v1beta2,resources=machinedeployments;machinedeployments/scale;machinepools;machinepools/scale;kubeadmcontrolplanes;kubeadmcontrolplanes/scale,verbs=create;update,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=NoneOnDryRun,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=machines.tenancy.cluster.x-k8s.io,path=/validate-growth,groups=cluster.x-k8s.io,versions=v1beta2,resources=machinesets;machinesets/scale;machines,verbs=create;update,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=NoneOnDryRun,timeoutSeconds=10,admissionReviewVersions=v1

// In namespaces without the label managed, the same checks fail open.
// +kubebuilder:webhook:name=growth-elsewhere.tenancy.cluster.x-k8s.io,path=/validate-growth,groups=cluster.x-k8s.io;controlplane.cluster.x-k8s.io,versions=v1beta2,resources=machinedeployments;machinedeployments/scale;machinepools;machinepools/scale;kubeadmcontrolplanes;kubeadmcontrolplanes/scale,verbs=create;update,mutating=false,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=NoneOnDryRun,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=machines-elsewhere.tenancy.cluster.x-k8s.io,path=/validate-growth,groups=cluster.x-k8s.io,versions=v1beta2,resources=machinesets;machinesets/scale;machines,verbs=create;update,mutating=false,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=NoneOnDryRun,timeoutSeconds=10,admissionReviewVersions=v1

// These fail open. Labelling a namespace exempt is the way out when the manager is down, and deletions must go on then.
// +kubebuilder:webhook:name=namespace.tenancy.cluster.x-k8s.io,path=/validate-namespace,groups="",versions=v1,resources=namespaces,verbs=update,mutating=false,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
// +kubebuilder:webhook:name=infrastructure.tenancy.cluster.x-k8s.io,path=/validate-infrastructure,groups=infrastructure.cluster.x-k8s.io,versions=*,resources=*,verbs=delete,mutating=false,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1

// This fails open too: without it, the API server refuses a null as invalid, and the controller adds the finalizer.
// +kubebuilder:webhook:name=defaults.tenancy.cluster.x-k8s.io,path=/default,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=tenantclusters;tenantprofiles;namespacedtenantprofiles;tenantquotas,verbs=create;update,mutating=true,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1

// It both checks a request and marks it as checked, so it fails closed.
// +kubebuilder:webhook:name=tenantaccessrequest.tenancy.cluster.x-k8s.io,path=/admit-tenantaccessrequest,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=tenantaccessrequests,verbs=create,mutating=true,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1
