package main

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

// importVSphere is the vSphere provider's ClusterClass, and the profile that `tenantry import` makes of it, unedited.
// Its clusters have the variables of the class's first Cluster in the data.
func importVSphere(ctx context.Context) class {
	classFile := dataFile("classes/vsphere.yaml")
	documents, example := readObjects(classFile), exampleCluster(vsphereName)
	profile := imported[tenancyv1.TenantProfile](ctx, nil, "class", "-f", classFile)
	tenant := imported[tenancyv1.TenantCluster](ctx, []client.Object{example}, "cluster", "-f", "-", "-f", classFile, "--profile", profile.Name)
	return class{
		name:      vsphereName,
		kinds:     builtKinds("VSphere"),
		manifests: []string{dataFile("crds/vsphere.yaml"), dataFile("classes/crds.yaml")},
		profile:   profile.DeepCopy,
		tenant: func(namespace, name, profile string) client.Object {
			tenant := tenant.DeepCopy()
			tenant.Namespace, tenant.Name, tenant.Spec.Profile = namespace, name, profile
			for param, value := range ownValues(name) {
				tenant.Spec.Params[param] = *fixtures.Value(value)
			}
			return tenant
		},
		changeMachines: addMemory,
		install: func(ctx context.Context, c client.Client, namespace string) func(string) *clusterv1.Cluster {
			var class client.Object
			for _, document := range documents {
				object := document.DeepCopy()
				if object.SetNamespace(namespace); object.GetKind() == clusterv1.ClusterClassKind {
					class = object
				} else {
					script.Check(c.Create(ctx, object))
				}
			}
			createClass(ctx, c, class)
			return func(name string) *clusterv1.Cluster {
				cluster := example.DeepCopy()
				// An imported profile wants a name that no Cluster of another namespace has.
				cluster.Namespace, cluster.Name = namespace, "classy-"+name
				for i, variable := range cluster.Spec.Topology.Variables {
					if value, isOwn := ownValues(name)[variable.Name]; isOwn {
						cluster.Spec.Topology.Variables[i].Value = *fixtures.Value(value)
					}
				}
				return cluster
			}
		},
	}
}

func addMemory(spec *tenancyv1.TenantProfileSpec) {
	for i := range spec.MachineTypes {
		template := &spec.MachineTypes[i].Template
		var content map[string]any
		script.Check(json.Unmarshal(template.Spec.Raw, &content))
		script.Check(unstructured.SetNestedField(content, int64(32768), "template", "spec", "memoryMiB"))
		template.Spec.Raw = script.Must(json.Marshal(content))
	}
}

// ownValues differ by cluster, as in a real fleet, so that no builder can reuse another cluster's patched templates.
// The addresses are of the range that is reserved for benchmarks.
func ownValues(cluster string) map[string]string {
	hash := crc32.ChecksumIEEE([]byte(cluster))
	return map[string]string{"controlPlaneIpAddr": fmt.Sprintf("198.18.%d.%d", byte(hash>>8), byte(hash)), "credsSecretName": cluster}
}

func exampleCluster(class string) *clusterv1.Cluster {
	examples := readObjects(dataFile("classes/clusters.yaml"))
	i := slices.IndexFunc(examples, func(example unstructured.Unstructured) bool {
		name, _, _ := unstructured.NestedString(example.Object, "spec", "topology", "classRef", "name")
		return name == class
	})
	Expect(i).NotTo(Equal(-1), "classes/clusters.yaml has no Cluster of the class %s", class)
	cluster := typed[clusterv1.Cluster](examples[i])
	given := cluster.Spec.Topology
	cluster.Spec.Topology = onePoolOf(class, given.Workers.MachineDeployments[0].Class)
	cluster.Spec.Topology.Variables = given.Variables
	return cluster
}

// imported is the one object that `tenantry import` prints.
func imported[T any](ctx context.Context, stdin []client.Object, args ...string) *T {
	ran := fixtures.Tenantry(ctx, stdin, slices.Concat([]string{"import"}, args, []string{"-o", "json"})...)
	Expect(ran.Code).To(BeZero(), ran.Err)
	printed := script.Must(ran.Objects())
	Expect(printed).To(HaveLen(1))
	return typed[T](printed[0])
}

func typed[T any](object unstructured.Unstructured) *T {
	into := new(T)
	script.Check(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, into, true))
	return into
}

func readObjects(path string) []unstructured.Unstructured {
	return script.Must(utilyaml.ToUnstructured(script.Must(os.ReadFile(path))))
}

// dataFile takes a relative -data from the top of the clone, where make is run.
func dataFile(name string) string {
	if filepath.IsAbs(*data) {
		return filepath.Join(*data, name)
	}
	return filepath.Join(programs.Root(), *data, name)
}
