package wire

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Thread returns one agent and its history.
func (c Client) Thread(ctx context.Context, ref string) (history.Thread, error) {
	return c.ThreadAfter(ctx, ref, 0)
}

// ThreadAfter is Thread without the entries up to seq.
func (c Client) ThreadAfter(ctx context.Context, ref string, seq int64) (t history.Thread, err error) {
	err = c.do(ctx, http.MethodGet, fmt.Sprintf("%s?agent=%s&after=%d", Thread, url.QueryEscape(ref), seq), nil, &t)
	return t, err
}
