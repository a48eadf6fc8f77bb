package driver

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

// responsesAPI is OpenAI's Responses API with Codex's tools.
type responsesAPI struct{}

func (responsesAPI) Read(from *http.Request, r *e2e.Request) bool {
	r.Child = from.Header.Get("x-openai-subagent") != ""
	r.AddPrompt(loose.Text(r.Body, "instructions"))
	r.Tools = loose.Texts(toolsIn(r.Body), "name")
	for _, item := range loose.List(r.Body, "input") {
		if output := loose.At(item, "output"); output != nil {
			r.AddOutput(loose.Text(item, "call_id"), loose.Flatten(output))
		} else if loose.Text(item, "role") != "assistant" {
			r.AddPrompt(loose.Flatten(loose.At(item, "content")))
		}
	}
	return strings.HasSuffix(from.URL.Path, "/responses")
}

// toolsIn finds tools in their own field, in the input and in namespaces.
func toolsIn(holder any) []any {
	var tools []any
	for _, item := range loose.List(holder, "input") {
		tools = append(tools, toolsIn(item)...)
	}
	for _, tool := range loose.List(holder, "tools") {
		if loose.Text(tool, "type") == "namespace" {
			tools = append(tools, toolsIn(tool)...)
		} else {
			tools = append(tools, tool)
		}
	}
	return tools
}

func (responsesAPI) Calls(step e2e.Step, r e2e.Request) []e2e.Reply {
	switch step.Kind {
	case e2e.ShellStep:
		if step.Privileged {
			return []e2e.Reply{{Tool: "exec_command", Input: object{
				"cmd": step.Text, "login": false, "sandbox_permissions": "require_escalated", "justification": "test",
			}}}
		}
		return shell(withFolder(step.Text, r))
	case e2e.MCPStep:
		return []e2e.Reply{{Tool: strings.ReplaceAll("mcp__"+step.Server+"."+step.Target, "-", "_"), Input: step.Input}}
	case e2e.ReadStep:
		return cat(step.Target)
	case e2e.SkillStep:
		return cat(skillFiles(r)[step.Target])
	case e2e.DelegateStep:
		if step.Packed {
			return spawnRole(step, r)
		}
		return []e2e.Reply{{Tool: "collaboration.spawn_agent", Input: object{
			"agent_type": step.Target, "task_name": fmt.Sprint("task_", len(r.Outputs)), "message": step.Text, "fork_turns": "none",
		}}}
	default:
		return []e2e.Reply{{Tool: "apply_patch", Input: step.Patch()}}
	}
}

// shell avoids a login shell, which would take its PATH from the machine.
func shell(command string) []e2e.Reply {
	return []e2e.Reply{{Tool: "exec_command", Input: object{"cmd": command, "login": false, "yield_time_ms": 30_000}}}
}

func cat(file string) []e2e.Reply {
	return shell("cat '" + strings.ReplaceAll(file, "'", `'\''`) + "'")
}

// skillFiles returns the file of each skill in the list that the model gets.
func skillFiles(r e2e.Request) map[string]string {
	files := map[string]string{}
	for _, m := range regexp.MustCompile(`(?m)^- (\S+): .*\(file: (.+)\)$`).FindAllStringSubmatch(r.Prompt, -1) {
		files[m[1]] = m[2]
		alias, rest, _ := strings.Cut(m[2], "/")
		for _, root := range loose.Captures("(?m)^- `"+regexp.QuoteMeta(alias)+"` = `(.+)`$", r.Prompt) {
			files[m[1]] = path.Join(root, rest)
		}
	}
	return files
}

func (responsesAPI) AwaitChild(output string, r e2e.Request) (string, *e2e.Reply) {
	task := loose.Captures(`"task_name":"([^"]+)"`, output)
	if len(task) == 0 {
		return "", nil // the spawn failed
	}
	for _, item := range loose.List(r.Body, "input") {
		if loose.Text(item, "author") == task[0] {
			return "\n" + loose.Flatten(loose.At(item, "content")), nil
		}
	}
	return "", &e2e.Reply{Tool: "collaboration.wait_agent", Input: object{"timeout_ms": 30_000}}
}

func (responsesAPI) Events(id string, answer e2e.Reply) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": answer.Text}}}
	if answer.Tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": answer.Tool, "arguments": loose.Encode(answer.Input)}
		if text, ok := answer.Input.(string); ok {
			item = object{"type": "custom_tool_call", "call_id": id, "name": answer.Tool, "input": text}
		}
		if namespace, name, ok := strings.Cut(answer.Tool, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
	}
	response := object{"id": "resp_" + id}
	return []object{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	}
}
