package validate

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/model"
)

var (
	// variableRead matches the reading of a variable in a shell, in Python and in
	// JavaScript. Its second group is the start of a default that is not empty.
	variableRead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\$\{?|\$env:|process\.env\.|(?:process\.env|environ)\[["']|(?:environ\.get|getenv)\(["'])([A-Z][A-Z_]+)\b` +
			`(:?[-=][^{}"']|["'], *["']?[\w.]|\s*(?:\|\||\?\?) *process)?`)
	})

	// inputVariable matches the names under which authors expect a hook's input.
	// Any other unknown name may be the user's own setting.
	inputVariable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((CLAUDE_)?(HOOK_)?(TOOL_(INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARG|PARAM|COMMAND|FILE|USE)\w*|USER_PROMPT|TRANSCRIPT_PATH|HOOK_(INPUT|EVENT\w*))|` +
			`CLAUDE_(TOOL|FILE|FILE_PATHS?|(BASH_)?COMMAND|PROMPT|SESSION_ID|NOTIFICATION|EVENT_TYPE|(EDITED|MODIFIED|CHANGED)_FILES?))$`)
	})

	// readsInput matches the signs that a program reads its standard input, or
	// loads other code that may.
	readsInput = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(?i:stdin)|readFileSync\(0|(\$\(|` + "`" + `|(^|[^|])\n|^|[;&] )\s*(timeout \S+ )?(cat( -)?\s*([|)>` + "`" + `]|2>|$)|jq |(IFS=\S* )?read )|^\s*(source|\.) `)
	})
)

// plainInputNames are as wrong, but only a one-line command can be known not to set them.
var plainInputNames = []string{"FILE", "FILE_PATH", "FILE_PATHS", "COMMAND", "PROMPT", "SESSION_ID", "ARGUMENTS"}

var hookVariable = Rule{
	Name: "hook-variable", Severity: model.Warning,
	Doc: "A hook or its script takes its input from a variable that Claude Code never sets, such as $TOOL_INPUT, and does not read its standard input. " +
		"It is an error if the hook is meant to block a tool call.",
	Why: "The variable is empty, so the hook checks nothing. A hook gets its input as JSON on standard input.",
	Fix: `Read the standard input, as in command=$(jq -r .tool_input.command).`,
	check: func(p *pass) {
		for _, h := range p.hooks() {
			if h.Type != "command" {
				continue
			}
			texts := p.programsOf(h)
			if slices.ContainsFunc(texts, func(t *model.Text) bool { return readsInput().MatchString(t.Content) }) {
				continue // the variable is a fallback
			}
			for i, t := range texts {
				name, at := unsetVariable(t, i == 0)
				if name == "" {
					continue
				}
				if i == 0 {
					at = t.At
				}
				f := p.report(at, "Claude Code does not set $%s for a hook", name)
				if h.Event == hook.PreToolUse && name != "CLAUDE_SESSION_ID" && containsAny(t.Content, "exit 2", "exit(2)", `"deny"`) {
					f.Severity = model.Error
				}
			}
		}
	},
}

// programsOf returns a hook's command, and then the plugin's scripts that it runs,
// with their comment lines blanked.
func (p *pass) programsOf(h *model.Hook) []*model.Text {
	texts := []*model.Text{{Content: strings.Join(append([]string{h.Command}, h.Args...), " "), At: p.hookPos(h, h.Fields, "command")}}
	for _, s := range p.hookScripts(h) {
		file := pluginFile(p.Plugin, s.name)
		if file == nil || s.relative || file.Size > 1<<20 {
			continue
		}
		data, _ := fs.ReadFile(p.fsys, file.Source) // an unreadable script has nothing to report
		var code strings.Builder
		for line := range strings.Lines(bom.Trim(string(data))) {
			if text := strings.TrimSpace(line); strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//") {
				line = "\n"
			}
			code.WriteString(line)
		}
		texts = append(texts, &model.Text{Content: code.String(), At: model.Pos{File: p.pos(s.name).File, Line: 1}})
	}
	return texts
}

// unsetVariable returns the first name for a hook's input that a program reads and never sets.
func unsetVariable(t *model.Text, isCommand bool) (string, model.Pos) {
	seen := map[string]bool{}
	for _, m := range variableRead().FindAllStringSubmatchIndex(t.Content, maxRepeats) {
		name, hasDefault := t.Content[m[2]:m[3]], m[4] >= 0
		if seen[name] {
			continue
		}
		seen[name] = true
		if !hasDefault && (inputVariable().MatchString(name) || isCommand && slices.Contains(plainInputNames, name)) && !sets(t.Content, name) {
			return name, model.Pos{File: t.At.File, Line: t.At.Line + strings.Count(t.Content[:m[0]], "\n")}
		}
	}
	return "", model.Pos{}
}

// sets reports whether a shell program gives a variable a value other than its own.
func sets(program, name string) bool {
	assignment := regexp.MustCompile(`\b` + name + `=("?\$\{?\w*)?|\bfor ` + name + ` `)
	return slices.ContainsFunc(assignment.FindAllStringSubmatch(program, -1), func(m []string) bool {
		return strings.TrimLeft(m[1], `"${`) != name
	})
}
