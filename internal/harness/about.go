package harness

import (
	"cmp"
	"path"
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
		what = programOf(c.Input.Get("command").Str)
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
	subcommands = " add api apply assemble audit bench bisect blame branch build check checkout cherry-pick ci clean clippy clone commit compile compose " +
		"deploy destroy dev diff doc down e2e exec fetch fmt format generate get grep init install lint list log logs merge migrate mod nextest package plan " +
		"pr publish pull push rebase release remove reset restore revert run serve show start stash status switch sync tag test typecheck up update upgrade " +
		"verify vet watch worktree "
)

func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// programOf returns the first program of a shell command that is no errand, or
// failing that the first. A known runner comes with its known subcommand.
func programOf(command string) string {
	var first, found string
	note := func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && found == "" {
			program := programIn(call.Args)
			first = cmp.Or(first, program)
			if !among(errands, program) {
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
		case len(program) > 32 || strings.Trim(program, "abcdefghijklmnopqrstuvwxyz0123456789._+-[:") != "":
			return "" // more likely something pasted than a program's name
		default:
			return program
		}
	}
	return ""
}
