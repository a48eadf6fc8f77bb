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
		"Asks before a command destroys work that git cannot bring back, and refuses to delete /, home or the project.", judgeBash)
}

// A step is one command of a line.
type step struct {
	shell.Command
	*looker
	before   []shell.Command // the commands that may have run by then
	commands []shell.Command // all of the line, in the order written
	at       int             // its place among them
}

func judgeBash(r *request) hook.Result {
	var results []hook.Result
	l := &looker{r: r}
	defer l.close()
	for _, line := range r.readings {
		commands := slices.Collect(line.All())
		for i, c := range commands {
			s := step{c, l, commands[:i], commands, i}
			if c.Unordered {
				s.before = commands
			}
			if result := s.judge(); result.Decision != hook.Pass {
				results = append(results, result)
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

func (s step) judge() hook.Result {
	switch s.Name() {
	case "git":
		return s.judgeGit()
	case "rm", "grm", "unlink", "shred", "rimraf", "del-cli", "find", "gfind":
		return s.judgeRemove()
	case "patch":
		return s.judgePatch()
	case "mv":
		return s.judgeMove()
	case "rsync":
		return s.judgeMirror()
	case "gh", "aws", "gsutil", "gcloud", "rclone":
		return s.judgeRemote()
	case "python", "python3", "node", "bun", "deno", "ruby", "perl":
		return s.judgeScript()
	case "":
		return s.judgeUnnamed()
	}
	return hook.Result{}
}

// judgeUnnamed judges a command whose program is a variable, as in $GIT push -f.
func (s step) judgeUnnamed() hook.Result {
	if len(s.Words) == 0 {
		return hook.Result{}
	}
	as := func(program string) bool {
		s := s
		s.Words = append([]shell.Word{shell.Literal(program)}, s.Args()...)
		return s.judge().Decision != hook.Pass
	}
	name, sub := strings.ToLower(s.Words[0].Text), s.AsGit().Sub
	if (strings.Contains(name, "git") || sub == "push" || sub == "reset") && as("git") || looksLikeRemove(s.Command) && as("rm") {
		return ask("the program in %s cannot be told before it runs, and as git or rm "+
			"it would destroy work. Write its name out.", quoted(s.Command))
	}
	return hook.Result{}
}

// judgeRemote judges the tools that delete in bulk on a server, where nothing can be looked at.
func (s step) judgeRemote() hook.Result {
	a := shell.Flags{Long: "profile region endpoint-url project repo"}.Parse(s.Args())
	words := s.Name() + " " + strings.Join(texts(a.Operands), " ") + " "
	is := func(commands ...string) bool {
		return slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(words, command+" ") })
	}
	deletes := is("gh repo delete", "rclone purge", "rclone delete") ||
		is("gh pr close") && a.Has("-d", "--delete-branch") ||
		is("aws s3 rm", "gsutil rm", "gcloud storage rm") && a.Has("-r", "-R", "--recursive") ||
		is("aws s3 rb") && a.Has("--force") || is("aws s3 sync", "gsutil rsync") && a.Has("-d", "--delete")
	if !deletes || a.Has("--dryrun", "--dry-run", "-n", "--help") {
		return hook.Result{}
	}
	return ask("%s deletes on a server, where what would be lost cannot be checked. Go on only if the user wants it gone.", quoted(s.Command))
}

// firstMatch returns the first pattern from the config that a part of the command matches.
func (r *request) firstMatch(patterns []string) (string, bool) {
	for _, pattern := range patterns {
		rule, err := perm.Parse(pattern)
		if err != nil || rule.Tool != "Bash" {
			rule = perm.Rule{Tool: "Bash", Pattern: pattern}
		}
		if rule.Forbids(perm.Bash(r.command)) {
			return pattern, true
		}
	}
	return "", false
}

func texts(words []shell.Word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.Text
	}
	return all
}
