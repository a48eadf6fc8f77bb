package differential

import (
	_ "embed" // for the script
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/loose"
)

//go:embed witness.sh
var witnessScript string

// Witness is a plugin whose hook notes what it is given on these events, each
// of which may end in ":MATCHER". Below TURN/hook/EVENT[:TOOL]#N it gives:
//
//	folder          where it runs
//	input/KEY/...   each value in its input
//	variable/NAME   Claude Code's variables
//	transcript      on Stop, the tools and the marks in the transcript, by role
func Witness(events ...string) Plugin {
	var hooks []Hook
	for _, event := range events {
		event, matcher, _ := strings.Cut(event, ":")
		hooks = append(hooks, Hook{Event: event, Matcher: matcher, Command: `"${CLAUDE_PLUGIN_ROOT}/witness.sh"`})
	}
	return Made("witness", map[string]string{"hooks/hooks.json": Hooks(hooks...), "witness.sh": witnessScript})
}

// Details lists the facts of the [Witness] that the difference "hook-input" excuses:
// what Claude Code tells of its own state, and what no host reports of a call.
func Details() []string {
	var patterns []string
	for _, key := range []string{
		"context_window", "effort", "prompt_id", "duration_ms", "background_tasks", "session_crons", "mcp_server",
		"tool_input/run_in_background", "tool_response/originalFile", "tool_response/structuredPatch", "tool_response/type",
		"tool_response/adviceNotes", "tool_response/agentId", "tool_response/canContinueAgent", "tool_response/harness*",
		"tool_response/resolvedModel", "tool_response/tool*", "tool_response/total*", "tool_response/usage",
		"tool_response/noOutputExpected", "tool_response/file/totalLines", "tool_input/fork_turns",
	} {
		patterns = append(patterns, "*/input/"+key)
	}
	// Claude Code has these two on some events, and the hosts on all.
	for _, event := range []string{"Session*", "UserPromptSubmit", "SubagentStart", "PreCompact"} {
		patterns = append(patterns, "*/hook/"+event+"#*/input/model", "*/hook/"+event+"#*/input/permission_mode")
	}
	return append(patterns, "*:Agent#*/input/tool_input/description")
}

// Stops is a plugin that notes only that Stop hooks ran. It makes a turn wait for
// those of a host that runs them after it has gone idle.
func Stops() Plugin {
	const command = `printf '{"hook_event_name":"Stop"}\037\037\037\036\037' >>"$WITNESS_LOG"`
	return Made("stops", map[string]string{"hooks/hooks.json": Hooks(Hook{Event: "Stop", Command: command})})
}

func (r *Run) witnessLog() string { return filepath.Join(r.Tmp, "witness") }

// witnessed reads a part of the log. Its last record may not be whole yet.
func (r *Run) witnessed(log string) facts {
	got, counts := facts{}, map[string]int{}
	records := strings.Split(log, "\x1f\x1e\x1f")
	for _, record := range records[:len(records)-1] {
		fields := strings.Split(record, "\x1f")
		var input loose.Object
		if len(fields) < 3 || json.Unmarshal([]byte(fields[0]), &input) != nil {
			r.T.Fatalf("the witness noted %q", record)
		}
		event := strings.TrimSuffix(loose.Text(input, "hook_event_name")+":"+loose.Text(input, "tool_name"), ":")
		counts[event]++
		name := fmt.Sprintf("hook/%s#%d", event, counts[event])
		if got[name] = "ran"; fields[1] == "" {
			continue
		}
		got[name+"/folder"] = fields[1]
		if fields[2] != "" {
			got[name+"/transcript"] = summary(r.Read(fields[2]))
		}
		for _, pair := range fields[3:] {
			variable, value, _ := strings.Cut(pair, "=")
			if value != "" && value == input["session_id"] {
				value = "the session's"
			}
			got[name+"/variable/"+variable] = value
		}
		got.addValue(name+"/input", input)
	}
	return got
}

// addValue adds a JSON value, key by key. Of a value that no two runs share, it
// keeps only the type.
func (f facts) addValue(name string, value any) {
	key := name[strings.LastIndex(name, "/")+1:]
	fields, isObject := value.(loose.Object)
	text, isText := value.(string)
	switch {
	case strings.HasSuffix(key, "_id") || strings.HasSuffix(key, "transcript_path") || key == "model" || key == "duration_ms":
		f[name] = fmt.Sprintf("a %T", value)
	case isObject:
		f[name] = "an object"
		for key, field := range fields {
			f.addValue(name+"/"+key, field)
		}
	case isText:
		f[name] = text
	default:
		f[name] = loose.Encode(value)
	}
}

// summary lists what a script that reads a transcript looks for, in order.
func summary(transcript string) string {
	var entries []string
	for line := range strings.Lines(transcript) {
		var entry any
		_ = json.Unmarshal([]byte(line), &entry)
		role, content := loose.Text(entry, "message.role"), loose.At(entry, "message.content")
		if role != loose.Text(entry, "type") {
			continue
		}
		blocks, ok := content.([]any)
		if !ok {
			blocks = []any{loose.Object{"type": "text", "text": content}}
		}
		for _, block := range blocks {
			kind := loose.Text(block, "type")
			if found := marks(loose.Encode(block)); len(found) > 0 || kind != "text" {
				entries = append(entries, strings.Join(strings.Fields(fmt.Sprint(role, " ", kind, " ", loose.Text(block, "name"), " ", strings.Join(found, " "))), " "))
			}
		}
	}
	return strings.Join(slices.Compact(entries), "; ")
}
