//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/setup/doctor"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// manage gives each of the world's commands an /etc of its own, with this file in it.
func (w *world) manage(file, content string) {
	etc := filepath.Join(w.home, "etc")
	w.write(filepath.Join(etc, "passwd"), "root:x:0:0::"+w.home+":/bin/sh\n")
	w.write(filepath.Join(etc, file), content)
	w.enter = []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount --bind "$0" /etc && exec "$@"`, etc}
}

func (w *world) wantFinding(code, text string, ok bool) {
	w.t.Helper()
	r := w.doctor()
	if r.OK != ok || !slices.ContainsFunc(r.Findings, func(f doctor.Finding) bool { return f.Code == code && strings.Contains(f.Message, text) }) {
		w.t.Errorf("want %s with %q, and ok to be %t; doctor says %t, %+v", code, text, ok, r.OK, r.Findings)
	}
}

func TestManagedSettingsAreNamedAndTheHarnessRuns(t *testing.T) {
	t.Parallel()
	const claudeFile = "claude-code/managed-settings.json"
	for _, c := range []struct {
		h                        *harness
		key, file, content, code string
		runs, installs           bool
	}{
		{claude, "disableSideloadFlags", "claude-code/managed-settings.d/a.json", `{"disableSideloadFlags":true}`, "run-forbidden", false, true},
		{claude, "strictKnownMarketplaces", claudeFile, `{"strictKnownMarketplaces":[]}`, "install-forbidden", true, false},
		{claude, "allowManagedHooksOnly", claudeFile, `{"allowManagedHooksOnly":true}`, "hooks-forbidden", false, false},
		{codex, "allow_managed_hooks_only", "codex/requirements.toml", "allow_managed_hooks_only = true", "hooks-forbidden", false, false},
		{codex, "features.hooks", "codex/managed_config.toml", "features.hooks = false", "hooks-forbidden", false, false},
	} {
		t.Run(c.key, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, c.h, scripted.Script{"main": {}})
			w.manage(c.file, c.content)
			p := w.start()
			p.finish()
			equal(t, "whether run attached", !w.doctor().Harnesses[0].LastEvent.IsZero(), c.runs)
			equal(t, "whether run named the setting", strings.Contains(p.stderr.String(), c.key), !c.runs)

			w.meanwhile("install", c.h.name)
			before := w.doctor().Harnesses[0].LastEvent
			w.startPlain().finish()
			equal(t, "whether the install attached", w.doctor().Harnesses[0].LastEvent.After(before), c.installs)
			w.wantFinding(c.code, c.key, c.installs)
		})
	}
}

func TestGeminiInGitHubActionsGetsTheVariablesThatDoctorNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gemini, scripted.Script{"main": {}})
	w.env = append(w.env, "GITHUB_SHA=0123", "MEANWHILE_CHECKINS=off", "MEANWHILE_SCOPE=all")
	w.meanwhile("install", "gemini")
	w.meanwhile("status")
	w.wantFinding("variables-stripped", "MEANWHILE_CHECKINS, MEANWHILE_CHECKIN_AFTER", false)

	allowed := []string{"MEANWHILE_CHECKINS", "MEANWHILE_CHECKIN_AFTER", "MEANWHILE_SCOPE"}
	w.write(".gemini/settings.json", object{"security": object{"environmentVariableRedaction": object{"allowed": allowed}}})
	w.startPlain().finish()
	w.waitEqual("check-ins", func() any { return w.agent("main").Checkin.State }, meanwhile.CheckinOff)
	equal(t, "whether doctor is content", w.doctor().OK, true)
}

func TestClaudeModUnderManagedSettings(t *testing.T) {
	t.Parallel()
	const file = "claude-code/managed-settings.json"
	t.Run("any", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, claude, scripted.Script{"main": claude.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{claude.echo("one"), claude.blocked("long")}}})
		w.manage(file, `{"cleanupPeriodDays":30}`)
		p := w.start()
		w.meanwhile("ask", w.waitInCall("kid", "long"))
		w.waitAnswers("kid", 1)
		w.release("long")
		p.finish()
		p.wantNoComplaint()
		w.wantUntouched("main", "kid")
		equal(t, "asides and calls", []int{len(w.asides("kid")), len(w.reasons("kid", history.Tool))}, []int{1, 2})
	})
	t.Run("allowManagedModsOnly", func(t *testing.T) {
		t.Parallel()
		wantSupervisedWithoutMod(t, true, func(w *world) *screen {
			w.manage(file, `{"pluginConfigs":{"cc-plugin-sec-default@builtin":{"options":{"allowManagedModsOnly":true}}}}`)
			return w.open()
		}).wantFinding("mod-forbidden", "allowManagedModsOnly", true)
	})
}
