package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

var nameClash = Rule{
	Name: "name-clash", Severity: model.Warning,
	Doc: "A command that the model may call has the name of a skill, or a name in frontmatter is that of another command or skill.",
	Why: "Commands and skills share one set of names. The command wins, and the skill cannot be reached.",
	Fix: "Rename one of them, or give the command disable-model-invocation: true so that the model gets the skill.",
	check: func(p *pass) {
		holders := map[string]*model.Prompt{}
		for _, c := range p.prompts() {
			if other := holders[c.Name]; other == nil {
				holders[c.Name] = c
			} else if !other.UserOnly {
				p.report(c.At, "the command %s hides the skill %q", other.Path, c.Name)
			}
		}
		prompts := p.prompts()
		slices.SortStableFunc(prompts, func(a, b *model.Prompt) int { return strings.Compare(a.Path, b.Path) })
		for _, c := range prompts {
			for _, alias := range c.Aliases {
				if other := holders[alias]; other == nil {
					holders[alias] = c
				} else if other.Name != c.Name {
					f := p.report(keyPos(c.Header, "name", c.At), "the name %q already leads to %s", alias, other.Path)
					f.Why, f.Fix = "A name leads to only one command or skill.", "Give one of them another name."
				}
			}
		}
	},
}

var skillName = Rule{
	Name: "skill-name", Severity: model.Warning,
	Doc: "A skill's name differs from its folder's.",
	Why: "Claude Code lists the skill under its folder's name, and takes the name in its frontmatter only as an alias.",
	Fix: "Give the folder and the frontmatter the same name.",
	check: func(p *pass) {
		for _, s := range p.Skills {
			f, _ := s.Header.Get("name")
			if name := header.Text(f.Value); len(s.Aliases) > 0 && name != path.Base(s.Dir) {
				p.report(f.At, "the skill is named %q, but listed as %q", name, s.Name)
			}
		}
	},
}
