package convert

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

var styleOff = Loss{"style-off", model.Note,
	"It is off in Claude Code too, unless the plugin forces it or your settings choose it.",
	`To use it, name it as "outputStyle" in Claude Code's settings, and convert those with ceconv sync.`}

// Carry takes on the plugin's extras of one kind, and reports whether they are
// to be converted. Those that no target takes on are reported as lost.
func (j *Job) Carry(kind string) bool {
	j.carried = append(j.carried, kind)
	return len(j.Options.Only) == 0 && slices.ContainsFunc(j.Plugin.Extras, func(e model.Extra) bool { return e.Kind == kind })
}

// styleHooks returns the handler that gives the output style to the main session.
// A host's own setting for instructions would reach subagents too.
func (j *Job) styleHooks(d *hookdata.Dialect) (hooks []Hook) {
	if !j.Carry(model.ExtraStyle) {
		return nil
	}
	for _, s := range j.Plugin.OutputStyles {
		if !s.On {
			j.Report(styleOff, s.At, s.Name, "output style %q is not switched on", s.Name)
			continue
		}
		file := hookdata.StyleFile
		if s.Forced {
			file = hookdata.ForcedStyleFile
		}
		j.Write(layout.Plugin(j.Plugin.Name)+"/"+file, Valid("# Output style: "+s.Name+"\nAnswer in this style for the whole session.\n\n"+s.Text+"\n"))
		hooks = j.builtinHook(d, hookdata.BuiltinStyle, hook.SessionStart, "output style")
	}
	return hooks
}

// shellHooks returns the handlers that give the model's commands the programs in
// bin/, and what the plugin's other handlers write to CLAUDE_ENV_FILE.
func (j *Job) shellHooks(d *hookdata.Dialect, others []Hook) (hooks []Hook) {
	hasPrograms := j.Carry(model.ExtraProgram)
	// A package does not carry the runtime for bin/ alone: its packer sees to that.
	if hasPrograms && (j.Options.UserRoot != emit.PackageRoot || len(others) > 0) || j.Options.CarriesCeconv && d.NoEnvFile {
		hooks = j.builtinHook(d, hookdata.BuiltinPath, hook.SessionStart, "programs in bin/")
	}
	if hasPrograms {
		j.UseRoot()
		for _, e := range j.Plugin.Extras {
			if e.Kind == model.ExtraProgram {
				j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "program", Name: e.Name, Detail: "is on the PATH of the model's commands"})
			}
		}
	}
	if d.NoEnvFile && (hooks != nil || slices.ContainsFunc(others, j.setsVariables)) {
		hooks = append(hooks, j.builtinHook(d, hookdata.BuiltinShell, hook.PreToolUse, "variables and programs for commands", "Bash")...)
	}
	return hooks
}

// setsVariables reports whether a handler may write to CLAUDE_ENV_FILE. The script
// that it names may leave that to one beside it.
func (j *Job) setsVariables(h Hook) bool {
	if h.Event != hook.SessionStart || h.Command == "" {
		return false
	}
	command := h.String()
	var folders []string
	for _, f := range j.Plugin.Files {
		if strings.Contains(command, f.Path) {
			folders = append(folders, strings.TrimPrefix(path.Dir(f.Path)+"/", "./"))
		}
	}
	return strings.Contains(command, hook.EnvFile) || slices.ContainsFunc(j.Plugin.Files, func(f model.File) bool {
		near := slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(f.Path, folder) })
		return near && strings.Contains(j.script(f), hook.EnvFile)
	})
}

// script returns the text of a file that may be a program's source, or "".
func (j *Job) script(f model.File) string {
	const maxScript = 4 << 20 // a bundled script can be long
	if f.Size > maxScript || path.Ext(f.Path) == ".md" || strings.Contains(f.Path, "node_modules/") {
		return ""
	}
	text, _ := fs.ReadFile(j.Plugin.FS, f.Source) // copying it reports a failure
	return string(text)
}

// Scripts returns the text of the plugin's files that a command line names.
func (j *Job) Scripts(command string) (text string) {
	for _, f := range j.Plugin.Files {
		if strings.Contains(command, f.Path) {
			text += j.script(f) + "\n"
		}
	}
	return text
}
