package validate

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// A Rule is one kind of fault.
type Rule struct {
	Name     string
	Severity model.Severity // unless Doc says otherwise for a case
	Doc      string         // what it finds
	Why, Fix string
	Repairs  bool // --fix mends it
	House    bool // it applies only under the strict profile

	check       func(*pass) // for each plugin
	checkSource func(*pass) // once, with no plugin
}

// A Group is the rules on one subject.
type Group struct {
	Title string
	Rules []*Rule
}

// groups returns every rule, in the order of the reference.
func groups() []Group {
	return []Group{
		{"Frontmatter", []*Rule{
			&headerLost, &headerCut, &headerMisplaced, &lineEnds, &keyMisspelt, &keyIgnored, &keyUnknown, &keyDuplicate,
			&valueCut, &valueInvalid, &booleanInvalid, &descriptionMissing, &descriptionLong,
		}},
		{"Tools and models", []*Rule{&toolUnknown, &toolRule, &readOnlyAgent, &modelUnknown, &mcpToolMissing, &inlinePermission}},
		{"Names", []*Rule{&nameDuplicate, &nameClash, &skillName}},
		{"Arguments", []*Rule{&argumentHint, &argumentPosition, &argumentAccident, &placeholderKept}},
		{"References", []*Rule{&agentMissing, &commandMissing, &skillMissing, &chainUserOnly, &linkBroken, &fileMissing, &homePath}},
		{"Hooks", []*Rule{&hookInvalid, &hookEvent, &hookMatcher, &hookOption, &hookTimeout, &hookVariable, &scriptMissing, &scriptMode, &scriptRelative, &rootUnquoted}},
		{"Servers and secrets", []*Rule{&serverInvalid, &serverType, &serverValue, &secretLiteral}},
		{"Manifest and marketplace", []*Rule{
			&jsonInvalid, &jsonLoose, &manifestRefused, &manifestPath, &manifestKey, &manifestHides,
			&marketplaceInvalid, &marketplaceMismatch, &pluginMissing, &pluginUnlisted,
		}},
		{"Files", []*Rule{&fileMisplaced, &pluginEmpty, &fileStray, &fileEncoding, &fileUnreadable, &symlinkRefused, &symlinkComponent, &overLimit}},
		{"Settings", []*Rule{&switchedOff, &settingsUnreadable}},
		{"Portability", []*Rule{&portability}},
		{"House rules", []*Rule{&houseField, &houseInvocation, &houseName}},
		{"Policies", []*Rule{&removedTool, &agentPolicy, &contentAssertion, &configInvalid}},
	}
}

// Rules returns every rule.
func Rules() []*Rule {
	var all []*Rule
	for _, g := range groups() {
		all = append(all, g.Rules...)
	}
	return all
}

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, r := range Rules() {
		names = append(names, r.Name)
	}
	return names
}

// Lookup returns the rule that gives findings of that name, or nil.
func Lookup(name string) *Rule {
	if strings.Contains(name, "/") { // "codex/..."
		return &portability
	}
	rules := Rules()
	if i := slices.IndexFunc(rules, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return rules[i]
	}
	return nil
}

// Traits returns a rule's severity and what else sets it apart, in words.
func (r *Rule) Traits() string {
	traits := string(r.Severity)
	if r.House {
		traits += ", strict profile"
	}
	if r.Repairs {
		traits += ", --fix"
	}
	return traits
}
