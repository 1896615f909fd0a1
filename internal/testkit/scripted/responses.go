package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// responses speaks OpenAI's Responses API, as Codex uses it. A Call's name may
// be "namespace.tool". One with the input "script" goes to a tool that takes
// free text, and a nil "targets" stands for the agents spawned so far.
func (s *Server) responses(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := readResponses(gjson.ParseBytes(data))
	switch metadata := gjson.Parse(r.Header.Get("X-Codex-Turn-Metadata")); {
	case metadata.Get("thread_source").Str == "thread_title":
		request.Tools = nil
	case strings.Contains(metadata.Get("request_kind").Str, "compact"):
		request.Agent = Summary
	}
	step, n := s.next(request)
	if !step.Gate.pass(r.Context().Done()) {
		return
	}
	if step.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(step.Status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": cmp.Or(step.Error, "scripted failure")}})
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	id, input := fmt.Sprintf("resp_%03d", n), cmp.Or(step.InputTokens, 100)
	send("response.created", object{"response": object{"id": id}})
	for i, item := range outputItems(step, request, n) {
		item["id"] = fmt.Sprintf("item_%03d_%d", n, i)
		send("response.output_item.done", object{"output_index": i, "item": item})
	}
	usage := object{"input_tokens": input, "input_tokens_details": object{"cached_tokens": step.CachedTokens}, "output_tokens": 20, "total_tokens": input + 20}
	send("response.completed", object{"response": object{"id": id, "usage": usage}})
}

func readResponses(body gjson.Result) Request {
	r := Request{System: body.Get("instructions").Str}
	r.addTools(body.Get("tools"))
	for _, item := range body.Get("input").Array() {
		kind, role := item.Get("type").Str, cmp.Or(item.Get("role").Str, "user")
		switch {
		case kind == "additional_tools":
			r.addTools(item.Get("tools"))
		case role == "assistant", kind == "reasoning", strings.HasSuffix(kind, "_call"):
			r.Blocks = append(r.Blocks, "assistant: "+item.Raw)
		default:
			var text string
			for _, part := range append(item.Get("content").Array(), item.Get("output").Array()...) {
				text += cmp.Or(part.Str, part.Get("text").Str, part.Get("encrypted_content").Str)
			}
			r.Blocks, r.Texts = append(r.Blocks, role+": "+text), append(r.Texts, text)
		}
	}
	return r
}

func (r *Request) addTools(tools gjson.Result) {
	r.ToolsJSON += tools.Raw
	for _, tool := range tools.Array() {
		name := cmp.Or(tool.Get("name").Str, tool.Get("type").Str)
		if !tool.Get("tools").Exists() {
			r.Tools = append(r.Tools, name)
		}
		for _, inner := range tool.Get("tools.#.name").Array() {
			r.Tools = append(r.Tools, name+"."+inner.Str)
		}
	}
}

func outputItems(step Step, r Request, n int) (items []object) {
	if step.Thinking != "" {
		items = append(items, object{"type": "reasoning", "summary": []object{{"type": "summary_text", "text": step.Thinking}}})
	}
	if step.Text != "" {
		items = append(items, object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": step.Text}}})
	}
	for i, call := range step.Calls {
		item := object{"type": "function_call", "name": call.Name, "call_id": fmt.Sprintf("call_%03d_%d", n, i)}
		if namespace, name, found := strings.Cut(call.Name, "."); found {
			item["namespace"], item["name"] = namespace, name
		}
		input := maps.Clone(call.Input)
		if targets, found := input["targets"]; found && targets == nil {
			input["targets"] = spawned(r)
		}
		if script, found := input["script"]; found {
			item["type"], item["input"] = "custom_tool_call", script
		} else {
			arguments, _ := json.Marshal(input)
			item["arguments"] = string(arguments)
		}
		items = append(items, item)
	}
	return items
}

func spawned(r Request) (ids []string) {
	for _, match := range regexp.MustCompile(`"agent_id":"([^"]+)"`).FindAllStringSubmatch(strings.Join(r.Texts, "\n"), -1) {
		ids = append(ids, match[1])
	}
	return ids
}
