package autoscaler

import (
	"fmt"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Installation is one cluster's autoscaler. It runs in the management cluster, in that cluster's namespace.
type Installation struct {
	Namespace, Cluster string
	Image              string
	// Args are those of the TenantCluster's status.
	Args []string
	// ByShape compares pools by the shape label alone.
	ByShape    bool
	Kubeconfig v1.SecretKeyRef
	// MachineTemplates are the infrastructure resources that the cluster's pools are made from.
	MachineTemplates []schema.GroupResource
}

// knownPatches are the newest known patch releases of the autoscaler, by Kubernetes minor.
var knownPatches = map[uint]uint{34: 5, 35: 2, 36: 1}

// Image returns the autoscaler release that goes with a Kubernetes 1.minor.
func Image(minor uint) string {
	return fmt.Sprintf("registry.k8s.io/autoscaling/cluster-autoscaler:v1.%d.%d", minor, knownPatches[minor])
}

// MayLoseIgnoreLabels reports whether that release may not pass the ignore flags on to its Cluster API provider,
// as the 1.37 branch did not.
func MayLoseIgnoreLabels(minor uint) bool { return minor >= 37 }

// Objects returns the ServiceAccount, its Role and binding, and the Deployment.
func (in Installation) Objects() []runtime.Object {
	meta := metav1.ObjectMeta{Namespace: in.Namespace, Name: in.Cluster + "-autoscaler", Labels: map[string]string{
		"app.kubernetes.io/name":     "cluster-autoscaler",
		"app.kubernetes.io/instance": in.Cluster,
	}}
	kind := func(version schema.GroupVersion, name string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: version.String(), Kind: name}
	}
	return []runtime.Object{
		&corev1.ServiceAccount{TypeMeta: kind(corev1.SchemeGroupVersion, "ServiceAccount"), ObjectMeta: meta},
		&rbacv1.Role{TypeMeta: kind(rbacv1.SchemeGroupVersion, "Role"), ObjectMeta: meta, Rules: in.rules()},
		&rbacv1.RoleBinding{
			TypeMeta: kind(rbacv1.SchemeGroupVersion, "RoleBinding"), ObjectMeta: meta,
			RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: meta.Namespace, Name: meta.Name}},
		},
		&appsv1.Deployment{TypeMeta: kind(appsv1.SchemeGroupVersion, "Deployment"), ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
			Replicas: ptr.To[int32](1),
			Selector: &metav1.LabelSelector{MatchLabels: meta.Labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels}, Spec: in.pod(meta.Name)},
		}},
	}
}

// rules let the autoscaler watch its namespace, scale a MachineDeployment and mark a Machine for deletion.
func (in Installation) rules() []rbacv1.PolicyRule {
	core, read := []string{clusterv1.GroupVersion.Group}, []string{"get", "list", "watch"}
	rules := []rbacv1.PolicyRule{
		{APIGroups: core, Resources: []string{"machinedeployments", "machinepools", "machines", "machinesets"}, Verbs: read},
		{APIGroups: core, Resources: []string{"machinedeployments/scale"}, Verbs: []string{"get", "patch", "update"}},
		{APIGroups: core, Resources: []string{"machines"}, Verbs: []string{"patch", "update"}},
	}
	for _, template := range in.MachineTemplates {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{template.Group}, Resources: []string{template.Resource}, Verbs: read})
	}
	return rules
}

func (in Installation) pod(serviceAccount string) corev1.PodSpec {
	const volume, folder = "kubeconfig", "/etc/workload"
	args := slices.Clone(in.Args)
	if in.ByShape {
		args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, ignoreFlag) })
		args = append(args, "--balancing-label="+v1.ShapeLabel)
	}
	// The kubeconfig is for the workload cluster only: Machines are where the pod runs.
	args = append(args, "--kubeconfig="+path.Join(folder, in.Kubeconfig.Key), "--clusterapi-cloud-config-authoritative")

	return corev1.PodSpec{
		ServiceAccountName: serviceAccount,
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   ptr.To(true),
			RunAsUser:      ptr.To[int64](65532),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name:    "cluster-autoscaler",
			Image:   in.Image,
			Command: []string{"/cluster-autoscaler"},
			Args:    args,
			Ports:   []corev1.ContainerPort{{Name: "metrics", ContainerPort: 8085}},
			LivenessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
				HTTPGet: &corev1.HTTPGetAction{Path: "/health-check", Port: intstr.FromString("metrics")},
			}},
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
				corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("300Mi"),
			}},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: ptr.To(false),
				ReadOnlyRootFilesystem:   ptr.To(true),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
			VolumeMounts: []corev1.VolumeMount{{Name: volume, MountPath: folder, ReadOnly: true}},
		}},
		Volumes: []corev1.Volume{{Name: volume, VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: in.Kubeconfig.Name},
		}}},
	}
}
