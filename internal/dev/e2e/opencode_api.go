package e2e

import (
	"net/http"
	"strings"
)

// chatAPI is OpenAI's Chat Completions API with OpenCode's tools.
type chatAPI struct{ patch bool }

func (chatAPI) read(from *http.Request, r *Request) bool {
	r.Tools = textsAt(listAt(r.Body, "tools"), "function.name")
	r.Child = from.Header.Get("x-parent-session-id") != ""
	for _, message := range listAt(r.Body, "messages") {
		switch text := flatten(at(message, "content")); textAt(message, "role") {
		case "assistant":
		case "tool":
			r.addOutput(textAt(message, "tool_call_id"), text)
		default:
			r.addPrompt(text)
		}
	}
	return strings.HasSuffix(from.URL.Path, "/chat/completions")
}

func (api chatAPI) calls(step Step, _ Request) []reply {
	var call reply
	switch {
	case step.kind == shellStep:
		call = reply{tool: "bash", input: object{"command": step.text}}
	case step.kind == readStep:
		call = reply{tool: "read", input: object{"filePath": step.target}}
	case step.kind == skillStep:
		call = reply{tool: "skill", input: object{"name": step.target}}
	case step.kind == delegateStep:
		call = reply{tool: "task", input: object{"subagent_type": step.target, "description": "scripted task", "prompt": step.text}}
	case api.patch:
		call = reply{tool: "apply_patch", input: object{"patchText": step.patch()}}
	case step.kind == writeStep:
		call = reply{tool: "write", input: object{"filePath": step.target, "content": step.text}}
	default:
		call = reply{tool: "edit", input: object{"filePath": step.target, "oldString": step.old, "newString": step.text}}
	}
	return []reply{call}
}

func (chatAPI) awaitChild(string, Request) (string, *reply) { return "", nil }

func (chatAPI) events(id string, answer reply) []object {
	delta, reason := object{"role": "assistant", "content": answer.text}, "stop"
	if answer.tool != "" {
		function := object{"name": answer.tool, "arguments": encode(answer.input)}
		delta["tool_calls"] = []object{{"index": 0, "id": id, "type": "function", "function": function}}
		reason = "tool_calls"
	}
	return []object{{"id": id, "choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}}}
}
