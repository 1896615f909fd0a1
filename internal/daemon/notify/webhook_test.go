package notify

import (
	"encoding/json"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestPostHonoursRetryAfter(t *testing.T) {
	const s = time.Second
	for header, want := range map[string][]time.Duration{
		"30": {0, 30 * s, 60 * s}, "4.5": {0, 4500 * time.Millisecond, 9 * s}, "Sat, 01 Jan 2000 00:01:00 GMT": {0, 60 * s, 64 * s},
		"soon": {0, s, 5 * s}, "NaN": {0, s, 5 * s}, "1e300": {0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var got []time.Duration
			began := time.Now()
			err := Post(t.Context(), transport(func(*http.Request) (*http.Response, error) {
				got = append(got, time.Since(began))
				return &http.Response{StatusCode: 429, Body: http.NoBody, Header: http.Header{"Retry-After": {header}}}, nil
			}), "http://127.0.0.1/", Notification{})
			if diff := cmp.Diff(want, got); diff != "" || err == nil {
				t.Errorf("%s: %v\n%s", header, err, diff)
			}
		})
	}
}

func TestAServerThatHangsGetsNoSecondCopy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		copies := 0
		err := Post(t.Context(), transport(func(r *http.Request) (*http.Response, error) {
			copies++
			httptrace.ContextClientTrace(r.Context()).WroteRequest(httptrace.WroteRequestInfo{})
			<-r.Context().Done()
			return nil, r.Context().Err()
		}), "http://127.0.0.1/", Notification{})
		if copies != 1 || err == nil {
			t.Errorf("%d copies, error %v", copies, err)
		}
	})
}

func TestAnAgentsWordsDoNothingOnDiscord(t *testing.T) {
	var got struct {
		Content  string
		Mentions json.RawMessage `json:"allowed_mentions"`
	}
	n := Notification{Title: "@everyone <@1>", Message: "**a** [b](c)" + strings.Repeat("_", 3000)}
	if err := json.Unmarshal(body("http://127.0.0.1/api/webhooks/1/token?wait=true", n), &got); err != nil {
		t.Fatal(err)
	}
	const want = `\@everyone \<\@1\>` + "\n" + `\*\*a\*\* \[b\]\(c\)\_`
	if !strings.HasPrefix(got.Content, want) || len(got.Content) > 2000 || string(got.Mentions) != `{"parse":[]}` {
		t.Errorf("%d bytes, mentions %s: %.80s", len(got.Content), got.Mentions, got.Content)
	}
}
