package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/duration"
)

// page is a buffer for the text format.
type page struct {
	bytes.Buffer
	palette
	// width is the terminal's, or 0 for a pipe, which gets whole lines and absolute times.
	width int
}

func newPage(out io.Writer) *page {
	width, _ := sizeOf(out)
	return &page{palette: paletteFor(out), width: width}
}

// sizeOf is zero unless the writer is a terminal.
func sizeOf(out io.Writer) (width, height int) {
	if file, ok := out.(*os.File); ok {
		width, height, _ = term.GetSize(int(file.Fd()))
	}
	return max(0, width), max(0, height)
}

// isNarrow is true of a terminal that has no room for every column.
func (p *page) isNarrow() bool { return p.width > 0 && p.width < 140 }

// paragraph adds a label and a text, which a terminal gets wrapped at words.
func (p *page) paragraph(label painted, message string) {
	message = printable(message)
	labelWidth := text.StringWidthWithoutEscSequences(string(label)) + 1
	if p.width == 0 || labelWidth+text.StringWidth(message) <= p.width {
		fmt.Fprintln(p, label, message)
		return
	}
	// A long label gets a line of its own.
	const maxLabel = 12
	start := string(label) + " "
	indent := labelWidth
	if labelWidth > maxLabel {
		fmt.Fprintln(p, label)
		start = "  "
		indent = 2
	}
	for line := range strings.Lines(text.WrapSoft(message, max(1, p.width-indent))) {
		fmt.Fprintln(p, start+strings.TrimSpace(line))
		start = strings.Repeat(" ", indent)
	}
}

// since is an age on a terminal.
func (p *page) since(t time.Time) string {
	if p.width == 0 || t.IsZero() {
		return timeText(t)
	}
	return duration.HumanDuration(time.Since(t))
}

// at is a coming time, which a terminal gets in the local zone.
func (p *page) at(t time.Time) string {
	switch {
	case p.width == 0 || t.IsZero():
		return timeText(t)
	case time.Until(t) < 6*24*time.Hour:
		return t.Local().Format("Mon 15:04")
	}
	return t.Local().Format("Jan 2 15:04")
}

// line adds one line. Its arguments may come from a file or a tenant, so plain strings lose their control characters.
func (p *page) line(format string, args ...any) {
	for i, arg := range args {
		if plain, ok := arg.(string); ok {
			args[i] = printable(plain)
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// gap adds a blank line, unless the page is empty.
func (p *page) gap() {
	if p.Len() > 0 {
		p.line("")
	}
}

// table adds aligned columns, with a dash for an empty cell. With no rows it adds nothing.
func (p *page) table(header string, rows [][]any) {
	if len(rows) == 0 {
		return
	}
	p.gap()
	titles := strings.Split(header, "\t")
	widths := make([]int, len(titles))
	writer := table.NewWriter()
	add := func(row []any) {
		cells := make(table.Row, len(row))
		for i, cell := range row {
			content, isPainted := cell.(painted)
			if !isPainted {
				content = painted(strings.Join(strings.Fields(printable(fmt.Sprint(cell))), " "))
			}
			cells[i] = cmp.Or(string(content), "-")
			widths[i] = max(widths[i], text.StringWidthWithoutEscSequences(string(content)))
		}
		writer.AppendRow(cells)
	}
	first := make([]any, len(titles))
	for i, title := range titles {
		first[i] = title
	}
	for _, row := range append([][]any{first}, rows...) {
		add(row)
	}

	// On a terminal, the last column is wrapped within what the others leave.
	const gap, leastWidth = "  ", 16
	if room := p.width; room > 0 {
		for _, width := range widths[:len(widths)-1] {
			room -= width + len(gap)
		}
		writer.SetColumnConfigs([]table.ColumnConfig{{Number: len(titles), WidthMax: max(leastWidth, room), WidthMaxEnforcer: text.WrapSoft}})
	}
	writer.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: gap}})
	writer.SuppressTrailingSpaces()
	fmt.Fprintln(p, writer.Render())
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// count formats a number with its noun, in the singular or the plural.
func count[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// printable replaces control characters, so that text cannot inject terminal escape sequences.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// palette is true if text is to have colour.
type palette bool

// painted is text that may hold colour codes.
type painted string

func paletteFor(out io.Writer) palette {
	file, ok := out.(*os.File)
	return palette(ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

func (p palette) bad(text string) painted { return p.paint("31", text) }

func (p palette) good(text string) painted { return p.paint("32", text) }

func (p palette) notice(text string) painted { return p.paint("33", text) }

func (p palette) paint(code, text string) painted {
	if !p {
		return painted(printable(text))
	}
	return painted("\x1b[" + code + "m" + printable(text) + "\x1b[0m")
}
