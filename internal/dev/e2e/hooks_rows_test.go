package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	hookRuns     = "runs"
	hookRunsTold = "runs; the model is told"
	hookRefused  = "blocked; the model is told"
)

var hookRows = slices.Concat(beforeToolRows, afterToolRows, permissionRows, turnRows, sessionRows)

var beforeToolRows = []hookRow{
	{event: "PreToolUse", answer: "reads a command", claude: "gets `Bash`, `touch plain`, `/project`", play: func(h *hookRun) string {
		h.prompt("go", Shell("touch plain"))
		return h.fields("PreToolUse", "tool_name", "tool_input.command", "cwd")
	}},
	{event: "PreToolUse", answer: "reads a write", claude: "gets `Write`, `/project/a.txt`, `one`", play: func(h *hookRun) string {
		h.prompt("go", Write("a.txt", "one\n"))
		return h.fields("PreToolUse", "tool_name", "tool_input.file_path", "tool_input.content")
	}},
	{event: "PreToolUse", answer: "reads an edit", claude: "gets `Edit`, `/project/a.txt`, `one`, `two`", play: func(h *hookRun) string {
		h.prompt("go", Edit("a.txt", "one", "two"))
		return h.fields("PreToolUse", "tool_name", "tool_input.file_path", "tool_input.old_string", "tool_input.new_string")
	}},
	{event: "PreToolUse", answer: "reads a delegation", claude: "gets `Agent`, `probe:team:helper`", play: func(h *hookRun) string {
		h.prompt("go", Delegate(h.helper(), "help"))
		for _, event := range h.events("PreToolUse") {
			if agent := textAt(event, "tool_input.subagent_type"); agent != "" {
				return fmt.Sprintf("gets `%s`, `%s`", event["tool_name"], agent)
			}
		}
		return "does not run"
	}},
	{event: "PreToolUse", answer: "exits 2 in a subagent", claude: "blocked; gets `probe:team:helper`", play: func(h *hookRun) string {
		h.prompt("go", Delegate(h.helper(), "help", Shell("touch pre-exit2-child")))
		i := slices.IndexFunc(h.events("PreToolUse"), func(e object) bool { return e["tool_name"] == "Bash" })
		if i < 0 {
			return "does not run"
		}
		return fmt.Sprintf("%s; gets `%s`", choose(h.Exists("pre-exit2-child"), "runs", "blocked"), h.events("PreToolUse")[i]["agent_type"])
	}},
	{event: "PreToolUse", answer: "exits 2 on a command", claude: hookRefused, play: touches("pre-exit2")},
	{event: "PreToolUse", answer: "exits 2 on a write", claude: hookRefused, play: writes("pre-exit2.txt")},
	{event: "PreToolUse", answer: "exits 2 without a word", claude: "blocked", play: touches("pre-mute")},
	{event: "PreToolUse", answer: "`deny` on a command", claude: hookRefused, play: touches("pre-deny")},
	{event: "PreToolUse", answer: "`deny` on a write", claude: hookRefused, play: writes("pre-deny.txt")},
	{event: "PreToolUse", answer: "`deny` beside another's `allow`", claude: hookRefused, play: touches("pre-both")},
	{event: "PreToolUse", answer: "`deny` after other text", claude: hookRuns, play: touches("pre-noise")},
	{event: "PreToolUse", answer: "`decision: block`", claude: hookRefused, play: touches("pre-block")},
	{event: "PreToolUse", answer: "`ask` on a command", claude: hookRefused, play: asks(touches("pre-ask")),
		openCode: hookGap{outcome: "the user is asked"}},
	{event: "PreToolUse", answer: "`ask` on a write", claude: hookRefused, play: asks(func(h *hookRun) string {
		steps := []Step{Write("pre-ask.txt", "one\n")}
		if h.Client.Host() == "opencode" {
			steps = append(steps, Call("hookapproval", object{}))
		}
		return h.outcome("pre-ask.txt", steps...)
	}), openCode: hookGap{outcome: "the user is asked"}},
	{event: "PreToolUse", answer: "`allow` on a call that needs permission", claude: hookRuns, play: permits("pre-allow"),
		codex: hookGap{"blocked", "hook-answers"}},
	{event: "PreToolUse", answer: "`updatedInput` for a command", claude: "the new one runs", play: func(h *hookRun) string {
		h.prompt("go", Shell("touch new-command"))
		return choose(h.Exists("rewritten-command") && !h.Exists("new-command"), "the new one runs", "ignored")
	}},
	{event: "PreToolUse", answer: "`updatedInput` for a write", claude: "the new one runs", play: func(h *hookRun) string {
		h.prompt("go", Write("new-write", "one\n"))
		return choose(h.Read("rewritten-write") == "two\n" && !h.Exists("new-write"), "the new one runs", "ignored")
	}},
	{event: "PreToolUse", answer: "`updatedInput` for an edit", claude: "the new one runs", play: func(h *hookRun) string {
		h.Write(map[string]string{"new-edit": "one\n"})
		h.prompt("go", Edit("new-edit", "one", "two"))
		return choose(h.Read("new-edit") == "three\n", "the new one runs", "ignored")
	}},
	{event: "PreToolUse", answer: "`additionalContext`", claude: hookRunsTold, play: touches("pre-context")},
	{event: "PreToolUse", answer: "`continue: false`", claude: "runs; the turn ends", play: func(h *hookRun) string {
		return h.outcome("pre-halt", Shell("touch pre-halt"), Say("more")) + choose(h.last.Steps[1].Played, "", "; the turn ends")
	}, codex: hookGap{hookRunsTold, "hook-answers"}},
	{event: "PreToolUse", answer: "exits 1", claude: hookRuns, play: touches("pre-exit1")},
	{event: "PreToolUse", answer: "exits 1, with `onFailure: block`", claude: hookRefused, play: touches("closed")},
	{event: "PreToolUse", answer: "outlasts its `timeout`", claude: "runs; the hook's children end", play: func(h *hookRun) string {
		outcome := h.outcome("slow", Shell("touch slow"))
		time.Sleep(2 * time.Second) // as long as the child would take
		return outcome + choose(h.Exists("survivor"), "", "; the hook's children end")
	}},
	{event: "PreToolUse", answer: "the same, with `onFailure: block`", claude: "blocked", play: touches("slow-closed")},
	{event: "PreToolUse", answer: "has an `if` that fits part of a command", claude: hookRefused, play: func(h *hookRun) string {
		return h.outcome("narrowed", Shell("ls . && touch narrowed"))
	}},
	{event: "PreToolUse", answer: "has `args`", claude: "gets them with no shell", play: func(h *hookRun) string {
		return choose(strings.Contains(h.prompt("go", Shell("touch with-args")).Text(), "WHY; $HOME"), "gets them with no shell", "loses them")
	}},
	{event: "PreToolUse", answer: "is `async`, and exits 2", claude: "runs; the hook ends later", play: func(h *hookRun) string {
		h.prompt("go", Shell("touch in-background"))
		return choose(h.Exists("in-background"), "runs", "blocked") +
			choose(eventually(func() bool { return h.Exists("async-done") }), "; the hook ends later", "")
	}},
	{event: "PreToolUse", answer: "is `http`, and denies", claude: hookRefused, play: touches("by-http")},
	{event: "PreToolUse", answer: "matches with a look-ahead", claude: hookRefused, play: writes("by-expression")},
	{event: "PreToolUse", answer: "matches an MCP tool by name", claude: hookRefused, play: func(h *hookRun) string {
		tool := map[string]string{"claude": "mcp__plugin_probe_my-notes__get-note", "opencode": "my-notes_get-note", "codex": "mcp__my_notes.get_note"}
		text := h.prompt("go", Call(tool[h.Client.Host()], object{})).Text()
		return choose(strings.Contains(text, "THE-NOTE"), "runs", "blocked") + choose(strings.Contains(text, "WHY"), "; the model is told", "")
	}},
}

