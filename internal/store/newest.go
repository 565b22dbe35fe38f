package store

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Newest names the objects of a kind that were written last, the newest first.
func (s *Store) Newest(ctx context.Context, kind schema.GroupVersionKind, count int) ([]Change, error) {
	w, err := s.watch(ctx, kind)
	if err != nil {
		return nil, err
	}
	items := w.GetStore().List()
	slices.SortFunc(items, func(a, b any) int {
		// Versions that are not numbers count as equal.
		order, _ := resourceversion.CompareResourceVersion(b.(*entry).ResourceVersion, a.(*entry).ResourceVersion)
		return order
	})
	newest := make([]Change, min(count, len(items)))
	for i := range newest {
		newest[i] = items[i].(*entry).change(kind.GroupKind())
	}
	return newest, nil
}
