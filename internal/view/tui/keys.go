package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/view/stopcall"
)

// far is a distance that takes a cursor or a scroll to its end.
const far = 1 << 29

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	switch {
	case name == "ctrl+c":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case m.prompt != nil:
		return m.answer(key)
	case name == "q":
		return tea.Quit
	case m.scroll(name):
		return m.fetch()
	case m.help:
		m.help = false
		return nil
	}
	switch name {
	case "?":
		m.help, m.helpOffset = true, 0
	case "esc", "left", "h":
		if m.thread == nil && name == "esc" {
			m.setFilter("")
		}
		m.thread = nil
	case "/":
		m.thread, m.prompt = nil, &prompt{before: m.list.filter}
	case "e":
		if m.thread == nil {
			m.list.allEnded = !m.list.allEnded
			m.arrange()
		}
	case "enter", "right", "l", "a", "A", "s", "x", "c", "J", "d":
		return m.act(name)
	}
	return nil
}

// scroll reports whether the key is one that moves.
func (m *model) scroll(key string) bool {
	page := max(m.height/2, 1)
	if m.thread == nil && !m.help {
		page = max(m.height/4, 1) // in agents, which take two lines or more
	}
	by, ok := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "space": page,
		"home": -far, "g": -far, "end": far, "G": far,
	}[key]
	switch {
	case !ok:
	case m.help:
		m.helpOffset = max(m.helpOffset+by, 0)
	case m.thread != nil:
		m.thread.scroll(by)
	default:
		m.list.move(by)
	}
	return ok
}

// target is the open thread's agent, or else the selected one.
func (m *model) target() (meanwhile.Agent, bool) {
	if m.thread != nil {
		return m.thread.agent, true
	}
	return m.list.selected()
}

// compose opens the prompt for a steer or a question, with the text of one that was refused.
func (m *model) compose(kind meanwhile.CommandKind, agent meanwhile.Agent) {
	m.prompt = &prompt{kind: kind, agent: agent}
	if m.unsent != nil && m.unsent.kind == kind && m.unsent.agent.ID == agent.ID {
		m.prompt, m.unsent = m.unsent, nil
	}
}

// act handles the keys that need an agent.
func (m *model) act(key string) tea.Cmd {
	agent, ok := m.target()
	if !ok {
		return nil
	}
	m.list.chosen = agent.ID
	switch key {
	case "J":
		return m.jump(agent)
	case "d":
		if m.thread == nil && view.YourTurn(agent) {
			m.list.chosen = "" // the next one moves up under the cursor
		}
		return m.dismiss(agent)
	case "a":
		return m.send(prompt{kind: meanwhile.CommandAsk, agent: agent})
	case "A":
		if !agent.Asides {
			m.notice = notice{m.pen().Title(agent) + " takes no questions: it cannot be asked on the side.", red, m.now()}
			return nil
		}
		m.compose(meanwhile.CommandAsk, agent)
	case "s":
		m.compose(meanwhile.CommandSteer, agent)
	case "x":
		m.prompt = &prompt{kind: meanwhile.CommandStop, agent: agent}
	case "c":
		return m.previewCall(agent)
	default:
		if m.thread == nil {
			m.thread = &thread{agent: agent, outdated: true, window: window{following: true}}
			return m.fetch()
		}
	}
	return nil
}

// answer gives a key to the open prompt.
func (m *model) answer(key tea.KeyPressMsg) tea.Cmd {
	q, name := m.prompt, key.String()
	switch {
	case q.kind == meanwhile.CommandStop:
		// Not Enter, which is too easily pressed from habit.
		m.prompt = nil
		switch {
		case !strings.EqualFold(key.Text, "y"):
		case q.call != nil:
			return m.stopCall(*q)
		default:
			return m.send(*q)
		}
	case name == "esc":
		m.prompt = nil
		if q.kind == "" {
			m.setFilter("")
		}
	case name == "enter":
		m.prompt = nil
		if q.kind != "" && strings.TrimSpace(q.text()) != "" {
			return m.send(*q)
		}
	default:
		q.edit(key)
		if q.kind == "" {
			m.setFilter(q.text())
		}
	}
	return nil
}

// paste is only ever text: it presses no key and confirms no stop.
func (m *model) paste(text string) {
	if q := m.prompt; q != nil && q.kind != meanwhile.CommandStop {
		q.insert(text)
		if q.kind == "" {
			m.setFilter(q.text())
		}
	}
}

func (m *model) setFilter(text string) {
	m.list.filter = strings.TrimSpace(text)
	m.arrange()
}

// hints is the keys that work now. The last ones are the first to give way.
func (m *model) hints() [][2]string {
	switch q := m.prompt; {
	case q != nil && q.kind == meanwhile.CommandStop:
		return [][2]string{{"y", "stop it"}, {"any other key", "cancel"}}
	case q != nil && q.kind != "":
		return [][2]string{{"enter", "send"}, {"esc", "cancel"}}
	case q != nil:
		return [][2]string{{"enter", "keep"}, {"esc", "clear"}}
	case m.help:
		return [][2]string{{"esc", "back"}, {"q", "quit"}}
	}
	hints := [][2]string{{"?", "help"}, {"enter", "thread"}, {"/", "filter"}, {"a", "ask"}}
	if m.thread != nil {
		hints = [][2]string{{"?", "help"}, {"esc", "back"}, {"a", "ask"}}
	}
	agent, _ := m.target()
	if _, ok := m.Source.(dismisser); ok && view.YourTurn(agent) {
		hints = slices.Insert(hints, 1, [2]string{"d", "dismiss"})
	}
	if m.Jump != nil && (agent.Terminal != nil || agent.Parent != "") {
		hints = slices.Insert(hints, 1, [2]string{"J", "jump"})
	}
	if agent.Asides {
		hints = append(hints, [2]string{"A", "question"})
	}
	hints = append(hints, [][2]string{{"s", "steer"}, {"x", "stop"}}...)
	if _, ok := m.Source.(stopcall.Source); ok && stopcall.Offered(agent) {
		hints = append(hints, [2]string{"c", "stop call"})
	}
	return append(hints, [2]string{"q", "quit"})
}

const helpText = `Keys
  ↑ ↓  j k   move or scroll; also PgUp, PgDn, Home, End
  enter      open the agent's thread: check-ins, calls, phases, signals
  J  d       jump to its session's terminal; dismiss a turn that is over
  esc        go back, or clear the filter
  /          filter by name, task, branch, project, host, state, tool or check-in
  e          show or hide agents that ended over 10 minutes ago
  a          ask the agent for a check-in, due or not
  A          put a question to it on the side: one request, on your account
  s          steer: send it a message from you, without waking its parent
  x          stop it, after you confirm
  c          stop its call only, after you see what would end; not in a fleet
  q          quit; the agents go on

Marks
  !  needs you   ✓  your turn   ◆  has a signal   ●  running   ○  idle
  -  done or cancelled          ×  failed or lost
  ?  unknown: its long call cannot be seen, or its host is silent
  │  the agent's own words; all else is what meanwhile observed

Commands
  A command waits until the agent's running tools have ended. "Delivered"
  means that its harness has it, not that the agent has read it or stopped.`
