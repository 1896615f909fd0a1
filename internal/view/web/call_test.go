package web

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// local is a source that can stop calls.
type local struct {
	*source
	call    wire.CallPreview
	stopped []wire.CallPreview
}

func (l *local) CallToStop(context.Context, string) (wire.CallPreview, error) { return l.call, nil }

func (l *local) StopCall(_ context.Context, _ string, p wire.CallPreview) error {
	l.stopped = append(l.stopped, p)
	return nil
}

func TestThePageStopsOnlyTheCallThatItShowed(t *testing.T) {
	f := newFixture(t, []meanwhile.Agent{{ID: "kid", Activity: &meanwhile.Activity{Phase: meanwhile.PhaseTool}}})
	if status, _ := f.text("GET", "/TOKEN/call?agent=kid", ""); status != http.StatusNotFound {
		t.Errorf("a source that cannot stop calls answered %d", status)
	}
	if f.stream()(func(frame) bool { return true }).Changed[0].Call {
		t.Error("a source that cannot stop calls offers to")
	}

	l := &local{source: f.source, call: wire.CallPreview{Agent: "kid", Call: "7", About: "curl", Processes: []wire.CallProcess{{PID: 42, Name: "curl"}}}}
	request := func(method, query, body string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		server := &Server{Options: Options{Source: l}, token: "t"}
		server.handler().ServeHTTP(w, httptest.NewRequest(method, "http://localhost/t/call"+query, strings.NewReader(body)))
		return w
	}
	if w := request("GET", "?agent=ki", ""); w.Code != http.StatusConflict {
		t.Errorf("the prefix of an id got %d", w.Code)
	}
	var p preview
	f.must(json.Unmarshal(request("GET", "?agent=kid", "").Body.Bytes(), &p))
	if request("DELETE", "", "{}").Code != http.StatusBadRequest || !strings.Contains(p.Text, "1 process: curl (42)") || len(l.stopped) > 0 {
		t.Fatalf("preview %q, stopped %v", p.Text, l.stopped)
	}
	request("DELETE", "", p.Call)
	if diff := cmp.Diff([]wire.CallPreview{l.call}, l.stopped); diff != "" {
		t.Error(diff)
	}
}
