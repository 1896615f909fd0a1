package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view/stopcall"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// The messages of stopping a call.
type (
	previewed struct {
		agent meanwhile.Agent
		call  wire.CallPreview
		err   error
	}
	callStopped previewed
)

// previewCall asks what stopping agent's call would end.
func (m *model) previewCall(agent meanwhile.Agent) tea.Cmd {
	stopper, ok := m.Source.(stopcall.Source)
	switch {
	case !ok:
		m.refuseCall(errors.New("that can be done only on its own machine"))
		return nil
	case !m.listed(agent):
		m.refuseCall(errors.New("its agent is no longer listed"))
		return nil
	}
	m.previewing = true
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, answerTimeout)
		defer cancel()
		call, err := stopper.CallToStop(ctx, wire.Exactly(agent.ID))
		return previewed{agent, call, err}
	}
}

// confirmCall opens no prompt once the user has gone on to other keys, one of which could be a y.
func (m *model) confirmCall(p previewed) {
	switch {
	case !m.previewing:
	case p.err != nil:
		m.refuseCall(p.err)
	default:
		m.prompt = &prompt{kind: meanwhile.CommandStop, agent: p.agent, call: &p.call}
	}
}

func (m *model) stopCall(q prompt) tea.Cmd {
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, stopTimeout)
		defer cancel()
		return callStopped{q.agent, *q.call, m.Source.(stopcall.Source).StopCall(ctx, q.agent.ID, *q.call)}
	}
}

func (m *model) tellCall(c callStopped) {
	if c.err != nil {
		m.refuseCall(c.err)
		return
	}
	m.notice = notice{stopcall.Done(c.call), unstyled, m.now()}
}

func (m *model) refuseCall(err error) {
	m.notice = notice{"Cannot stop the call: " + outage(err) + ".", red, m.now()}
}
