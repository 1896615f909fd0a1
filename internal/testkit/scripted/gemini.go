package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiFinish is the tool through which a subagent of Gemini CLI must give its result.
const geminiFinish = "complete_task"

// generateContent speaks the Gemini API. The path ends in MODEL:METHOD.
func (s *Server) generateContent(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	_, method, _ := strings.Cut(r.PathValue("call"), ":")
	w.Header().Set("Content-Type", "application/json")
	if method == "countTokens" {
		_ = json.NewEncoder(w).Encode(object{"totalTokens": 100})
		return
	}
	request := readContents(gjson.ParseBytes(data))
	step, _ := s.next(request)
	if !step.Gate.pass(r.Context().Done()) {
		return
	}
	if step.Status != 0 {
		w.WriteHeader(step.Status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"code": step.Status, "status": "UNAVAILABLE", "message": cmp.Or(step.Error, "scripted failure")}})
		return
	}
	if len(step.Calls) == 0 && strings.HasPrefix(step.Text, Result("")) && slices.Contains(request.Tools, geminiFinish) {
		step.Text, step.Calls = "", []Call{{geminiFinish, object{"result": step.Text}}}
	}
	writeCandidates(w, step, method == "streamGenerateContent")
}

func readContents(body gjson.Result) Request {
	r := Request{System: body.Get("systemInstruction.parts.#.text").Raw, ToolsJSON: body.Get("tools").Raw}
	for _, tool := range body.Get("tools.#.functionDeclarations|@flatten|#.name").Array() {
		r.Tools = append(r.Tools, tool.Str)
	}
	for _, content := range body.Get("contents").Array() {
		role := content.Get("role").Str
		for _, part := range content.Get("parts").Array() {
			text := part.Get("text").Str
			if role == "model" {
				r.Blocks = append(r.Blocks, "assistant: "+cmp.Or(text, part.Raw))
				continue
			}
			r.Blocks = append(r.Blocks, role+": "+cmp.Or(text, part.Raw))
			response := part.Get("functionResponse.response")
			r.Texts = append(r.Texts, text+response.Get("output").String()+response.Get("error").String())
		}
	}
	return r
}

// writeCandidates streams a thought in a chunk of its own, as the API does.
func writeCandidates(w http.ResponseWriter, step Step, stream bool) {
	parts := []object{}
	if step.Text != "" {
		parts = append(parts, object{"text": step.Text})
	}
	for _, call := range step.Calls {
		parts = append(parts, object{"functionCall": object{"name": call.Name, "args": call.Input}})
	}
	input := cmp.Or(step.InputTokens, 100)
	last := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": input, "cachedContentTokenCount": step.CachedTokens, "candidatesTokenCount": 20, "totalTokenCount": input + 20},
	}
	if !stream {
		_ = json.NewEncoder(w).Encode(last)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(chunk object) {
		data, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	if step.Thinking != "" {
		send(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{{"text": step.Thinking, "thought": true}}}}}})
	}
	send(last)
}
