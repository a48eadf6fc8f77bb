package driver

import (
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

// messagesAPI is Anthropic's Messages API with Claude Code's tools.
type messagesAPI struct{}

func (messagesAPI) Read(from *http.Request, r *e2e.Request) bool {
	r.Tools = loose.Texts(loose.List(r.Body, "tools"), "name")
	r.AddPrompt(loose.Flatten(r.Body["system"]))
	r.Child = strings.Contains(r.Prompt, "cc_is_subagent=true")
	for _, message := range loose.List(r.Body, "messages") {
		if loose.Text(message, "role") == "assistant" {
			continue
		}
		text := loose.Flatten(loose.At(message, "content"))
		for _, block := range loose.List(message, "content") {
			if id := loose.Text(block, "tool_use_id"); id != "" {
				r.AddOutput(id, loose.Flatten(loose.At(block, "content")))
				// A skill's text comes beside the tool's result, not in it.
				if strings.HasPrefix(r.Outputs[id], "Launching skill:") {
					r.Outputs[id] += text
				}
			}
		}
		r.AddPrompt(text)
	}
	return from.URL.Path == "/v1/messages"
}

func (messagesAPI) Calls(step e2e.Step, r e2e.Request) []e2e.Reply {
	read := e2e.Reply{Tool: "Read", Input: object{"file_path": step.Target}}
	var call e2e.Reply
	switch step.Kind {
	case e2e.ShellStep:
		return []e2e.Reply{{Tool: "Bash", Input: object{"command": step.Text}}}
	case e2e.ReadStep:
		return []e2e.Reply{read}
	case e2e.SkillStep:
		return []e2e.Reply{{Tool: "Skill", Input: object{"skill": qualify(step.Target, listed(r.Prompt))}}}
	case e2e.MCPStep:
		server := step.Server
		if step.Plugin != "" {
			server = "plugin_" + step.Plugin + "_" + server
		}
		return []e2e.Reply{{Tool: "mcp__" + server + "__" + step.Target, Input: step.Input}}
	case e2e.DelegateStep:
		return []e2e.Reply{{Tool: "Agent", Input: object{
			"subagent_type": qualify(step.Target, listed(r.Prompt)),
			"description":   "scripted task", "prompt": step.Text, "run_in_background": false,
		}}}
	case e2e.WriteStep:
		call = e2e.Reply{Tool: "Write", Input: object{"file_path": step.Target, "content": step.Text}}
	default:
		call = e2e.Reply{Tool: "Edit", Input: object{"file_path": step.Target, "old_string": step.Old, "new_string": step.Text}}
	}
	// Claude Code changes no file that the model has neither read nor written.
	if _, err := os.Stat(step.Target); err == nil && !strings.Contains(r.Text, "created successfully at: "+step.Target+" ") {
		return []e2e.Reply{read, call}
	}
	return []e2e.Reply{call}
}

func (messagesAPI) AwaitChild(string, e2e.Request) (string, *e2e.Reply) { return "", nil }

func (messagesAPI) Events(id string, answer e2e.Reply) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": answer.Text}, "end_turn"
	if answer.Tool != "" {
		block = object{"type": "tool_use", "id": id, "name": answer.Tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": loose.Encode(answer.Input)}, "tool_use"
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

// listed returns the names in Claude Code's lists of agents and skills.
func listed(text string) []string { return loose.Captures(`(?m)^- (\S+?)(?:: | \(|$)`, text) }

// qualify adds the prefix that a plugin's item has among known names.
func qualify(name string, known []string) string {
	i := slices.IndexFunc(known, func(full string) bool { return strings.HasSuffix(full, ":"+name) })
	if i < 0 {
		return name
	}
	return known[i]
}
