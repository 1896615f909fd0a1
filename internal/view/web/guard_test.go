package web

import (
	"net/http"
	"strings"
	"testing"
)

func TestEveryRouteIsGuarded(t *testing.T) {
	f := newFixture(t, kid())
	routes := map[string]string{
		"/?token=TOKEN": "GET", "/TOKEN/events": "GET", "/TOKEN/thread?agent=kid": "GET", "/TOKEN/commands": "POST",
	}
	files, err := assets.ReadDir("assets")
	f.must(err)
	for _, file := range files {
		if file.Name() != "index.html" {
			routes["/TOKEN/"+file.Name()] = "GET"
		}
	}
	port := f.origin[strings.LastIndex(f.origin, ":"):]
	for target, method := range routes {
		want := func(status int, target string, headers ...string) {
			t.Helper()
			resp := f.open(method, target, `{"agent":"kid","kind":"stop"}`, headers...)
			defer resp.Body.Close()
			if resp.StatusCode != status || resp.Header.Get("Content-Security-Policy") != policy || resp.Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s %s with %q: got %s %v, want %d", method, target, headers, resp.Status, resp.Header, status)
			}
		}
		want(http.StatusOK, target)
		want(http.StatusOK, target, "Origin", f.origin)
		want(http.StatusOK, target, "Host", "localhost:9000", "Origin", "http://localhost:9000") // through a tunnel

		want(http.StatusForbidden, strings.NewReplacer("/TOKEN", "", "?token=TOKEN", "").Replace(target))
		for _, token := range []string{"", "WRONG", "TOKENX", f.server.token[1:]} {
			want(http.StatusForbidden, strings.Replace(target, "TOKEN", token, 1))
		}
		for _, host := range []string{"rebound.example", "localhost.example", "127.0.0.1.example", "192.0.2.1"} {
			want(http.StatusForbidden, target, "Host", host+port)
			want(http.StatusForbidden, target, "Host", host+port, "Origin", "http://"+host+port)
		}
		for _, origin := range []string{"http://other.example", "null", "", "http://127.0.0.1:1", f.origin + ".example"} {
			want(http.StatusForbidden, target, "Origin", origin)
		}
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	if len(f.source.commands) != 3 {
		t.Errorf("want the three commands that were let in; got %v", f.source.commands)
	}
}

func TestOnlyAssetsAreServed(t *testing.T) {
	f := newFixture(t, nil)
	for _, target := range []string{"/TOKEN/index.html", "/TOKEN/..%2fweb.go", "/TOKEN/missing.js", "/TOKEN/", "/TOKEN/commands"} {
		if status, _ := f.text("GET", target, ""); status != http.StatusNotFound {
			t.Errorf("%s: got %d", target, status)
		}
	}
}
