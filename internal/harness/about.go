package harness

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/meanwhile/meanwhile/internal/event"
)

// maxCommand is how much of a command is parsed for its program.
const maxCommand = 4 << 10

// about is a call's description with its program, or its file within the project.
func (b Builder) about(c ToolCall) string {
	description, what := Clip(c.Description), ""
	switch {
	case c.Shell:
		if program := programOf(c.Input.Get("command").Str); b.exists(program) {
			what = path.Base(program)
		}
	case c.Path != "":
		_, what = event.Locate(b.session.Project, c.Path)
	}
	if description != "" && what != "" {
		return strings.TrimRight(description, ". ") + " (" + what + ")"
	}
	return cmp.Or(description, what)
}

// The words of a command that may be shown are from closed lists, but for its program's name.
const (
	// errands prepare for the real work, or report on it.
	errands = " . : [ cat cd date echo exit export false head ls mkdir popd printf pushd pwd set source tail tee test touch trap true umask unset wait which "
	// wrappers run the command that follows their own options.
	wrappers = " bunx caffeinate command env exec ionice nice nohup npx setsid stdbuf sudo time timeout uvx xargs "
	runners  = " apt apt-get aws az bazel brew bun bundle cabal cargo cmake composer conda dart deno docker dotnet flutter gcloud gem gh git go gradle gradlew " +
		"helm just kubectl make mix mvn mvnw nix npm pip pip3 pnpm podman poetry rake rustup sbt stack swift systemctl task terraform uv yarn zig "
	// tools are often on a PATH that only the command's own shell has.
	tools = " bash black clang cypress curl eslint gcc java javac jest mocha mypy ninja node nox php phpunit playwright prettier pyright pytest " +
		"python python3 rails rspec ruby ruff rustc sh sleep tox tsc tsx vite vitest webpack wget "
	subcommands = " add api apply assemble audit bench bisect blame branch build check checkout cherry-pick ci clean clippy clone commit compile compose " +
		"deploy destroy dev diff doc down e2e exec fetch fmt format generate get grep init install lint list log logs merge migrate mod nextest package plan " +
		"pr publish pull push rebase release remove reset restore revert run serve show start stash status switch sync tag test typecheck up update upgrade " +
		"verify vet watch worktree "
)

func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// exists reports whether what programOf found is a program. Any other first word may be something pasted.
func (b Builder) exists(program string) bool {
	word, _, _ := strings.Cut(program, " ")
	if word == "" || among(errands+wrappers+runners+tools, path.Base(word)) {
		return word != ""
	}
	folders := filepath.SplitList(b.env.Getenv("PATH"))
	if strings.Contains(word, "/") {
		folders = []string{b.session.Project, b.env.Dir}
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		file, _ := event.Locate(folder, word)
		info, err := os.Stat(file)
		return err == nil && info.Mode().IsRegular()
	})
}

// programOf returns the first program of a shell command that is no errand, or
// failing that the first. A known runner comes with its known subcommand.
func programOf(command string) string {
	var first, found string
	note := func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && found == "" {
			program := programIn(call.Args)
			first = cmp.Or(first, program)
			if !among(errands, path.Base(program)) {
				found = program
			}
			return false // what its arguments run is part of them
		}
		return found == ""
	}
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(command[:min(len(command), maxCommand)])) {
		if err != nil || found != "" {
			break
		}
		syntax.Walk(statement, note)
	}
	return cmp.Or(found, first)
}

func programIn(args []*syntax.Word) string {
	for i, wrapped := 0, false; i < len(args); i++ {
		word := args[i].Lit()
		program := path.Base(word)
		switch {
		case wrapped && (strings.Contains(word, "=") || word != "" && word[0] >= '0' && word[0] <= '9'):
		case word == "" || word[0] == '-':
			// An option's value cannot be told from the program, so the wrapper stands for it.
			if wrapped {
				return path.Base(args[0].Lit())
			}
			return ""
		case among(wrappers, program) && i+1 < len(args):
			wrapped = true
		case among(runners, program):
			rest := args[i+1:]
			if j := slices.IndexFunc(rest[:min(len(rest), 3)], func(w *syntax.Word) bool { return among(subcommands, w.Lit()) }); j >= 0 {
				return program + " " + rest[j].Lit()
			}
			return program
		case strings.ContainsAny(word, " \t\n"):
			return ""
		default:
			return word
		}
	}
	return ""
}
