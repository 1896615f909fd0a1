package tui

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	noticeFor = 12 * time.Second
	// Once Until holds, the last screen stays for lingerFor, and until no key
	// has been pressed for readingFor.
	lingerFor, readingFor = time.Second, 10 * time.Second
)

// Run shows the dashboard on the terminal out until the user quits, o.Until
// holds or ctx is done. The caller handles signals, by ending ctx.
func Run(ctx context.Context, o Options, in io.Reader, out io.Writer) error {
	return run(ctx, o, tea.WithInput(in), tea.WithOutput(out))
}

func run(ctx context.Context, o Options, terminal ...tea.ProgramOption) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	// The view has settled on colour already, and detecting it again runs tmux.
	program := tea.NewProgram(newModel(watching, o, time.Now),
		append(terminal, tea.WithContext(watching), tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))...)
	wg.Go(func() {
		for snapshot, err := range o.feed().Snapshots(watching) {
			program.Send(update{snapshot, err})
		}
	})
	_, err := program.Run()
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return nil
	}
	return err
}

// model is the dashboard's state. Bubble Tea calls it from one goroutine.
type model struct {
	Options
	ctx           context.Context
	now           func() time.Time
	width, height int

	agents []meanwhile.Agent
	// heardAt is when agents came, and lost why nothing has come since.
	heardAt time.Time
	lost    error

	list list
	// The help covers the thread, which covers the list.
	thread *thread
	help   bool
	// helpOffset scrolls the help on a small screen.
	helpOffset int
	prompt     *prompt
	// unsent is a steer or a question that was refused, kept so that it need not be retyped.
	unsent *prompt
	notice notice
	// previewing says that the last key asked what stopping a call would end.
	previewing bool

	pressedAt, finishedAt time.Time
}

// notice answers the user's last command.
type notice struct {
	text  string
	style style
	at    time.Time
}

// The messages, besides update, fetched and Bubble Tea's own.
type (
	tick     struct{}
	answered struct {
		request prompt
		agent   meanwhile.Agent
		err     error
	}
)

func newModel(ctx context.Context, o Options, now func() time.Time) *model {
	return &model{Options: o, ctx: ctx, now: now, width: 80, height: 24}
}

func (m *model) Init() tea.Cmd { return nextTick() }

func nextTick() tea.Cmd { return tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			m.width, m.height = msg.Width, msg.Height
		}
	case tea.KeyPressMsg:
		m.pressedAt, m.notice, m.previewing = m.now(), notice{}, false
		return m, m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tick:
		if m.finished() {
			return m, tea.Quit
		}
		return m, nextTick()
	case update:
		return m, m.take(msg)
	case fetched:
		return m, m.extend(msg)
	case answered:
		m.tell(msg)
	case previewed:
		m.confirmCall(msg)
	case callStopped:
		m.tellCall(msg)
	case attended:
		m.notify(msg.style, msg.text)
	}
	return m, nil
}

func (m *model) finished() bool {
	now := m.now()
	return !m.finishedAt.IsZero() && now.Sub(m.finishedAt) >= lingerFor && now.Sub(m.pressedAt) >= readingFor
}

func (m *model) take(u update) tea.Cmd {
	m.lost = u.err
	if u.err != nil {
		return nil
	}
	m.agents, m.heardAt = u.snapshot.Agents, m.now()
	m.arrange()
	if m.finishedAt.IsZero() && m.Until != nil && m.Until(u.snapshot) {
		m.finishedAt = m.heardAt
	}
	if m.thread != nil {
		m.thread.outdated = true
	}
	return m.fetch()
}

func (m *model) arrange() { m.list.arrange(m.agents, m.heardAt) }

func (m *model) listed(agent meanwhile.Agent) bool {
	return slices.ContainsFunc(m.agents, func(a meanwhile.Agent) bool { return a.ID == agent.ID })
}

func (m *model) notify(st style, text string) { m.notice = notice{text, st, m.now()} }

// send names the agent exactly: as a prefix or a name, a forgotten agent's id could reach another.
func (m *model) send(request prompt) tea.Cmd {
	if !m.listed(request.agent) {
		m.tell(answered{request: request, err: errors.New("it is no longer listed")})
		return nil
	}
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, answerTimeout)
		defer cancel()
		agent, err := m.Source.Command(ctx, wire.Exactly(request.agent.ID), request.kind, request.text())
		return answered{request, agent, err}
	}
}

func (m *model) tell(a answered) {
	p, kind := m.pen(), a.request.kind
	if a.err == nil {
		m.notice = notice{p.Requested(a.agent, kind), unstyled, m.now()}
		return
	}
	text := "Cannot " + string(kind) + " " + p.Title(a.request.agent) + ": " + outage(a.err) + "."
	if errors.Is(a.err, context.DeadlineExceeded) {
		text = "No answer to the " + string(kind) + ". If it arrived, it will show as requested."
	}
	m.notice = notice{text, red, m.now()}
	if a.request.text() != "" {
		m.unsent = &a.request
	}
}

// pen stops the timers while the data is stale: what has happened since is unknown.
func (m *model) pen() pen {
	p := pen{m.Options.View}.within(m.width)
	p.Now = m.now()
	if m.lost != nil && !m.heardAt.IsZero() {
		p.Now = m.heardAt
	}
	return p
}
