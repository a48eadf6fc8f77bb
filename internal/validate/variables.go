package validate

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/model"
)

var (
	// variableRead matches the reading of a variable. Its first group is the shell's way to do that.
	variableRead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\$env:|(\$\{?)|process\.env\.|(?:process\.env|environ)\[["']|(?:environ\.get|getenv)\(["'])(\w+)`)
	})

	// someDefault matches, after a variable's name, a default that is not empty.
	someDefault = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(:?[-=]["']?[^{}"']|["'], *["']?[\w.]|\s*(\|\||\?\?) *process)`)
	})

	// inputVariable matches the names under which authors expect a hook's input.
	// Any other unknown name may be the user's own setting.
	inputVariable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((CLAUDE_)?(HOOK_)?(TOOL_(INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARG|PARAM|COMMAND|FILE|USE)\w*|USER_PROMPT|TRANSCRIPT_PATH|HOOK_(INPUT|EVENT\w*))|` +
			`CLAUDE_(HOOK_)?(TOOL|FILE|FILE_PATHS?|(BASH_)?COMMAND|PROMPT|SESSION_ID|NOTIFICATION|EVENT_TYPE|(EDITED|MODIFIED|CHANGED)_FILES?))$`)
	})
)

// maxNames bounds the names that one program is searched for.
const maxNames = 50

// plainInputNames are as wrong, but only a one-line command can be known not to set them.
const plainInputNames = "FILE FILE_PATH FILE_PATHS COMMAND PROMPT SESSION_ID ARGUMENTS file_path tool_input tool_name"

var hookVariable = Rule{
	Name: "hook-variable", Severity: model.Warning,
	Doc: "A hook or its script takes its input from a variable that Claude Code never sets, such as $TOOL_INPUT, and does not read its standard input. " +
		"It is an error if the hook is meant to block a tool call, and runs no other program that could read the input.",
	Why: "The variable is empty, so the hook checks nothing. A hook gets its input as JSON on standard input.",
	Fix: `Read the standard input, as in command=$(jq -r .tool_input.command).`,
	check: func(p *pass) {
		for _, h := range p.hooks() {
			if h.Type == "command" {
				p.checkVariables(h)
			}
		}
	},
}

func (p *pass) checkVariables(h *model.Hook) {
	programs := p.programsOf(h)
	var input *inputSearch
	for i, code := range programs {
		name, at := code.unsetVariable(programs, i == 0)
		if name == "" {
			continue
		}
		if input == nil { // only a suspect hook is parsed
			input = &inputSearch{pass: p, functions: map[string]bool{}}
			input.search(programs[0])
		}
		if input.reads || anySets(input.scripts, name) {
			continue // the variable is a fallback, or the hook's own
		}
		f := p.report(at, "Claude Code does not set $%s for a hook", name)
		if h.Event == hook.PreToolUse && name != "CLAUDE_SESSION_ID" && !input.unsure && containsAny(code.Content, "exit 2", "exit(2)", `"deny"`) {
			f.Severity = model.Error
		}
	}
}

// A program is a hook's command, or a script with its comment lines blanked.
type program struct {
	model.Text
	isShell bool
	hasArgs bool
}

func newProgram(code string, isShell bool) program {
	return program{Text: model.Text{Content: code}, isShell: isShell}
}

// programsOf returns a hook's command, and then the plugin's scripts that it runs.
func (p *pass) programsOf(h *model.Hook) []program {
	all := []program{newProgram(hookLine(h), h.Shell != "powershell")}
	all[0].At = p.hookPos(h, h.Fields, "command")
	for _, s := range p.hookScripts(h) {
		if file := pluginFile(p.Plugin, s.name); file != nil && !s.relative {
			if code, ok := p.readProgram(file); ok {
				code.hasArgs = s.hasArgs
				all = append(all, code)
			}
		}
	}
	return all
}

func (p *pass) readProgram(file *model.File) (program, bool) {
	if file.Size > 1<<20 {
		return program{}, false
	}
	data, err := fs.ReadFile(p.fsys, file.Source)
	text := bom.Trim(string(data))
	var code strings.Builder
	for line := range strings.Lines(text) {
		if start := strings.TrimSpace(line); !strings.HasPrefix(start, "#") && !strings.HasPrefix(start, "//") {
			code.WriteString(strings.TrimRight(line, "\r\n"))
		}
		code.WriteByte('\n')
	}
	first, _, _ := strings.Cut(text, "\n")
	ext := path.Ext(file.Path)
	script := newProgram(code.String(), ext == "" || isShell(ext[1:]))
	if strings.HasPrefix(first, "#!") {
		script.isShell = slices.ContainsFunc(strings.Fields(first), func(word string) bool { return isShell(path.Base(word)) })
	}
	script.At = model.Pos{File: p.pos(file.Path).File, Line: 1}
	return script, err == nil
}

// unsetVariable returns the first name for a hook's input that a program reads, and
// that none of the hook's programs sets.
func (code program) unsetVariable(all []program, isCommand bool) (string, model.Pos) {
	seen, at := map[string]bool{}, code.At
	for line := range strings.Lines(code.Content) {
		if isCommand || containsAny(line, "TOOL_", "CLAUDE_", "HOOK_", "USER_PROMPT", "TRANSCRIPT_") {
			for _, m := range variableRead().FindAllStringSubmatchIndex(line, maxRepeats) {
				name, rest := line[m[4]:m[5]], line[m[1]:]
				if seen[name] || len(seen) > maxNames || m[2] >= 0 && !code.isShell ||
					!inputVariable().MatchString(name) && (!isCommand || !slice.Among(name, plainInputNames)) {
					continue
				}
				seen[name] = true
				hasValue := someDefault().MatchString(rest)
				if strings.HasPrefix(rest, ":-$1") || strings.HasPrefix(rest, ":-${1:-}") || strings.HasSuffix(line[:m[0]], "${1:-") {
					hasValue = code.hasArgs
				}
				if !hasValue && !anySets(all, name) {
					return name, at
				}
			}
		}
		if !isCommand {
			at.Line++
		}
	}
	return "", model.Pos{}
}

func anySets(programs []program, name string) bool {
	return slices.ContainsFunc(programs, func(code program) bool { return sets(code.Content, name) })
}

// sets reports whether a shell program gives a variable a value other than its own.
func sets(program, name string) bool {
	for before, after, found := strings.Cut(program, name); found; before, after, found = strings.Cut(after, name) {
		value, assigned := strings.CutPrefix(strings.TrimPrefix(after, "+"), "=")
		lead := before[strings.LastIndexAny(before, "\n;")+1:]
		if assigned && !strings.HasSuffix(lead, "_") && !strings.HasPrefix(strings.TrimLeft(value, `"${`), name) ||
			strings.HasSuffix(strings.TrimSuffix(lead, `"`), " ") && containsAny(lead, "for ", "read ", "mapfile ", "readarray ", "printf -v ") {
			return true
		}
	}
	return false
}
