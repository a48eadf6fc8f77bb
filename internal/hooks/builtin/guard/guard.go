// Package guard holds the built-in safety hooks. They judge a parsed command
// and never run it, nor anything else that a repository supplies.
package guard

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A request is a tool call, and what every guard needs to know about it.
type request struct {
	hook.Call
	config             config.Config
	dir, project, home string // absolute, with forward slashes; "" if unknown

	command  string       // of a Bash call
	line     shell.Line   // the same, parsed
	readings []shell.Line // each way to read it; line has the commands of them all
	file     string       // of a call that edits one
}

// builtin makes a hook of a judge, which gets only calls of the matcher's tools
// that could be read.
func builtin(name, event, matcher, doc string, judge func(*request) hook.Result) hook.Builtin {
	run := func(call hook.Call) hook.Result {
		if tool := call.ToolName; tool != "" && !slices.Contains(strings.Split(matcher, "|"), cmp.Or(sameAsEdit(tool), tool)) {
			return hook.Result{}
		}
		r := newRequest(call)
		var faults []model.Diagnostic
		r.config, faults = config.Load(r.project)
		var result hook.Result
		if err := r.read(); err != nil {
			result = unreadable(event, err)
		} else {
			result = judge(r)
		}
		if result.Decision != hook.Pass {
			result.Reason = name + ": " + result.Reason
		}
		for _, fault := range faults {
			// An error may have cost a stricter setting, so it is never kept quiet.
			if fault.Severity == model.Error || result.Decision != hook.Pass {
				result.Message = strings.TrimSpace(fmt.Sprintf("%s\n%s: %v. %s %s", result.Message, name, fault, fault.Why, fault.Fix))
			}
		}
		return result
	}
	return hook.Builtin{Name: name, Events: []string{event}, Matcher: matcher, Doc: doc, Run: run}
}

// sameAsEdit returns "Edit" for the other tools that change one file.
func sameAsEdit(tool string) string {
	if tool == "MultiEdit" || tool == "NotebookEdit" {
		return "Edit"
	}
	return ""
}

func newRequest(call hook.Call) *request {
	return &request{
		Call:    call,
		dir:     absolute(cmp.Or(call.Cwd, call.ProjectDir(), ".")),
		project: absolute(cmp.Or(call.ProjectDir(), ".")),
		home:    absolute(cmp.Or(call.Getenv("HOME"), call.Getenv("USERPROFILE"))),
	}
}

// read fills in the call's command or file.
func (r *request) read() error {
	args, err := r.Args()
	r.command, r.file = args.Command, cmp.Or(args.FilePath, args.NotebookPath)
	switch {
	case err != nil:
		return fmt.Errorf("tool_input has the wrong form: %w", err)
	case r.ToolName == "":
		return errors.New("it has no tool_name")
	case r.ToolName != "Bash" && r.file == "":
		return errors.New("tool_input has no file_path")
	case r.ToolName != "Bash":
		return nil
	case r.command == "" && !bytes.Contains(r.ToolInput, []byte(`"command"`)):
		return errors.New("tool_input has no command")
	}
	env := shell.Env{Dir: r.dir, Repository: r.repository, Vars: map[string]string{"HOME": r.home, hook.EnvProjectDir: r.project, "TMPDIR": r.Getenv("TMPDIR")}}
	r.line, err = shell.Parse(r.command, env)
	if r.readings = []shell.Line{r.line}; err != nil || !r.line.Defaults {
		return err
	}
	env.Defaults = true // ${FILE:-.env} is judged both as unknown and as .env
	supposed, err := shell.Parse(r.command, env)
	r.readings = append(r.readings, supposed)
	r.line.Commands = append(r.line.Commands, supposed.Commands...)
	return err
}

// repository returns the top of the repository around dir, unless dir is yet to be made.
func (r *request) repository(dir string) string {
	top := repositoryOf(physical(dir))
	switch {
	case !isDir(physical(dir)):
		return ""
	case top == physical(r.project):
		return r.project
	}
	return top
}

// converted reports whether the host is another than Claude Code. Such a host has
// rules of its own, and may run a command in a folder that hooks are not told of.
func (r *request) converted() bool { return r.Getenv(hook.EnvHost) != "" }

func unreadable(event string, err error) hook.Result {
	if event != hook.PreToolUse {
		return hook.Result{Reason: err.Error()}
	}
	return ask("the call cannot be checked (%v). What cannot be read may do anything. "+
		"Correct it, or split it into simpler commands.", err)
}

func ask(format string, args ...any) hook.Result {
	return hook.Result{Decision: hook.Ask, Reason: fmt.Sprintf(format, args...)}
}

func deny(format string, args ...any) hook.Result {
	return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(format, args...)}
}

// maxListed is how many callers, links or reasons a message names.
const maxListed = 6

// strictest combines results, keeping the reasons few enough to read.
func strictest(results []hook.Result) hook.Result {
	slices.SortStableFunc(results, func(a, b hook.Result) int { return cmp.Compare(b.Decision, a.Decision) })
	results = slices.CompactFunc(results, func(a, b hook.Result) bool { return a.Reason == b.Reason })
	return hook.Combine(results[:min(len(results), maxListed)]...)
}

// listed returns the first few items, one to a line, and how many are left out.
func listed(items []string, limit int) string {
	text := "\n  " + strings.Join(items[:min(len(items), limit)], "\n  ")
	if len(items) > limit {
		text += fmt.Sprintf("\n  and %d more", len(items)-limit)
	}
	return text + "\n"
}

// quoted returns a command for a message, cut if it is long.
func quoted(c shell.Command) string {
	const longest = 120
	text := strings.NewReplacer("${found}", "{}", "${input}", "...").Replace(c.String())
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return "`" + text + "`"
}

func absolute(name string) string {
	if name == "" {
		return ""
	}
	abs, _ := filepath.Abs(name) // without a working folder it is "": unknown
	return filepath.ToSlash(abs)
}
