package fleet

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// rankMark begins a rank. Release 0.1.0 has letters and digits in its place.
	rankMark = "_"
	// contest is how long an earlier daemon must go on publishing to keep its
	// name. The last messages of this one's own predecessor may come late, but together.
	contest = time.Second
)

// rivals notices other daemons that publish under this one's name. A confined
// host may read no state, but all of one name get the server's replies under
// one prefix. There each gives its rank, and the later to begin gives way.
type rivals struct {
	prefix, rank string
	// giveWay is called for a daemon that was first, or that knows of no ranks.
	giveWay func()
	// overwritten is set once another has replaced this one's state.
	overwritten atomic.Bool
	wake        atomic.Pointer[context.CancelFunc]
}

func newRivals(host string, giveWay func()) *rivals {
	rank := fmt.Sprintf("%s%016x%s", rankMark, time.Now().UnixNano(), rand.Text()[:8])
	return &rivals{prefix: hostInboxPrefix + token(host) + ".", rank: rank, giveWay: giveWay}
}

func (r *rivals) inbox() string { return r.prefix + r.rank }

func (r *rivals) listen(conn *nats.Conn) error {
	var contestedAt time.Time
	// In a queue of its own. A plain subscription could be given the server's word
	// that there is no stream, in place of the request that waits for it.
	_, err := conn.QueueSubscribe(r.prefix+">", r.rank, func(reply *nats.Msg) {
		rank, _, _ := strings.Cut(strings.TrimPrefix(reply.Subject, r.prefix), ".")
		switch lasted := time.Since(contestedAt); {
		case rank == r.rank:
			return
		case !strings.HasPrefix(rank, rankMark), rank < r.rank && lasted > contest && lasted <= StaleAfter:
			r.giveWay()
			return
		case rank < r.rank && lasted > StaleAfter:
			contestedAt = time.Now()
		}
		r.overwritten.Store(true)
		if wake := r.wake.Load(); wake != nil {
			(*wake)()
		}
	})
	return err
}

// quiet returns a context that is done after d, or once the state is overwritten.
func (r *rivals) quiet(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, d)
	r.wake.Store(&cancel)
	if r.overwritten.Load() {
		cancel()
	}
	return ctx, cancel
}
