package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
)

// messagesAPI is Anthropic's Messages API with Claude Code's tools.
type messagesAPI struct{}

func (messagesAPI) read(from *http.Request, r *Request) bool {
	r.Tools = textsAt(listAt(r.Body, "tools"), "name")
	r.addPrompt(flatten(r.Body["system"]))
	r.Child = strings.Contains(r.prompt, "cc_is_subagent=true")
	for _, message := range listAt(r.Body, "messages") {
		if textAt(message, "role") == "assistant" {
			continue
		}
		text := flatten(at(message, "content"))
		for _, block := range listAt(message, "content") {
			if id := textAt(block, "tool_use_id"); id != "" {
				r.addOutput(id, flatten(at(block, "content")))
				// A skill's text comes beside the tool's result, not in it.
				if strings.HasPrefix(r.outputs[id], "Launching skill:") {
					r.outputs[id] += text
				}
			}
		}
		r.addPrompt(text)
	}
	return from.URL.Path == "/v1/messages"
}

func (messagesAPI) calls(step Step, r Request) []reply {
	read := reply{tool: "Read", input: object{"file_path": step.target}}
	var call reply
	switch step.kind {
	case shellStep:
		return []reply{{tool: "Bash", input: object{"command": step.text}}}
	case readStep:
		return []reply{read}
	case skillStep:
		return []reply{{tool: "Skill", input: object{"skill": qualify(step.target, claudeListed(r.prompt))}}}
	case delegateStep:
		return []reply{{tool: "Agent", input: object{
			"subagent_type": qualify(step.target, claudeListed(r.prompt)),
			"description":   "scripted task", "prompt": step.text, "run_in_background": false,
		}}}
	case writeStep:
		call = reply{tool: "Write", input: object{"file_path": step.target, "content": step.text}}
	default:
		call = reply{tool: "Edit", input: object{"file_path": step.target, "old_string": step.old, "new_string": step.text}}
	}
	// Claude Code changes no file that the model has not read.
	if _, err := os.Stat(step.target); err == nil {
		return []reply{read, call}
	}
	return []reply{call}
}

func (messagesAPI) awaitChild(string, Request) (string, *reply) { return "", nil }

func (messagesAPI) events(id string, answer reply) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": answer.text}, "end_turn"
	if answer.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": answer.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(answer.input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

// claudeListed returns the names in Claude Code's lists of agents and skills.
func claudeListed(text string) []string { return captures(`(?m)^- (\S+?)(?:: | \(|$)`, text) }

// qualify adds the prefix that a plugin's item has among known names.
func qualify(name string, known []string) string {
	i := slices.IndexFunc(known, func(full string) bool { return strings.HasSuffix(full, ":"+name) })
	if i < 0 {
		return name
	}
	return known[i]
}
