package manager

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// By default, Go lets a heap grow to twice what is live. That is too little for a small manager, which then spends a burst
// collecting, and too much for a large one, whose cache is mostly text that a collection need not scan.
const (
	minGarbageBytes   = 64 << 20
	minGarbagePercent = 30
	maxGarbagePercent = 400
)

// paceGarbageCollection follows the live heap until the context ends, unless GOGC is set.
func paceGarbageCollection(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(live)
		debug.SetGCPercent(garbagePercent(live[0].Value.Uint64()))
	}, time.Second)
}

func garbagePercent(liveBytes uint64) int {
	return int(min(max(100*minGarbageBytes/max(liveBytes, 1), minGarbagePercent), maxGarbagePercent))
}
