package config

// Router is the section [router].
type Router struct {
	Enabled bool        `toml:"enabled" project:"never"`
	Rules   []RouteRule `toml:"rules"`
}

// A RouteRule puts an item of the plugin first when a prompt has any of its keywords.
type RouteRule struct {
	Keywords []string `toml:"keywords"` // words or phrases
	Suggest  string   `toml:"suggest"`  // "NAME" or "KIND/NAME"
}

// Format is the section [format].
type Format struct {
	Projects []string `toml:"projects" project:"never"` // folders whose formatters may run
}

// Learn is the section [learn].
type Learn struct {
	Enabled bool `toml:"enabled" project:"never"`
}
