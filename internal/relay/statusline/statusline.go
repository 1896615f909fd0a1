// Package statusline draws a session's agents in its harness's status line,
// under the user's own.
package statusline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/relay/payload"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const defaultColumns = 80

// Draw handles one call of the status line. The user's harness.Chain is in
// chainFile if that is set, and else in the environment. It reads no
// transcript and starts no daemon: without one, there is nothing known to draw.
func Draw(adapter harness.Adapter, env harness.Env, chainFile string, stdin io.Reader, stdout io.Writer) error {
	data, err := io.ReadAll(io.LimitReader(stdin, event.MaxSize+1))
	if err != nil {
		return err
	}
	call, err := decode(adapter, env, data)
	var rows []string
	if err == nil && !call.Drawn && env.Getenv(nestedVariable) == "" {
		rows = draw(env, call)
	}
	if chain := findChain(adapter, env, chainFile); chain.Command != "" {
		if own := strings.TrimRight(chained(env, chain, call, data, len(rows) > 0), "\r\n"); own != "" {
			fmt.Fprintln(stdout, own)
		}
	}
	for _, row := range rows {
		fmt.Fprintln(stdout, row)
	}
	return err
}

func draw(env harness.Env, call harness.StatusLineCall) []string {
	ctx, cancel := context.WithTimeout(context.Background(), relay.Deadline())
	defer cancel()
	snapshot, _ := wire.Client{Home: env.Home}.Snapshot(ctx, wire.Query{Tree: call.Session.Root})
	if len(snapshot.Agents) == 0 {
		return nil
	}
	defer tellCost(ctx, env, call, snapshot.Agents)
	columns, err := strconv.Atoi(env.Getenv("COLUMNS"))
	if err != nil || columns <= call.Margin {
		columns = defaultColumns
	}
	v := view.View{Language: relay.Settings(env, call.Session.Project).Get(config.Language), Width: columns - call.Margin, Lines: call.Lines, Now: time.Now()}
	if call.Lag > 0 {
		return v.Lagging(call.Session.Root, snapshot.Agents, call.Lag)
	}
	return v.StatusLine(call.Session.Root, snapshot.Agents)
}

func decode(adapter harness.Adapter, env harness.Env, data []byte) (harness.StatusLineCall, error) {
	if len(data) > event.MaxSize {
		return harness.StatusLineCall{}, errors.New("the payload is over the limit of 1 MiB")
	}
	data, err := payload.Read(bytes.NewReader(data))
	if err != nil {
		return harness.StatusLineCall{}, err
	}
	return adapter.StatusLine(env, data)
}

// tellCost passes on what the daemon does not know yet. If that fails, the next call tries again.
func tellCost(ctx context.Context, env harness.Env, call harness.StatusLineCall, agents []meanwhile.Agent) {
	i := slices.IndexFunc(agents, func(a meanwhile.Agent) bool { return a.ID == call.Session.Root && a.Parent == "" })
	if i < 0 || call.CostUSD <= agents[i].Session.CostUSD && !call.LimitResetsAt.After(env.Now) {
		return
	}
	e := event.New(call.Session.Root, meanwhile.KindUsage)
	e.Inferred, e.SessionCostUSD, e.LimitResetsAt = true, call.CostUSD, call.LimitResetsAt
	_, _ = wire.Client{Home: env.Home}.Send(ctx, []event.Event{e})
}
