package relay_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/harness/gemini"
	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// player is as much of a harness as the conformance test needs. It speaks for
// the agent "kid", a subagent wherever those can be asked. What a real harness
// would act on goes through rig.ask, and the rest through rig.tell. Each
// prompt, argument and result holds the private word.
type player struct {
	adapter harness.Adapter
	// start begins a run. again does so by the least that the harness is known to send.
	start, again func(*rig)
	// work is a request whose reply is a call, up to the boundary after it.
	work func(*rig)
	// say is a request whose reply is text alone. end follows it, unless the agent is resumed.
	say func(r *rig, text string)
	end func(*rig)
}

type object = map[string]any

const private = adaptertest.Secret

func players() []player {
	return []player{claudePlayer(), codexPlayer(), geminiPlayer(), opencodePlayer(), piPlayer()}
}

func hookOfKid(name string, fields object) object {
	payload := object{"hook_event_name": name, "session_id": "main", "agent_id": "kid", "agent_type": "helper"}
	maps.Copy(payload, fields)
	return payload
}

func shellCall(r *rig) object {
	return object{"tool_name": "Bash", "tool_use_id": r.id(), "tool_input": object{"command": private}, "tool_response": private}
}

func claudePlayer() player {
	start := func(r *rig) { r.ask(hookOfKid("SubagentStart", nil)) }
	return player{
		adapter: claude.Adapter(), start: start, again: start,
		work: func(r *rig) {
			call := shellCall(r)
			r.ask(hookOfKid("PreToolUse", call))
			r.ask(hookOfKid("PostToolUse", call))
			r.ask(hookOfKid("PostToolBatch", object{"tool_calls": []object{call}}))
		},
		say: func(r *rig, text string) { r.ask(hookOfKid("SubagentStop", object{"last_assistant_message": text})) },
		end: func(*rig) {},
	}
}

// The test's process is not named for Codex, so the adapter finds no pid.
func codexPlayer() player {
	request := func(r *rig) {
		r.tell(hookOfKid("PreModelRequest", object{"kind": "sampling", "request_id": r.id(), "turn_id": fmt.Sprint("turn-", r.runs)}))
	}
	return player{
		adapter: codex.Adapter(), again: request,
		start: func(r *rig) {
			r.ask(hookOfKid("UserPromptSubmit", object{"prompt": private, "turn_id": fmt.Sprint("turn-", r.runs)}))
		},
		work: func(r *rig) {
			request(r)
			// One script runs both, so the second starts after a reminder has left.
			for range 2 {
				call := shellCall(r)
				r.tell(hookOfKid("PreToolUse", call))
				r.ask(hookOfKid("PostToolUse", call))
			}
		},
		say: func(r *rig, text string) {
			request(r)
			r.ask(hookOfKid("SubagentStop", object{"last_assistant_message": text}))
		},
		end: func(*rig) {},
	}
}

// Here "kid" is the main agent.
func geminiPlayer() player {
	transcript := func(r *rig) string { return filepath.Join(r.User, "session.jsonl") }
	write := func(r *rig, kind string, content any, calls ...object) {
		r.Append(transcript(r), adaptertest.JSON(object{"id": r.id(), "type": kind, "content": content, "toolCalls": calls})+"\n")
	}
	hook := func(r *rig, name string, fields object) object {
		fields["hook_event_name"], fields["session_id"], fields["transcript_path"] = name, "kid", transcript(r)
		return fields
	}
	request := func(r *rig) {
		write(r, "user", private)
		r.ask(hook(r, "BeforeModel", object{"llm_request": object{"messages": []object{{"content": "<session_context>" + private}}}}))
	}
	start := func(r *rig) { r.ask(hook(r, "BeforeAgent", object{"prompt": private})) }
	return player{
		adapter: gemini.Adapter(), start: start, again: start,
		work: func(r *rig) {
			request(r)
			args := object{"command": private}
			write(r, "gemini", "", object{"id": r.id(), "name": "run_shell_command", "args": args, "status": "scheduled"})
			call := object{"tool_name": "run_shell_command", "tool_input": args, "tool_response": object{"llmContent": private}}
			r.tell(hook(r, "BeforeTool", call))
			r.ask(hook(r, "AfterTool", call))
		},
		say: func(r *rig, text string) {
			request(r)
			write(r, "gemini", text)
			r.ask(hook(r, "AfterAgent", object{"prompt": private}))
		},
		end: func(*rig) {},
	}
}

func opencodePlayer() player {
	part := func(r *rig, part object) { r.tell(object{"type": "message.part.updated", "part": part}) }
	start := func(r *rig) {
		r.ask(object{"type": "start", "session": "kid", "parent": "main", "agent": "helper", "prompt": private, "pid": os.Getpid()})
	}
	transform := object{"type": "experimental.chat.messages.transform"}
	return player{
		adapter: opencode.Adapter(), start: start, again: start,
		work: func(r *rig) {
			r.tell(object{"type": "chat.headers"})
			id := r.id()
			for _, status := range []string{"pending", "running", "completed"} {
				part(r, object{"type": "tool", "tool": "bash", "callID": id, "state": object{"status": status, "input": object{"command": private}, "output": private}})
			}
			part(r, object{"type": "step-finish", "reason": "tool-calls"})
			r.ask(transform)
		},
		say: func(r *rig, text string) {
			r.tell(object{"type": "chat.headers"})
			r.ask(object{"type": "experimental.text.complete", "text": text})
			part(r, object{"type": "step-finish", "reason": "stop"})
		},
		end: func(r *rig) { r.ask(object{"type": "session.status", "status": object{"type": "idle"}}) },
	}
}

func piPlayer() player {
	reply := func(r *rig, block object) object {
		r.tell(object{"type": "turn_start"})
		r.tell(object{"type": "before_provider_request"})
		return object{"type": "message_end", "message": object{"role": "assistant", "content": []object{block}}}
	}
	return player{
		adapter: pi.Adapter(),
		start: func(r *rig) {
			r.tell(object{"type": "session_start", "session": "kid", "pid": os.Getpid(), "mode": "print"})
			r.ask(object{"type": "before_agent_start", "prompt": private})
		},
		again: func(r *rig) { r.tell(object{"type": "agent_start"}) },
		work: func(r *rig) {
			r.tell(reply(r, object{"type": "toolCall", "arguments": private}))
			id := r.id()
			r.tell(object{"type": "tool_execution_start", "toolCallId": id, "toolName": "bash", "args": object{"command": private}})
			r.tell(object{"type": "tool_execution_end", "toolCallId": id, "toolName": "bash", "result": object{"content": private}})
			r.ask(object{"type": "turn_end", "toolResults": 1})
		},
		say: func(r *rig, text string) { r.ask(reply(r, object{"type": "text", "text": text})) },
		end: func(r *rig) { r.ask(object{"type": "agent_settled"}) },
	}
}
