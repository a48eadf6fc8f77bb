package convert

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

var setupLost = Loss{"setup-lost", model.Warning,
	"ceconv carries these through hooks, which it does not run in {host}.",
	"Give {host} your instructions and rules in its own way."}

// Setup returns what the plugin has beyond a plugin's parts, which may be nothing.
func (j *Job) Setup() *model.Setup {
	if j.Plugin.Setup == nil || len(j.Options.Only) > 0 {
		return &model.Setup{}
	}
	return j.Plugin.Setup
}

// Native is what a host does by its own means. A target says so
// before it asks for [Job.Hooks], and the runtime does the rest.
type Native struct {
	// Prompted holds the ask rules for which the host has a rule of its own, with
	// the words that it looks for at the start of a command.
	Prompted map[string][]string

	// Exported lists the variables that the host itself gives to the model's shell.
	Exported []string

	// Calls, if it is not nil, reports whether the host is to make the call of an
	// mcp_tool hook, given whether the runtime could reach the server.
	Calls func(h Hook, reachable bool) bool
}

// IsSecret reports whether only the runtime gets a variable's value.
func (j *Job) IsSecret(v model.Variable) bool { return j.IsPrivate(hookdata.StoredAs(v.Name)) }

// builtinHook returns one of the runtime's own handlers, or none if the host lacks the event.
func (j *Job) builtinHook(d *hookdata.Dialect, builtin, event, purpose string, tools ...string) (hooks []Hook) {
	h := Hook{
		Handler: hookdata.Handler{Event: event, Builtin: builtin}, AllTools: !hook.IsToolEvent(event),
		Source: &model.Hook{Event: event, Type: "command", At: j.Plugin.At, StatusMessage: j.Plugin.Name + ": " + purpose},
	}
	for _, t := range d.Tools {
		if slices.Contains(tools, t.Claude) || t.Patch != "" && (slices.Contains(tools, "Edit") || slices.Contains(tools, "Write")) {
			h.HostTools = append(h.HostTools, t.Name)
		}
	}
	h.MCPTools = slices.ContainsFunc(tools, func(tool string) bool { return strings.HasPrefix(tool, "mcp__") })
	if h.Advisory = event == hook.PreToolUse && builtin != hookdata.BuiltinPermissions; slices.Contains(d.Events, event) {
		hooks = append(hooks, h)
	}
	return hooks
}

// setupHooks returns the built-in handlers that the set-up needs, and writes their data.
func (j *Job) setupHooks(d *hookdata.Dialect) []Hook {
	s := j.Setup()
	j.setupCarried = true
	data := hookdata.Setup{
		Version: hookdata.Version, Instructions: j.instructions(d), Deny: rulesOf(s.Deny), Ask: rulesOf(s.Ask),
		Prompted: j.Native.Prompted, Within: s.Within, Env: map[string]string{}, Servers: map[string]hookdata.Server{},
		Off: map[string]hookdata.Off{},
	}
	var hooks []Hook
	add := func(builtin, event, purpose string, tools ...string) {
		hooks = append(hooks, j.builtinHook(d, builtin, event, purpose, tools...)...)
	}
	if len(data.Instructions) > 0 {
		add(hookdata.BuiltinInstructions, hook.SessionStart, "instructions")
		add(hookdata.BuiltinInstructions, hook.SubagentStart, "instructions")
	}
	if slices.ContainsFunc(data.Instructions, func(i hookdata.Instruction) bool { return i.Folder != "" || len(i.Paths) > 0 }) {
		readers := []string{"Read", "Edit"}
		if d.ReadsByShell {
			readers = append(readers, "Bash")
		}
		add(hookdata.BuiltinInstructions, hook.PostToolUse, "instructions for files", readers...)
	}
	rules := slices.Concat(data.Deny, data.Ask)
	for plugin, off := range s.Off {
		data.Off[plugin] = hookdata.Off{Hooks: off.Hooks, Inline: off.Inline, Style: off.Style, URLs: off.URLs, Instructions: off.Instructions}
		if j.Bundle.NeedsRuntime = true; off.Inline {
			rules = append(rules, "Bash") // glue asks that handler about an inline command
		}
	}
	if len(rules) > 0 {
		add(hookdata.BuiltinPermissions, hook.PreToolUse, "deny and ask rules", toolsUnder(rules)...)
	}
	for _, v := range s.Env {
		if j.Bundle.Effects = append(j.Bundle.Effects, emit.VariableEffect(v, j.Options.UserRoot != "" || j.IsSecret(v))); j.IsSecret(v) {
			data.Secrets = append(data.Secrets, v.Name)
		} else {
			data.Env[v.Name] = v.Value
		}
	}
	if slices.ContainsFunc(s.Env, func(v model.Variable) bool { return !slices.Contains(j.Native.Exported, v.Name) }) {
		if d.NoEnvFile {
			add(hookdata.BuiltinEnv, hook.PreToolUse, "variables", "Bash")
		} else {
			add(hookdata.BuiltinEnv, hook.SessionStart, "variables")
		}
	}
	if len(s.Off) > 0 && len(hooks) == 0 && d.UserRoot == nil { // the runtime finds only plugins that have a handler
		add(hookdata.BuiltinEnv, hook.SessionStart, "switches")
	}
	for _, server := range s.Servers {
		stored := hookdata.Server{Env: server.Env, URL: server.URL, Headers: server.Headers}
		if server.Type == "stdio" {
			stored.Command = append([]string{server.Command}, server.Args...)
		}
		data.Servers[server.Name], j.Bundle.NeedsRuntime = stored, true
	}
	if len(hooks)+len(s.Env)+len(s.Servers) > 0 || s.Within != "" {
		j.writeSetup(hookdata.SetupFile, string(jsontext.File(data)))
	}
	if s.Within != "" { // people keep their own config under git too
		j.writeSetup(".gitignore", "# Written by ceconv: these are for one user and one machine.\n/"+hookdata.SetupFile+"\n/instructions/\n")
	}
	return hooks
}

