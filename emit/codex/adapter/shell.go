package adapter

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/internal/shell"
)

// No hook can set a variable for Codex's shell, so a command is made to load the
// session's script first. It has to be a plain ". FILE": behind an assignment,
// Codex would no longer try the user's rules on the command.

// withPrelude has the command of a PreToolUse event load that script, if it is this
// job's to do. Codex keeps the new input of the hook that ends last, so each hook
// that changes a command adds the prelude too, and the one that only adds it yields.
func (r session) withPrelude(v bridge.Verdict, j bridge.Job, in *hook.Input) json.RawMessage {
	rewrites := v.UpdatedInput != nil
	only := j.Builtin == hookdata.BuiltinShell || j.Builtin == hookdata.BuiltinEnv
	if in.Event != hook.PreToolUse || in.ToolName != "Bash" || r.PowerShell || v.Decision > hook.Allow || !rewrites && !only || !r.WritePrelude() {
		return v.UpdatedInput
	}
	mark, input := r.State.Path("rewritten", in.ToolUseID), in.ToolInput
	if rewrites {
		input = v.UpdatedInput
		r.State.Write(mark, nil)
		time.Sleep(settling / 3) // for a hook that has just found no mark
	}
	line := commandOf(input)
	if strings.HasPrefix(line, r.Prelude()) || !r.takesPrelude(line) {
		return v.UpdatedInput
	}
	if _, err := os.Stat(mark); err == nil && !rewrites {
		return nil
	}
	return command(r.Prelude() + line)
}

// withoutPrelude gives later hooks the command as the model wrote it.
func (r session) withoutPrelude(in *hook.Input) {
	if in.ToolName != "Bash" || in.Event == hook.PreToolUse {
		return
	}
	var input map[string]any
	if line, ok := strings.CutPrefix(commandOf(in.ToolInput), r.Prelude()); ok && json.Unmarshal(in.ToolInput, &input) == nil {
		input["command"] = line
		in.ToolInput = jsontext.Line(input)
	}
}

func commandOf(input json.RawMessage) string {
	a, _ := (&hook.Input{ToolInput: input}).Args() // with no command, there is nothing to change
	return a.Command
}

// takesPrelude reports whether Codex would treat a line the same with another
// command before it.
func (r session) takesPrelude(line string) bool {
	commands := Commands(line)
	each := func(is func(words []string) bool) bool {
		return commands != nil && !slices.ContainsFunc(commands, func(words []string) bool { return !is(words) })
	}
	if strings.Contains(line, "apply_patch") && strings.Contains(line, "*** Begin Patch") || each(isReader) {
		return false // Codex applies the patch itself, and shows reading as such without asking
	}
	covered := func(all rules, words []string) bool {
		var c shell.Command
		for _, word := range words {
			c.Words = append(c.Words, shell.Word{Text: word})
		}
		return !all.allows(c)
	}
	if commands == nil { // of such a line, Codex may still judge a lone command with a here-document
		return !strings.Contains(line, "<<") || !covered(readRules(append(r.roots(), systemRoot), false), strings.Fields(line))
	}
	// An allow rule counts only if it covers every command of the line.
	allowing := slices.DeleteFunc(readRules(r.roots(), true), func(p prefix) bool { return p == nil })
	return !each(func(words []string) bool { return covered(allowing, words) })
}

func isReader(words []string) bool {
	return len(words) > 0 && slices.Contains([]string{"cat", "grep", "head", "ls", "nl", "pwd", "rg", "sed", "tail", "wc"}, words[0])
}

// judge returns the command that puts a question to Codex's model. Codex skips
// prompt and agent hooks of its own.
func judge(model string, tools bool) []string {
	argv := []string{"codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "-c", "approval_policy=never"}
	if !tools {
		argv = append(argv, "-c", "features.hooks=false", "-c", "features.shell_tool=false", "-c", "web_search=disabled")
	}
	if model != "" {
		argv = append(argv, "--model="+model)
	}
	return append(argv, "-")
}