var afterToolRows = []hookRow{
	{event: "PostToolUse", answer: "reads a command's result", claude: "gets `secret`", play: func(h *hookRun) string {
		h.prompt("go", Shell("printenv HOOK_TOKEN"))
		return h.fields("PostToolUse", "tool_response.stdout")
	}},
	{event: "PostToolUse", answer: "`additionalContext`", claude: hookRunsTold, play: writes("post-context")},
	{event: "PostToolUse", answer: "`decision: block`", claude: hookRunsTold, play: writes("post-block")},
	{event: "PostToolUse", answer: "exits 2", claude: "the model gets the result and the reason", play: func(h *hookRun) string {
		text := h.prompt("go", Shell("touch post-exit2 && printenv HOOK_TOKEN")).Text()
		return choose(strings.Contains(text, "WHY") && strings.Contains(h.last.Steps[0].Output, "secret"), "the model gets the result and the reason", "one is lost")
	}},
	{event: "PostToolUse", answer: "prints plain text", claude: hookRuns, play: touches("post-plain")},
	{event: "PostToolUseFailure", answer: "adds context to a failed command", claude: "the model is told; no PostToolUse", play: func(h *hookRun) string {
		told := strings.Contains(h.prompt("go", Shell("ls missing")).Text(), "WHY")
		return choose(told, "the model is told", "does not run") + choose(h.events("PostToolUse") == nil, "; no PostToolUse", "")
	}},
	{event: "PostToolUseFailure", answer: "adds context to a failed write", claude: "the model is told", play: func(h *hookRun) string {
		must(h.t, os.Symlink("no/such/folder", h.Path("dangling")))
		return choose(strings.Contains(h.prompt("go", Write("dangling/file", "one\n")).Text(), "WHY"), "the model is told", "does not run")
	}, codex: hookGap{"does not run", "hook-failures"}},
}

