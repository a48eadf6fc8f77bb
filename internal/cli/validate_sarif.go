package cli

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// sarif returns the findings as a SARIF 2.1.0 log. Code scanning refuses a result
// with no place, so a finding without a file is a notification about the run.
func (v *validation) sarif() any {
	type object = map[string]any
	braces := strings.NewReplacer("{", "{{", "}", "}}") // single ones are SARIF's placeholders
	text := func(s string) object { return object{"text": braces.Replace(s)} }
	rules, results, notifications := []object{}, []object{}, []object{}
	var ids []string
	succeeded := true
	for _, f := range v.findings {
		if f.File == "" {
			notifications = append(notifications, object{"level": f.Severity, "message": text(explained(f))})
			succeeded = succeeded && f.Severity != model.Error
			continue
		}
		if !slices.Contains(ids, f.Rule) {
			ids = append(ids, f.Rule)
			rule, known := ceconv.Explain(f.Rule)
			if !known {
				rule = ceconv.RuleDoc{Doc: f.Why, Why: f.Why, Fix: f.Fix}
			}
			summary, _, _ := strings.Cut(rule.Doc, ". ")
			rules = append(rules, object{
				"id": f.Rule, "shortDescription": text(strings.TrimSuffix(summary, ".") + "."),
				"fullDescription": text(rule.Doc), "help": text(rule.Why + " " + rule.Fix),
			})
		}
		results = append(results, object{
			"ruleId": f.Rule, "ruleIndex": slices.Index(ids, f.Rule), "level": f.Severity, "message": text(explained(f)),
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": fileURI(f.File)},
				"region":           object{"startLine": max(f.Line, 1)},
			}}},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "ceconv", "version": version(), "rules": rules}},
			"invocations": []object{{"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	}
}

func fileURI(file string) string {
	u := url.URL{Path: filepath.ToSlash(file)}
	switch {
	case source.IsURL(file):
		return file
	case filepath.IsAbs(file):
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}
