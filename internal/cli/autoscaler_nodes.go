package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/cli/input"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// maxNodesMiB is enough for the 5,000 Nodes that Kubernetes supports, with their lists of images, as kubectl prints them.
const maxNodesMiB = 256

func loadNodes(cmd *cobra.Command, connection *connection, files []string) ([]corev1.Node, error) {
	if len(files) > 0 {
		return readNodes(cmd, files)
	}
	s, err := connection.open()
	if err != nil {
		return nil, fmt.Errorf("%w; or pass --nodes", err)
	}
	return listNodes(cmd.Context(), s)
}

func listNodes(ctx context.Context, reader client.Reader) ([]corev1.Node, error) {
	var nodes []corev1.Node
	for next := ""; ; {
		var list corev1.NodeList
		if err := reader.List(ctx, &list, client.Limit(500), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("listing Nodes: %w", err)
		}
		nodes = append(nodes, list.Items...)
		next = list.Continue
		if next == "" {
			return nodes, nil
		}
	}
}

func readNodes(cmd *cobra.Command, files []string) ([]corev1.Node, error) {
	objects, err := readObjects(cmd, input.Reader{MaxMiB: maxNodesMiB}, files)
	if err != nil {
		return nil, err
	}
	var nodes []corev1.Node
	var others []string
	seen := map[string]int{}
	for _, object := range objects {
		if object.APIVersion != "v1" || object.Kind != "Node" {
			others = append(others, object.String())
			continue
		}
		node, err := decodeNode(object)
		if err != nil {
			return nil, err
		}
		if earlier, twice := seen[node.Name]; !twice {
			seen[node.Name] = len(nodes)
			nodes = append(nodes, node)
		} else if !equality.Semantic.DeepEqual(nodes[earlier], node) {
			return nil, fmt.Errorf("%s: metadata.name: another Node has this name: pass one listing of one cluster", object)
		}
	}
	if len(others) > 0 {
		warn(cmd, "skipped what is not a v1 Node: %s", stall.FirstFew(others, "; "))
	}
	if len(nodes) == 0 {
		return nil, fmt.Errorf("--nodes %s: contains no Node: pass the output of kubectl get nodes -o json", strings.Join(files, ", "))
	}
	return nodes, nil
}

// quantityTexts are still text, because the error of a resource.Quantity does not say which field it is about.
type quantityTexts map[corev1.ResourceName]any

// decodeNode reads only what is compared, which is a small part of a Node.
func decodeNode(object input.Object) (corev1.Node, error) {
	var read struct {
		Metadata struct {
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
		Spec struct {
			Unschedulable bool `json:"unschedulable"`
		} `json:"spec"`
		Status struct {
			Capacity    quantityTexts          `json:"capacity"`
			Allocatable quantityTexts          `json:"allocatable"`
			Conditions  []corev1.NodeCondition `json:"conditions"`
		} `json:"status"`
	}
	if err := object.Decode(&read); err != nil {
		return corev1.Node{}, err
	}
	if object.Name == "" {
		return corev1.Node{}, fmt.Errorf("%s: metadata.name: is missing: pass whole Nodes", object)
	}
	node := corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: object.Name, Labels: read.Metadata.Labels, Annotations: read.Metadata.Annotations},
		Spec:       corev1.NodeSpec{Unschedulable: read.Spec.Unschedulable},
		Status:     corev1.NodeStatus{Conditions: read.Status.Conditions},
	}
	var err error
	if node.Status.Capacity, err = read.Status.Capacity.parse(); err != nil {
		return node, fmt.Errorf("%s: status.capacity%w", object, err)
	}
	if node.Status.Allocatable, err = read.Status.Allocatable.parse(); err != nil {
		return node, fmt.Errorf("%s: status.allocatable%w", object, err)
	}
	return node, nil
}

func (q quantityTexts) parse() (corev1.ResourceList, error) {
	list := make(corev1.ResourceList, len(q))
	for _, name := range slices.Sorted(maps.Keys(q)) {
		text := fmt.Sprint(q[name])
		quantity, err := quantities.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("[%s]: %q is not a quantity: write it as 4, 3900m or 16Gi", name, text)
		}
		list[name] = quantity
	}
	return list, nil
}
