package notify

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
)

// server answers with each status in turn; zero is a failure to connect.
type server struct {
	statuses []int
	bodies   []string
}

func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	status := s.statuses[len(s.bodies)]
	s.bodies = append(s.bodies, string(body))
	if status == 0 {
		return nil, errors.New("connection refused")
	}
	return &http.Response{StatusCode: status, Body: http.NoBody, Header: http.Header{"Location": {"http://127.0.0.1/other"}}}, nil
}

func TestPostRetriesOnlyWhatMayPass(t *testing.T) {
	for name, c := range map[string]struct {
		statuses []int
		fails    bool
	}{
		"accepted":      {[]int{200}, false},
		"busy, then ok": {[]int{0, 429, 204}, false},
		"always down":   {[]int{503, 500, 0}, true},
		"refused":       {[]int{403}, true},
		"redirected":    {[]int{307}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &server{statuses: c.statuses}
			err := Post(t.Context(), s, "http://127.0.0.1/hooks/s3cret", Notification{})
			if (err != nil) != c.fails || len(s.bodies) != len(c.statuses) || err != nil && strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%s: %d attempts, error %v", name, len(s.bodies), err)
			}
		})
	}
}

func TestAnAgentsWordsAreNotSlackMarkup(t *testing.T) {
	s := &server{statuses: []int{200}}
	if err := Post(t.Context(), s, "http://127.0.0.1/", Notification{Title: "explore", Message: "<!channel> a & b"}); err != nil {
		t.Fatal(err)
	}
	var body struct{ Text, Title, Message string }
	if err := json.Unmarshal([]byte(s.bodies[0]), &body); err != nil {
		t.Fatal(err)
	}
	if body.Text != "explore\n&lt;!channel&gt; a &amp; b" || body.Title != "explore" || body.Message != "<!channel> a & b" {
		t.Errorf("body = %+v", body)
	}
}
