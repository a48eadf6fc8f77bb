package validate

import "github.com/ceconv/ceconv/model"

// OwnRule returns rule with a check from outside this package.
func OwnRule(rule Rule, check func(p *model.Plugin, report func(at model.Pos, what string))) *Rule {
	rule.check = func(p *pass) {
		check(p.Plugin, func(at model.Pos, what string) { p.report(at, "%s", what) })
	}
	return &rule
}
