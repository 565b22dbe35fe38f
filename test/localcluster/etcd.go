package localcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Store writes a custom resource straight into etcd, with its status and managed fields as they are.
// Nothing validates it. It must have a UID, and be of the version that its CRD stores.
func (c *Cluster) Store(ctx context.Context, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	mapping, err := c.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	object.SetResourceVersion("")
	value, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	key := path.Join("/registry", kind.Group, mapping.Resource.Resource, object.GetNamespace(), object.GetName())
	put, err := json.Marshal(map[string][]byte{"key": []byte(key), "value": value})
	if err != nil {
		return err
	}
	if _, err := send(ctx, http.DefaultClient, http.MethodPost, "http://"+c.Address("etcd/clients")+"/v3/kv/put", bytes.NewReader(put)); err != nil {
		return fmt.Errorf("storing %s: %w", key, err)
	}
	return nil
}
