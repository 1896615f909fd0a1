package statusline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/home"
	"github.com/meanwhile/meanwhile/internal/proc"
)

// The user's status line may take seconds, and expects to run only when the
// session changes; ours is redrawn every second. So theirs runs in a process
// of its own, no more often than before, and its latest output is shown.
const (
	chainWait      = 300 * time.Millisecond
	chainTimeout   = 15 * time.Second
	maxChainOutput = 16 << 10
)

// run is one run of the user's command: asked for in one file, answered in another.
type run struct {
	State  string    `json:"state"` // a hash
	Dir    string    `json:"dir,omitempty"`
	Stdin  []byte    `json:"stdin,omitempty"`
	At     time.Time `json:"at"`
	Output []byte    `json:"output,omitempty"`
}

func requestFile(chainFile string) string { return chainFile + ".request" }
func resultFile(chainFile string) string  { return chainFile + ".result" }

func load[T any](path string) (v T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	return v, err
}

func save(path string, r run) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return home.WriteFile(path, data)
}

// chained returns the latest output of the user's status line.
func chained(env harness.Env, chainFile, state string, payload []byte) string {
	chain, _ := load[harness.Chain](chainFile)
	last, _ := load[run](resultFile(chainFile))
	state = fmt.Sprintf("%x", sha256.Sum256([]byte(state+env.Getenv("COLUMNS"))))
	stale := chain.RefreshSeconds > 0 && env.Now.Sub(last.At).Abs().Seconds() >= chain.RefreshSeconds
	if last.State == state && !stale {
		return string(last.Output)
	}
	if save(requestFile(chainFile), run{State: state, Dir: env.Dir, Stdin: payload, At: env.Now}) != nil {
		return string(last.Output)
	}
	if exited, err := proc.Detach(env.Executable, []string{"chain", chainFile}, slices.Concat(env.Environ, env.Home.Environ)); err == nil {
		select {
		case <-exited:
			last, _ = load[run](resultFile(chainFile))
		case <-time.After(chainWait):
		}
	}
	return string(last.Output)
}

// RunChain runs the user's status line for the latest request, unless it is
// running already.
func RunChain(ctx context.Context, chainFile string) error {
	lock := flock.New(chainFile + ".lock")
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	chain, chainErr := load[harness.Chain](chainFile)
	request, requestErr := load[run](requestFile(chainFile))
	if err := errors.Join(chainErr, requestErr); err != nil {
		return err
	}
	os.Remove(requestFile(chainFile))

	ctx, cancel := context.WithTimeout(ctx, chainTimeout)
	defer cancel()
	var output capped
	cmd := proc.Shell(ctx, chain.Command)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.WaitDelay = request.Dir, bytes.NewReader(request.Stdin), &output, chainWait
	_ = cmd.Run() // whatever it printed is its status line
	return save(resultFile(chainFile), run{State: request.State, At: request.At, Output: output})
}

// capped keeps the first maxChainOutput bytes written to it.
type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxChainOutput-len(*c))]...)
	return len(p), nil
}
