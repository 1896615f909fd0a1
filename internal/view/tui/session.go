package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// dismisser is a Source of this machine's agents.
type dismisser interface {
	Dismiss(ctx context.Context, ref string) (meanwhile.Agent, error)
}

// attended is the outcome of a jump or a dismissal.
type attended struct {
	text  string
	style style
}

// jump goes to the terminal of agent's session.
func (m *model) jump(agent meanwhile.Agent) tea.Cmd {
	p := m.pen()
	if m.Jump == nil {
		m.notice = notice{"Cannot jump: these agents have no terminal on this machine.", red, m.now()}
		return nil
	}
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, answerTimeout)
		defer cancel()
		session, hint, err := m.Jump(ctx, wire.Exactly(agent.ID))
		if err != nil {
			return attended{"Cannot jump to " + p.Title(agent) + ": " + outage(err) + ".", red}
		}
		return attended{text: strings.TrimSpace("Jumped to " + p.Title(session) + ". " + hint)}
	}
}

func (m *model) dismiss(agent meanwhile.Agent) tea.Cmd {
	title := m.pen().Title(agent)
	source, ok := m.Source.(dismisser)
	switch {
	case !ok:
		m.notice = notice{"Cannot dismiss " + title + ": that can be done only on its own machine.", red, m.now()}
		return nil
	case !view.YourTurn(agent):
		m.notice = notice{"Cannot dismiss " + title + ": it is no session whose turn is over.", red, m.now()}
		return nil
	}
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, answerTimeout)
		defer cancel()
		if _, err := source.Dismiss(ctx, wire.Exactly(agent.ID)); err != nil {
			return attended{"Cannot dismiss " + title + ": " + outage(err) + ".", red}
		}
		return attended{text: "Dismissed " + title + "."}
	}
}
