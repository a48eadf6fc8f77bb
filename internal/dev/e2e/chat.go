package e2e

import (
	"net/http"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/loose"
)

// ChatCompletions is OpenAI's Chat Completions API. A [Dialect] adds its client's
// tools, and says which requests come from a subagent.
type ChatCompletions struct{}

// Read implements [Dialect].
func (ChatCompletions) Read(from *http.Request, r *Request) bool {
	r.Tools = loose.Texts(loose.List(r.Body, "tools"), "function.name")
	for _, message := range loose.List(r.Body, "messages") {
		switch text := loose.Flatten(loose.At(message, "content")); loose.Text(message, "role") {
		case "assistant":
		case "tool":
			r.AddOutput(loose.Text(message, "tool_call_id"), text)
		default:
			r.AddPrompt(text)
		}
	}
	return strings.HasSuffix(from.URL.Path, "/chat/completions")
}

// AwaitChild implements [Dialect].
func (ChatCompletions) AwaitChild(string, Request) (string, *Reply) { return "", nil }

// Events implements [Dialect].
func (ChatCompletions) Events(id string, answer Reply) []loose.Object {
	delta, reason := loose.Object{"role": "assistant", "content": answer.Text}, "stop"
	if answer.Tool != "" {
		function := loose.Object{"name": answer.Tool, "arguments": loose.Encode(answer.Input)}
		delta["tool_calls"] = []loose.Object{{"index": 0, "id": id, "type": "function", "function": function}}
		reason = "tool_calls"
	}
	return []loose.Object{{"id": id, "choices": []loose.Object{{"index": 0, "delta": delta, "finish_reason": reason}}}}
}
