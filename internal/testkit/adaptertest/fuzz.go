package adaptertest

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// Secret stands for what must not get out. It is a plain word, so no scrubber
// would catch it.
const Secret = "hushword"

// Player plays one fuzzed script to an adapter, and checks what must hold of
// every adapter whatever it is given.
type Player struct {
	*Session
	adapter harness.Adapter
	// Current is the session of the latest hook.
	Current  harness.Session
	follower harness.Follower
}

// Fuzz plays variations of the seeds, which are scripts with a JSON record on
// each line, a minute apart. play hands the records to the Player.
//
// Before that, the Secret is added to each string whose path, such as
// ".payload.prompt", matches private, and file paths are moved into the
// session's folder.
func Fuzz(f *testing.F, adapter harness.Adapter, private string, seeds []string, play func(p *Player, records []gjson.Result)) {
	pattern := regexp.MustCompile(private)
	for _, seed := range seeds {
		if !strings.Contains(strings.Join(rewrite(seed, nil, pattern), ""), Secret) {
			f.Fatalf("nothing is private in the seed %.80q", seed)
		}
		f.Add(seed, []byte{2, 7, 8, 9, 5, 3})
		f.Add(seed, []byte{})
	}
	f.Fuzz(func(t *testing.T, script string, edits []byte) {
		if strings.Contains(script, Secret) {
			t.Skip("the secret may be where an agent could show it")
		}
		p := &Player{Session: New(t), adapter: adapter}
		t.Chdir(p.User)
		p.Env.Dir = "project"
		var records []gjson.Result
		for _, line := range rewrite(script, edits, pattern) {
			if json.Valid([]byte(line)) {
				records = append(records, gjson.Parse(line))
			} else {
				p.broken(line)
			}
		}
		play(p, records)
		_ = filepath.WalkDir(p.Env.Home.State, func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path)
			p.keepsSecret("a file of meanwhile's", path+" "+string(data))
			return nil
		})
	})
}

// broken checks that a hook refuses what is not JSON. A bridge does so for a shim.
func (p *Player) broken(line string) {
	if p.adapter.Decode == nil {
		return
	}
	_, err := p.adapter.Decode(p.Env, []byte(line+Secret))
	if err == nil {
		p.Fatalf("%q was accepted", line)
	}
	p.keepsSecret("an error", err.Error())
}

func (p *Player) keepsSecret(what, text string) {
	p.Helper()
	if strings.Contains(text, Secret) {
		p.Fatalf("%s holds the secret: %s", what, text)
	}
}

// Hear decodes a payload and applies its events. It returns the directives that
// they brought, and the zero Call for a payload that is refused.
func (p *Player) Hear(decode harness.Decoder, payload string) (harness.Call, []meanwhile.Directive) {
	p.Wait(time.Minute)
	call, err := decode(p.Env, []byte(payload))
	if err != nil {
		p.keepsSecret("an error", err.Error())
		return harness.Call{}, nil
	}
	return call, p.take(call.Events)
}

// take allows the engine to refuse an event, since a payload may hold any id or number.
func (p *Player) take(events []event.Event) []meanwhile.Directive {
	for _, e := range events {
		e.At = e.At.UTC()
		e.Limit(meanwhile.DetailStandard) // as the relay does
		p.keepsSecret("an event", JSON(e))
		if !e.Known() {
			p.Fatalf("an event is of the unknown kind %q", e.Kind)
		}
	}
	directives, refusals := p.apply(events)
	p.keepsSecret("a refusal", strings.Join(refusals, "\n"))
	return directives
}

// Hook returns the reply to a hook's payload, which may be absent, and whether
// any directive called for one.
func (p *Player) Hook(payload string) (reply gjson.Result, directed bool) {
	call, directives := p.Hear(p.adapter.Decode, payload)
	if call.Reply == nil {
		return reply, false
	}
	if p.follower == nil || call.Session.Root != p.Current.Root || p.Current.Transcript == "" {
		p.Current, p.follower = call.Session, p.adapter.Follow(p.Env, call.Session)
	}
	out, undelivered := call.Answer(directives)
	p.keepsSecret("a reply", string(out))
	reply = gjson.ParseBytes(out)
	if out != nil && (!json.Valid(out) || !reply.IsObject()) {
		p.Fatalf("the reply is no JSON object: %q", out)
	}
	for _, d := range directives {
		if (d.Kind == meanwhile.DirectiveRemind || d.Kind == meanwhile.DirectiveResume) && (out == nil || slices.Contains(undelivered, d)) {
			p.Fatalf("the hook asks for a %s that it cannot print, for %s", d.Kind, payload)
		}
	}
	return reply, len(directives) > 0
}

// Put writes one of the harness's files, if the path can be one, and lets the
// follower look. The path must be relative, as those in records are.
func (p *Player) Put(path, text string, appends bool) {
	mode := os.O_TRUNC
	if appends {
		mode = os.O_APPEND
	}
	if !filepath.IsLocal(path) || p.put(path, text, mode) != nil || p.follower == nil {
		return
	}
	events := p.follower.Poll(p.Env.Now, p.Engine.Snapshot(core.Filter{Tree: p.Current.Root}).Agents)
	for _, e := range events {
		if !e.Inferred {
			p.Fatalf("a follower's %s claims to have been seen", e.Kind)
		}
	}
	p.take(events)
}

// StatusLine checks the reading of a status line's payload.
func (p *Player) StatusLine(payload string) {
	switch call, err := p.adapter.StatusLine(p.Env, []byte(payload)); {
	case err != nil:
		p.keepsSecret("an error", err.Error())
	case call.Session.Root == "":
		p.Fatalf("the status line would draw every session's agents for %s", payload)
	}
}
