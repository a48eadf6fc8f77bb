package plan

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/mdline"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// A Plan is what a plan's file says.
type Plan struct {
	Gates []Gate // each once, in order
	text  string
}

// Parse reads a plan. As in all Markdown, a carriage return alone ends a line too.
func Parse(text string) Plan {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return Plan{findGates(text), text}
}

// Commands returns the plan's gate commands.
func (p Plan) Commands() []string {
	var commands []string
	for _, g := range p.Gates {
		commands = append(commands, g.Command)
	}
	return commands
}

// Names reports whether the plan mentions a file.
func (p Plan) Names(file string) bool { return strings.Contains(p.text, path.Base(file)) }

// Outline returns what is kept of the plan in order to notice a change. Ticking
// a box, and saving with other line endings, leave it the same.
func (p Plan) Outline() *state.Outline {
	sum := sha256.New()
	for _, line := range mdline.Split(p.text) {
		if line.Text != "" {
			fmt.Fprintln(sum, mdline.Unlist(line.Text))
		}
	}
	outline := &state.Outline{Digest: fmt.Sprintf("%x", sum.Sum(nil)[:8]), Gates: p.Commands()}
	for _, c := range p.Criteria(nil) {
		outline.Criteria = append(outline.Criteria, state.OneLine(c.Text))
	}
	return outline
}

// ChangesSince says how the plan differs from an earlier outline.
func (p Plan) ChangesSince(was *state.Outline) []string {
	if was == nil {
		return nil
	}
	now := p.Outline()
	if now.Digest == was.Digest {
		return nil
	}
	var changes []string
	missing := func(from, in []string, format string) {
		for _, item := range from {
			if !slices.Contains(in, item) {
				changes = append(changes, fmt.Sprintf(format, state.OneLine(item)))
			}
		}
	}
	missing(was.Gates, now.Gates, "the gate `%s` was removed")
	missing(now.Gates, was.Gates, "the gate `%s` was added")
	missing(was.Criteria, now.Criteria, "the criterion %q was removed")
	missing(now.Criteria, was.Criteria, "the criterion %q was added")
	if len(changes) == 0 {
		return []string{"its text was edited, but not its gates or acceptance criteria"}
	}
	return changes
}
