package web

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// policy allows the server's own files and nothing inline. With Trusted Types
// required and none allowed, a script that hands the browser HTML throws.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard comes before routing, so that no route can be added outside it.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cache-Control", "no-store")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		switch {
		case !s.ownHost(r):
			http.Error(w, "This host name is refused. Use the address that `meanwhile web` printed.", http.StatusForbidden)
		case slices.ContainsFunc(r.Header.Values("Origin"), func(o string) bool { return o != "http://"+r.Host }):
			http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(tokenOf(r)), []byte(s.token)) != 1:
			http.Error(w, "The token is missing or old. Open the whole address that `meanwhile web` printed.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ownHost refuses a name that someone else's DNS could point here. The port is
// left free, for tunnels.
func (s *Server) ownHost(r *http.Request) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if ip := net.ParseIP(name); ip != nil {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		return ip.IsLoopback() || ok && ip.Equal(local.IP)
	}
	return name != "" && (strings.EqualFold(name, "localhost") || strings.EqualFold(name, s.name))
}

func tokenOf(r *http.Request) string {
	if r.URL.Path == "/" {
		return r.URL.Query().Get("token")
	}
	token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return token
}
