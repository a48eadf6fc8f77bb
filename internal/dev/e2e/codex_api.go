package e2e

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
)

// responsesAPI is OpenAI's Responses API with Codex's tools.
type responsesAPI struct{}

func (responsesAPI) read(from *http.Request, r *Request) bool {
	r.Child = from.Header.Get("x-openai-subagent") != ""
	r.addPrompt(textAt(r.Body, "instructions"))
	r.Tools = textsAt(codexTools(r.Body), "name")
	for _, item := range listAt(r.Body, "input") {
		if output := at(item, "output"); output != nil {
			r.addOutput(textAt(item, "call_id"), flatten(output))
		} else if textAt(item, "role") != "assistant" {
			r.addPrompt(flatten(at(item, "content")))
		}
	}
	return strings.HasSuffix(from.URL.Path, "/responses")
}

// codexTools finds tools in their own field, in the input and in namespaces.
func codexTools(holder any) []any {
	var tools []any
	for _, item := range listAt(holder, "input") {
		tools = append(tools, codexTools(item)...)
	}
	for _, tool := range listAt(holder, "tools") {
		if textAt(tool, "type") == "namespace" {
			tools = append(tools, codexTools(tool)...)
		} else {
			tools = append(tools, tool)
		}
	}
	return tools
}

func (responsesAPI) calls(step Step, r Request) []reply {
	switch step.kind {
	case shellStep:
		return codexShell(step.text)
	case readStep:
		return codexCat(step.target)
	case skillStep:
		return codexCat(codexOffered(r)[step.target])
	case delegateStep:
		return []reply{{tool: "collaboration.spawn_agent", input: object{
			"agent_type": step.target, "task_name": fmt.Sprint("task_", len(r.outputs)), "message": step.text, "fork_turns": "none",
		}}}
	default:
		return []reply{{tool: "apply_patch", input: step.patch()}}
	}
}

// codexShell avoids a login shell, which would take its PATH from the machine.
func codexShell(command string) []reply {
	return []reply{{tool: "exec_command", input: object{"cmd": command, "login": false, "yield_time_ms": 30_000}}}
}

func codexCat(file string) []reply {
	return codexShell("cat '" + strings.ReplaceAll(file, "'", `'\''`) + "'")
}

// codexOffered returns the file of each skill in the list that the model gets.
func codexOffered(r Request) map[string]string {
	files := map[string]string{}
	for _, m := range regexp.MustCompile(`(?m)^- (\S+): .*\(file: (.+)\)$`).FindAllStringSubmatch(r.prompt, -1) {
		files[m[1]] = m[2]
		alias, rest, _ := strings.Cut(m[2], "/")
		for _, root := range captures("(?m)^- `"+regexp.QuoteMeta(alias)+"` = `(.+)`$", r.prompt) {
			files[m[1]] = path.Join(root, rest)
		}
	}
	return files
}

func (responsesAPI) awaitChild(output string, r Request) (string, *reply) {
	task := captures(`"task_name":"([^"]+)"`, output)
	if len(task) == 0 {
		return "", nil // the spawn failed
	}
	for _, item := range listAt(r.Body, "input") {
		if textAt(item, "author") == task[0] {
			return "\n" + flatten(at(item, "content")), nil
		}
	}
	return "", &reply{tool: "collaboration.wait_agent", input: object{"timeout_ms": 30_000}}
}

func (responsesAPI) events(id string, answer reply) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": answer.text}}}
	if answer.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": answer.tool, "arguments": encode(answer.input)}
		if text, ok := answer.input.(string); ok {
			item = object{"type": "custom_tool_call", "call_id": id, "name": answer.tool, "input": text}
		}
		if namespace, name, ok := strings.Cut(answer.tool, "."); ok {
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
