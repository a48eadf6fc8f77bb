package emit

import "github.com/ceconv/ceconv/model"

// These parts of a set-up are the same effect in every host, so that the user is
// asked about each once. A target that carries one lists it.

// AllowEffect returns the effect of one of the user's allow rules.
func AllowEffect(r model.Permission) Effect {
	return Effect{Kind: "permission", Name: r.Rule, Detail: "allowed without asking"}
}

// VariableEffect returns the effect of a variable. A value that is the user's own is not shown.
func VariableEffect(v model.Variable, own bool) Effect {
	if own {
		return Effect{Kind: "variable", Name: v.Name, Detail: "set for commands, hooks and servers"}
	}
	return Effect{Kind: "variable", Name: v.Name, Detail: v.Name + "=" + v.Value}
}

// ImportEffect returns the effect of an instruction that a project takes from outside itself.
func ImportEffect(i model.Instruction) Effect {
	return Effect{Kind: "import", Name: i.Unapproved, Detail: "give " + i.File + " to the model"}
}
