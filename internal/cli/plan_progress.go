package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	// progressInterval also passes before the first bar, so that a quick plan shows none.
	progressInterval = 200 * time.Millisecond
	// progressWidth is enough for the bar and its counts. A line that wraps cannot be drawn over.
	progressWidth = 60
	eraseLine     = "\r\x1b[K"
)

// planProgress draws a bar of the clusters that are planned, each time over the last.
type planProgress struct {
	out     io.Writer
	page    *page
	next    time.Time
	isDrawn bool
}

func newPlanProgress(out io.Writer) *planProgress {
	return &planProgress{out: out, page: newPage(out), next: time.Now().Add(progressInterval)}
}

// draw writes nothing to a pipe or a file.
func (p *planProgress) draw(done, total int) {
	canRedraw := p.page.width >= progressWidth && os.Getenv("TERM") != "dumb"
	if !canRedraw || time.Now().Before(p.next) {
		return
	}
	counts := v1.ClusterCounts{UpToDate: int32(done), Total: int32(total)}
	fmt.Fprintf(p.out, "%s%s  %d/%s planned", eraseLine, bar(p.page, counts, false), done, count(total, "cluster"))
	p.next = time.Now().Add(progressInterval)
	p.isDrawn = true
}

func (p *planProgress) erase() {
	if p.isDrawn {
		fmt.Fprint(p.out, eraseLine)
	}
}