// writeSetup adds a file to the plugin's folder. In the user's own config, nobody else may read it.
func (j *Job) writeSetup(name, content string) {
	file := emit.File{Path: layout.Plugin(j.Plugin.Name) + "/" + name, Content: content}
	if j.Options.UserRoot != "" {
		file.Umask = 0o077
	}
	j.Bundle.Files = append(j.Bundle.Files, file)
}

func (j *Job) instructions(d *hookdata.Dialect) []hookdata.Instruction {
	var stored []hookdata.Instruction
	written := map[string]bool{}
	for _, i := range j.Setup().Instructions {
		if len(d.Instructions) > 0 && i.File == d.Instructions[0] && len(i.Paths) == 0 {
			continue // the host always loads it
		}
		if i.Unapproved != "" {
			j.Bundle.Effects = append(j.Bundle.Effects, emit.ImportEffect(i))
		}
		// The ending keeps a host from taking the copy for instructions about its folder.
		name := "instructions/" + filename.Stem(strings.TrimSuffix(path.Base(i.File), ".md")) + "-" + filename.Hash(i.File) + ".txt"
		if !written[name] {
			written[name] = true
			if j.writeSetup(name, i.Text+"\n"); i.Mode != 0 { // no copy is more readable than its source
				j.Bundle.Files[len(j.Bundle.Files)-1].Umask |= ^i.Mode & 0o044
			}
		}
		stored = append(stored, hookdata.Instruction{Source: i.File, Text: name, Folder: i.Folder, Paths: i.Paths})
	}
	return stored
}

func rulesOf(permissions []model.Permission) []string {
	var rules []string
	for _, p := range permissions {
		rules = append(rules, p.Rule)
	}
	return rules
}

// toolsUnder returns the tools whose calls some rules may be about.
func toolsUnder(rules []string) []string {
	var tools []string
	for _, r := range perm.ParseAll(rules) {
		if tools = append(tools, strings.Replace(r.Tool, "Task", "Agent", 1)); r.Pattern != "" && perm.IsPathTool(r.Tool) {
			tools = append(tools, "Bash", "Read", "Edit", "Write", "Grep", "Glob")
		}
	}
	return tools
}

// reportSetup is for a target that runs no hooks.
func (j *Job) reportSetup() {
	s := j.Setup()
	if count := len(s.Instructions) + len(s.Deny) + len(s.Ask) + len(s.Env); count > 0 && !j.setupCarried {
		j.Report(setupLost, j.Plugin.At, j.Plugin.Name, "the instructions, permission rules and variables of %q are left out", j.Plugin.Name)
	}
}

// startedAs returns what a local server's entry runs or contacts, past the runtime
// where that starts it.
func (j *Job) startedAs(entry *model.MCPServer) []string {
	for _, s := range j.Setup().Servers {
		if s.Name == entry.Name {
			entry = s
		}
	}
	if i := slices.Index(entry.Args, hookdata.InheritVerb); i > 1 && entry.Args[1] == hookdata.InheritScript && j.IsPrivate(hookdata.Inherited) {
		j.Bundle.NeedsRuntime = true
		return entry.Args[i+1:]
	}
	return append([]string{entry.URL + entry.Command}, entry.Args...)
}
