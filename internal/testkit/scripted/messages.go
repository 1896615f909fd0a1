package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// messages speaks Anthropic's Messages API.
func (s *Server) messages(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	body := gjson.ParseBytes(data)
	step, n := s.next(readMessages(body))
	if !step.Gate.pass(r.Context().Done()) {
		return
	}
	if step.Status != 0 {
		kind := map[int]string{429: "rate_limit_error", 529: "overloaded_error"}[step.Status]
		w.Header().Set("Content-Type", "application/json")
		if step.RetryAfter > 0 {
			w.Header().Set("Retry-After", fmt.Sprint(step.RetryAfter))
		}
		w.WriteHeader(step.Status)
		_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": cmp.Or(step.Error, "scripted failure")}})
		return
	}
	writeMessage(w, r.Context().Done(), step, n, body.Get("model").Str, body.Get("stream").Bool())
}

func readMessages(body gjson.Result) Request {
	r := Request{System: body.Get("system.#.text").Raw, ToolsJSON: withoutCacheMarks(body.Get("tools").Array()...)}
	for _, tool := range body.Get("tools.#.name").Array() {
		r.Tools = append(r.Tools, tool.Str)
	}
	for _, message := range body.Get("messages").Array() {
		role := message.Get("role").Str
		for _, block := range message.Get("content").Array() {
			text := cmp.Or(block.Str, block.Get("text").Str)
			r.Blocks = append(r.Blocks, role+": "+cmp.Or(text, withoutCacheMarks(block)))
			if role == "assistant" {
				continue
			}
			for _, part := range block.Get("content").Array() {
				text += cmp.Or(part.Str, part.Get("text").Str)
			}
			r.Texts = append(r.Texts, text)
		}
	}
	return r
}

func withoutCacheMarks(values ...gjson.Result) string {
	var b strings.Builder
	for _, v := range values {
		v.ForEach(func(key, value gjson.Result) bool {
			if key.Str != "cache_control" {
				fmt.Fprintf(&b, "%s=%s ", key.Str, value.Raw)
			}
			return true
		})
	}
	return b.String()
}

// block is a content block whole, and as the start and deltas of a stream.
type block struct {
	whole, start object
	deltas       []object
}

func blocks(step Step, n int) (all []block) {
	const signature = "c2NyaXB0ZWQ="
	if step.Thinking != "" {
		all = append(all, block{
			object{"type": "thinking", "thinking": step.Thinking, "signature": signature},
			object{"type": "thinking", "thinking": "", "signature": ""},
			[]object{{"type": "thinking_delta", "thinking": step.Thinking}, {"type": "signature_delta", "signature": signature}},
		})
	}
	if step.Text != "" {
		all = append(all, block{
			object{"type": "text", "text": step.Text}, object{"type": "text", "text": ""},
			[]object{{"type": "text_delta", "text": step.Text}},
		})
	}
	for i, call := range step.Calls {
		id := fmt.Sprintf("toolu_%03d_%d", n, i)
		input, _ := json.Marshal(call.Input)
		all = append(all, block{
			object{"type": "tool_use", "id": id, "name": call.Name, "input": call.Input},
			object{"type": "tool_use", "id": id, "name": call.Name, "input": object{}},
			[]object{{"type": "input_json_delta", "partial_json": string(input)}},
		})
	}
	return all
}

func writeMessage(w http.ResponseWriter, givenUp <-chan struct{}, step Step, n int, model string, stream bool) {
	stop := "end_turn"
	if len(step.Calls) > 0 {
		stop = "tool_use"
	}
	usage := object{"input_tokens": cmp.Or(step.InputTokens, 100) - step.CachedTokens, "cache_read_input_tokens": step.CachedTokens, "output_tokens": 20}
	message := object{"id": fmt.Sprintf("msg_%03d", n), "type": "message", "role": "assistant", "model": model, "content": []object{}, "usage": usage}
	if !stream {
		for _, b := range blocks(step, n) {
			message["content"] = append(message["content"].([]object), b.whole)
		}
		message["stop_reason"] = stop
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(message)
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	send("message_start", object{"message": message})
	for i, b := range blocks(step, n) {
		send("content_block_start", object{"index": i, "content_block": b.start})
		for _, delta := range b.deltas {
			send("content_block_delta", object{"index": i, "delta": delta})
		}
		if b.whole["type"] != "tool_use" && step.Pause != nil {
			_ = http.NewResponseController(w).Flush()
			if !step.Pause.pass(givenUp) {
				return
			}
		}
		send("content_block_stop", object{"index": i})
	}
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	send("message_stop", object{})
}
