package config

// Validate is the section [validate]. Its paths start at the folder of the
// project's file.
type Validate struct {
	Profile      string            `toml:"profile"`       // "strict" switches the house rules on
	Ignore       []string          `toml:"ignore"`        // globs of files that get no findings
	RemovedTools []string          `toml:"removed-tools"` // regular expressions that no body may match
	Severity     map[string]string `toml:"severity"`      // by rule: "error", "warning", "note" or "off"
	Agents       []AgentPolicy     `toml:"agent"`
	Assertions   []Assertion       `toml:"assert"`
}

// An AgentPolicy is one [[validate.agent]].
type AgentPolicy struct {
	Name  string   `toml:"name"`  // a glob
	Never []string `toml:"never"` // tools that it must not have
}

// An Assertion is one [[validate.assert]]: about some text, or about a heading.
type Assertion struct {
	File    string `toml:"file"`
	Section string `toml:"section"` // the heading of the only section to look in

	Contains string `toml:"contains"`
	Exactly  *int   `toml:"exactly"`
	AtLeast  *int   `toml:"at-least"`

	Heading string `toml:"heading"`
	After   string `toml:"after"`
	Before  string `toml:"before"`
}
