package store

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Summaries returns, in no order, what summarize makes of each trimmed object of a kind in a namespace. Each version of
// an object is decoded once, and its summary is shared: all callers must give the same function, and change no result.
func Summaries[T any](ctx context.Context, s *Store, kind schema.GroupVersionKind, namespace string, summarize func(*unstructured.Unstructured) *T) ([]*T, error) {
	w, err := s.watch(ctx, kind)
	if err != nil {
		return nil, err
	}
	items, err := w.GetIndexer().ByIndex(byNamespace, namespace)
	if err != nil {
		return nil, err
	}
	out := make([]*T, len(items))
	for i, item := range items {
		e := item.(*entry)
		if e.summary.Load() == nil {
			object := &unstructured.Unstructured{}
			if err := e.unpack(object); err != nil {
				return nil, fmt.Errorf("decoding %s: %w", e.Name, err)
			}
			e.summary.Store(summarize(object))
		}
		out[i] = e.summary.Load().(*T)
	}
	return out, nil
}
