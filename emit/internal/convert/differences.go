package convert

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// These differences are in every host that runs hooks through the runtime.
var (
	hookEvent = emit.Difference{Rule: "hook-event", Severity: model.Warning, Part: "Hooks",
		Claude: "Hooks can run on further events, such as TeammateIdle and FileChanged.",
		Why:    "Nothing that {host} tells a hook means the same as this event, so the hook never runs. The plugin's other hooks do.",
		Fix:    "Keep using the plugin in Claude Code where this hook matters."}
	hookTool = emit.Difference{Rule: "hook-tool", Severity: model.Warning, Part: "Hooks",
		Claude: "A hook sees the calls of every tool that its matcher names.",
		Why:    "{host} shows hooks no call of that tool: it has none, or does that work through its shell or at the model's provider.",
		Fix:    "If the hook is a guard, have it check Bash as well."}
	hookInput = emit.Difference{Rule: "hook-input", Part: "Hooks",
		Claude: "A hook's input has details such as a command's description, its stderr apart from its stdout, and an edit's originalFile.",
		Why:    "{host} does not report these, so they are missing. A command's stdout holds both streams.",
		Fix:    "Have the script allow for a missing key."}
	hookFolder = emit.Difference{Rule: "hook-folder", Part: "Hooks",
		Claude: "After the model runs cd, later commands and hooks start in that folder.",
		Why:    "Every command in {host} starts afresh, so hooks always start in the session's folder.",
		Fix:    "Read cwd in the input for the folder of a command."}
	hookTranscript = emit.Difference{Rule: "hook-transcript", Part: "Hooks",
		Claude: "The transcript also holds token counts, the model's thinking and Claude Code's own notes.",
		Why:    "In {host} it holds the prompts, the replies, and the tool calls with their results.",
		Fix:    "Have the script allow for a missing key."}
)

// Differences returns a host's own differences, and then those that all hosts have.
func Differences(title string, own ...emit.Difference) []emit.Difference {
	all := slices.Concat(own, []emit.Difference{hookEvent, hookTool, hookInput, hookFolder, hookTranscript}, lacks())
	for i := range all {
		all[i].Why, all[i].Fix = strings.ReplaceAll(all[i].Why, "{host}", title), strings.ReplaceAll(all[i].Fix, "{host}", title)
	}
	return all
}

// Differs reports that one of the host's differences affects the plugin.
func (j *Job) Differs(d emit.Difference, at model.Pos, subject, format string, args ...any) {
	j.Report(lossOf(d), at, subject, format, args...)
}

func lossOf(d emit.Difference) Loss { return Loss{d.Rule, d.Severity, d.Why, d.Fix} }
