package parser

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/ceconv/ceconv/model"
)

// A fault is a cause of diagnostics: all but the place and what happened there.
type fault struct {
	rule     string
	severity model.Severity
	why, fix string
}

func (f fault) at(pos model.Pos, format string, args ...any) model.Diagnostic {
	return model.Diagnostic{
		Rule: f.rule, Severity: f.severity, Pos: pos,
		What: fmt.Sprintf(format, args...), Why: f.why, Fix: f.fix,
	}
}

var (
	noPlugin = fault{"plugin-missing", model.Error,
		"A plugin has .claude-plugin/plugin.json, or components in agents/, commands/, skills/, hooks/hooks.json or .mcp.json.",
		"Give the folder of a plugin, a marketplace, or a project that has CLAUDE.md or .claude."}
	noFolder = fault{"plugin-missing", model.Error,
		"A local source is a folder within the marketplace, written as ./path from the folder that holds .claude-plugin.",
		"Correct the entry's source, or remove the entry."}
	overLimit = fault{"limit", model.Error,
		"Limits keep a damaged or hostile plugin from using up time and memory; real plugins are far below them.",
		"Remove or split what exceeds the limit."}
	unreadable = fault{"file-unreadable", model.Error,
		"What cannot be read is left out.",
		"Make it a readable file, or remove it."}
	notText = fault{"file-encoding", model.Warning,
		"Claude Code reads every file as UTF-8, so text in another encoding reaches the model garbled.",
		"Save the file as UTF-8."}
	badLink = fault{"symlink-refused", model.Warning,
		"Only regular files within the source are read, so that a plugin cannot carry off other files of this machine.",
		"Put the file itself in the plugin, or remove the link."}
	linkedComponent = fault{"symlink-component", model.Warning,
		"Claude Code skips links inside commands/ and agents/; ceconv follows them.",
		"Replace the link with the file."}
	badJSON = fault{"json-invalid", model.Error,
		"Nothing in a file that is not JSON can be loaded.",
		"Correct the syntax at this line."}
	looseJSON = fault{"json-loose", model.Warning,
		"Claude Code refuses JSON with comments or trailing commas; ceconv reads past them.",
		"Remove the comments and trailing commas."}
	badPath = fault{"manifest-path", model.Warning,
		"Claude Code skips a path that is missing or leaves the plugin, and so does ceconv.",
		"Correct the path, which starts at the plugin's folder, or remove it."}
	sameName = fault{"name-duplicate", model.Warning,
		"Of two components of one kind and name, only one loads; ceconv keeps the first by path.",
		"Give one of them another name."}
	headerLost = fault{"header-lost", model.Warning,
		"Claude Code silently drops every field of such frontmatter, so an agent gets all tools; ceconv recovers the fields.",
		"Quote the value, or run ceconv validate --fix."}
	headerCut = fault{"header-cut", model.Warning,
		"Claude Code ends frontmatter at the first --- anywhere and reads the rest as the body; ceconv recovers the fields.",
		"Take the three dashes out of the value, or run ceconv validate --fix."}
	headerMisplaced = fault{"header-misplaced", model.Warning,
		"Frontmatter must start on the first line and end with ---. Otherwise its fields have no effect, and reach the model as text.",
		"Put --- alone on the first line, and again after the last field."}
	bareReturns = fault{"line-ends", model.Warning,
		"Claude Code finds no frontmatter in such a file, so an agent gets all tools; ceconv recovers the fields.",
		"Save the file with LF or CRLF line ends."}
	badHook = fault{"hook-invalid", model.Warning,
		"Claude Code skips a malformed hook, and so does ceconv. One on PreToolUse or PermissionRequest stops the whole plugin there.",
		`Write {"hooks": {"Event": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}, with numbers and booleans unquoted.`}
	badServer = fault{"server-invalid", model.Warning,
		"Claude Code does not start a malformed MCP server, and ceconv leaves it out.",
		`Give it a "command" with a list of "args", or a "type" and a "url". Every value is a string.`}
	badLanguageServer = fault{"server-invalid", model.Warning,
		"Claude Code does not start a malformed language server, and ceconv leaves it out.",
		`Give it a "command", and an "extensionToLanguage" such as {".go": "go"}.`}
	untypedServer = fault{"server-type", model.Warning,
		"Claude Code does not load a remote server without a type that it knows; ceconv infers the type.",
		`Set "type" to "http", "sse" or "ws".`}
	switchedOff = fault{"switched-off", model.Note,
		"Claude Code's settings switch off or limit some parts, so they are left out or limited here too. " +
			"If the setting is your own, a project's output keeps the part for your team, and it is off for you.",
		"To have it, switch it on in Claude Code and run the command again."}
	settingsUnread = fault{"settings-unreadable", model.Warning,
		"ceconv cannot tell what this file switches off, so it leaves nothing out on its account.",
		"Correct the file, and run the command again."}
	badEntry = fault{"marketplace-invalid", model.Error,
		"A marketplace has a list of plugins, each with a name of its own and a source.",
		`Write "plugins": [{"name": "...", "source": "./path"}].`}
)

// refused is a fault in a manifest that has one plain meaning.
func refused(fix string) fault {
	return fault{"manifest-refused", model.Warning,
		"Claude Code refuses the whole plugin for this; ceconv reads what was meant.", fix}
}

// fatal returns f for a place where it costs a component or a plugin.
func (f fault) fatal() fault {
	f.severity = model.Error
	return f
}

// cannotRead describes an error of the file system.
func cannotRead(name string, err error) model.Diagnostic {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return unreadable.at(model.Pos{File: name}, "it cannot be read: %v", err)
}

// findings collects diagnostics.
type findings struct{ diagnostics []model.Diagnostic }

func (f *findings) add(d model.Diagnostic) { f.diagnostics = append(f.diagnostics, d) }

// addError records a failure that costs less than the whole plugin.
func (f *findings) addError(err error) {
	if d, ok := errors.AsType[model.Diagnostic](err); ok {
		f.add(d)
	}
}

// sorted returns the diagnostics by place, each once: entries may share a folder.
func (f *findings) sorted() []model.Diagnostic {
	slices.SortStableFunc(f.diagnostics, func(a, b model.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.What, b.What))
	})
	return slices.Compact(f.diagnostics)
}
