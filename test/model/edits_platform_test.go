package model

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

func profileEdits() []*edit {
	var all []*edit
	add := func(subjects subject, text string, change func(*v1.TenantProfileSpec)) {
		all = append(all, &edit{text: text, subjects: subjects, ofProfile: func(_ *world, p *v1.TenantProfileSpec) { change(p) }})
	}
	image := func(subjects subject, machineType, image string) {
		add(subjects, fmt.Sprintf("gives %s the image %s", machineType, image), func(p *v1.TenantProfileSpec) { setImage(typeNamed(p, machineType), image) })
	}
	image(rollouts, "small", firstImage)
	image(rollouts|offers|adoption, "small", "os-2")
	image(rollouts, "small", brokenImage)
	image(0, "control", "os-2")
	image(0, "small", notReadyImage)
	add(0, machinePools, func(p *v1.TenantProfileSpec) {
		// The third type stays a MachineDeployment, so that pools can change their kind.
		for _, name := range []string{"small", "large"} {
			if machineType := typeNamed(p, name); machineType != nil && machineType.MachinePool == nil {
				machineType.MachinePool = &v1.MachinePoolSettings{CloudAutoscaling: true, SettleSeconds: 20}
				machineType.Template.Kind = providerPoolKind
				setImage(machineType, firstImage)
			}
		}
	})
	add(0, "labels its clusters", func(p *v1.TenantProfileSpec) { p.ClusterMetadata.Labels = map[string]v1.MetadataValue{"tier": "gold"} })
	add(offers, "echoes motd on each machine", func(p *v1.TenantProfileSpec) { setCommand(p, "echo '$(params.motd)'") })
	add(adoption, "checks the health of workers", func(p *v1.TenantProfileSpec) {
		p.HealthCheck = &v1.HealthCheck{}
		p.HealthCheck.Checks.UnhealthyMachineConditions = []clusterv1.UnhealthyMachineCondition{
			{Type: patchedCondition, Status: metav1.ConditionFalse, TimeoutSeconds: new(int32(0))},
		}
	})
	add(adoption, "checks no health", func(p *v1.TenantProfileSpec) { p.HealthCheck = nil })
	add(offers, "withdraws large", func(p *v1.TenantProfileSpec) {
		p.MachineTypes = slices.DeleteFunc(p.MachineTypes, func(t v1.MachineType) bool { return t.Name == "large" })
	})
	add(offers, "withdraws the override args", func(p *v1.TenantProfileSpec) { p.ControlPlane.AllowedOverrides = nil })

	add(sleep, "corrects the memory of small to 9Gi", func(p *v1.TenantProfileSpec) {
		if capacity := typeNamed(p, "small").Capacity; capacity != nil {
			capacity[corev1.ResourceMemory] = resource.MustParse("9Gi")
		}
	})
	add(0, "drops the capacity of small", func(p *v1.TenantProfileSpec) { typeNamed(p, "small").Capacity = nil })
	for _, l := range []struct {
		nodes    int32
		subjects subject
	}{{2, sleep}, {3, limits}, {9, 0}} {
		add(l.subjects, fmt.Sprint("sets the limit to ", l.nodes), func(p *v1.TenantProfileSpec) { p.Limits.MaxNodesTotal = new(l.nodes) })
	}

	add(offers|expiry, "holds the rollout", func(p *v1.TenantProfileSpec) { p.Rollout.MaxConcurrentClusters = new(int32(0)) })
	add(0, "resumes the rollout", func(p *v1.TenantProfileSpec) { p.Rollout.MaxConcurrentClusters = nil })
	for _, scope := range []v1.RolloutScope{v1.RolloutScopeMachines, v1.RolloutScopeAllChanges} {
		add(0, "sets the scope "+string(scope), func(p *v1.TenantProfileSpec) { p.Rollout.Scope = scope })
	}
	add(0, "sets a deadline of an hour", func(p *v1.TenantProfileSpec) { p.Rollout.ProgressDeadline = &metav1.Duration{Duration: time.Hour} })
	add(0, "has team-a go first, and soak for an hour", func(p *v1.TenantProfileSpec) {
		p.Rollout.Stages = []v1.RolloutStage{{
			Name: "first", Soak: &metav1.Duration{Duration: time.Hour},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "team-a"}},
		}}
	})
	add(0, "changes two pools at a time", func(p *v1.TenantProfileSpec) { p.Rollout.MaxConcurrentPools = 2 })
	return slices.Concat(all, versionEdits(), approvalEdits())
}

