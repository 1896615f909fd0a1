package codex

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// hooksFile is all that an install edits. Codex rewrites config.toml itself,
// and the trust that it records there is the user's to give.
const hooksFile = "hooks.json"

// Setup returns how Codex is attached for good.
func Setup() harness.Setup {
	return harness.Setup{
		Name: name, Title: "Codex", Oldest: "0.177.3",
		Limits:         []string{"an agent cannot be stopped from outside", "an approval shows as waiting for you until its call returns"},
		ProjectConsent: "Codex loads .codex/hooks.json only in a folder that you trust. That file now names a path on this machine, so keep the change out of commits.",
		ReviewsHooks:   true,
		Places:         places, Check: check,
	}
}

func places(env harness.Env, project bool) []harness.Place {
	place := harness.Place{Root: configDir(env), Receipt: "meanwhile/.install.json"}
	if project {
		place.Root, place.Files = filepath.Join(env.Dir, ".codex"), []harness.File{harness.Uncommitted("meanwhile")}
	}
	in := installer{line: installedLine(env.Executable), names: func(command string) bool { return place.NamesProgram(env, command) }}
	place.Settings = []harness.Setting{{Path: hooksFile, Key: "hooks", Attach: in.attach, Detach: in.detach}}
	return []harness.Place{place}
}

// installer edits the hooks of one file.
type installer struct {
	line string
	// names reports whether a command names meanwhile's program.
	names func(command string) bool
}

// attach moves no hook, and puts a new one last: Codex knows a reviewed hook by
// its place in the list.
func (in installer) attach(value json.RawMessage) (json.RawMessage, error) {
	var events map[string]json.RawMessage
	if value != nil && json.Unmarshal(value, &events) != nil {
		return nil, errors.New(`"hooks" is not an object; correct or remove it`)
	}
	if events == nil {
		events = map[string]json.RawMessage{}
	}
	placed := map[string]bool{}
	in.replace(events, func(hook string) json.RawMessage {
		if placed[hook] || !slices.Contains(hookNames(), hook) {
			return nil
		}
		placed[hook] = true
		return harness.Encode(handlerFor(in.line, hook), "")
	})
	for _, hook := range hookNames() {
		var groups []json.RawMessage
		if events[hook] != nil && json.Unmarshal(events[hook], &groups) != nil {
			return nil, fmt.Errorf("hooks.%s is not a list; correct or remove it", hook)
		}
		if !placed[hook] {
			ours := harness.Encode(object{"hooks": []handler{handlerFor(in.line, hook)}}, "")
			events[hook] = harness.Encode(append(groups, ours), "")
		}
	}
	return harness.Encode(events, ""), nil
}

func (in installer) detach(value json.RawMessage) (users json.RawMessage, attached bool) {
	var events map[string]json.RawMessage
	_ = json.Unmarshal(value, &events) // what is not an object holds nothing of ours
	in.replace(events, func(string) json.RawMessage {
		attached = true
		return nil
	})
	switch {
	case !attached:
		return value, false
	case len(events) == 0:
		return nil, true
	}
	return harness.Encode(events, ""), true
}

// replace puts what with returns in the place of each handler of ours. For nil
// the handler goes, and so do a group and an event that hold nothing else.
func (in installer) replace(events map[string]json.RawMessage, with func(hook string) json.RawMessage) {
	for hook := range events {
		rewriteList(events, hook, func(group json.RawMessage) json.RawMessage {
			var fields map[string]json.RawMessage
			_ = json.Unmarshal(group, &fields)
			changed := rewriteList(fields, "hooks", func(raw json.RawMessage) json.RawMessage {
				var h handler
				_ = json.Unmarshal(raw, &h)
				if h.ours() && in.names(h.Command) {
					return with(hook)
				}
				return raw
			})
			switch {
			case !changed:
				return group
			case fields["hooks"] == nil:
				return nil
			}
			return harness.Encode(fields, "")
		})
	}
}

// rewriteList passes each item of the list under a key through rewrite, which
// drops it with nil, and reports whether any changed. An emptied list goes too.
func rewriteList(parent map[string]json.RawMessage, key string, rewrite func(json.RawMessage) json.RawMessage) (changed bool) {
	var list, kept []json.RawMessage
	_ = json.Unmarshal(parent[key], &list) // what is not a list is left as it is
	for _, old := range list {
		item := rewrite(old)
		changed = changed || !bytes.Equal(item, old)
		if item != nil {
			kept = append(kept, item)
		}
	}
	if changed && len(kept) == 0 {
		delete(parent, key)
	} else if changed {
		parent[key] = harness.Encode(kept, "")
	}
	return changed
}
