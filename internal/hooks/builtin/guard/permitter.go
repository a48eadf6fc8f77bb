package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/shell"
)

// Permitter approves other spellings of commands that the user already allows.
func Permitter() hook.Builtin {
	return builtin("permitter", hook.PermissionRequest, "Bash",
		"Approves a command if every part of it is one that your allow rules already cover.", judgePermission)
}

func judgePermission(r *request) hook.Result {
	if err := r.objection(); err != nil {
		return hook.Result{Reason: err.Error()} // no opinion; "hook explain" shows why
	}
	return hook.Result{Decision: hook.Allow, Reason: "every part matches an allow rule"}
}

// objection returns why the command is left to the user, or nil if nothing is against it.
func (r *request) objection() error {
	switch {
	case r.PermissionMode == "plan":
		return errors.New("the session is in plan mode")
	case r.line.Substitutes || r.line.Evaluates || r.line.Defines:
		return errors.New("it has a substitution, arithmetic or a function")
	case judgeBash(r).Decision != hook.Pass || judgeSecrets(r).Decision != hook.Pass:
		return errors.New("a guard wants the user asked") // approving would answer the guard's question
	}
	if pattern, ok := r.firstMatch(r.config.Permitter.Never); ok {
		return fmt.Errorf("it matches %q in ceconv.toml", pattern)
	}
	for c := range r.line.All() {
		if err := plain(c); err != nil {
			return err
		}
	}
	allowed, withheld, err := r.rules()
	if err != nil {
		return err
	}
	calls := r.calls()
	for _, rule := range withheld {
		if slices.ContainsFunc(calls, rule.Matches) {
			return fmt.Errorf("it matches the deny or ask rule %s", rule)
		}
	}
	if !perm.Granted(allowed, perm.Bash(r.command)) {
		return errors.New("a part of it matches no allow rule")
	}
	return nil
}

// plain returns an error if c may do more than its words say.
func plain(c shell.Command) error {
	if slices.Contains([]string{"sudo", "doas", "su", "runuser", "eval"}, c.Name()) {
		return fmt.Errorf("it uses %s", c.Name())
	}
	for _, r := range c.Redirects {
		discards := r.Kind != shell.Heredoc && r.Target.Known() && r.Target.Text == "/dev/null"
		if r.Kind != shell.Duplicate && !discards {
			return errors.New("it has a heredoc or a redirection to a file")
		}
	}
	for _, a := range slices.Concat(c.Assigns, c.Exports()) {
		if !a.Harmless() {
			return fmt.Errorf("%s can change what a program runs", a.Name)
		}
	}
	for _, w := range c.Words {
		if !w.Known() {
			return fmt.Errorf("the value of %s cannot be told", w.Text)
		}
	}
	return nil
}

// calls returns the command, and a use of each file that it may name: Claude
// Code holds a command to the rules about paths too.
func (r *request) calls() []perm.Call {
	calls := []perm.Call{perm.Bash(r.command)}
	add := func(tool string, names []string) {
		for _, name := range names {
			calls = append(calls, perm.Call{Tool: tool, Input: map[string]any{"file_path": name}, Dir: r.dir, Project: r.project, Home: r.home})
		}
	}
	for c := range r.line.All() {
		for _, arg := range c.Args() {
			if name, _, valued := strings.Cut(arg.Text, "="); valued && strings.HasPrefix(name, "-") {
				arg = arg.From(len(name) + 1)
			}
			add("Read", candidates(arg, c.Dir))
			if c.Fallback != "" {
				add("Read", candidates(arg, c.Fallback))
			}
		}
	}
	for _, change := range r.changes() {
		add("Write", namesOf(change))
	}
	return calls
}
