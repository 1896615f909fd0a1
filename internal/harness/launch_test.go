package harness_test

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// FuzzLaunch gives `run` the user's arguments, one to a line, and their settings.
func FuzzLaunch(f *testing.F) {
	f.Add(uint8(0), "--add-dir\nlib\n--settings\ngiven.json\nfix it", `{"env":{"K":"hushword"},"permissions":{"deny":["Read(/a)"]},"statusLine":{"command":"hushword"}}`)
	f.Add(uint8(0), "--setting-sources=user\n--settings={\"model\":\"x\"}\n--\n--settings", `{"statusLine":{"command":"hushword","refreshInterval":3,"future":"hushword"}}`)
	f.Add(uint8(1), "exec\n-c\nhooks.Stop=[{hooks=[{command='a'}]},]\n--config=hooks.state={a={enabled=false}}\n--\n-c", "")
	f.Add(uint8(1), "-chooks.Stop=[{hooks=[]}] # mine", "")
	f.Add(uint8(1), "newer\nsh\n-c", "")
	f.Add(uint8(0), "newer\nstatus\n--json", "")
	f.Add(uint8(2), "run\ngo", `{"key":"hushword","plugin":["./a.ts",["b",{}]],/* mine */}`)
	f.Add(uint8(3), "-p\nlist", "")
	f.Fuzz(func(t *testing.T, which uint8, lines, settings string) {
		h := subjects()[int(which)%len(subjects())]
		if h.Launch == nil || strings.Contains(lines, adaptertest.Secret) || strings.Contains(settings, "\x00") {
			t.Skip()
		}
		// With no separator, an argument can name no file outside the project.
		args := strings.Split(strings.NewReplacer("/", "_", `\`, "_").Replace(lines), "\n")
		s := adaptertest.New(t, "OPENCODE_CONFIG_CONTENT="+settings, "OPENCODE_TUI_CONFIG=given.json")
		s.Write(s.Env.Dir+"/given.json", settings)
		s.Write(s.User+"/.claude/settings.json", settings)

		run, err := h.Launch(s.Env, slices.Clone(args))
		if err != nil {
			keepsSecret(t, "an error", err.Error())
			return
		}
		got := run.Args
		keepsSecret(t, "the command line", strings.Join(got, " "))
		switch h.Name {
		case "codex":
			checkCodexFlags(s, args, got)
		case "opencode":
			s.Equal("the arguments", got, args)
			checkOpenCodeConfig(s, settings, run.Variables["OPENCODE_CONFIG_CONTENT"])
		default:
			checkPrefixed(s, args, got)
		}
	})
}

// checkPrefixed wants ours ahead of the user's first flag, which may take every
// word that follows it. Only one value of --settings may change.
func checkPrefixed(s *adaptertest.Session, args, got []string) {
	if len(got) < len(args) {
		s.Fatalf("%q became %q", args, got)
	}
	at := slices.IndexFunc(got, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	changed := 0
	for i, arg := range slices.Concat(got[:at], got[at+len(got)-len(args):]) {
		if arg == args[i] {
			continue
		}
		isSettings := strings.HasPrefix(args[i], "--settings=") || i > 0 && args[i-1] == "--settings"
		changed++
		if !isSettings || changed > 1 || slices.Contains(args[:i], "--") {
			s.Fatalf("%q became %q", args, got)
		}
	}
}

// checkCodexFlags wants ours together, first or after an override of the user's,
// each list of hooks to end with ours, and trust for just those places.
func checkCodexFlags(s *adaptertest.Session, args, got []string) {
	added := len(got) - len(args)
	at := slices.IndexFunc(got, func(arg string) bool { return strings.Contains(arg, s.User) }) - 1
	if at < 0 || slices.Contains(got[:at], "--") || at > 0 && !strings.Contains(got[at-1], "=") {
		s.Fatalf("%q became %q", args, got)
	}
	s.Equal("the user's arguments", slices.Concat(got[:at], got[at+added:]), args)
	var places []string
	for flag := range slices.Chunk(got[at:at+added], 2) {
		key, value, _ := strings.Cut(flag[1], "=")
		var parsed struct{ V any }
		s.Must(toml.Unmarshal([]byte("V="+value), &parsed))
		if groups, ok := parsed.V.([]any); ok && len(groups) > 0 && strings.Contains(fmt.Sprint(groups[len(groups)-1]), s.User) {
			places = append(places, fmt.Sprintf(":%s:%d:0", strings.ToLower(strings.TrimPrefix(key, "hooks.")), len(groups)-1))
		} else if key != "hooks.state" {
			s.Fatalf("-c %s does not end with meanwhile's hook", flag[1])
		} else {
			trusted := strings.ReplaceAll(fmt.Sprint(parsed.V), "_", "")
			s.Equal("the hooks that are not trusted", slices.DeleteFunc(places, func(p string) bool { return strings.Contains(trusted, p) }), []string{})
		}
	}
}

func checkOpenCodeConfig(s *adaptertest.Session, users, got string) {
	plugins, err := jsonedit.Get(got, "plugin")
	s.Must(err)
	theirs, _ := jsonedit.Get(strings.TrimSpace(users), "plugin")
	before, ours, _ := strings.Cut(plugins, `"`+(&url.URL{Scheme: "file", Path: s.User}).String())
	if kept := strings.TrimRight(before, ", \t\r\n") + "]"; !strings.Contains(ours, "/server.ts") || kept != "[]" && !jsonedit.Equal(kept, theirs) {
		s.Fatalf("the plugins %s became %s", theirs, plugins)
	}
	if strings.TrimSpace(users) != "" {
		rest, _ := jsonedit.Set(got, "plugin", theirs)
		s.Equal("whether the rest of "+got+" is the same", jsonedit.Equal(rest, strings.TrimSpace(users)), true)
	}
}

func TestACommandThatStartsNoAgentIsLeftAlone(t *testing.T) {
	for line, alone := range map[string]bool{
		"claude daemon status":                  true,
		"claude remote-control --name x":        true,
		"claude --verbose mcp list":             true,
		"claude --settings s.json plugin list":  true,
		"claude --model=x auth status":          true,
		"claude agents":                         false,
		"claude --agent doctor":                 false,
		"claude --add-dir lib project":          false,
		"claude -- update":                      false,
		"claude -p stop":                        false,
		"codex mcp add x sh -c a=b":             true,
		"codex -c a=b --search sandbox sh":      true,
		"codex app-server daemon start":         true,
		"codex app-server --listen stdio://":    false,
		"codex --yolo exec debug":               false,
		"codex --profile debug":                 false,
		"opencode --print-logs mcp list":        true,
		"opencode --continue run debug the app": false,
		"opencode --agent debug":                false,
		"pi list":                               true,
		"pi -p list":                            false,
	} {
		words := strings.Fields(line)
		h := subjects()[slices.IndexFunc(subjects(), func(h subject) bool { return h.Name == words[0] })]
		_, err := h.Launch(adaptertest.New(t).Env, words[1:])
		if alone && !errors.Is(err, harness.ErrNoAgent) || !alone && err != nil {
			t.Errorf("%s: got %v; left alone should be %t", line, err, alone)
		}
	}
}

func TestARunSaysWhatSwitchesOffItsHooks(t *testing.T) {
	for _, c := range []struct{ line, file, content, want string }{
		{line: "claude --bare", want: "--bare"},
		{line: "claude --safe-mode", want: "--safe-mode"},
		{"claude", ".claude/settings.json", `{"disableAllHooks":true}`, "settings.json switches off every hook"},
		{"claude --setting-sources project", ".claude/settings.json", `{"disableAllHooks":true}`, ""},
		{`claude --settings {"disableAllHooks":false}`, ".claude/settings.json", `{"disableAllHooks":true}`, ""},
		{"claude", ".claude/remote-settings.json", `{"disableSideloadFlags":true}`, "disableSideloadFlags"},
		{"claude", ".claude/settings.json", `{"disableSideloadFlags":true}`, ""},
		{line: "codex --disable hooks", want: "switch off every hook"},
		{line: "codex -c features.hooks=false", want: "switch off every hook"},
		{"codex", ".codex/config.toml", "features.hooks = false", "config.toml switches off every hook"},
		{"codex --enable=hooks", ".codex/config.toml", "features.hooks = false", ""},
		{line: "opencode --pure", want: "--pure"},
	} {
		s, words := adaptertest.New(t), strings.Fields(c.line)
		if c.file != "" {
			s.Write(s.User+"/"+c.file, c.content)
		}
		h := subjects()[slices.IndexFunc(subjects(), func(h subject) bool { return h.Name == words[0] })]
		if _, err := h.Launch(s.Env, words[1:]); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s with %s: got %v, want %q", c.line, c.content, err, c.want)
		}
	}
}

func TestInVersionFolder(t *testing.T) {
	for path, want := range map[string]bool{
		"/u/.local/share/mise/installs/meanwhile/0.1.0/bin/meanwhile": true,
		"/opt/meanwhile-v0.2.0-linux/meanwhile":                       true,
		"/nix/store/0c0d-meanwhile-0.2.0/bin/meanwhile":               true,
		"/usr/local/bin/meanwhile":                                    false,
		"/home/j.2.3/go/bin/meanwhile":                                false,
		"/opt/bin/meanwhile-0.2.0":                                    false,
	} {
		if got := harness.InVersionFolder(path); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}
