package guard

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/shell"
)

// BashGuard stops commands that destroy work.
func BashGuard() hook.Builtin {
	return builtin("bash-guard", hook.PreToolUse, "Bash",
		"Asks before a force push, a hard reset or rm -rf, and refuses rm -rf of /, home or the project.", judgeBash)
}

func judgeBash(r *request) hook.Result {
	var results []hook.Result
	for c := range r.line.All() {
		switch c.Name() {
		case "git":
			results = append(results, judgeGit(c))
		case "rm", "grm":
			results = append(results, r.judgeRemove(c))
		case "": // as in $GIT push -f
			if judgeGit(c).Decision != hook.Pass || looksLikeRemove(c) && r.judgeRemove(c).Decision != hook.Pass {
				results = append(results, ask("the program in %s cannot be told before it runs, and as git or rm "+
					"it would destroy work. Write its name out.", quoted(c)))
			}
		}
	}
	if pattern, ok := r.firstMatch(r.config.BashGuard.Ask); ok {
		results = append(results, ask("the command matches %q, which ceconv.toml says to ask about. "+
			"Go on only if the user wants it.", pattern))
	}
	if pattern, ok := r.firstMatch(r.config.BashGuard.Deny); ok {
		results = append(results, deny("the command matches %q, which ceconv.toml forbids. "+
			"Do without it, or ask the user to run it.", pattern))
	}
	return strictest(results)
}

// firstMatch returns the first pattern from the config that a part of the command matches.
func (r *request) firstMatch(patterns []string) (string, bool) {
	for _, pattern := range patterns {
		rule, err := perm.Parse(pattern)
		if err != nil || rule.Tool != "Bash" {
			rule = perm.Rule{Tool: "Bash", Pattern: pattern}
		}
		if rule.Matches(perm.Bash(r.command)) {
			return pattern, true
		}
	}
	return "", false
}

func judgeGit(c shell.Command) hook.Result {
	switch g := c.AsGit(); g.Sub {
	case "push":
		a := shell.Flags{Valued: "o", Long: "push-option repo receive-pack exec"}.Parse(g.Args)
		plus := slices.ContainsFunc(a.Operands, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "+") })
		if plus || a.Has("-f", "--force", "--force-with-lease", "--mirror") {
			return ask("%s is a force push. It overwrites the remote's history, and other people's commits with it. "+
				"Push without forcing, unless the user wants the history rewritten.", quoted(c))
		}
	case "reset":
		if (shell.Flags{}).Parse(g.Args).Has("--hard") {
			return ask("%s is a hard reset. It discards uncommitted changes, which git cannot bring back. "+
				"Use git stash or git reset --keep, unless the user wants them gone.", quoted(c))
		}
	}
	return hook.Result{}
}
