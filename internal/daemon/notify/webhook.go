package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
)

const (
	attempts   = 3
	firstDelay = time.Second
	// maxDelay is the longest Retry-After that one notification waits for.
	maxDelay = 5 * time.Minute
	// discordLimit is in UTF-16 units, and leaves room for a last escape under Discord's 2,000.
	discordLimit = 1990
	// suppressEmbeds is Discord's flag against previews of links.
	suppressEmbeds = 4
)

// BusyError is a server's word that it did not take a notification, and may later.
type BusyError struct {
	Status int
	// Until is from its Retry-After, or zero.
	Until time.Time
}

func (e *BusyError) Error() string {
	if e.Until.IsZero() {
		return fmt.Sprintf("the server answered %d", e.Status)
	}
	return fmt.Sprintf("the server answered %d, and asks for no more before %s", e.Status, e.Until.Local().Format(time.DateTime))
}

// Post sends n to a webhook, trying up to three times if the server is away
// or busy. Its error does not hold the URL, which is a credential.
func Post(ctx context.Context, transport http.RoundTripper, target string, n Notification) error {
	for attempt, delay := 1, firstDelay; ; attempt, delay = attempt+1, 4*delay {
		again, err := post(ctx, transport, target, n)
		wait := delay
		if busy := (*BusyError)(nil); errors.As(err, &busy) {
			wait = max(wait, time.Until(busy.Until))
		}
		if !again || attempt == attempts || wait > maxDelay {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(wait):
		}
	}
}

// PostOnce is Post without a second try.
func PostOnce(ctx context.Context, transport http.RoundTripper, target string, n Notification) error {
	_, err := post(ctx, transport, target, n)
	return err
}

func post(ctx context.Context, transport http.RoundTripper, target string, n Notification) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { written.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body(target, n)))
	if err != nil {
		return false, errors.New("the URL is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	// With these, ntfy takes the title and the message out of the JSON.
	req.Header.Set("X-Template", "yes")
	req.Header.Set("X-Title", "{{.title}}")
	req.Header.Set("X-Message", "{{.message}}")
	client := http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if errors.Is(err, context.DeadlineExceeded) && written.Load() {
		// It may have passed the notification on, so another try could make two.
		return false, fmt.Errorf("the server took the request and gave no answer in %s", attemptTimeout)
	}
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		return true, failure.Err
	}
	resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return true, &BusyError{status, retryAfter(resp.Header.Get("Retry-After"))}
	case status >= http.StatusMultipleChoices:
		return false, fmt.Errorf("the server answered %d", status)
	}
	return false, nil
}

// retryAfter reads seconds, which may have a fraction, or a date. It allows a day at most.
func retryAfter(value string) time.Time {
	const day = 24 * time.Hour
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Now().Add(time.Duration(min(seconds, day.Seconds()) * float64(time.Second)))
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Now().Add(min(time.Until(date), day))
	}
	return time.Time{}
}

func body(target string, n Notification) []byte {
	fields := struct {
		Notification
		Text string `json:"text"` // Slack's
		// Discord's
		Content  string              `json:"content,omitempty"`
		Mentions map[string][]string `json:"allowed_mentions,omitempty"`
		Flags    int                 `json:"flags,omitempty"`
	}{Notification: n}
	// Discord's route for Slack's format takes no list of allowed mentions.
	fields.Text = strings.NewReplacer("@everyone", "@\u200beveryone", "@here", "@\u200bhere").Replace(inert(n.Title + "\n" + n.Message))
	// By path, since Discord has several hosts.
	if u, err := url.Parse(target); err == nil && regexp.MustCompile(`^/api/(v\d+/)?webhooks/\d+/[^/]+/?$`).MatchString(u.Path) {
		fields.Content, fields.Mentions, fields.Flags = discordText(n.Title+"\n"+n.Message), map[string][]string{"parse": {}}, suppressEmbeds
	}
	data, _ := json.Marshal(fields) // strings and a number
	return data
}

// discordText escapes all ASCII punctuation, since nearly each is markup somewhere.
func discordText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if b.Len() >= discordLimit { // bytes are never fewer than UTF-16 units
			return b.String() + "…"
		}
		if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
