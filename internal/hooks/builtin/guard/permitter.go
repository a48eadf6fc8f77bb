package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/ceconv/ceconv/internal/base/ondisk"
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
	case r.converted() && !r.AsksByDefault:
		return errors.New("the host asks because of its own rules or its sandbox")
	case !r.converted() && r.PromptID != "" && r.Suggestions == nil: // a version with no prompt_id may never suggest any
		return errors.New("no rule would spare this prompt, so another hook may have asked for it")
	case leavesSandbox(r.ToolInput):
		return errors.New("it asks to run outside the sandbox")
	case r.line.Substitutes || r.line.Evaluates || r.line.Defines:
		return errors.New("it has a substitution, arithmetic or a function")
	case judgeBash(r).Decision != hook.Pass || judgeSecrets(r).Decision != hook.Pass:
		return errors.New("a guard wants the user asked") // approving would answer the guard's question
	}
	if pattern, ok := r.firstMatch(r.config.Permitter.Never); ok {
		return fmt.Errorf("it matches %q in ceconv.toml", pattern)
	}
	for c := range r.line.All() {
		if err := r.plain(c); err != nil {
			return err
		}
	}
	if err := r.staysInBounds(); err != nil {
		return err
	}
	allowed, withheld, err := r.rules()
	if err != nil {
		return err
	}
	calls := r.calls()
	for _, rule := range append(withheld, perm.ParseAll(r.HostRules)...) {
		if slices.ContainsFunc(calls, rule.Forbids) {
			return fmt.Errorf("it matches the deny or ask rule %s", rule)
		}
	}
	call := perm.Bash(r.command)
	if call.Harmless = r.config.Permitter.Harmless; !perm.Granted(allowed, call) {
		return errors.New("a part of it matches no allow rule, or sets a variable that is not known to be harmless")
	}
	if call.Verbatim = true; !r.converted() && perm.Granted(allowed, call) {
		return errors.New("it matches your rules as it stands, so Claude Code has another reason if it asks")
	}
	return nil
}

func leavesSandbox(input []byte) bool {
	var args struct{ DangerouslyDisableSandbox any }
	return json.Unmarshal(input, &args) != nil || args.DangerouslyDisableSandbox != nil && args.DangerouslyDisableSandbox != false
}

// staysInBounds returns an error if the command does what Claude Code asks about
// whatever the rules allow. Another spelling must not get it past that question.
func (r *request) staysInBounds() error {
	project := physical(r.project)
	for c := range r.line.All() {
		if c.Name() == "find" && (len(c.Runs) > 0 || !c.ReadsOnly()) {
			return errors.New("a rule for find does not cover what find deletes or runs")
		}
		if c.Name() == "sed" && !c.ReadsOnly() {
			return errors.New("a rule for sed does not cover what sed writes or runs")
		}
		// Which of its paths a program changes is known for few, so any may be.
		names, mayWrite := []string{c.Dir}, !c.ReadsOnly()
		for _, arg := range c.Args() {
			names = append(names, candidates(valueOf(arg), c.Dir)...)
			if mayWrite {
				names = append(names, candidates(attachedValue(arg), c.Dir)...)
			}
		}
		for _, name := range names {
			rel, inside := within(project, physical(name))
			if inside && mayWrite && isHidden(rel) {
				return fmt.Errorf("%s may change %s, which is hidden and may hold settings", quoted(c), rel)
			}
			// An argument such as /api/users is no file, and names none that exists.
			if !inside && name != "/dev/null" && (name == "" || ondisk.Taken(name) || path.Dir(name) != "/" && ondisk.Taken(path.Dir(name))) {
				return fmt.Errorf("it reaches outside the project, to %s", cmp.Or(name, "an unknown folder"))
			}
		}
	}
	for _, change := range r.changes() {
		for _, name := range namesOf(change) {
			if rel, inside := within(project, physical(name)); !inside || rel == "." || isHidden(rel) {
				return fmt.Errorf("it changes %s, which is hidden or outside the project, and may hold settings", r.display(name))
			}
		}
	}
	return nil
}

func isHidden(rel string) bool {
	return slices.ContainsFunc(elements(rel), func(part string) bool { return part[0] == '.' && strings.Trim(part, ".") != "" }) // ./... is Go's
}

// attachedValue returns the path in "-C.claude" or "DESTDIR=.claude".
func attachedValue(arg shell.Word) shell.Word {
	if !strings.HasPrefix(arg.Text, "-") || strings.HasPrefix(arg.Text, "--") {
		return arg.From(strings.LastIndexByte(arg.Text, '=') + 1)
	}
	return arg.From(len(arg.Text) - len(strings.TrimLeftFunc(arg.Text[1:], unicode.IsLetter)))
}

// valueOf returns an argument without the "--name=" that it may start with.
func valueOf(arg shell.Word) shell.Word {
	if name, _, valued := strings.Cut(arg.Text, "="); valued && strings.HasPrefix(name, "-") {
		return arg.From(len(name) + 1)
	}
	return arg
}

// plain returns an error if c may do more than its words say.
func (r *request) plain(c shell.Command) error {
	if slices.Contains([]string{"sudo", "doas", "su", "runuser", "eval"}, c.Name()) {
		return fmt.Errorf("it uses %s", c.Name())
	}
	for _, to := range c.Redirects {
		discards := to.Kind != shell.Heredoc && to.Target.Known() && to.Target.Text == "/dev/null"
		if to.Kind != shell.Duplicate && !discards {
			return errors.New("it has a heredoc or a redirection to a file")
		}
	}
	for _, a := range slices.Concat(c.Assigns, c.Exports()) {
		if !a.Harmless() && !slices.Contains(r.config.Permitter.Harmless, a.Name) {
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
			arg = valueOf(arg)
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
