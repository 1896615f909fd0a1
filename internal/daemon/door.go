package daemon

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"

	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

const (
	// ownFiles is how many open files are kept from connections, for the journal,
	// the spool, status files and /proc.
	ownFiles       = 32
	minConnections = 4
)

// door keeps connections within the limit on open files. Past it they wait in
// the kernel's queue. Only half of them may stay, idle or waiting for a change,
// so that there is always room for a hook.
type door struct {
	net.Listener
	closed <-chan struct{}
	// open holds a token for each connection.
	open chan struct{}
	warn func()
}

func newDoor(ctx context.Context, listener net.Listener, h home.Home) *door {
	limit := proc.FileLimit()
	return &door{
		Listener: listener, closed: ctx.Done(), open: make(chan struct{}, max(limit-ownFiles, minConnections)),
		warn: sync.OnceFunc(func() {
			h.Logf("daemon: %v", home.FileLimit.Mark(fmt.Errorf("its limit of %d open files is low for this many sessions, so rows may lag", limit)))
		}),
	}
}

func (d *door) Accept() (net.Conn, error) {
	select {
	case d.open <- struct{}{}:
	case <-d.closed:
		return nil, net.ErrClosed
	}
	conn, err := d.Listener.Accept()
	if err != nil {
		<-d.open
	}
	return conn, err
}

// note is the server's ConnState.
func (d *door) note(_ net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		<-d.open
	}
}

// guard marks the requests whose connections may not stay.
func (d *door) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(d.open) > cap(d.open)/2 {
			d.warn()
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// mayStay reports whether a request may wait before it is answered.
func mayStay(w http.ResponseWriter) bool { return w.Header().Get("Connection") != "close" }

// peer tells a connection's PID namespace, if that is known. It looks once.
type peer func() (proc.Space, bool)

type peerKey struct{}

func withPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, peer(sync.OnceValues(func() (proc.Space, bool) { return proc.PeerSpace(conn) })))
}

func peerOf(r *http.Request) peer {
	p, _ := r.Context().Value(peerKey{}).(peer)
	return p
}
