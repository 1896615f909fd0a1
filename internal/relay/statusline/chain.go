package statusline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// The user's status line may take seconds, and expects to run only when the
// session changes; ours runs on a timer. So theirs runs in a process of its
// own, no more often than before, and its latest output is shown.
const (
	chainWait      = 300 * time.Millisecond
	firstWait      = 700 * time.Millisecond // with no output yet to fall back on
	chainTimeout   = 15 * time.Second
	maxChainOutput = 16 << 10
	// timerSlack, in seconds, keeps a tick that comes a little early from being passed over.
	timerSlack = 0.5
)

// nestedVariable is set for the user's command, which may itself call an
// installed meanwhile. That one must not draw the rows again.
const nestedVariable = "MEANWHILE_IN_CHAIN"

// run is one run of the user's command: asked for in one file, answered in another.
type run struct {
	Command string    `json:"command,omitempty"`
	State   string    `json:"state"` // a hash
	Dir     string    `json:"dir,omitempty"`
	Stdin   []byte    `json:"stdin,omitempty"`
	At      time.Time `json:"at"`
	Output  []byte    `json:"output,omitempty"`
}

func requestFile(base string) string { return base + ".request" }
func resultFile(base string) string  { return base + ".result" }

func load(path string) (r run, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func save(path string, r run) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return home.WriteFile(path, data)
}

func findChain(adapter harness.Adapter, env harness.Env, chainFile string) harness.Chain {
	if chainFile != "" && adapter.ReadChain != nil {
		return adapter.ReadChain(chainFile)
	}
	seconds, _ := strconv.ParseFloat(env.Getenv(harness.ChainRefreshVariable), 64)
	return harness.Chain{Command: env.Getenv(harness.ChainVariable), RefreshSeconds: seconds}
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// chained returns the latest output of the user's status line. While no rows
// of ours are held up by it, it waits for that: the next call may be far off.
func chained(env harness.Env, chain harness.Chain, call harness.StatusLineCall, payload []byte, hasRows bool) string {
	// One install serves many sessions at once, each with a line of its own.
	base := env.Home.Session(call.Session.PID, "chain-"+hash(call.Session.Root+"\x00"+chain.Command))
	request := run{Command: chain.Command, State: hash(call.State + env.Getenv("COLUMNS")), Dir: env.Dir, Stdin: payload, At: env.Now}
	if call.Drawn {
		awaitRun(base)
	}
	last, _ := load(resultFile(base))
	stale := chain.RefreshSeconds > 0 && env.Now.Sub(last.At).Abs().Seconds()+timerSlack >= chain.RefreshSeconds
	if last.State == request.State && call.State != "" && !stale {
		return string(last.Output)
	}

	environ := slices.Concat(env.Environ, []string{nestedVariable + "=1", harness.ChainVariable + "=", harness.ChainRefreshVariable + "="})
	var exited <-chan error
	// The command runs right here if the disk is full, or if this call is
	// nested and so already off the harness's path.
	if env.Getenv(nestedVariable) == "" && save(requestFile(base), request) == nil {
		exited, _ = proc.Detach(env.Executable, []string{"chain", base}, slices.Concat(environ, env.Home.Environ))
	}
	if exited == nil {
		return string(request.output(context.Background(), environ))
	}
	wait := chainWait
	switch {
	case call.Drawn, last.State == "" && !hasRows:
		wait = chainTimeout
	case last.State == "":
		wait = firstWait
	}
	select {
	case err := <-exited:
		if err == nil {
			last, _ = load(resultFile(base))
		}
	case <-time.After(wait):
	}
	return string(last.Output)
}

// awaitRun returns once the user's status line is not running.
func awaitRun(base string) {
	lock := flock.New(base+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	_ = lock.RLock() // it has never run, if this fails
}

// RunChain runs the user's status line for the latest request at base, unless
// it is running already.
func RunChain(ctx context.Context, base string) error {
	lock := flock.New(base + ".lock")
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	request, err := load(requestFile(base))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the run before took it
	} else if err != nil {
		return err
	}
	os.Remove(requestFile(base))
	return save(resultFile(base), run{State: request.State, At: request.At, Output: request.output(ctx, os.Environ())})
}

func (r run) output(ctx context.Context, environ []string) []byte {
	ctx, cancel := context.WithTimeout(ctx, chainTimeout)
	defer cancel()
	var output capped
	cmd := proc.Shell(ctx, r.Command)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.WaitDelay = r.Dir, environ, bytes.NewReader(r.Stdin), &output, chainWait
	_ = cmd.Run() // whatever it printed is its status line
	return output
}

// capped keeps the first maxChainOutput bytes written to it.
type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxChainOutput-len(*c))]...)
	return len(p), nil
}
