package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"
)

// page is a buffer for the text format.
type page struct {
	bytes.Buffer
	palette
}

// line adds one line. Its arguments may come from a file or a tenant, so plain strings lose their control characters.
func (p *page) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = printable(text)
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
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(strings.Join(strings.Fields(printable(fmt.Sprint(cell))), " "), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // A page takes every write.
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
