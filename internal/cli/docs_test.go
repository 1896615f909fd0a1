package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

// pages returns the text of the README, the changelog and each page of the docs, by path.
func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Clean(path)] = string(data)
	}
	return texts
}

// split returns a page's code, be it fenced, indented or inline, and its other lines.
func split(page string) (code, prose []string) {
	inline := regexp.MustCompile("`[^`]+`")
	var fence, language string
	for line := range strings.Lines(page) {
		line = strings.TrimRight(line, "\r\n")
		switch ticks := line[:len(line)-len(strings.TrimLeft(line, "`"))]; {
		case len(ticks) >= 3 && line != fence && language == "markdown":
			// A block inside a quoted page.
		case len(ticks) >= 3 && fence == "":
			fence, language = ticks, line[len(ticks):]
		case fence != "" && line == fence:
			fence, language = "", ""
		case fence != "" && language != "markdown", strings.HasPrefix(line, "    "), language == "markdown" && strings.HasPrefix(line, "meanwhile "):
			code = append(code, line)
		default:
			for _, span := range inline.FindAllString(line, -1) {
				code = append(code, strings.ReplaceAll(strings.Trim(span, "`"), `\|`, "|"))
			}
			if fence == "" {
				prose = append(prose, line)
			}
		}
	}
	return code, prose
}

// commandLines returns the arguments of each call of meanwhile in some lines of shell.
func commandLines(lines []string) (calls [][]string) {
	const word = `(?:[^\s"'|;&<>()#]|\|\b|"[^"]*"|'[^']*')+`
	call := regexp.MustCompile(`(?:^|[\s(']|cmd/)meanwhile( +-{0,2}\w(?:` + word + `)?(?: +` + word + `)*)`)
	words := regexp.MustCompile(word)
	for _, line := range lines {
		for _, match := range call.FindAllStringSubmatch(line, -1) {
			calls = append(calls, words.FindAllString(match[1], -1))
		}
	}
	return calls
}

// mistake says what is wrong with the subcommands and flags in args.
func mistake(args []string) error {
	root := NewRoot()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	cmd := root
	for ; cmd.HasSubCommands() && len(args) > 0 && args[0][0] != '-'; args = args[1:] {
		i := slices.IndexFunc(cmd.Commands(), func(sub *cobra.Command) bool { return sub.Name() == args[0] })
		if i < 0 {
			return fmt.Errorf("%s has no command %s", cmd.CommandPath(), args[0])
		}
		cmd = cmd.Commands()[i]
	}
	cmd.InitDefaultHelpFlag()
	var unbracketed []string
	for _, arg := range args {
		unbracketed = append(unbracketed, strings.Trim(arg, "[]"))
	}
	return cmd.ParseFlags(unbracketed)
}

func TestCommandLinesInTheDocsExist(t *testing.T) {
	sources := map[string][]string{}
	for path, page := range pages(t) {
		sources[path], _ = split(page)
	}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		sources["the help of "+cmd.CommandPath()] = strings.Split(strings.ReplaceAll(cmd.Example, "\\\n", ""), "\n")
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(NewRoot())

	checked := 0
	for source, lines := range sources {
		for _, args := range commandLines(lines) {
			checked++
			if err := mistake(args); err != nil {
				t.Errorf("%s: meanwhile %s: %v", source, strings.Join(args, " "), err)
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d command lines were found", checked)
	}
}

func TestMistakesInADocAreFound(t *testing.T) {
	code, _ := split(strings.Join([]string{
		"meanwhile tells you; see `meanwhile stats --jsn` and `meanwhile checkins on\\|off`.",
		"    X=1 meanwhile run --scop all claude --continue",
		"```sh", `echo | meanwhile steps begn "a b"  # --no`, "meanwhile run claude --continue", "```",
	}, "\n"))
	var wrong []bool
	for _, args := range commandLines(code) {
		wrong = append(wrong, mistake(args) != nil)
	}
	if want := []bool{true, false, true, true, false}; !slices.Equal(wrong, want) {
		t.Errorf("%q: got %v, want %v", commandLines(code), wrong, want)
	}
}

func TestLinksInTheDocsResolve(t *testing.T) {
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\pL\pN _-]`)
	all, checked := pages(t), 0
	for path, page := range all {
		_, prose := split(page)
		for _, match := range link.FindAllStringSubmatch(strings.Join(prose, "\n"), -1) {
			checked++
			target, anchor := path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			_, lines := split(all[target])
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.ContainsFunc(lines, func(line string) bool {
				heading := strings.ToLower(strings.TrimLeft(line, "# "))
				return strings.HasPrefix(line, "#") && anchor == strings.ReplaceAll(punctuation.ReplaceAllString(heading, ""), " ", "-")
			}) {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
	if checked < 50 {
		t.Errorf("only %d links were found", checked)
	}
}

func TestTheDocsInstallTheChangelogsLatestRelease(t *testing.T) {
	all := pages(t)
	changelog := all[filepath.Clean("../../CHANGELOG.md")]
	if !strings.Contains(changelog, "\n## "+buildinfo.Release+"\n") {
		t.Fatalf("the changelog has no heading for %s", buildinfo.Release)
	}
	latest := regexp.MustCompile(`(?m)^## (.*)`).FindStringSubmatch(changelog)[1]
	if !strings.Contains(all[filepath.Clean("../../docs/release.md")], "\nversion="+latest+"\n") {
		t.Errorf("docs/release.md does not set version=%s", latest)
	}
}
