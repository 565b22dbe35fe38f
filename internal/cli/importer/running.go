package importer

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// ImportCluster converts a running cluster into a TenantCluster that adopts it. With no profile named, it gets its own.
func ImportCluster(ctx context.Context, reader observe.Reader, key client.ObjectKey, profileName string) (*Result, error) {
	subject := "Cluster " + key.String()
	running, err := readRunning(ctx, reader, key)
	if err != nil {
		return nil, err
	}
	convert := convertPlain
	if running.Cluster.Spec.Topology.IsDefined() {
		convert = convertTopology
	}
	c, err := convert(ctx, reader, running, profileName)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", subject, err)
	}
	result := &Result{}
	result.report(subject, append(c.reports, clusterclass.Tracked(running))...)
	if c.profile != nil {
		err = result.add(c.profile)
	}
	return result, errors.Join(err, result.add(c.tenant))
}

// conversion has a profile only if the cluster gets its own.
type conversion struct {
	profile *v1.TenantProfile
	tenant  *v1.TenantCluster
	reports []clusterclass.Report
}

func convertPlain(ctx context.Context, _ observe.Reader, running clusterclass.Running, profileName string) (c conversion, _ error) {
	if c.profile, c.tenant, c.reports = clusterclass.Plain(ctx, running); profileName == "" {
		return c, nil
	}
	c.profile, c.tenant.Spec.Profile = nil, profileName
	for i := range c.tenant.Spec.Workers {
		c.tenant.Spec.Workers[i].MachineType = ""
	}
	// The report on the profile that is not printed does not apply.
	c.reports = []clusterclass.Report{c.reports[0], c.reports[2], {Warnings: []string{
		"it has no class to take machine types and params from: set them for TenantProfile " + profileName + ", and check the result with tenantry plan",
	}}}
	return c, nil
}

func convertTopology(ctx context.Context, reader observe.Reader, running clusterclass.Running, profileName string) (c conversion, _ error) {
	cluster := clusterclass.Declared(running.Cluster)
	class, onDecoding, err := readClass(ctx, reader, reader.RESTMapper(), cluster.GetClassKey())
	if err != nil {
		return c, err
	}
	var onClass, onCluster clusterclass.Report
	if profileName == "" {
		c.profile, c.tenant, onClass, onCluster = clusterclass.ClusterWithProfile(ctx, cluster, class)
	} else {
		target := clusterclass.Target{Name: profileName, Class: class.ClusterClass}
		if target.Profile, err = observe.Get[v1.TenantProfile](ctx, reader, "", profileName); observe.IgnoreNotInstalled(err) != nil {
			return c, err
		}
		if target.Profile == nil {
			// What differs in the class is reported when the class is imported.
			target.Profile, _ = clusterclass.Profile(ctx, class)
		}
		c.tenant, onCluster = clusterclass.Cluster(ctx, cluster, target)
	}
	c.reports = []clusterclass.Report{onDecoding, onClass, onCluster, clusterclass.Adopt(c.tenant, running)}
	return c, nil
}

func readRunning(ctx context.Context, reader observe.Reader, key client.ObjectKey) (running clusterclass.Running, err error) {
	switch running.Observed, err = observe.ReadMachines(ctx, reader, key.Namespace, key.Name); {
	case err != nil:
		return running, err
	case running.Cluster == nil:
		return running, fmt.Errorf("namespace %s has no Cluster %s: check the name, or pass -n", key.Namespace, key.Name)
	case running.ControlPlane == nil || !running.Cluster.Spec.InfrastructureRef.IsDefined():
		return running, fmt.Errorf("the Cluster %s lacks a control plane object or an infrastructure cluster, and Tenantry needs both", key)
	}
	read := func(of snapshot.Key) *unstructured.Unstructured {
		object, failure := getReferenced(ctx, reader, key.Namespace, of)
		err = errors.Join(err, failure)
		return object
	}
	running.Infrastructure, running.Templates = read(snapshot.KeyOfRef(running.Cluster.Spec.InfrastructureRef)), map[snapshot.Key]*unstructured.Unstructured{}
	if ref := controlplane.MachineTemplateRef(running.ControlPlane.Object); running.ControlPlane.OnMachines {
		kind := (&unstructured.Unstructured{Object: ref}).GroupVersionKind().GroupKind()
		if group, isSet := ref["apiGroup"].(string); isSet {
			kind = schema.GroupKind{Group: group, Kind: kind.Kind}
		}
		running.ControlPlaneTemplate = read(snapshot.Key{GroupKind: kind, Name: running.ControlPlane.MachineTemplate})
	}
	for i := range running.MachineDeployments {
		spec := snapshot.SpecOf(&running.MachineDeployments[i].Spec.Template.Spec)
		for _, template := range []snapshot.Key{spec.Machine, spec.Bootstrap} {
			if _, known := running.Templates[template]; !known && template.Name != "" {
				running.Templates[template] = read(template)
			}
		}
	}
	if err == nil {
		running.ControlPlaneCRDLabels, err = crdLabels(ctx, reader, reader.RESTMapper(), running.ControlPlane.Object.GroupVersionKind().GroupKind())
	}
	return running, err
}

func getReferenced(ctx context.Context, reader observe.Reader, namespace string, key snapshot.Key) (object *unstructured.Unstructured, err error) {
	mapping, err := reader.RESTMapper().RESTMapping(key.GroupKind)
	if err == nil {
		object, err = get(ctx, reader, mapping.GroupVersionKind, client.ObjectKey{Namespace: namespace, Name: key.Name})
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	return object, nil
}
