package wire

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Recap returns what has happened in each session since a time.
func (c Client) Recap(ctx context.Context, since time.Time) (r history.Recap, err error) {
	err = c.do(ctx, http.MethodGet, Recap+"?since="+url.QueryEscape(since.UTC().Format(time.RFC3339Nano)), nil, &r)
	return r, err
}
