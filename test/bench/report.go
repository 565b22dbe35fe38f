package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
)

type report struct {
	Args    []string `json:"args"`
	Machine string   `json:"machine"`
	Seconds float64  `json:"seconds"`
	Rows    []row    `json:"rows"`

	mutex sync.Mutex
}

// results takes each row as soon as it is measured, since it is worth having even if a later step fails.
var results report

func (r *report) add(rows ...row) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Rows = append(r.Rows, rows...)
	for _, row := range rows {
		say("= %s", strings.Join(slices.DeleteFunc(row.cells(), func(cell string) bool { return cell == "" }), " | "))
	}
}

func (r *report) find(measure string) (row, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if i := slices.IndexFunc(r.Rows, func(row row) bool { return row.Measure == measure }); i >= 0 {
		return r.Rows[i], true
	}
	return row{}, false
}

// row is one measure. Its target bounds Tenantry's figure, or its ratio to the baseline if there is one.
type row struct {
	Measure  string  `json:"measure"`
	Unit     string  `json:"unit"`
	Tenantry figure  `json:"tenantry"`
	Against  string  `json:"against,omitempty"`
	Baseline *figure `json:"baseline,omitempty"`
	Ratio    float64 `json:"ratio,omitempty"`
	AtMost   float64 `json:"atMost"`
	Met      bool    `json:"met"`
	// NoTarget is true of a row that is only there to be compared with.
	NoTarget bool `json:"noTarget,omitempty"`
	// Floor is what the API server takes by itself, with no controller at work.
	Floor *figure `json:"floor,omitempty"`
	// Requests are the manager's requests of the last run, by verb, resource and status code.
	Requests map[string]int `json:"requests,omitempty"`
	// BaselineRequests are those that name the topology controller's field manager.
	BaselineRequests map[string]int `json:"baselineRequests,omitempty"`
}

// figure is one quantile of some samples, with their spread.
type figure struct {
	Value   float64   `json:"value"`
	Min     float64   `json:"min"`
	Max     float64   `json:"max"`
	Samples []float64 `json:"samples"`
}

// quantile interpolates between the two nearest samples.
func quantile(q float64, samples ...float64) figure {
	sorted := slices.Sorted(slices.Values(samples))
	rank := q * float64(len(sorted)-1)
	low, high := sorted[int(math.Floor(rank))], sorted[int(math.Ceil(rank))]
	return figure{Value: low + (high-low)*(rank-math.Floor(rank)), Min: sorted[0], Max: sorted[len(sorted)-1], Samples: samples}
}

func median(samples ...float64) figure { return quantile(0.5, samples...) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func absolute(measure, unit string, tenantry figure, atMost float64) row {
	return row{Measure: measure, Unit: unit, Tenantry: tenantry, AtMost: atMost, Met: tenantry.Value <= atMost}
}

func relative(measure, unit string, tenantry figure, against string, baseline figure, atMost float64) row {
	r := row{Measure: measure, Unit: unit, Tenantry: tenantry, Against: against, Baseline: &baseline}
	if baseline.Value > 0 {
		r.Ratio = tenantry.Value / baseline.Value
	}
	return r.withRatioAtMost(atMost)
}

// withRatioAtMost misses the target if the baseline is not above zero: no ratio can be formed then.
func (r row) withRatioAtMost(bound float64) row {
	r.AtMost, r.NoTarget, r.Met = bound, false, r.Baseline.Value > 0 && r.Ratio <= bound
	return r
}

func (r row) withoutTarget() row {
	r.AtMost, r.NoTarget, r.Met = 0, true, false
	return r
}

func (r row) cells() []string {
	against, ratio, bound, verdict := "", "", number(r.AtMost)+" "+r.Unit, "MISSED"
	if r.Baseline != nil {
		against, ratio, bound = r.Against+": "+r.Baseline.text(r.Unit), number(r.Ratio), "ratio "+number(r.AtMost)
	}
	switch {
	case r.NoTarget:
		bound, verdict = "", "none"
	case r.Met:
		verdict = "met"
	}
	return []string{r.Measure, r.Tenantry.text(r.Unit), against, ratio, bound, verdict}
}

func (f figure) text(unit string) string {
	if len(f.Samples) == 1 {
		return number(f.Value) + " " + unit
	}
	return fmt.Sprintf("%s %s (%s to %s, n=%d)", number(f.Value), unit, number(f.Min), number(f.Max), len(f.Samples))
}

func number(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

func (r *report) publish(out io.Writer, path string) error {
	if len(r.Rows) == 0 {
		return nil
	}
	r.Args, r.Seconds = os.Args[1:], time.Since(began).Seconds()
	r.Machine = fmt.Sprintf("%s/%s, %d cores, %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nMEASURE\tTENANTRY\tAGAINST\tRATIO\tAT MOST\tTARGET")
	for _, row := range r.Rows {
		fmt.Fprintln(table, strings.Join(row.cells(), "\t"))
		if floor := row.Floor; floor != nil {
			fmt.Fprintf(table, "  with no controller, %s\t%s\t\t%s\t\t\n", bare, floor.text(row.Unit), number(floor.Value/row.Baseline.Value))
		}
	}
	fmt.Fprintf(table, "\nMedians unless named otherwise, with the range. %s. Every sample is in %s.\n", r.Machine, path)
	if err := table.Flush(); err != nil {
		return err
	}
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}
