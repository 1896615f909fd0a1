// Command agentloop is a small agent that answers questions about the current
// folder, with a blocking subagent and meanwhile built in.
//
//	ANTHROPIC_API_KEY=... go run ./examples/agentloop "How is config loaded?"
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/render"
	"github.com/meanwhile/meanwhile/supervisor"
)

func main() {
	model := flag.String("model", anthropic.ModelClaudeOpus5_5, "the model")
	after := flag.Duration("checkin-after", 30*time.Second, "how long the subagent may be quiet")
	feature := flag.String("feature", "", "keep the subagent's status file under .claude/specs/`NAME`")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: agentloop [flags] QUESTION")
	}
	h := &harness{
		client: anthropic.NewClient(), model: *model, supervisor: supervisor.New(),
		policy: meanwhile.Policy{CheckinAfterMs: after.Milliseconds(), Feature: *feature},
	}
	answer, err := h.ask(context.Background(), strings.Join(flag.Args(), " "), os.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}

// ask runs the main agent, and writes its status to screen each second.
func (h *harness) ask(ctx context.Context, question string, screen io.Writer) (string, error) {
	var drawing sync.WaitGroup
	defer drawing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	drawing.Go(func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				fmt.Fprintln(screen, strings.Join(render.StatusLine(h.supervisor.Snapshot(), "main", render.Options{Width: 100}), "\n"))
			}
		}
	})
	return h.run(ctx, meanwhile.Event{Agent: "main"}, question)
}
