package validate

import (
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// The parser applies these rules as it reads. Most are warnings there, because
// a conversion gets past them, and errors here, because Claude Code does not.
var (
	headerLost = Rule{
		Name: "header-lost", Severity: model.Error, Repairs: true,
		Doc: "Frontmatter is not YAML, even after Claude Code's repair.",
		Why: "Claude Code drops every field without a message, so an agent gets all tools.",
		Fix: "Quote the value, or write it as a | block.",
	}
	headerCut = Rule{
		Name: "header-cut", Severity: model.Error, Repairs: true,
		Doc: "A value in frontmatter holds three dashes.",
		Why: "Claude Code ends the frontmatter there, and reads the rest of it as the body.",
		Fix: "Take the dashes out of the value.",
	}
	headerMisplaced = Rule{
		Name: "header-misplaced", Severity: model.Error,
		Doc: "Frontmatter does not start its file, or is not closed.",
		Why: "Its fields have no effect, and reach the model as text.",
		Fix: "Put --- alone on the first line, and again after the last field.",
	}
	lineEnds = Rule{
		Name: "line-ends", Severity: model.Error,
		Doc: "A file with frontmatter has lines that end in a carriage return alone.",
		Why: "Claude Code finds no frontmatter in it, so an agent gets all tools.",
		Fix: "Save the file with LF or CRLF line ends.",
	}
	nameDuplicate = Rule{
		Name: "name-duplicate", Severity: model.Error,
		Doc: "Two agents, two commands or two skills have one name.",
		Why: "Only one of them loads, and the order of their paths does not say which.",
		Fix: "Give one of them another name.",
	}
	hookInvalid = Rule{
		Name: "hook-invalid", Severity: model.Error,
		Doc: "A hooks file lacks its wrapper, or a hook lacks a field or has one of the wrong type.",
		Why: "Claude Code skips the hook. A malformed one on PreToolUse or PermissionRequest stops the whole plugin.",
		Fix: `Under "hooks", give each event a list of groups, and each group a list of "hooks". Leave numbers and booleans unquoted.`,
	}
	serverInvalid = Rule{
		Name: "server-invalid", Severity: model.Error,
		Doc: "An MCP server lacks a field or has one of the wrong type.",
		Why: "Claude Code does not start it.",
		Fix: `Give it a "command" with a list of "args", or a "type" and a "url". Every value is a string.`,
	}
	serverType = Rule{
		Name: "server-type", Severity: model.Error,
		Doc: "An MCP server has a url and no type.",
		Why: "Claude Code does not load it.",
		Fix: `Set "type" to "http", "sse" or "ws".`,
	}
	jsonInvalid = Rule{
		Name: "json-invalid", Severity: model.Error,
		Doc: "A manifest, marketplace, hooks or servers file is not JSON.",
		Why: "Nothing in it loads; for a manifest, nothing in the plugin does.",
		Fix: "Correct the syntax at this line.",
	}
	jsonLoose = Rule{
		Name: "json-loose", Severity: model.Error,
		Doc: "A JSON file has a comment or a trailing comma.",
		Why: "Claude Code refuses the file.",
		Fix: "Remove the comments and trailing commas.",
	}
	manifestRefused = Rule{
		Name: "manifest-refused", Severity: model.Error,
		Doc: "A manifest or an entry has a folder under agents, a path without ./, a name that is missing or has spaces, or components beside both a manifest and strict: false.",
		Why: "Claude Code refuses the whole plugin.",
		Fix: "List agents as .md files, start each path with ./, and give a name without spaces.",
	}
	manifestPath = Rule{
		Name: "manifest-path", Severity: model.Error,
		Doc: "A path in a manifest or an entry is missing, leaves the plugin, or is the wrong kind of thing.",
		Why: "Claude Code skips it.",
		Fix: "Correct the path, which starts at the plugin's folder, or remove it.",
	}
	pluginMissing = Rule{
		Name: "plugin-missing", Severity: model.Error,
		Doc: "A folder holds no plugin, or a marketplace entry's folder is missing or outside the marketplace.",
		Why: "There is nothing to install.",
		Fix: "Correct the path.",
	}
	fileEncoding = Rule{
		Name: "file-encoding", Severity: model.Warning,
		Doc: "A Markdown or JSON file is not UTF-8. It is an error if it cannot be read as text at all.",
		Why: "Claude Code reads every file as UTF-8, so the text reaches the model garbled.",
		Fix: "Save the file as UTF-8.",
	}
	fileUnreadable = Rule{
		Name: "file-unreadable", Severity: model.Error,
		Doc: "A file or folder cannot be read.",
		Why: "What cannot be read is left out.",
		Fix: "Make it a readable file, or remove it.",
	}
	symlinkRefused = Rule{
		Name: "symlink-refused", Severity: model.Warning,
		Doc: "A symbolic link leaves the source, loops or leads nowhere, or a file is a pipe or a device. It is an error in a component's place.",
		Why: "What it stands for is not part of the plugin, so no other machine has it.",
		Fix: "Put the file itself in the plugin, or remove the link.",
	}
	symlinkComponent = Rule{
		Name: "symlink-component", Severity: model.Warning,
		Doc: "A command or an agent is a symbolic link.",
		Why: "Claude Code skips links inside commands/ and agents/.",
		Fix: "Replace the link with the file.",
	}
	switchedOff = Rule{
		Name: "switched-off", Severity: model.Note,
		Doc: "Claude Code's settings switch off or limit a part of a .claude folder.",
		Why: "What is switched off is not checked, and is not converted.",
		Fix: "To have it, switch it on in Claude Code.",
	}
	settingsUnreadable = Rule{
		Name: "settings-unreadable", Severity: model.Warning,
		Doc: "A project's .claude folder is checked, and the user's or the administrator's settings cannot be read.",
		Why: "ceconv cannot tell what those settings switch off.",
		Fix: "Correct the file that the finding names.",
	}
	overLimit = Rule{
		Name: "limit", Severity: model.Warning,
		Doc: "A file or plugin exceeds one of ceconv's limits. It is an error if it costs a component.",
		Why: "What exceeds a limit is not checked.",
		Fix: "Remove or split it.",
	}
)

func (p *pass) adoptParserFindings() {
	for _, d := range p.source.Diagnostics {
		f := &Finding{Diagnostic: d}
		p.findings = append(p.findings, f)
		rule := Lookup(d.Rule)
		if rule == nil {
			continue
		}
		if f.Why = rule.Why; rule.Severity == model.Error {
			f.Severity = model.Error
		}
		if rule.Repairs {
			f.Fix = rule.Fix
			p.offer(f, header.Mend)
		}
	}
}
