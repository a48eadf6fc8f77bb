package bridge

import (
	"encoding/json"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

type object = map[string]any

// response gives a tool's output, which the hosts hold as text, Claude Code's shape.
func response(in hook.Input, a args) json.RawMessage {
	output := in.ToolResponse
	if len(output) == 0 {
		output = jsontext.Line("")
	}
	switch in.ToolName {
	case "Bash":
		stdout := withoutLastBreak(TextOf(output))
		return jsontext.Line(object{"stdout": stdout, "stderr": "", "interrupted": false, "isImage": false})
	case "Write":
		return jsontext.Line(object{"filePath": a["file_path"], "content": a["content"], "userModified": false})
	case "Edit":
		return jsontext.Line(object{
			"filePath": a["file_path"], "oldString": a["old_string"], "newString": a["new_string"], "replaceAll": a["replace_all"], "userModified": false,
		})
	case "Read":
		file := object{"filePath": a["file_path"], "content": output, "startLine": 1, "numLines": strings.Count(TextOf(output), "\n") + 1}
		if offset := a["offset"]; offset != nil {
			file["startLine"] = offset
		}
		return jsontext.Line(object{"type": "text", "file": file})
	case "Skill":
		return jsontext.Line(object{"success": true, "commandName": a["skill"]})
	case "Agent":
		return jsontext.Line(object{
			"content": []object{{"type": "text", "text": output}}, "status": "completed", "agentType": a["subagent_type"], "prompt": a["prompt"],
		})
	}
	return output
}

// withoutLastBreak trims a command's output as Claude Code does, so that a script
// can compare it with a word.
func withoutLastBreak(output string) string { return strings.TrimRight(output, "\r\n") }

// newOutput returns the text that a handler wants the model to get in place of a
// tool's output. Like Claude Code, it ignores a value of the wrong shape.
func newOutput(part *hook.Input, result hook.Result) *string {
	value := result.UpdatedOutput
	if value == nil && strings.HasPrefix(part.ToolName, "mcp__") {
		value = result.UpdatedMCPOutput
	}
	if value == nil || !differs(part.ToolResponse, value) {
		return nil
	}
	a := parseArgs(value)
	switch part.ToolName {
	case "Write", "Edit", "Skill": // the model is only told that they worked
	case "Bash":
		if a["stdout"] != nil {
			return new(Lines(a.text("stdout"), a.text("stderr")))
		}
	case "Read":
		if a["file"] != nil {
			return new(parseArgs(a["file"]).text("content"))
		}
	default:
		return new(TextOf(value))
	}
	return nil
}

// TextOf returns the text of a value that is a string, a list of content blocks,
// or an object with either as its content. Any other stays JSON.
func TextOf(value json.RawMessage) string {
	var text string
	var blocks []struct{ Text string }
	switch {
	case len(value) == 0 || json.Unmarshal(value, &text) == nil:
		return text
	case json.Unmarshal(value, &blocks) == nil:
		for _, block := range blocks {
			text = Lines(text, block.Text)
		}
		return text
	}
	if content := parseArgs(value)["content"]; content != nil {
		return TextOf(content)
	}
	return string(value)
}
