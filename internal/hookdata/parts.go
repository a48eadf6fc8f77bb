package hookdata

// These built-in handlers carry parts of a plugin that are no hooks in Claude Code.
const (
	BuiltinStyle      = "style"            // gives the model the output style
	BuiltinPath       = "path"             // puts bin/ on the PATH of the model's shell
	BuiltinShell      = "shell"            // has a command load the session's variables, where [Dialect.NoEnvFile] is set
	BuiltinUse        = "use"              // notes that one of [Data.Uses] was invoked
	BuiltinDisallowed = "disallowed-tools" // refuses what those disallow
)

// The text of a plugin's output style is in one of these files, in its folder.
const (
	ForcedStyleFile = "style-forced.txt"
	StyleFile       = "style.txt"
)

// EnvJudging is set for a host that the runtime starts to answer a prompt or agent hook.
const EnvJudging = "CECONV_JUDGING"

// A Use is a command or skill that switches on hooks or takes away tools.
type Use struct {
	Skill string `json:"skill"`         // Claude Code's name
	Host  string `json:"host"`          // the host's
	File  string `json:"file"`          // how the path of its text ends
	Dir   string `json:"dir,omitempty"` // a skill's folder, from the host's root

	// Disallowed holds until the user's next prompt; with Fork, only in subagents.
	Disallowed []string `json:"disallowedTools,omitempty"`
	Fork       bool     `json:"fork,omitempty"`
}
