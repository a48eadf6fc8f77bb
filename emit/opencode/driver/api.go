package driver

import (
	"net/http"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

// chatAPI is OpenAI's Chat Completions API with OpenCode's tools.
type chatAPI struct{ patch bool }

func (chatAPI) Read(from *http.Request, r *e2e.Request) bool {
	r.Tools = loose.Texts(loose.List(r.Body, "tools"), "function.name")
	r.Child = from.Header.Get("x-parent-session-id") != ""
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

func (api chatAPI) Calls(step e2e.Step, _ e2e.Request) []e2e.Reply {
	var call e2e.Reply
	switch {
	case step.Kind == e2e.ShellStep:
		call = e2e.Reply{Tool: "bash", Input: object{"command": step.Text}}
	case step.Kind == e2e.ReadStep:
		call = e2e.Reply{Tool: "read", Input: object{"filePath": step.Target}}
	case step.Kind == e2e.SkillStep:
		call = e2e.Reply{Tool: "skill", Input: object{"name": step.Target}}
	case step.Kind == e2e.MCPStep:
		call = e2e.Reply{Tool: step.Server + "_" + step.Target, Input: step.Input}
	case step.Kind == e2e.DelegateStep:
		call = e2e.Reply{Tool: "task", Input: object{"subagent_type": step.Target, "description": "scripted task", "prompt": step.Text}}
	case api.patch:
		call = e2e.Reply{Tool: "apply_patch", Input: object{"patchText": step.Patch()}}
	case step.Kind == e2e.WriteStep:
		call = e2e.Reply{Tool: "write", Input: object{"filePath": step.Target, "content": step.Text}}
	default:
		call = e2e.Reply{Tool: "edit", Input: object{"filePath": step.Target, "oldString": step.Old, "newString": step.Text}}
	}
	return []e2e.Reply{call}
}

func (chatAPI) AwaitChild(string, e2e.Request) (string, *e2e.Reply) { return "", nil }

func (chatAPI) Events(id string, answer e2e.Reply) []object {
	delta, reason := object{"role": "assistant", "content": answer.Text}, "stop"
	if answer.Tool != "" {
		function := object{"name": answer.Tool, "arguments": loose.Encode(answer.Input)}
		delta["tool_calls"] = []object{{"index": 0, "id": id, "type": "function", "function": function}}
		reason = "tool_calls"
	}
	return []object{{"id": id, "choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}}}
}
