package scripted

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

// The Agent of requests that a harness makes for itself. A script may have parts for them.
const (
	Summary = "(summary)" // for compaction
	Title   = "(title)"   // for a title or a label
)

// AsideOf is the Agent of an agent's asides. Without a part, one is answered
// with Checkin, or with its Result if it holds a question of the user's.
func AsideOf(agent string) string { return "aside-of-" + agent }

// Request is one model request, in terms that every API shares.
type Request struct {
	Agent string
	// Model is set by the APIs whose scenarios ask for it.
	Model  string
	System string
	// Tools holds each tool's name, and ToolsJSON their definitions.
	Tools     []string
	ToolsJSON string
	// Blocks is the conversation: each content block with its role, less the
	// cache marks that move from request to request.
	Blocks []string
	// Texts is the text of the blocks that did not come from the model.
	Texts []string
}

// Count returns how often the text occurs in what the model was told.
func (r Request) Count(text string) int { return strings.Count(strings.Join(r.Texts, "\n"), text) }

// Reminders counts meanwhile's reminders in the request.
func (r Request) Reminders() int { return r.Count(checkin.ReminderPrefix) }

// Extends reports whether r begins with all of earlier, as a prompt cache needs.
func (r Request) Extends(earlier Request) bool {
	return r.System == earlier.System && r.ToolsJSON == earlier.ToolsJSON &&
		len(r.Blocks) >= len(earlier.Blocks) && slices.Equal(r.Blocks[:len(earlier.Blocks)], earlier.Blocks)
}

// Server plays a script on a loopback port.
type Server struct {
	URL string

	http   *httptest.Server
	tag    *regexp.Regexp
	script Script

	mu       sync.Mutex
	requests []Request
	step     map[string]int // each agent's next
	reminded map[string]int // reminders that each agent has answered
}

// Start returns a running server.
func Start(script Script) *Server {
	s := &Server{tag: regexp.MustCompile(`\[\[(\w+)\]\]`), script: script, step: map[string]int{}, reminded: map[string]int{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.messages)
	mux.HandleFunc("POST /v1/responses", s.responses)
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	mux.HandleFunc("POST /v1beta/models/{call}", s.generateContent)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server, giving up any replies that are held.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns the requests of the named agents so far, or of all.
func (s *Server) Requests(agents ...string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool {
		return len(agents) > 0 && !slices.Contains(agents, r.Agent)
	})
}

// next logs a request and returns its reply, and its number.
func (s *Server) next(r Request) (Step, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tag := s.ownTag(r)
	switch {
	case tag != nil && r.Agent == Summary: // the API has said so
	case tag != nil && (r.Count("Respond with TEXT ONLY") > 0 || strings.Contains(r.System, "context summarization a")):
		r.Agent = Summary
	case tag == nil || len(r.Tools) == 0:
		r.Agent = Title
	case r.Count(checkin.AsidePrefix) > 0:
		r.Agent = AsideOf(tag[1])
	default:
		r.Agent = tag[1]
	}
	s.requests = append(s.requests, r)

	part, i := s.script[r.Agent], s.step[r.Agent]
	for i < len(part.Steps) && part.Steps[i].met(r) {
		i++
		s.step[r.Agent] = i
	}
	step := Step{Text: Result(r.Agent)}
	if r.Count(checkin.AsidePrefix) > 0 && r.Count("The user asks:") == 0 {
		step.Text = lines(Checkin())
	}
	if i < len(part.Steps) {
		step = part.Steps[i]
	}
	if r.Agent == Title && tag != nil {
		step.Text = cmp.Or(s.script[tag[1]].Title, step.Text)
	}
	if r.Agent == Summary {
		step.Text = tag[0] + " so far" // a summary must keep the tag
	}
	advance := step.Until == nil
	if n := r.Reminders(); n > s.reminded[r.Agent] && part.Persona != nil && step.Status == 0 {
		s.reminded[r.Agent] = n
		reply := part.Persona(cue(r, step))
		advance = len(step.Calls) > 0 && len(reply.Calls) > 0
		step = reply.After(step.Gate)
	}
	if advance {
		s.step[r.Agent]++
	}
	return step, len(s.requests)
}

// ownTag looks in the opening turn. A harness may quote the user's prompt to
// a child there, so any other tag beats the main agent's.
func (s *Server) ownTag(r Request) (tag []string) {
	for _, block := range r.Blocks {
		if strings.HasPrefix(block, "assistant: ") {
			break
		}
		for _, found := range s.tag.FindAllStringSubmatch(block, -1) {
			if tag == nil || tag[1] == "main" {
				tag = found
			}
		}
	}
	return tag
}

func cue(r Request, next Step) Cue {
	c := Cue{Next: next}
	for _, text := range r.Texts {
		if i := strings.LastIndex(text, checkin.ReminderPrefix); i >= 0 {
			c.Reminder, _, _ = strings.Cut(text[i:], "\n\n") // the harness may add text of its own
		}
	}
	for _, tool := range r.Tools {
		if strings.Contains(tool, "meanwhile") && strings.HasSuffix(tool, "report") {
			c.ReportTool = tool
		}
	}
	return c
}
