package validate

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

var secretLiteral = Rule{
	Name: "secret-literal", Severity: model.Warning,
	Doc: "A server, a hook or a sensitive setting's default has a credential written out, or a body has a token of a well-known kind that is not shown as a sample. The line is never shown.",
	Why: "Everyone who gets the plugin gets the secret.",
	Fix: "Revoke it, and refer to a variable such as ${API_TOKEN} or to a sensitive userConfig value.",
	check: func(p *pass) {
		isSure := func(m secret.Match) bool { return m.Sure }
		for _, v := range p.configValues() {
			matches := secret.Find(v.key, v.text)
			if i := slices.IndexFunc(matches, isSure); i >= 0 {
				p.report(p.place(v), "%s is written into the file", matches[i])
			}
		}
		for _, s := range p.Settings {
			if s.Sensitive && s.Default != nil && slices.ContainsFunc(secret.Find("secret", *s.Default), isSure) {
				p.report(p.below(s.At, *s.Default), "the sensitive setting %q has a default", s.Key)
			}
		}
		for _, t := range p.texts() {
			at, counted := t.At, 0
			for _, m := range secret.Tokens(t.Content) {
				if m.Sure && !p.spent() && !p.showsSample(t, m.Start) {
					at.Line, counted = at.Line+strings.Count(t.Content[counted:m.Start], "\n"), m.Start
					p.report(at, "%s is written into the file", m)
				}
			}
		}
	},
}

// HoldsToken reports whether a document has a token of a well-known kind that it does not
// call a sample. In doubt it says yes, where the rule would keep quiet.
func HoldsToken(document string) bool {
	t, blocks := &model.Text{Content: document}, fences(document)
	return slices.ContainsFunc(secret.Tokens(document), func(m secret.Match) bool {
		block, _ := blockAt(blocks, m.Start)
		return m.Sure && !callsSample(t, m.Start, block)
	})
}
