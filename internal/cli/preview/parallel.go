package preview

import (
	"context"
	"runtime"

	"k8s.io/client-go/util/workqueue"
)

// InParallel calls do for each item, on all cores, and returns the results in the items' order. It fails only if the
// context ends.
func InParallel[Item, Result any](ctx context.Context, items []Item, do func(Item) Result) ([]Result, error) {
	// Two for each core keep it busy while one waits for the API server. The bound spares that server.
	workers := min(2*runtime.GOMAXPROCS(0), 16)
	results := make([]Result, len(items))
	workqueue.ParallelizeUntil(ctx, workers, len(items), func(i int) { results[i] = do(items[i]) })
	return results, ctx.Err()
}
