package stepscmd

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/statusfile"
)

// printJSON also escapes the controls that JSON allows but terminals obey.
func printJSON(w io.Writer, value any) error {
	var encoded strings.Builder
	enc := json.NewEncoder(&encoded)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(value); err != nil {
		return err
	}
	out := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, string(r)...)
		}
	}
	_, err := w.Write(out)
	return err
}

// maxColumn bounds a cell that others follow, since every row is padded to it.
const maxColumn = redact.FieldLimit

// A grid collects rows of text from files and prints them, made plain, in columns.
type grid [][]string

func (g *grid) add(cells ...string) { *g = append(*g, cells) }

func (g grid) print(w io.Writer) error {
	var aligned strings.Builder
	tw := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, cells := range g {
		for i, cell := range cells {
			if i < len(cells)-1 {
				cell = fmt.Sprintf("%.*s", maxColumn, cell)
			}
			cells[i] = plain(cell)
		}
		fmt.Fprintln(tw, strings.Join(cells, "\t"))
	}
	tw.Flush()
	var out strings.Builder
	for line := range strings.Lines(aligned.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func formatTime(t *time.Time, layout string) string {
	if t == nil {
		return "-"
	}
	return t.Format(layout)
}

func formatAge(d time.Duration) string {
	d = max(d, 0)
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds ago", d/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	}
	return fmt.Sprintf("%dd ago", d/(24*time.Hour))
}

func joined(sep string, parts ...string) string {
	var filled []string
	for _, part := range parts {
		if part != "" {
			filled = append(filled, part)
		}
	}
	return strings.Join(filled, sep)
}

func warnOf(cmd *cobra.Command, path string, problems []statusfile.Problem) {
	for _, p := range problems {
		warn(cmd, "%s: line %d: %s", path, p.Line, p.Message)
	}
}
