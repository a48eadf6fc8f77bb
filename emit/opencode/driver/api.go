package driver

import (
	"net/http"

	"github.com/ceconv/ceconv/internal/dev/e2e"
)

// chatAPI is OpenAI's Chat Completions API with OpenCode's tools.
type chatAPI struct {
	e2e.ChatCompletions
	patch bool
}

func (api chatAPI) Read(from *http.Request, r *e2e.Request) bool {
	r.Child = from.Header.Get("x-parent-session-id") != ""
	return api.ChatCompletions.Read(from, r)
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