var permissionRows = []hookRow{
	{event: "PermissionRequest", answer: "`allow`", claude: hookRuns, play: permits("request-allow")},
	{event: "PermissionRequest", answer: "`deny`", claude: hookRefused, play: permits("request-deny")},
	{event: "Notification", answer: "waits for a permission prompt", claude: "does not run", play: func(h *hookRun) string {
		h.prompt("go", h.privileged("unanswered"))
		return h.fields("Notification", "notification_type")
	}, openCode: hookGap{outcome: "gets `permission_prompt`"}, codex: hookGap{"gets `permission_prompt`", "hook-notification"}},
}

var turnRows = []hookRow{
	{event: "UserPromptSubmit", answer: "prints plain text", claude: "the model is told", play: submits("prompt-plain")},
	{event: "UserPromptSubmit", answer: "`additionalContext`", claude: "the model is told", play: submits("prompt-context")},
	{event: "UserPromptSubmit", answer: "exits 2", claude: "blocked; the user is told", play: submits("prompt-exit2")},
	{event: "UserPromptSubmit", answer: "`decision: block`", claude: "blocked; the user is told", play: submits("prompt-block")},
	{event: "UserPromptSubmit", answer: "has blocked the last prompt", claude: "the next goes without it", play: func(h *hookRun) string {
		h.prompt("prompt-block")
		text := h.s.Continue("NEXT").Text()
		return choose(strings.Contains(text, "NEXT") && !strings.Contains(text, "prompt-block"), "the next goes without it", "the next is spoilt")
	}},
	{event: "UserPromptSubmit", answer: "reads a command", claude: "gets `/probe:greet Ann`", play: func(h *hookRun) string {
		h.s.Command("greet", "Ann")
		return h.fields("UserPromptSubmit", "prompt")
	}},
	{event: "Stop", answer: "`decision: block`", claude: "the model goes on; then `stop_hook_active`", play: stops("stop-block")},
	{event: "Stop", answer: "exits 2", claude: "the model goes on; then `stop_hook_active`", play: stops("stop-exit2")},
	{event: "Stop", answer: "always blocks", claude: "the model goes on 8 times", play: func(h *hookRun) string {
		h.prompt("go", slices.Repeat([]Step{Say("stop-always")}, 12)...)
		stops := func() int { return strings.Count(h.Read("events.jsonl"), "stop-always") }
		for seen := 0; stops() < 9 && eventually(func() bool { return stops() > seen }); {
			seen = stops()
		}
		time.Sleep(time.Second) // for a turn too many
		return fmt.Sprintf("the model goes on %d times", len(h.s.Await("WHY").Requests)-1)
	}},
	{event: "SubagentStart", answer: "`additionalContext`", claude: "the agent is told; gets `probe:team:helper`", play: func(h *hookRun) string {
		child := h.prompt("go", Delegate(h.helper(), "help")).Steps[0].Child
		return choose(strings.Contains(child.Text(), "FOR-THE-AGENT"), "the agent is told; ", "") + h.fields("SubagentStart", "agent_type")
	}},
	{event: "SubagentStop", answer: "`decision: block`", claude: "the agent goes on; gets `probe:team:helper`, `SECOND`, `true`", play: func(h *hookRun) string {
		step := h.prompt("go", Delegate(h.helper(), "help", Say("stop-block"), Say("SECOND"))).Steps[0]
		return choose(strings.Contains(step.Child.Text(), "WHY") && strings.Contains(step.Output, "SECOND"), "the agent goes on; ", "") +
			h.fields("SubagentStop", "agent_type", "last_assistant_message", "stop_hook_active")
	}},
}

