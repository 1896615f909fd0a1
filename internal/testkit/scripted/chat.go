package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

// chat speaks OpenAI's chat-completions API, as a stream.
func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	body := gjson.ParseBytes(data)
	step, n := s.next(readChat(body))
	if !step.Gate.pass(r.Context().Done()) {
		return
	}
	if step.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		// A meaningless failure is to be got past, and one with a message to be looked at.
		w.Header().Set("Retry-After-Ms", map[bool]string{true: "20", false: "600000"}[step.Error == ""])
		w.WriteHeader(step.Status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": cmp.Or(step.Error, "scripted failure")}})
		return
	}
	writeChat(w, step, n, body.Get("model").Str, r.Context().Done())
}

func readChat(body gjson.Result) Request {
	r := Request{Model: body.Get("model").Str, ToolsJSON: body.Get("tools").Raw}
	for _, tool := range body.Get("tools.#.function.name").Array() {
		r.Tools = append(r.Tools, tool.Str)
	}
	for _, message := range body.Get("messages").Array() {
		role := message.Get("role").Str
		// OpenCode 1.19.5 gives a summary as the model's answer to this, and the tag is in it.
		if slices.Equal(r.Blocks, []string{"user: What did we do so far?"}) {
			role = "summary"
		}
		for _, part := range message.Get("content").Array() {
			text := cmp.Or(part.Str, part.Get("text").Str)
			if role == "system" {
				r.System += text
				continue
			}
			r.Blocks = append(r.Blocks, role+": "+text)
			if role != "assistant" {
				r.Texts = append(r.Texts, text)
			}
		}
		if calls := message.Get("tool_calls"); calls.Exists() {
			r.Blocks = append(r.Blocks, role+": "+calls.Raw)
		}
	}
	return r
}

func writeChat(w http.ResponseWriter, step Step, n int, model string, givenUp <-chan struct{}) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choice object, usage any) {
		choice["index"] = 0
		data, _ := json.Marshal(object{
			"id": fmt.Sprintf("chatcmpl-%03d", n), "object": "chat.completion.chunk", "model": model, "choices": []object{choice}, "usage": usage,
		})
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	delta := func(key string, value any) { send(object{"delta": object{key: value}}, nil) }

	delta("role", "assistant")
	// An empty reply gives no reason, as from a provider that has dropped it.
	last := object{"delta": object{}}
	if step.Thinking != "" {
		delta("reasoning_content", step.Thinking)
	}
	if step.Text != "" {
		delta("content", step.Text)
		last["finish_reason"] = "stop"
	}
	_ = http.NewResponseController(w).Flush()
	if !step.Pause.pass(givenUp) {
		return
	}
	for i, call := range step.Calls {
		input, _ := json.Marshal(call.Input)
		delta("tool_calls", []object{{
			"index": i, "id": fmt.Sprintf("call_%03d_%d", n, i), "type": "function", "function": object{"name": call.Name, "arguments": string(input)},
		}})
		last["finish_reason"] = "tool_calls"
	}
	tokens := cmp.Or(step.InputTokens, 100)
	send(last, object{
		"prompt_tokens": tokens, "prompt_tokens_details": object{"cached_tokens": step.CachedTokens}, "completion_tokens": 20, "total_tokens": tokens + 20,
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
