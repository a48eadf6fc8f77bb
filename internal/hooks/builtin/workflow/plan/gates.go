package plan

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A Gate is a command that proves a phase of a plan complete.
type Gate struct {
	Command string `json:"command"`
	Phase   string `json:"phase,omitempty"` // the heading that it stands under
}

// Words returns the words that stand for the gate after "ceconv state gate --".
// A command that needs a shell goes to sh whole, or the caller's shell would
// take its operators for its own.
func (g Gate) Words() []string {
	script := []string{"sh", "-c", g.Command}
	file, err := syntax.NewParser().Parse(strings.NewReader(g.Command), "")
	if err != nil || len(file.Stmts) != 1 {
		return script
	}
	stmt := file.Stmts[0]
	if _, simple := stmt.Cmd.(*syntax.CallExpr); !simple || stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 {
		return script
	}
	line, err := shell.Parse(g.Command, shell.Env{})
	if err != nil || len(line.Commands) != 1 || len(line.Commands[0].Words) == 0 {
		return script
	}
	var words []string
	for _, assign := range line.Commands[0].Assigns {
		if !assign.Value.Known() {
			return script
		}
		words = append(words, assign.Name+"="+assign.Value.Text)
	}
	for _, word := range line.Commands[0].Words {
		if !word.Known() || word.Glob {
			return script
		}
		words = append(words, word.Text)
	}
	return words
}

// Invocation returns the arguments of ceconv that run the gate, for a shell.
func (g Gate) Invocation(flags ...string) string {
	return shell.Join(slices.Concat([]string{"state", "gate"}, flags, []string{"--"}, g.Words())...)
}

// Match returns the gate that the words on a command line stand for, and the
// words to run. Its advice spells each gate with flags.
func Match(gates []Gate, words []string, flags ...string) (Gate, []string, error) {
	var known []string
	for _, g := range gates {
		own := g.Words()
		switch {
		case slices.Equal(words, own), slices.Equal(words, []string{g.Command}):
			return g, own, nil
		case slices.Equal(words, []string{"sh", "-c", g.Command}), slices.Equal(words, []string{"bash", "-c", g.Command}):
			return g, words, nil
		}
		known = append(known, "`ceconv "+g.Invocation(flags...)+"`")
	}
	fix := "Run one of the plan's: " + strings.Join(known, ", ") + "."
	if len(gates) == 0 {
		fix = "Give the phase a line such as **Gate Command:** `go test ./...` in the plan."
	}
	return Gate{}, nil, model.Diagnostic{
		Rule: "state-gate", Severity: model.Error,
		What: fmt.Sprintf("`%s` is not a gate command of the plan", shell.Join(words...)),
		Why:  "Only the check that the plan names can pass its gate. Nothing was run.",
		Fix:  fix,
	}
}

// Canonical returns the plan's own spelling of a command that an agent reports,
// perhaps with "ceconv state gate --" before it. Any other comes back as it is.
func Canonical(gates []Gate, reported string) string {
	command := reported
	if before, after, ok := strings.Cut(reported, " -- "); ok && strings.Contains(before, "state gate") {
		command = after
	}
	for _, words := range [][]string{{command}, Gate{Command: command}.Words()} {
		if g, _, err := Match(gates, words); err == nil {
			return g.Command
		}
	}
	return reported
}