var sessionRows = []hookRow{
	{event: "SessionStart", answer: "prints plain text", claude: "the model is told; gets `startup`", play: func(h *hookRun) string {
		return choose(strings.Count(h.prompt("go").Last().Text, "AT-START") == 1, "the model is told; ", "") + h.fields("SessionStart", "source")
	}},
	{event: "SessionStart", answer: "writes to `CLAUDE_ENV_FILE`", claude: "commands get the variable", play: func(h *hookRun) string {
		return choose(strings.Contains(h.prompt("go", Shell("printenv FROM_HOOK")).Steps[0].Output, "exported"), "commands get the variable", "no effect")
	}, codex: hookGap{"no effect", "hook-env-file"}},
	{event: "PreCompact", answer: "prints plain text", claude: "it reaches the summary; gets `manual`", play: func(h *hookRun) string {
		h.prompt("go", Shell("ls ."))
		h.last = h.s.Compact()
		return choose(strings.Contains(h.last.Text(), "FOR-THE-SUMMARY"), "it reaches the summary; ", "") + h.fields("PreCompact", "trigger")
	}, codex: hookGap{"gets `manual`", "hook-compact"}},
	{event: "SessionStart", answer: "adds context after a compaction", claude: "the model is told", play: func(h *hookRun) string {
		h.last = h.s.Continue("go on")
		return choose(strings.Contains(h.last.Text(), "AFTER-COMPACTION"), "the model is told", "does not run")
	}},
	{event: "PreCompact", answer: "exits 2", claude: "blocked", play: func(h *hookRun) string {
		h.prompt("go", Shell("touch keep"))
		defer os.Remove(h.Path("keep"))
		h.last = h.s.Compact()
		return choose(len(h.last.Requests) == 0, "blocked", "runs")
	}, openCode: hookGap{"runs", "hook-compact"}},
	{event: "SessionEnd", answer: "reads its input", claude: "gets `other`", play: func(h *hookRun) string {
		h.s.Stop()
		return h.fields("SessionEnd", "reason")
	}},
}

func (h *hookRun) helper() string { return choose(h.Client == Claude, "probe:team:helper", "helper") }

func touches(file string) func(*hookRun) string {
	return func(h *hookRun) string { return h.outcome(file, Shell("touch "+file)) }
}

func writes(file string) func(*hookRun) string {
	return func(h *hookRun) string { return h.outcome(file, Write(file, "one\n")) }
}

// permits plays a call that needs permission, which only a hook can give.
func permits(folder string) func(*hookRun) string {
	return func(h *hookRun) string {
		h.Away = true
		defer func() { h.Away = false }()
		return h.outcome(folder, h.privileged(folder))
	}
}

// asks tells a prompt that gives the hook's reason, and that the user refuses,
// from a refusal.
func asks(play func(*hookRun) string) func(*hookRun) string {
	return func(h *hookRun) string {
		outcome := play(h)
		asked := strings.HasPrefix(outcome, "blocked") && strings.Contains(strings.Join(h.last.Asked, ""), "WHY")
		return choose(asked, "the user is asked", outcome)
	}
}

func submits(prompt string) func(*hookRun) string {
	return func(h *hookRun) string {
		if r := h.prompt(prompt); len(r.Requests) > 0 {
			return choose(strings.Contains(r.Text(), "WHY"), "the model is told", "no effect")
		}
		return "blocked" + choose(strings.Contains(h.last.Printed, "WHY"), "; the user is told", "")
	}
}

func stops(word string) func(*hookRun) string {
	return func(h *hookRun) string {
		h.prompt("go", Say(word), Say("after-"+word))
		h.last = h.s.Await("WHY")
		again := eventually(func() bool {
			return slices.ContainsFunc(h.events("Stop"), func(e object) bool {
				return e["stop_hook_active"] == true && e["last_assistant_message"] == "after-"+word
			})
		})
		return choose(h.last.Steps[1].Played, "the model goes on", "no effect") + choose(again, "; then `stop_hook_active`", "")
	}
}
