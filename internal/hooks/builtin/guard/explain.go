package guard

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/model"
)

// An Explanation is what the guards make of one command.
type Explanation struct {
	Parts    []Part             `json:"parts"`
	Verdicts []Verdict          `json:"verdicts"`
	Faults   []model.Diagnostic `json:"-"` // in ceconv.toml
}

// A Part is one simple command.
type Part struct {
	Command string `json:"command"`
	Dir     string `json:"dir"` // "" if it cannot be told
}

// A Verdict is one hook's answer.
type Verdict struct {
	Hook     string `json:"hook"`
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

// Explain judges a command as if a host were about to run it in dir.
func Explain(command, dir string, getenv func(string) string) Explanation {
	in := &hook.Input{Event: hook.PreToolUse, ToolName: "Bash", Cwd: dir, ToolInput: jsontext.Line(map[string]string{"command": command})}
	call := hook.Call{Input: in, Getenv: getenv}
	e := Explanation{Parts: []Part{}}
	r := newRequest(call)
	_, e.Faults = config.Load(r.project)
	if r.read() == nil {
		for c := range r.line.All() {
			if part := (Part{strings.Trim(quoted(c), "`"), c.Dir}); len(c.Words) > 0 && !slices.Contains(e.Parts, part) {
				e.Parts = append(e.Parts, part)
			}
		}
	}
	for _, b := range []hook.Builtin{BashGuard(), SecretGuard(), DeletionGuard(), Permitter()} {
		result := b.Judge(call)
		e.Verdicts = append(e.Verdicts, Verdict{b.Name, result.Decision.String(), strings.TrimPrefix(result.Reason, b.Name+": ")})
	}
	return e
}
