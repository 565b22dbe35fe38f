package addons

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// workload is an object that makes pods. Its pointers lead into typed, which is what gets edited.
type workload struct {
	*object
	typed, original runtime.Object

	meta     *metav1.ObjectMeta
	pod      *corev1.PodTemplateSpec
	selector **metav1.LabelSelector
	// replicas is nil for a kind that has no count.
	replicas **int32
	// movable is what the profile says of its ports.
	movable []v1alpha1.MovablePort
}

// asWorkload returns nil for an object of any other kind. It has not decoded the object yet.
func asWorkload(o *object) *workload {
	w := &workload{object: o}
	switch o.Group + "/" + o.Kind {
	case "apps/Deployment":
		t := &appsv1.Deployment{}
		w.typed = t
		w.meta = &t.ObjectMeta
		w.pod = &t.Spec.Template
		w.selector = &t.Spec.Selector
		w.replicas = &t.Spec.Replicas
	case "apps/StatefulSet":
		t := &appsv1.StatefulSet{}
		w.typed = t
		w.meta = &t.ObjectMeta
		w.pod = &t.Spec.Template
		w.selector = &t.Spec.Selector
		w.replicas = &t.Spec.Replicas
	case "apps/DaemonSet":
		t := &appsv1.DaemonSet{}
		w.typed = t
		w.meta = &t.ObjectMeta
		w.pod = &t.Spec.Template
		w.selector = &t.Spec.Selector
	case "batch/Job":
		t := &batchv1.Job{}
		w.typed = t
		w.meta = &t.ObjectMeta
		w.pod = &t.Spec.Template
		w.selector = &t.Spec.Selector
	case "batch/CronJob":
		t := &batchv1.CronJob{}
		job := &t.Spec.JobTemplate.Spec
		w.typed = t
		w.meta = &t.ObjectMeta
		w.pod = &job.Template
		w.selector = &job.Selector
	default:
		return nil
	}
	return w
}

func (w *workload) decode() error {
	if err := w.decodeInto(w.typed); err != nil {
		return err
	}
	if len(w.pod.Spec.Containers) == 0 {
		return w.at.fault("is a workload with no container", nil, "correct it")
	}
	w.original = w.typed.DeepCopyObject()
	return nil
}

// qualifiedName tells workloads of one name apart.
func (w *workload) qualifiedName() string {
	return w.Kind + "/" + w.namespace + "/" + w.written
}

// main is the container that args, env and resources are for: the one that kubectl would pick, unless the
// manifest names none and another has the workload's name.
func (w *workload) main() *corev1.Container {
	name := cmp.Or(w.pod.Annotations[defaultContainerAnnotation], w.name)
	containers := w.pod.Spec.Containers
	return &containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }))]
}

func (w *workload) containers() []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{w.pod.Spec.InitContainers, w.pod.Spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// service is a Service, whose target ports follow the ports that move.
type service struct {
	*object
	typed, original *corev1.Service
}

func (s *service) selects(w *workload) bool {
	selector := s.typed.Spec.Selector
	return s.namespace == w.namespace && len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(w.pod.Labels))
}
