package driver

import (
	"html"
	"net/http"
	"regexp"
	"strings"

	"github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

// chatAPI is OpenAI's Chat Completions API with Pi's tools.
type chatAPI struct{ e2e.ChatCompletions }

func (api chatAPI) Read(from *http.Request, r *e2e.Request) bool {
	ok := api.ChatCompletions.Read(from, r)
	r.Child = strings.Contains(r.Prompt, "<subagent>\n")
	return ok
}

func (chatAPI) Calls(step e2e.Step, r e2e.Request) []e2e.Reply {
	var call e2e.Reply
	switch step.Kind {
	case e2e.ShellStep:
		call = e2e.Reply{Tool: "bash", Input: object{"command": step.Text}}
	case e2e.ReadStep:
		call = e2e.Reply{Tool: "read", Input: object{"path": step.Target}}
	case e2e.SkillStep:
		found := loose.Captures(`(?s)<name>`+regexp.QuoteMeta(html.EscapeString(step.Target))+`</name>.*?<location>(.*?)</location>`, r.Prompt)
		call = e2e.Reply{Tool: "read", Input: object{"path": html.UnescapeString(append(found, "no such skill")[0])}}
	case e2e.MCPStep:
		call = e2e.Reply{Tool: strings.ReplaceAll("mcp__"+step.Server+"__"+step.Target, "-", "_"), Input: step.Input}
	case e2e.DelegateStep:
		call = e2e.Reply{Tool: adapter.AgentTool, Input: object{"subagent_type": step.Target, "description": "scripted task", "prompt": step.Text}}
	case e2e.WriteStep:
		call = e2e.Reply{Tool: "write", Input: object{"path": step.Target, "content": step.Text}}
	default:
		call = e2e.Reply{Tool: "edit", Input: object{"path": step.Target, "edits": []object{{"oldText": step.Old, "newText": step.Text}}}}
	}
	return []e2e.Reply{call}
}

// Events makes a call for each element of an input that is a list, all in one reply.
func (api chatAPI) Events(id string, answer e2e.Reply) []object {
	events := api.ChatCompletions.Events(id, answer)
	if inputs, ok := answer.Input.([]object); ok {
		var calls []object
		for i, input := range inputs {
			calls = append(calls, object{"index": i, "id": id + strings.Repeat("x", i), "type": "function",
				"function": object{"name": answer.Tool, "arguments": loose.Encode(input)}})
		}
		events[0]["choices"].([]object)[0]["delta"] = object{"role": "assistant", "tool_calls": calls}
	}
	return events
}
