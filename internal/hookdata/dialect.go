package hookdata

import (
	"slices"
	"strings"
)

// A Dialect says how one host shows its work to hooks. The host's emitter reads
// it to choose the calls that a handler must see, and the runtime to put them in
// Claude Code's terms.
type Dialect struct {
	Host   string // its name, as on the command line
	Sigil  string // what the user types before a command's name
	Events []string
	Tools  []Tool

	// Agents pairs each of Claude Code's own agents with the nearest in the host.
	Agents [][2]string

	// ToolFor and MCPTool give the names by which the model knows a tool of Claude
	// Code's, or "" if it has none like it, and a tool of a server. Where they are
	// nil, the model is told nothing of the tools that a hook names.
	ToolFor func(claude string) string
	MCPTool func(server, tool string) string

	// Instructions are the files in a project's root that hold its instructions.
	// The host reads only the first of them that exists.
	Instructions []string

	// Loads returns the files of instructions that the host gives the model by itself:
	// in a session that started in the first of the folders, which go up to the
	// repository's top, and after the model has read a file, if read is not empty.
	// Where this is nil, they are one of Instructions from each folder and from the
	// host's root in the user's config.
	Loads func(folders []string, read string) []string

	// UserRoot returns that root. A shim need not say: it names every plugin.
	UserRoot func() string

	// Commands returns the words of each command in a line on which the host tries
	// the rules of [Setup.Prompted].
	Commands func(line string) [][]string

	// SigilAnywhere is set if a skill's name invokes it anywhere in a prompt.
	SigilAnywhere bool

	// Judge returns a command that puts its standard input to the host's model and
	// prints the answer, for a prompt or agent hook. The model may be "". Where it is
	// nil, such hooks are carried only if ShimAsks says that the glue asks instead.
	Judge    func(model string, tools bool) []string
	ShimAsks bool

	// NoEnvFile is set if a hook cannot set variables for the model's shell.
	NoEnvFile bool

	// ShellVar is a variable that the host sets in the model's shell, and
	// SessionVar the one that holds the session's id there, if any does.
	ShellVar, SessionVar string

	// ReadsByShell is set if the model has no tools to read and search with, so
	// that an agent that may read must be let run commands that only read.
	ReadsByShell bool

	// Governs returns the tool of Claude Code's that an agent needs in order to
	// use one that is not in Tools, or "" if it needs none. Where this is nil, the
	// agent needs a tool of that very name.
	Governs func(tool string) string
}

// A Tool is one of a host's tools, and what Claude Code calls it.
type Tool struct {
	Name   string
	Claude string
	Args   [][2]string // arguments that the two name differently: the host's, then Claude's

	// Patch names the argument that holds a patch. Such a tool has no one name in
	// Claude Code: it is a Write or an Edit for each file.
	Patch string

	// Output, if it is not nil, takes out what the host adds to the tool's own output.
	Output func(string) string

	// Partial marks a tool that does only a little of what Claude Code's does.
	Partial bool
}

// Tool returns the row for one of the host's tools.
func (d *Dialect) Tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(d.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return d.Tools[i], true
	}
	return Tool{}, false
}

// Has reports whether one of the host's tools does all that one of Claude Code's does.
func (d *Dialect) Has(claude string) bool {
	return slices.ContainsFunc(d.Tools, func(t Tool) bool { return t.Claude == claude && !t.Partial })
}

// Agent returns the host's stand-in for one of Claude Code's own agents, or "".
func (d *Dialect) Agent(claude string) string {
	for _, pair := range d.Agents {
		if strings.EqualFold(pair[0], claude) {
			return pair[1]
		}
	}
	return ""
}
