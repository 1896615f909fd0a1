package codex

import (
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
		Places:         places, Check: check,
	}
}

func places(env harness.Env, project bool) []harness.Place {
	place := harness.Place{Root: configDir(env), Receipt: "meanwhile/.install.json"}
	if project {
		place.Root, place.Files = filepath.Join(env.Dir, ".codex"), []harness.File{harness.Uncommitted("meanwhile")}
	}
	place.Settings = []harness.Setting{{
		Path: hooksFile, Key: "hooks", Detach: detachHooks,
		Attach: func(users json.RawMessage) (json.RawMessage, error) { return attachHooks(users, env.Executable) },
	}}
	return []harness.Place{place}
}

// attachHooks puts ours last: Codex knows a reviewed hook by its place in the list.
func attachHooks(users json.RawMessage, executable string) (json.RawMessage, error) {
	var events map[string]json.RawMessage
	if users != nil && json.Unmarshal(users, &events) != nil {
		return nil, errors.New(`"hooks" is not an object; correct or remove it`)
	}
	if events == nil {
		events = map[string]json.RawMessage{}
	}
	for _, hook := range hookNames() {
		var groups []json.RawMessage
		if events[hook] != nil && json.Unmarshal(events[hook], &groups) != nil {
			return nil, fmt.Errorf("hooks.%s is not a list; correct or remove it", hook)
		}
		ours := encode(object{"hooks": []handler{handlerFor(executable, hook)}})
		events[hook] = json.RawMessage(encode(append(groups, json.RawMessage(ours))))
	}
	return json.RawMessage(encode(events)), nil
}

func detachHooks(value json.RawMessage) (users json.RawMessage, attached bool) {
	var events map[string]json.RawMessage
	_ = json.Unmarshal(value, &events) // what is not an object holds nothing of ours
	for hook, list := range events {
		var groups, kept []json.RawMessage
		_ = json.Unmarshal(list, &groups)
		found := false
		for _, group := range groups {
			rest, held := withoutOurs(group)
			found = found || held
			if rest != nil {
				kept = append(kept, rest)
			}
		}
		attached = attached || found
		if found && len(kept) == 0 {
			delete(events, hook)
		} else if found {
			events[hook] = json.RawMessage(encode(kept))
		}
	}
	switch {
	case !attached:
		return value, false
	case len(events) == 0:
		return nil, true
	}
	return json.RawMessage(encode(events)), true
}

// withoutOurs keeps any handler that the user has added to meanwhile's group.
func withoutOurs(group json.RawMessage) (rest json.RawMessage, held bool) {
	var fields map[string]json.RawMessage
	var all []json.RawMessage
	_ = json.Unmarshal(group, &fields)
	_ = json.Unmarshal(fields["hooks"], &all)
	others := slices.DeleteFunc(slices.Clone(all), func(raw json.RawMessage) bool {
		var h handler
		_ = json.Unmarshal(raw, &h)
		return h.ours()
	})
	switch {
	case len(others) == len(all):
		return group, false
	case len(others) == 0:
		return nil, true
	}
	fields["hooks"] = json.RawMessage(encode(others))
	return json.RawMessage(encode(fields)), true
}
