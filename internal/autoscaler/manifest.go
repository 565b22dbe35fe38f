package autoscaler

import (
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// Installation is one cluster's autoscaler. It runs in the management cluster, in that cluster's namespace.
type Installation struct {
	Namespace, Cluster string
	Image              string
	// Args are those of the TenantCluster's status.
	Args []string
	// ByShape compares pools by the shape label alone.
	ByShape    bool
	Kubeconfig Kubeconfig
	// MachineTemplates are the infrastructure resources that the cluster's pools are made from.
	MachineTemplates []schema.GroupResource
	// Scope is nil for a manifest, which nothing keeps current: that may write to all of its namespace.
	Scope   *Scope
	Stopped bool
	// Deploy gives the pod's scheduling, resources and further flags.
	Deploy v1.AutoscalerDeploy
}

// Scope names the objects that an autoscaler may write to.
type Scope struct{ MachineDeployments, MachinePools, Machines []string }

var (
	// DeploymentKind is the last of Kinds.
	DeploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")
	// Kinds are those of an Installation's objects, in the order in which they are created.
	Kinds = []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ServiceAccount"), rbacv1.SchemeGroupVersion.WithKind("Role"), rbacv1.SchemeGroupVersion.WithKind("RoleBinding"), DeploymentKind,
	}
)

const containerName = "cluster-autoscaler"

// Name is that of each object of a cluster's autoscaler.
func Name(cluster string) string { return cluster + "-autoscaler" }

// ArgsOf returns the command line of a live Deployment's autoscaler.
func ArgsOf(deployment *appsv1.Deployment) []string {
	container := containerOf(deployment)
	return slices.Concat(container.Command, container.Args)
}

// ImageOf returns the image of a live Deployment's autoscaler.
func ImageOf(deployment *appsv1.Deployment) string { return containerOf(deployment).Image }

// containerOf takes the first container if none has the usual name. The API server stores no Deployment without one.
func containerOf(deployment *appsv1.Deployment) corev1.Container {
	containers := deployment.Spec.Template.Spec.Containers
	return containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == containerName }))]
}

// Objects returns the ServiceAccount, its Role and binding, and the Deployment.
func (in Installation) Objects() []runtime.Object {
	meta := metav1.ObjectMeta{Namespace: in.Namespace, Name: Name(in.Cluster), Labels: map[string]string{
		"app.kubernetes.io/name":     "cluster-autoscaler",
		"app.kubernetes.io/instance": in.Cluster,
	}}
	kind := func(version schema.GroupVersion, name string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: version.String(), Kind: name}
	}
	replicas := int32(1)
	pod := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels}, Spec: in.pod(meta.Name)}
	if in.Stopped {
		replicas = 0
	}
	if in.Kubeconfig.Hash != "" {
		pod.Annotations = map[string]string{v1.KubeconfigHashAnnotation: in.Kubeconfig.Hash}
	}
	overrides.Schedule(&pod.Spec, in.Deploy.Scheduling)
	return []runtime.Object{
		&corev1.ServiceAccount{TypeMeta: kind(corev1.SchemeGroupVersion, "ServiceAccount"), ObjectMeta: meta},
		&rbacv1.Role{TypeMeta: kind(rbacv1.SchemeGroupVersion, "Role"), ObjectMeta: meta, Rules: in.rules()},
		&rbacv1.RoleBinding{
			TypeMeta: kind(rbacv1.SchemeGroupVersion, "RoleBinding"), ObjectMeta: meta,
			RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: meta.Namespace, Name: meta.Name}},
		},
		&appsv1.Deployment{TypeMeta: kind(appsv1.SchemeGroupVersion, "Deployment"), ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: &metav1.LabelSelector{MatchLabels: meta.Labels},
			Template: pod,
		}},
	}
}

// rules let the autoscaler watch its namespace, scale a group and mark a Machine for deletion.
// RBAC can narrow the writes by name, but not a watch.
func (in Installation) rules() []rbacv1.PolicyRule {
	core := []string{clusterv1.GroupVersion.Group}
	read := []string{"get", "list", "watch"}
	rules := []rbacv1.PolicyRule{
		{APIGroups: core, Resources: []string{"machinedeployments", "machinepools", "machines", "machinesets"}, Verbs: read},
	}
	scope := ptr.Deref(in.Scope, Scope{})
	for _, rule := range []rbacv1.PolicyRule{
		{APIGroups: core, Resources: []string{"machinedeployments/scale"}, ResourceNames: scope.MachineDeployments, Verbs: []string{"get", "patch", "update"}},
		{APIGroups: core, Resources: []string{"machinepools/scale"}, ResourceNames: scope.MachinePools, Verbs: []string{"get", "patch", "update"}},
		{APIGroups: core, Resources: []string{"machines"}, ResourceNames: scope.Machines, Verbs: []string{"patch", "update"}},
	} {
		// A rule with no names would cover every object.
		if in.Scope == nil || len(rule.ResourceNames) > 0 {
			rules = append(rules, rule)
		}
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
		args = append(args, byShapeFlag)
	}
	// The kubeconfig is for the workload cluster only: Machines are where the pod runs.
	args = append(args, kubeconfigFlag+path.Join(folder, in.Kubeconfig.Key), "--clusterapi-cloud-config-authoritative")

	return corev1.PodSpec{
		ServiceAccountName: serviceAccount,
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			RunAsUser:      new(int64(65532)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name:    containerName,
			Image:   in.Image,
			Command: []string{"/cluster-autoscaler"},
			Args:    withArgs(args, in.Deploy.Args),
			Ports:   []corev1.ContainerPort{{Name: "metrics", ContainerPort: 8085}},
			LivenessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
				HTTPGet: &corev1.HTTPGetAction{Path: "/health-check", Port: intstr.FromString("metrics")},
			}},
			Resources: resourcesOf(in.Deploy.Resources),
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false),
				ReadOnlyRootFilesystem:   new(true),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
			VolumeMounts: []corev1.VolumeMount{{Name: volume, MountPath: folder, ReadOnly: true}},
		}},
		Volumes: []corev1.Volume{{Name: volume, VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: secret.Name(in.Cluster, secret.Kubeconfig)},
		}}},
	}
}
