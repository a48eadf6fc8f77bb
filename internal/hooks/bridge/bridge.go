// Package bridge lets hook scripts written for Claude Code work in other
// hosts. It turns the host's event into Claude Code's, selects and runs the
// handlers, and reduces their answers to what the host honours.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// An Adapter turns one host's events into Claude Code's, and the answers back.
type Adapter interface {
	Dialect() *hookdata.Dialect

	// Serve answers one call from the host's glue, which chooses the arguments and
	// the input. It returns what to print.
	Serve(ctx context.Context, r *Runner, args []string, input []byte) ([]byte, error)
}

// Run serves one call from a host, and returns what to print. The arguments
// are the host's name, the format's version, and what that host's glue adds.
func Run(adapters []Adapter, args []string, stdin io.Reader) ([]byte, error) {
	if len(args) < 2 {
		return nil, ErrUsage()
	}
	version, err := strconv.Atoi(args[1])
	if err != nil {
		return nil, ErrUsage()
	} else if version > hookdata.Version {
		// The input stays unread, for a newer runtime that the glue may try next.
		return nil, tooNew("this converted hook", args[1])
	}
	ctx := untilSignal()
	input, err := io.ReadAll(stdin)
	if err != nil {
		return nil, err
	}
	if args[0] == "async" {
		return nil, serveAsync(ctx, input)
	}
	for _, a := range adapters {
		if d := a.Dialect(); d.Host == args[0] {
			r := &Runner{Version: version, dialect: d, Names: newNames(d), calls: map[string]int{}, inDoubt: map[string]bool{}}
			return a.Serve(ctx, r, args[2:], input)
		}
	}
	return nil, ErrUsage()
}

// ErrUsage returns the error for arguments that no glue would give.
func ErrUsage() error {
	return fmt.Errorf("only converted hooks call this, as: ceconv hook run HOST %d [WORD...]", hookdata.Version)
}

// A Job is a handler and the plugin that it belongs to.
type Job struct {
	hookdata.Handler
	Plugin *Plugin

	entry *entry
}

// A Runner runs handlers for one event of one host.
type Runner struct {
	Version int    // of the glue that made this call
	Started string // the folder in which the session started, with links resolved
	State   State
	Names   *Names

	// Background is set if the host does not wait for this call, and passes its
	// answer on later. Otherwise async handlers are left to run unheard.
	Background bool

	// PowerShell is set if that is the shell in which the model's commands run.
	PowerShell bool

	exchange exchange
	dialect  *hookdata.Dialect
	session  string
	inline   bool            // the call that is judged is a skill's inline command
	queued   bool            // the prompt waits for a turn that is still running
	calls    map[string]int  // how many tool calls each transcript holds, by agent
	inDoubt  map[string]bool // MCP tools whose names may have lost hyphens
}

// Begin tells the runner which session an event belongs to. Like Claude Code, it
// resolves the links in the folders, so that a handler can compare paths.
func (r *Runner) Begin(in *hook.Input, started string) {
	r.session, r.State, r.Started = in.SessionID, stateOf(in.SessionID), realPath(started)
	if in.Cwd == started || in.Cwd == r.Started {
		in.Cwd = r.Started
	} else {
		in.Cwd = realPath(in.Cwd)
	}
}

func realPath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		return resolved
	}
	return dir
}

// fire runs the jobs that select the input, all at once, as Claude Code does.
// The results are in the order of the jobs.
func (r *Runner) fire(ctx context.Context, jobs []Job, in *hook.Input) []hook.Result {
	results := make([]hook.Result, len(jobs))
	var group sync.WaitGroup
	for i, j := range jobs {
		if len(jobs) == 1 {
			results[i] = r.logged(ctx, j, *in)
		} else {
			group.Go(func() { results[i] = r.logged(ctx, j, *in) })
		}
	}
	group.Wait()
	return results
}

func (r *Runner) serve(ctx context.Context, j Job, in hook.Input) (result hook.Result) {
	if !r.applies(j.Plugin) || isJudged(j) {
		return hook.Result{}
	} else if j.Builtin != "" {
		return r.builtin(j, in)
	}
	if j.Event != in.Event || !r.isOn(j, &in) || !r.derive(j, &in) {
		return hook.Result{}
	}
	sent := in.ToolName
	in.ToolName = r.respell(sent, j.Matcher+" "+j.If)
	selected, err := r.selects(j, &in)
	if err != nil {
		return j.failed(err)
	} else if !selected {
		return hook.Result{}
	} else if off := r.off(j.Plugin); off.Hooks || slices.Contains(off.URLs, j.URL) {
		return hook.Result{}
	}
	if r.inDoubt[sent] {
		in.ToolName = r.spellFor(j, in.ToolName)
	}
	r.locateTranscripts(&in)
	if j.Prompt != "" {
		j.entry.ran = !r.exchange.asking
		return r.judge(ctx, j, &in)
	}
	t := r.prepare(j, &in)
	t.Entry, j.entry.added = *j.entry, t.Env
	if t.notice != "" {
		defer func() { result.Message = strings.TrimSpace(r.once(t.notice) + "\n" + result.Message) }()
	}
	if j.Async && !r.Background {
		if err := t.detach(); err != nil {
			return j.failed(err)
		}
		r.spend(j)
		return hook.Result{}
	}
	j.entry.ran = true
	out, err := t.run(ctx)
	if err == nil {
		result, err = r.answer(j, out)
	}
	if err == nil {
		if out.Exit == 0 {
			r.spend(j)
		}
		return result
	} else if fault := j.ourFault(ctx, err); fault != nil {
		return j.Unable(fault)
	}
	return j.failed(err)
}

// ourFault explains a handler's failure if it would not have happened in Claude Code.
func (j Job) ourFault(ctx context.Context, err error) error {
	_, missing := os.Stat(j.Plugin.files())
	switch {
	case ctx.Err() != nil:
		return errors.New("the host's time for this call ran out; if it changes many files, change fewer at a time")
	case missing != nil && strings.Contains(j.String(), hook.EnvPluginRoot):
		return fmt.Errorf("the folder %s is missing; convert the plugin again", j.Plugin.files())
	case errors.Is(err, exec.ErrNotFound) && (j.Shell == "" || j.Shell == "bash"):
		return fmt.Errorf("%w; on Windows, install Git for Windows, which has the shell that hooks need", err)
	}
	return nil
}

func (r *Runner) selects(j Job, in *hook.Input) (bool, error) {
	if subject, ok := in.Subject(); ok {
		matcher, err := hook.ParseMatcher(j.Matcher)
		if err != nil {
			return false, fmt.Errorf("its matcher is not valid: %w", err)
		}
		if ok, err := matcher.Match(subject); !ok {
			return false, err
		}
	}
	if j.If == "" {
		return true, nil
	}
	rule, err := perm.Parse(j.If)
	return err == nil && hook.IsToolEvent(in.Event) && rule.Matches(permCall(in, r.project(j.Plugin))), err
}
