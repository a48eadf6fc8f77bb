package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

const allowComment = "# ci-allow: model-invocation"

var houseField = Rule{
	Name: "house-field", Severity: model.Error, House: true, Repairs: true,
	Doc: "A command lacks its name, description or argument-hint.",
	Why: "Under the strict profile every command says what it is called, what it does and what it takes.",
	Fix: `Add the field. A command that takes nothing has argument-hint: "[no arguments]".`,
	check: func(p *pass) {
		for _, c := range p.Commands {
			for _, field := range [][2]string{{"name", c.Name}, {"description", firstLine(c)}, {"argument-hint", defaultHint(c)}} {
				key, value := field[0], field[1]
				if f, _ := c.Header.Get(key); header.Hint(f.Value) != "" || !p.hasOwnHeader(c) {
					continue
				}
				f := p.report(keyPos(c.Header, key, c.At), "the command %q has no %s", c.Name, key)
				if value != "" && !isStray(&c.Component) {
					p.offer(f, func(text string) string { return fillField(text, key, value) })
				}
			}
		}
	},
}

// hasOwnHeader reports whether a command's fields are read from a file. A
// misplaced header may have them all, and has a finding that names the cause.
func (p *pass) hasOwnHeader(c *model.Prompt) bool {
	return c.Path != "" && !p.hasParserFinding(c.At.File, &headerMisplaced)
}

// firstLine returns what the menu shows for a command with no description.
func firstLine(c *model.Prompt) string {
	line, _, _ := strings.Cut(strings.TrimSpace(c.Body.Content), "\n")
	if line = strings.TrimSpace(strings.TrimLeft(line, "#")); len(line) > 200 {
		return ""
	}
	return line
}

func defaultHint(c *model.Prompt) string {
	if len(c.Arguments) > 0 {
		return "[" + strings.Join(c.Arguments, "] [") + "]"
	}
	if meant, _ := placeholders(c); len(meant) > 0 {
		return "[arguments]"
	}
	return "[no arguments]"
}

var houseInvocation = Rule{
	Name: "house-invocation", Severity: model.Error, House: true, Repairs: true,
	Doc: "A command has neither the boolean disable-model-invocation: true nor the comment " + allowComment + " in its frontmatter. " +
		"--fix adds the flag, or the comment if another component chains to the command.",
	Why: "Under the strict profile the model is offered a command only on purpose: each description takes up its context.",
	Fix: "Add disable-model-invocation: true, or the comment " + allowComment + " if the model must run the command.",
	check: func(p *pass) {
		for _, c := range p.Commands {
			field, present := c.Header.Get(userOnlyKey)
			if field.Value == true || !p.hasOwnHeader(c) || allowsModel(p.file(c.At.File).text) {
				continue
			}
			switch chained := p.chained()[c]; {
			case c.UserOnly:
				f := p.report(field.At, "%s is %q, not the boolean true", userOnlyKey, header.Text(field.Value))
				p.offer(f, func(text string) string { return setField(text, userOnlyKey, true, true) })
			case chained || c.ModelOnly:
				f := p.report(keyPos(c.Header, userOnlyKey, c.At), "the command %q is for the model to run, and does not say so", c.Name)
				f.Fix = "Add the comment " + allowComment + " to its frontmatter. With disable-model-invocation, Claude Code would refuse the chain to it."
				p.offer(f, func(text string) string { return addComment(text, allowComment) })
			case present: // the author chose otherwise, which is not for --fix to overrule
				p.report(field.At, "the command %q has a %s that is not true", c.Name, userOnlyKey)
			default:
				f := p.report(c.At, "the command %q has no %s: true", c.Name, userOnlyKey)
				if !isStray(&c.Component) {
					p.offer(f, func(text string) string { return fillField(text, userOnlyKey, true) })
				}
			}
		}
	},
}

func allowsModel(text string) bool {
	h, _ := header.Read("", text)
	return slices.ContainsFunc(strings.Split(text[h.Start:h.End], "\n"), func(line string) bool {
		before, _, found := strings.Cut(line, allowComment)
		return found && (strings.TrimSpace(before) == "" || strings.HasSuffix(before, " ") && !strings.ContainsAny(before, `"'`))
	})
}

var houseName = Rule{
	Name: "house-name", Severity: model.Error, House: true,
	Doc: "A command's name is not that of its file: workflows:plan for workflows/plan.md.",
	Why: "Claude Code names a command after its file, and takes another name only as an alias.",
	Fix: "Rename the file, or change the name.",
	check: func(p *pass) {
		for _, c := range p.Commands {
			f, _ := c.Header.Get("name")
			if name := header.Text(f.Value); name != "" && name != c.Name {
				p.report(f.At, "the command is named %q, but %s makes it %q", name, path.Base(c.Path), c.Name)
			}
		}
	},
}
