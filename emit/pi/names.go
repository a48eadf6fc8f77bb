package pi

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// reserves reports whether Pi, or the extension, has something of that name.
func reserves(kind model.Kind, name string) bool {
	var own []string
	switch kind {
	case model.KindAgent:
		own = []string{"general-purpose", "explore", "plan"}
	case model.KindCommand:
		own = []string{"bug", "changelog", "clone", "compact", "copy", "debug", "export", "fork", "hotkeys", "import", "llama", "login", "logout",
			"mcp", "model", "name", "new", "quit", "reload", "resume", "scoped-models", "session", "settings", "share", "thinking", "tree", "trust"}
	}
	return slices.Contains(own, strings.ToLower(name))
}