func approvalEdits() []*edit {
	const stage = "prod"
	approve := func(w *world, p *v1.TenantProfileSpec) {
		p.Rollout.Stages = []v1.RolloutStage{{
			Name: stage, RequireApproval: true, ApprovedRevision: w.profile(platformProfile).Status.Revision,
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: approvedNamespace}},
		}}
	}
	return []*edit{
		{text: "approves the present revision for team-a", subjects: offers | expiry | rollouts, ofProfile: approve},
		{text: "approves the present revision for team-a, after team-b", subjects: rollouts, ofProfile: func(w *world, p *v1.TenantProfileSpec) {
			approve(w, p)
			teamB := &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "team-b"}}
			p.Rollout.Stages = append([]v1.RolloutStage{{Name: "dev", NamespaceSelector: teamB}}, p.Rollout.Stages...)
		}},
		{text: "freezes the rollout for three hours", subjects: rollouts, ofProfile: func(w *world, p *v1.TenantProfileSpec) {
			p.Rollout.Freezes = []v1.Freeze{{From: metav1.NewTime(w.now), To: metav1.NewTime(w.now.Add(3 * time.Hour))}}
		}},
	}
}

func versionEdits() []*edit {
	var all []*edit
	// add has the profile offer the version, if it does not yet.
	add := func(subjects subject, format string, version v1.Version, change func(*world, *v1.ProfileVersion)) {
		all = append(all, &edit{text: fmt.Sprintf(format, version), subjects: subjects, ofProfile: func(w *world, p *v1.TenantProfileSpec) {
			i := slices.IndexFunc(p.Versions, func(offer v1.ProfileVersion) bool { return offer.Version == version })
			if i < 0 {
				i = len(p.Versions)
				p.Versions = append(p.Versions, v1.ProfileVersion{Version: version})
			}
			change(w, &p.Versions[i])
		}})
	}
	expire := func(after time.Duration) func(*world, *v1.ProfileVersion) {
		return func(w *world, offer *v1.ProfileVersion) {
			if offer.Expires.IsZero() {
				offer.Expires = metav1.NewTime(w.now.Add(after))
			}
		}
	}
	for _, version := range []v1.Version{"v1.34.0", "v1.34.1", "v1.35.0"} {
		add(0, "deprecates %s", version, func(_ *world, offer *v1.ProfileVersion) { offer.Deprecated = true })
		add(expiry, "has %s expire now", version, expire(0))
		add(0, "has %s expire in an hour", version, expire(time.Hour))
		all = append(all, &edit{text: "withdraws " + string(version), ofProfile: func(_ *world, p *v1.TenantProfileSpec) {
			p.Versions = slices.DeleteFunc(p.Versions, func(offer v1.ProfileVersion) bool { return offer.Version == version })
		}})
	}
	all[len(all)-1].subjects = expiry
	add(expiry, "offers %s", "v1.34.1", func(*world, *v1.ProfileVersion) {})
	return all
}

// editProfile makes the edits in one request.
func (w *world) editProfile(changes []*edit) bool {
	profile := w.profile(platformProfile).DeepCopy()
	for _, change := range changes {
		change.ofProfile(w, &profile.Spec)
	}
	warnings, isStored := w.submit(profile)
	if isStored {
		w.hasUncountedMachines = w.hasUncountedMachines || typeNamed(&profile.Spec, "small").Capacity == nil
		w.notePlatformEdit(warnings, func(t *v1.TenantCluster) bool { return t.Spec.Profile == platformProfile })
	}
	return isStored
}

