package model

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

var (
	histories = flag.Uint64("histories", 160, "how many seeded histories to run")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first history")
	duration  = flag.Duration("for", 0, "run histories for this long, in place of a number of them")
	replay    = flag.String("replay", "", "a history to run and show, with semicolons between its steps")
	shrink    = flag.String("shrink", "new", "the findings whose first history is shrunk and shown: new, all or none")
)

func TestHistories(t *testing.T) {
	began := time.Now()
	seeds := map[breach][]uint64{}
	var steps, forecasts int
	seed := *firstSeed
	for ; time.Since(began) < *duration || (*duration == 0 && seed < *firstSeed+*histories); seed++ {
		h, w := explore(seed)
		steps += len(h)
		forecasts += w.forecasts
		for _, f := range w.findings {
			seeds[f.breach] = append(seeds[f.breach], seed)
			_, isOpen := open[f.breach]
			if isShown := *shrink == "all" || (*shrink == "new" && !isOpen); isShown && len(seeds[f.breach]) == 1 {
				t.Logf("seed %d: %s", seed, describe(h, f.breach))
			}
		}
	}
	for b, found := range seeds {
		if _, isOpen := open[b]; isOpen {
			t.Logf("seeds %v show the open finding of %s", found, b)
		} else {
			t.Errorf("seeds %v break %s", found, b)
		}
	}
	t.Logf("seeds %d to %d: %d steps, and %d passes through the pipeline", *firstSeed, seed-1, steps, forecasts)
}

// describe shrinks a history that has the breach.
func describe(h history, b breach) string {
	h = h.shrink(b)
	for _, f := range h.run(nil).findings {
		if f.breach == b {
			return fmt.Sprintf("%s: %s\n%s", b, f.detail, h)
		}
	}
	return fmt.Sprintf("%s, but not when the history is run again\n%s", b, h)
}

func TestOpenFindingsAreStillThere(t *testing.T) {
	for b, text := range open {
		if !parseHistory(text).run(nil).hasFound(b) {
			t.Errorf("this history no longer shows %s\nIf that is mended, move it from open to mended in open_test.go.%s", b, text)
		}
	}
}

func TestMendedFindingsStayMended(t *testing.T) {
	for _, text := range mended {
		var log strings.Builder
		if len(parseHistory(text).run(&log).findings) > 0 {
			t.Error("\n" + log.String())
		}
	}
}

func TestReplay(t *testing.T) {
	if *replay == "" {
		t.Skip("-replay gives no history")
	}
	for _, f := range parseHistory(*replay).run(os.Stdout).findings {
		t.Errorf("%s: %s", f.breach, f.detail)
	}
}
