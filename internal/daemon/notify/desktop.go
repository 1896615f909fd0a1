package notify

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const attemptTimeout = 10 * time.Second

// inert keeps Slack and desktop servers from reading an agent's words as markup.
func inert(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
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
