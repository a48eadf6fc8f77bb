package config

// BashGuard is the section [bash-guard].
type BashGuard struct {
	Ask        []string `toml:"ask"`                        // further commands to ask about, as in "terraform destroy *"
	Deny       []string `toml:"deny"`                       // further commands to refuse
	Protected  []string `toml:"protected"`                  // further folders never to remove
	Disposable []string `toml:"disposable" project:"never"` // further names of folders that may go unasked
}

// SecretGuard is the section [secret-guard].
type SecretGuard struct {
	Patterns     []string `toml:"patterns"`                     // further files that hold secrets
	Exempt       []string `toml:"exempt" project:"never"`       // files that hold none
	NoExemptions bool     `toml:"no-exemptions" project:"true"` // ask about templates, source and docs too
}

// DeletionGuard is the section [deletion-guard].
type DeletionGuard struct {
	Ignore []string `toml:"ignore" project:"never"` // files that may always go, and that call nothing
}

// LinkCheck is the section [link-check].
type LinkCheck struct {
	Ignore []string `toml:"ignore" project:"never"` // files whose links are not checked
}

// Permitter is the section [permitter].
type Permitter struct {
	Never    []string `toml:"never"`                    // commands that it leaves to the user
	Harmless []string `toml:"harmless" project:"never"` // further variables that it sets aside
}
