package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const (
	attempts       = 3
	attemptTimeout = 10 * time.Second
	firstDelay     = time.Second
)

// inert keeps Slack and desktop servers from reading an agent's words as markup.
func inert(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

// Post sends n to a webhook, trying up to three times if the server is away
// or busy. Its error does not hold the URL, which is a credential.
func Post(ctx context.Context, transport http.RoundTripper, target string, n Notification) error {
	body, err := json.Marshal(struct {
		Notification
		Text string `json:"text"` // Slack's field
	}{n, inert(n.Title + "\n" + n.Message)})
	if err != nil {
		return err
	}
	for attempt, delay := 1, firstDelay; ; attempt, delay = attempt+1, 4*delay {
		again, err := post(ctx, transport, target, body)
		if !again || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(delay):
		}
	}
}

func post(ctx context.Context, transport http.RoundTripper, target string, body []byte) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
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
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		return true, failure.Err
	}
	resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode >= http.StatusInternalServerError, fmt.Errorf("the server answered %d", resp.StatusCode)
	}
	return false, nil
}

// Desktop shows n through the system's own program, with the text as plain
// arguments. The libraries for this load system frameworks as they
// initialise, which every hook call would pay for.
func Desktop(ctx context.Context, n Notification) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	title := "meanwhile: " + n.Title
	switch runtime.GOOS {
	case "darwin":
		const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
		return exec.CommandContext(ctx, "/usr/bin/osascript", "-e", script, title, n.Message).Run()
	case "windows":
		return errors.New("desktop notifications are not supported on Windows")
	}
	// notify-send expands backslash escapes in the body.
	body := strings.ReplaceAll(inert(n.Message), `\`, `\\`)
	return exec.CommandContext(ctx, "notify-send", "--app-name=meanwhile", "--", title, body).Run()
}
