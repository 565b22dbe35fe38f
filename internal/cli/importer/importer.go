// Package importer finds ClusterClasses, their templates and Clusters, in files or in a management cluster, and has
// clusterclass convert them. It only reads. It imports clusterclass, observe, the pure packages and the command line's input.
package importer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/clusterclass"
)

// Result is what an import prints. Each entry of the report starts with the object that it is about.
type Result struct {
	clusterclass.Report
	Objects []map[string]any
}

// Add adds an object to print.
func (r *Result) Add(object any) error {
	var tree map[string]any
	data, err := json.Marshal(object)
	if err == nil {
		err = kjson.Unmarshal(data, &tree)
	}
	if err != nil {
		return fmt.Errorf("encoding the result: %w", err)
	}
	r.Objects = append(r.Objects, tree)
	return nil
}

// report adds each entry once, though several Clusters may share a class.
func (r *Result) report(subject string, reports ...clusterclass.Report) {
	add := func(to *[]string, entries []string) {
		for _, entry := range entries {
			if entry = subject + ": " + entry; !slices.Contains(*to, entry) {
				*to = append(*to, entry)
			}
		}
	}
	for _, report := range reports {
		add(&r.Differences, report.Differences)
		add(&r.Warnings, report.Warnings)
	}
}

// controlPlaneKind is the kind that a class's control-plane template builds.
func controlPlaneKind(class *clusterv1.ClusterClass) schema.GroupKind {
	kind := class.Spec.ControlPlane.TemplateRef.GroupVersionKind().GroupKind()
	kind.Kind = strings.TrimSuffix(kind.Kind, clusterv1.TemplateSuffix)
	return kind
}
