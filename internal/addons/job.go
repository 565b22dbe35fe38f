package addons

import (
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// nameJobByContent lets a ClusterResourceSet deliver a Job more than once. A Job's pod template is immutable, so a
// changed Job needs a new name. And the patch for an unchanged one would remove the selector that the API server
// generated, which is refused for ever, so the Job brings its own.
func (w *workload) nameJobByContent() error {
	job, ok := w.typed.(*batchv1.Job)
	if !ok {
		return nil
	}
	before := job.DeepCopy()
	suffix := fmt.Sprintf("-%.4x", w.hash)
	// An indexed Job's pods take its name and an index of up to five digits as their host name.
	room := validation.DNS1123LabelMaxLength - len(suffix) - len("-99999")
	job.Name = strings.TrimRight(job.Name[:min(len(job.Name), room)], "-.") + suffix
	if job.Spec.Selector == nil {
		job.Spec.ManualSelector = new(true)
		job.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{batchv1.JobNameLabel: job.Name}}
		metav1.SetMetaDataLabel(&job.Spec.Template.ObjectMeta, batchv1.JobNameLabel, job.Name)
		metav1.SetMetaDataLabel(&job.Spec.Template.ObjectMeta, "job-name", job.Name)
	}
	return w.keepChanges(before, job)
}
