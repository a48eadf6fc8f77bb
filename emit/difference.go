package emit

import "github.com/ceconv/ceconv/model"

// A Difference is one thing that a host cannot do as Claude Code does. A host's
// [Host.Differences] are the one list of these: a conversion's warnings and the
// manual's table are made from it, and the tests that compare a host with
// Claude Code accept no difference that is not in it.
type Difference struct {
	// Rule names it, and is the rule of the diagnostic that a plugin gets if the
	// difference can affect it. A row with no Severity is only in the manual.
	Rule     string
	Severity model.Severity

	Part   string // what it concerns, in the plural: "Hooks", "Agents", "Servers"
	Claude string // what happens in Claude Code, in whole sentences
	Why    string // what happens in this host instead, and why
	Fix    string // what the user can do about it
}
