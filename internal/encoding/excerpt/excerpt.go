// Package excerpt shortens another program's output for a message. It is pure, and imports nothing of Tenantry.
package excerpt

import "strings"

const gap = " ... "

// Of returns at most limit bytes of the text. It leaves out the middle: output starts with what was done, and ends with the error.
func Of(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head := limit / 4
	tail := limit - head - len(gap)
	return strings.ToValidUTF8(text[:head]+gap+text[len(text)-tail:], "")
}