func namespaceEdits() []*edit {
	const namespace = "team-a"
	inNamespace := func(t *v1.TenantCluster) bool { return t.Namespace == namespace }
	quota := func(subjects subject, text string, hard corev1.ResourceList) *edit {
		return &edit{text: "gives team-a a quota of " + text, subjects: subjects, inWorld: func(w *world) bool {
			quota := typed[v1.TenantQuota](w.find(quotaKind, namespace, quotaName)).DeepCopy()
			if quota == nil {
				quota = &v1.TenantQuota{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: quotaName}}
			}
			quota.Spec.Hard = hard.DeepCopy()
			warnings, isStored := w.submit(quota)
			if isStored {
				w.notePlatformEdit(warnings, inNamespace)
			}
			return isStored
		}}
	}
	namespaced := func(subjects subject, text string, change func(*v1.NamespacedTenantProfileSpec)) *edit {
		return &edit{text: text, subjects: subjects, inWorld: func(w *world) bool {
			namespaced := typed[v1.NamespacedTenantProfile](w.find(namespacedKind, namespace, platformProfile)).DeepCopy()
			if namespaced == nil {
				namespaced = &v1.NamespacedTenantProfile{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: platformProfile}}
			}
			change(&namespaced.Spec)
			warnings, isStored := w.submit(namespaced)
			if isStored {
				w.notePlatformEdit(warnings, inNamespace)
			}
			return isStored
		}}
	}
	return []*edit{
		quota(quotas, "10 CPUs and no GPU", corev1.ResourceList{corev1.ResourceCPU: quantity(10), gpu: quantity(0)}),
		quota(0, "16 CPUs", corev1.ResourceList{corev1.ResourceCPU: quantity(16)}),
		quota(sleep, "24Gi", corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("24Gi")}),
		quota(0, "4 nodes", corev1.ResourceList{v1.ResourceNodes: quantity(4)}),
		{text: "takes the quota away", inWorld: func(w *world) bool {
			quota := w.find(quotaKind, namespace, quotaName)
			if quota != nil {
				w.remove(quota.Object)
			}
			return quota != nil
		}},
		namespaced(offers, "allows team-a only small", func(s *v1.NamespacedTenantProfileSpec) { s.MachineTypes = []string{"small"} }),
		namespaced(0, "limits team-a's clusters to 4", func(s *v1.NamespacedTenantProfileSpec) { s.Limits.MaxNodesTotal = new(int32(4)) }),
	}
}

func worldEdits() []*edit {
	always := func(subjects subject, text string, do func(*world)) *edit {
		return &edit{text: text, subjects: subjects, inWorld: func(w *world) bool {
			do(w)
			return true
		}}
	}
	all := []*edit{
		always(sleep|rollouts, twoHours, func(w *world) { w.wait(2 * time.Hour) }),
		always(0, "waits a day", func(w *world) { w.wait(24 * time.Hour) }),
		always(0, "restarts the manager", (*world).startManager),
		always(0, "has Cluster API work slowly", func(w *world) { w.isSlow = true }),
		{text: "finds that no worker of v1.35.0 boots", subjects: upgrades, inWorld: func(w *world) bool {
			isNew := w.brokenVersion == ""
			w.brokenVersion = "v1.35.0"
			return isNew
		}},
	}
	for _, kind := range []string{profileKind, clusterKind, deploymentKind, poolKind, providerPoolKind, machineSetKind, machineKind} {
		all = append(all, always(0, "has the cache of each "+kind+" lag", func(w *world) {
			w.laggingKind = kind
			w.manager.cache.catchUp(kind)
		}))
	}
	return all
}

const (
	approvedNamespace = "team-a"
	twoHours          = "waits two hours"
	machinePools      = "builds small and large as MachinePools"
)
