package perm

import "slices"

// Tools are the tools that an agent has.
type Tools struct {
	All    bool   // it has no list, and so every tool that is not disallowed
	Listed []Rule // or else these

	disallowed []Rule
}

// NewTools reads an agent's two lists. A nil list of tools means every tool.
func NewTools(tools, disallowed []string) Tools {
	return Tools{All: tools == nil, Listed: ParseAll(tools), disallowed: ParseAll(disallowed)}
}

// Has reports whether the agent is offered a tool. Claude Code looks only at the
// names: Bash(rm:*) among the disallowed takes all of Bash away, and Edit(docs/**)
// in the list gives no Write.
func (t Tools) Has(tool string) bool {
	names := func(r Rule) bool { return Rule{Tool: r.Tool}.names(tool) }
	return !slices.ContainsFunc(t.disallowed, names) && (t.All || slices.ContainsFunc(t.Listed, names))
}

// Covers reports whether the agent has a call's tool, within the patterns of its list.
func (t Tools) Covers(c Call) bool { return t.Has(c.Tool) && (t.All || Granted(t.Listed, c)) }

// Beyond returns what t has and old lacks, in words for the user.
func (t Tools) Beyond(old Tools) []string {
	if t.All && !old.All {
		return []string{"every tool that is not in disallowedTools"}
	}
	var gained []string
	for _, r := range t.Listed {
		covers := func(o Rule) bool { return o == r || o.Pattern == "" && o.names(r.Tool) }
		if t.Has(r.Tool) && old.Has(r.Tool) && !old.All && !slices.ContainsFunc(old.Listed, covers) {
			gained = append(gained, r.String())
		}
	}
	for _, r := range slices.Concat(t.Listed, old.disallowed) {
		if t.Has(r.Tool) && !old.Has(r.Tool) && !slices.Contains(gained, r.Tool) {
			gained = append(gained, r.Tool)
		}
	}
	return gained
}
