package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Hibernation takes a cluster's workers to zero for a time, and leaves its control plane up.
type Hibernation struct {
	// enabled has the cluster sleep now, whatever its windows.
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// windows are when the cluster sleeps by itself.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Windows []Window `json:"windows,omitempty"`

	// force lets the cluster sleep though it has a webhook that would keep it from waking. The condition Drainable names those.
	// +optional
	Force bool `json:"force,omitempty"`
}

// IsSet reports whether the cluster sleeps, now or at some time.
func (h Hibernation) IsSet() bool { return h.Enabled || len(h.Windows) > 0 }

// HibernationStatus says whether a cluster is to sleep now, and until when that holds.
type HibernationStatus struct {
	// asleep is true while the cluster is to sleep. Its workers have gone once Ready has the reason Hibernated.
	// +required
	Asleep bool `json:"asleep"`

	// until is when the windows next wake the cluster, or put it to sleep.
	// +optional
	Until metav1.Time `json:"until,omitempty,omitzero"`
}
