package codex

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// reserves reports whether Codex has, or cannot invoke, that name.
func reserves(kind model.Kind, name string) bool {
	var own []string
	switch kind {
	case model.KindAgent:
		own = []string{"default", "explorer", "worker"}
	case model.KindCommand, model.KindSkill:
		own = []string{"imagegen", "openai-docs", "skill-creator", "skill-installer",
			// Codex takes these, after a dollar sign, for environment variables.
			"home", "lang", "path", "pwd", "shell", "temp", "term", "tmp", "tmpdir", "user", "xdg_config_home"}
	}
	return slices.Contains(own, strings.ToLower(name))
}
