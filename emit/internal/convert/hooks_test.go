package convert_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/model"
)

func TestAHookIsWarnedOfOnlyWhereItDiffers(t *testing.T) {
	for _, c := range []struct {
		hook            model.Hook
		openCode, codex string // the rules of the warnings, and "runs" if it is carried
	}{
		{model.Hook{Event: "SessionStart"}, "runs", "runs"},
		{model.Hook{Event: "Stop", Matcher: "(ignored"}, "runs", "runs"},
		{model.Hook{Event: "PostToolUse", Matcher: "Edit|Write|MultiEdit|NotebookEdit"}, "runs", "runs"},
		{model.Hook{Event: "PostToolUse", Matcher: ".*"}, "runs", "runs"},
		{model.Hook{Event: "PostToolUse", Matcher: "mcp__db__.*"}, "runs", "runs"},
		{model.Hook{Event: "PostToolUseFailure", Matcher: "Bash"}, "runs", "runs"},
		{model.Hook{Event: "PostToolUseFailure"}, "runs", "runs hook-failures"},
		{model.Hook{Event: "PreToolUse", Matcher: "Bash", Command: "|| exit 2"}, "runs", "runs"},
		{model.Hook{Event: "PreToolUse", Matcher: "Bash", Command: `&& echo '{"permissionDecision": "ask"}'`}, "runs", "runs hook-answers"},
		{model.Hook{Event: "PreToolUse", Matcher: "Bash", Command: "&& some-program"}, "runs", "runs hook-answers"},
		{model.Hook{Event: "PostToolUse", Matcher: "Read|Bash"}, "runs", "runs hook-tool"},
		{model.Hook{Event: "PostToolUse", Matcher: "Task"}, "runs", "runs hook-agent-result"},
		{model.Hook{Event: "PreToolUse", Matcher: "Skill"}, "runs", "hook-tool"},
		{model.Hook{Event: "PreToolUse", Matcher: "ExitPlanMode"}, "hook-tool", "hook-tool"},
		{model.Hook{Event: "PreToolUse", Matcher: "bash"}, "hook-never-runs", "hook-never-runs"},
		{model.Hook{Event: "PreToolUse", Matcher: "(?i)bash"}, "hook-never-runs", "hook-never-runs"},
		{model.Hook{Event: "Stop", If: "Bash"}, "hook-never-runs", "hook-never-runs"},
		{model.Hook{Event: "Stop", Async: true}, "runs", "runs hook-async"},
		{model.Hook{Event: "PostToolUse", Matcher: "Bash", Command: "updatedToolOutput"}, "runs", "runs hook-output"},
		{model.Hook{Event: "Stop", Type: "prompt", Prompt: "Done?"}, "runs", "runs"},
		{model.Hook{Event: "SessionStart", Type: "agent", Prompt: "Ready?"}, "hook-never-runs", "hook-never-runs"},
		{model.Hook{Event: "Stop", Type: "mcp_tool", Server: "own", Tool: "log"}, "hook-server", "runs hook-native"},
		{model.Hook{Event: "PreToolUse", Type: "mcp_tool", Server: "own", Tool: "check"}, "hook-server", "hook-server"},
		{model.Hook{Event: "PostCompact"}, "runs", "runs"},
		{model.Hook{Event: "StopFailure"}, "runs", "hook-event"},
		{model.Hook{Event: "sessionStart"}, "hook-never-runs", "hook-never-runs"},
		{model.Hook{Event: "TeammateIdle"}, "hook-event", "hook-event"},
	} {
		if c.hook.Type == "" {
			c.hook.Type, c.hook.Command = "command", "true "+c.hook.Command
		}
		plugin := &model.Plugin{Name: "p", FS: fstest.MapFS{}, Hooks: []*model.Hook{&c.hook}}
		for target, want := range map[emit.Target]string{opencode.Target{}: c.openCode, codex.Target{}: c.codex} {
			var got []string
			bundle := target.Emit(plugin, emit.Options{})
			if len(bundle.Effects) == 1 && bundle.NeedsRuntime {
				got = append(got, "runs")
			}
			for _, d := range bundle.Diagnostics {
				if d.Severity == model.Warning && strings.HasPrefix(d.Rule, "hook-") {
					got = append(got, d.Rule)
				}
			}
			if !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("%s, %s %q: got %v, want %s", target.Name(), c.hook.Event, c.hook.Matcher, got, want)
			}
		}
	}
}

func TestASettingReachesAHookAsAVariable(t *testing.T) {
	plugin := &model.Plugin{Name: "p", FS: fstest.MapFS{}, Settings: []model.Setting{{Key: "api-key"}},
		Hooks: []*model.Hook{{Event: "Stop", Type: "command", Command: "notify ${user_config.api-key}"}}}
	bundle := codex.Target{}.Emit(plugin, emit.Options{Settings: map[string]string{"api-key": "a; b"}})
	if line := string(bundle.Entries[0].Value); !strings.Contains(line, "notify ${CLAUDE_PLUGIN_OPTION_API_KEY}") {
		t.Errorf("got %s", line)
	}
	if !slices.ContainsFunc(bundle.Files, func(f emit.File) bool {
		return strings.Contains(f.Content, `"CLAUDE_PLUGIN_OPTION_API_KEY": "a; b"`)
	}) {
		t.Error("no file holds the value")
	}
}
