package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// showWaiting keeps a line with a timer on w, if that is a terminal, until done is called.
func showWaiting(w io.Writer, what string) (done func()) {
	if !isTerminal(w) {
		return func() {}
	}
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		// Wrapping is off while it is drawn, so that a long line stays one line.
		defer fmt.Fprint(w, "\r\x1b[K")
		for began, tick := time.Now(), time.Tick(time.Second); ; {
			fmt.Fprintf(w, "\r\x1b[?7l%s… %v\x1b[K\x1b[?7h", what, time.Since(began).Round(time.Second))
			select {
			case <-tick:
			case <-stop:
				return
			}
		}
	})
	return func() {
		close(stop)
		drawing.Wait()
	}
}
