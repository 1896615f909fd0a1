package tui

import (
	"context"
	"errors"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/meanwhile/meanwhile/internal/wire"
)

// local is a fake that can stop calls.
type local struct{ *fake }

func (l local) CallToStop(_ context.Context, ref string) (wire.CallPreview, error) {
	agent, _ := wire.Exact(ref)
	return wire.CallPreview{
		Agent: agent, Label: "Publish", Call: "7", About: "Upload it (curl)", Since: ago(390),
		Processes: []wire.CallProcess{{PID: 41, Name: "bash"}, {PID: 42, Name: "cu\x1b[2Jrl"}},
	}, l.refusal
}

func (l local) StopCall(_ context.Context, agent string, p wire.CallPreview) error {
	l.commands = append(l.commands, "stop call "+p.Call+" of "+agent)
	return nil
}

func TestACallIsStoppedOnlyAfterItsPreview(t *testing.T) {
	d := newDesk(80, 24, team()).keys("/deploy", "enter")
	if strings.Contains(d.screen(), "stop call") {
		t.Error("a source that cannot stop calls offers to")
	}
	wantText(t, d.keys("c").screen(), "only on its own machine")

	d.Source = local{d.source}
	wantText(t, d.screen(), "c stop call")
	wantText(t, d.keys("c").screen(), "Upload it (curl) · 6m30s", "bash (41)", "curl (42)", "Stop this call? (y/n)")
	d.keys("enter")

	_, late := d.Update(tea.KeyPressMsg{Code: 'c', Text: "c"})
	d.keys("j").do(late()).keys("y")
	if len(d.source.commands) > 0 {
		t.Fatalf("sent unconfirmed: %q", d.source.commands)
	}

	wantText(t, d.keys("cy").screen(), "Stopped the call")
	wantText(t, strings.Join(d.source.commands, "\n"), "stop call 7 of deploy")
	d.source.refusal = errors.New("its processes are not known")
	wantText(t, d.keys("c").screen(), "Cannot stop the call: its processes are not known.")
}
