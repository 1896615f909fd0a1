package main

import (
	"context"
	"errors"
	"log"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/supervisor"
)

type harness struct {
	client     anthropic.Client
	model      string
	supervisor *supervisor.Supervisor
	policy     meanwhile.Policy
}

var errStopped = errors.New("stopped by the user")

// run is the loop of one agent. All that meanwhile adds to it is tell.
func (h *harness) run(ctx context.Context, start meanwhile.Event, prompt string) (answer string, err error) {
	// said is what the model is told next. tell adds the supervisor's words to it.
	said := []anthropic.ContentBlockParamUnion{anthropic.NewTextBlock(prompt)}
	stopped := false
	tell := func(e meanwhile.Event) (drewAny bool) {
		e.Agent = start.Agent
		directives, err := h.supervisor.Handle(e)
		if err != nil {
			log.Print(err) // supervision never stops the agent
		}
		for _, d := range directives {
			stopped = stopped || d.Kind == meanwhile.DirectiveStop
			said = append(said, anthropic.NewTextBlock(d.Text))
		}
		return len(directives) > 0
	}

	start.Kind, start.Harness, start.Model, start.Policy = meanwhile.KindStart, "agentloop", h.model, &h.policy
	tell(start)
	outcome := meanwhile.StateFailed
	defer func() { tell(meanwhile.Event{Kind: meanwhile.KindEnd, Outcome: outcome}) }()

	var history []anthropic.MessageParam
	for !stopped {
		history, said = append(history, anthropic.NewUserMessage(said...)), nil
		tell(meanwhile.Event{Kind: meanwhile.KindModelRequest})
		reply, err := h.client.Messages.New(ctx, anthropic.MessageNewParams{
			Model: h.model, MaxTokens: 4096, Messages: history, Tools: tools(start.Parent == ""),
		})
		if err != nil {
			return "", err
		}
		history = append(history, reply.ToParam())

		text, calls := split(reply)
		if len(calls) == 0 {
			// A resume says that this is a reply to a reminder, and not the answer.
			if !tell(meanwhile.Event{Kind: meanwhile.KindFinishing, Text: text}) {
				outcome = meanwhile.StateDone
				return text, nil
			}
			continue
		}
		tell(meanwhile.Event{Kind: meanwhile.KindText, Text: text})
		for _, call := range calls {
			tell(meanwhile.Event{Kind: meanwhile.KindToolStart, Call: call.ID, Tool: call.Name})
			result, err := h.call(ctx, start.Agent, call)
			if err != nil {
				result = err.Error()
			}
			said = append(said, anthropic.NewToolResultBlock(call.ID, result, err != nil))
			tell(meanwhile.Event{Kind: meanwhile.KindToolEnd, Call: call.ID, Failed: err != nil})
		}
		tell(meanwhile.Event{Kind: meanwhile.KindBoundary, Channel: meanwhile.ChannelText})
	}
	return "", errStopped
}

func split(reply *anthropic.Message) (text string, calls []anthropic.ToolUseBlock) {
	for _, block := range reply.Content {
		switch block := block.AsAny().(type) {
		case anthropic.TextBlock:
			text += block.Text
		case anthropic.ToolUseBlock:
			calls = append(calls, block)
		}
	}
	return text, calls
}
