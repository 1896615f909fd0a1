//go:build unix

package cli_test

import (
	"bufio"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestWebPrintsALoopbackURLStartsTheDaemonAndEndsCleanly(t *testing.T) {
	in := newInstance(t)
	cmd := in.command("", "web")
	stdout, err := cmd.StdoutPipe()
	in.must(err)
	in.must(cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	in.must(err)
	url := regexp.MustCompile(`^http://(127\.0\.0\.1:\d+)/\?token=(\w{26,})\n$`).FindStringSubmatch(line)
	if url == nil {
		t.Fatalf("it printed %q", line)
	}

	resp, err := http.Get("http://" + url[1] + "/" + url[2] + "/events")
	in.must(err)
	defer resp.Body.Close()
	if frame, err := bufio.NewReader(resp.Body).ReadString('\n'); err != nil || strings.Contains(frame, "problem") {
		t.Errorf("the first frame is %q, %v", frame, err)
	}

	for _, addr := range []string{url[1], "7420"} {
		if out, err := in.command("", "web", "--listen", addr).CombinedOutput(); err == nil || !strings.Contains(string(out), "a free HOST:PORT") {
			t.Errorf("--listen %s: %v, %s", addr, err, out)
		}
	}

	// An open stream does not hold up the exit.
	in.must(cmd.Process.Signal(syscall.SIGINT))
	in.must(cmd.Wait())
}
