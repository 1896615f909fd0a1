//go:build ignore

// This program draws the output of `tmux capture-pane -p -e` as an SVG that
// follows the reader's light or dark theme. Its argument is the picture's title.
// It knows the styles that the dashboard uses, and characters one cell wide.
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"regexp"
	"strings"
)

const cellWidth, cellHeight, margin = 9, 20, 18

const head = `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%s</title>
<style>
svg { font: 15px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; fill: #1f2328 }
.page { fill: #f6f8fa; stroke: #d0d7de } .bold { font-weight: bold } .dim { opacity: .6 }
.c31 { fill: #cf222e } .c35 { fill: #8250df } .c36 { fill: #0b7285 }
@media (prefers-color-scheme: dark) {
  svg { fill: #e6edf3 } .page { fill: #161b22; stroke: #30363d }
  .c31 { fill: #ff7b72 } .c35 { fill: #d2a8ff } .c36 { fill: #56d4dd }
}
</style>
<rect class="page" x=".5" y=".5" width="%d" height="%d" rx="8"/>
`

type style struct{ weight, colour string }

func (s *style) apply(parameters string) {
	for p := range strings.SplitSeq(parameters, ";") {
		switch p {
		case "", "0":
			*s = style{}
		case "1":
			s.weight = "bold"
		case "2":
			s.weight = "dim"
		case "22":
			s.weight = ""
		case "31", "35", "36":
			s.colour = "c" + p
		case "39":
			s.colour = ""
		}
	}
}

func main() {
	screen, err := io.ReadAll(os.Stdin)
	if err != nil || len(os.Args) != 2 {
		log.Fatal("usage: go run screen-to-svg.go TITLE <SCREEN")
	}
	// Each word is placed by itself, so that columns hold in any font.
	token := regexp.MustCompile("\x1b\\[([0-9;]*)m|─+|[│▌]| |[^ \x1b─│▌]+")
	var body strings.Builder
	var st style
	rows, columns := 0, 0
	for line := range strings.Lines(string(screen)) {
		column := 0
		for _, match := range token.FindAllStringSubmatch(strings.TrimSuffix(line, "\n"), -1) {
			if match[0][0] == '\x1b' {
				st.apply(match[1])
				continue
			}
			n := len([]rune(match[0]))
			body.WriteString(draw(match[0], st, margin+column*cellWidth, margin+rows*cellHeight, n*cellWidth))
			column += n
		}
		rows, columns = rows+1, max(columns, column)
	}
	width, height := 2*margin+columns*cellWidth, 2*margin+rows*cellHeight
	fmt.Printf(head, width, height, html.EscapeString(os.Args[1]), width-1, height-1)
	fmt.Print(body.String(), "</svg>\n")
}

// draw makes shapes of lines and bars, which as glyphs would not join up.
func draw(text string, st style, x, y, width int) string {
	class := strings.TrimSpace(st.weight + " " + st.colour)
	if class != "" {
		class = ` class="` + class + `"`
	}
	rect := func(x, y, width, height int) string {
		return fmt.Sprintf(`<rect%s x="%d" y="%d" width="%d" height="%d"/>`+"\n", class, x, y, width, height)
	}
	switch []rune(text)[0] {
	case ' ':
		return ""
	case '─':
		return rect(x, y+cellHeight/2, width, 1)
	case '│':
		return rect(x+cellWidth/2, y, 1, cellHeight)
	case '▌':
		return rect(x, y, cellWidth/2, cellHeight)
	}
	return fmt.Sprintf(`<text%s x="%d" y="%d">%s</text>`+"\n", class, x, y+cellHeight*3/4, html.EscapeString(text))
}
