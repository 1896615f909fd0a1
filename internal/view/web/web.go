// Package web serves the dashboard as a page. All that is said about an agent
// is written in Go; the page's scripts only lay it out, always as text.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"net"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/view/stopcall"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// requestTimeout bounds one wait for the source, and one for a browser.
const requestTimeout = 10 * time.Second

//go:embed assets
var assets embed.FS

// Source is where the page's agents come from; [wire.Client] is one. Ids must
// be unique across hosts, and StatusFile set only for a file of this machine.
// The page shows an error's text, and does without a thread that it cannot get.
type Source interface {
	wire.Source
	ThreadPart(ctx context.Context, agent string, r history.Range) (history.Thread, error)
	Command(ctx context.Context, agent string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error)
}

// Options say what a Server shows.
type Options struct {
	Source Source
	// Wake, if set, is called when a page connects, and not when its source
	// goes away: an open tab must not undo `meanwhile daemon stop`.
	Wake func(context.Context) error
	// Jump, if set, is offered for the sessions of Source.
	Jump Jump
	// Language is as for [view.View].
	Language string
	// Environ holds values to scrub from status files, which agents may write by hand.
	Environ []string
}

// Server is the page at one address. It keeps nothing about agents.
type Server struct {
	Options
	listener net.Listener
	// name is the host as the user gave it.
	name string
	// token lasts for one run. An open tab goes on offering it to the port,
	// which by then may be another user's.
	token string
}

// Listen takes the address. Call [Server.Serve] next, which releases it.
func Listen(addr string, o Options) (*Server, error) {
	name, _, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &Server{Options: o, listener: listener, name: name, token: rand.Text()}, nil
}

// URL opens the page, token included.
func (s *Server) URL() string {
	addr := *s.listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + addr.String() + "/?token=" + s.token
}

// Exposed reports whether other machines may reach the server.
func (s *Server) Exposed() bool { return !s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Serve answers until ctx is done.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           s.handler(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: requestTimeout,
		IdleTimeout:       time.Minute,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// handler puts all but the page itself under the token, so that relative
// imports carry it. A cookie would be sent to every other port of the host.
func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.getPage)
	mux.HandleFunc("GET /{token}/events", s.getEvents)
	mux.HandleFunc("GET /{token}/thread", s.getThread)
	mux.HandleFunc("POST /{token}/commands", s.postCommand)
	if stopper, ok := s.Source.(stopcall.Source); ok {
		calls := callRoutes{s, stopper}
		mux.HandleFunc("GET /{token}/call", calls.getCall)
		mux.HandleFunc("DELETE /{token}/call", calls.deleteCall)
	}
	if sessions, ok := s.Source.(Sessions); ok {
		routes := sessionRoutes{s, sessions}
		mux.HandleFunc("POST /{token}/dismiss", routes.postDismiss)
		mux.HandleFunc("GET /{token}/recap", routes.getRecap)
	}
	if s.Jump != nil {
		mux.HandleFunc("POST /{token}/jump", s.postJump)
	}
	mux.HandleFunc("GET /{token}/{asset}", getAsset)
	return s.guard(mux)
}

func (s *Server) getPage(w http.ResponseWriter, _ *http.Request) {
	page, _ := assets.ReadFile("assets/index.html") // it is embedded
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = strings.NewReplacer("{token}", s.token).WriteString(w, string(page))
}

// getAsset names the types itself: the system's table may be wrong, and a
// browser refuses a module that is served as anything else.
func getAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("asset")
	kind := map[string]string{
		".js":  "text/javascript; charset=utf-8",
		".css": "text/css; charset=utf-8",
		".svg": "image/svg+xml",
	}[path.Ext(name)]
	data, err := assets.ReadFile("assets/" + name)
	if err != nil || kind == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write(data)
}

func (s *Server) view() view.View { return view.View{Language: s.Language, Now: time.Now()} }
