package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Thread returns one agent and all of its history, however long that is.
func (c Client) Thread(ctx context.Context, ref string) (history.Thread, error) {
	return c.ThreadPart(ctx, ref, history.Range{})
}

// ThreadPart returns one agent and a part of its history. A daemon of 0.1.0 knows
// only After, and then First is not kept to: each page would cost a whole thread.
func (c Client) ThreadPart(ctx context.Context, ref string, r history.Range) (t history.Thread, err error) {
	target := fmt.Sprintf("%s?agent=%s&after=%d&before=%d&kind=%s&first=%d&last=%d",
		Thread, url.QueryEscape(ref), r.After, r.Before, url.QueryEscape(string(r.Kind)), r.First, r.Last)
	if err := c.do(ctx, http.MethodGet, target, nil, &t); err != nil {
		return history.Thread{}, err
	}
	r.First = 0
	return r.Select(t), nil
}

// ParseRange reads the parameters of Thread.
func ParseRange(q url.Values) (r history.Range, err error) {
	number := func(name string) int64 {
		n, bad := strconv.ParseUint(q.Get(name), 10, 63)
		if bad != nil && q.Get(name) != "" {
			err = fmt.Errorf("%s must be a whole number", name)
		}
		return int64(n)
	}
	r = history.Range{Before: number("before"), Kind: history.Kind(q.Get("kind")), First: int(number("first")), Last: int(number("last"))}
	r.After, _ = strconv.ParseInt(q.Get("after"), 10, 64) // 0.1.0 refused none
	if r.First > 0 && r.Last > 0 {
		err = errors.New("first and last cannot go together")
	}
	return r, err
}
