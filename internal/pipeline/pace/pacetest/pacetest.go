// Package pacetest builds the live groups that the unit tests of the pure packages share. Only tests import it.
package pacetest

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Running returns the objects of a cluster that has reached its blueprint, with every machine ready.
func Running(bp *blueprint.Blueprint) *snapshot.Observed {
	unlimited := *bp
	unlimited.Limit = limits.Limit{}
	desired, err := render.NewCluster(&unlimited, render.Dependencies{})
	utilruntime.Must(err)
	o := &snapshot.Observed{}
	for _, object := range desired.Objects {
		switch t := object.Group; {
		case t == nil:
		case t.ID.IsControlPlane():
			replicas := int32(t.Replicas.Want)
			o.ControlPlane = &snapshot.ControlPlane{Object: object.Unstructured, OnMachines: !t.Hosted, State: controlplane.State{
				Replicas: &replicas, Ready: replicas, Version: bp.Version, Running: []string{bp.Version}, MachineTemplate: t.Spec.Machine.Name,
			}}
			for i := int32(0); i < replicas && !t.Hosted; i++ {
				o.Machines = append(o.Machines, Machine(fmt.Sprint("control-plane-", i), bp.Version, map[string]string{clusterv1.MachineControlPlaneLabel: ""}))
			}
		default:
			var md clusterv1.MachineDeployment
			utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &md))
			o.MachineDeployments = append(o.MachineDeployments, md)
			Scale(o, t.ID, int32(t.Replicas.Want))
		}
	}
	return o
}

// Machine is one that has a Node, and a controller that counts for it.
func Machine(name, version string, labels map[string]string) clusterv1.Machine {
	return clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels, OwnerReferences: []metav1.OwnerReference{{Controller: new(true)}}},
		Spec:       clusterv1.MachineSpec{Version: version},
		Status:     clusterv1.MachineStatus{NodeRef: clusterv1.MachineNodeReference{Name: name}},
	}
}

// Deployment returns a group's MachineDeployment, which must exist.
func Deployment(o *snapshot.Observed, id snapshot.GroupID) *clusterv1.MachineDeployment {
	return &o.MachineDeployments[slices.IndexFunc(o.MachineDeployments, func(md clusterv1.MachineDeployment) bool {
		return md.Name == id.NewName(md.Spec.ClusterName)
	})]
}

// Scale gives a group that many ready machines, in one MachineSet of its present template.
func Scale(o *snapshot.Observed, id snapshot.GroupID, replicas int32) {
	md := Deployment(o, id)
	md.Spec.Replicas = &replicas
	md.Status = clusterv1.MachineDeploymentStatus{Replicas: &replicas, ReadyReplicas: &replicas, UpToDateReplicas: &replicas}
	isOwn := func(labels map[string]string) bool { return labels[clusterv1.MachineDeploymentNameLabel] == md.Name }
	o.MachineSets = slices.DeleteFunc(o.MachineSets, func(set clusterv1.MachineSet) bool { return isOwn(set.Labels) })
	o.Machines = slices.DeleteFunc(o.Machines, func(m clusterv1.Machine) bool { return isOwn(m.Labels) })

	labels := map[string]string{clusterv1.MachineDeploymentNameLabel: md.Name, clusterv1.MachineSetNameLabel: md.Name + "-1"}
	o.MachineSets = append(o.MachineSets, clusterv1.MachineSet{
		ObjectMeta: metav1.ObjectMeta{Name: md.Name + "-1", Labels: labels},
		Spec:       clusterv1.MachineSetSpec{Replicas: &replicas, Template: *md.Spec.Template.DeepCopy()},
		Status:     clusterv1.MachineSetStatus{Replicas: &replicas},
	})
	for i := range replicas {
		o.Machines = append(o.Machines, Machine(fmt.Sprint(id.Pool, id.FailureDomain, "-", i), md.Spec.Template.Spec.Version, labels))
	}
}
