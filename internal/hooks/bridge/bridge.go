// Package bridge lets hook scripts written for Claude Code work in other
// hosts. It turns the host's event into Claude Code's, selects and runs the
// handlers, and reduces their answers to what the host honours.
package bridge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"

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
	if version, err := strconv.Atoi(args[1]); err != nil {
		return nil, ErrUsage()
	} else if version > hookdata.Version {
		return nil, tooNew("this converted hook", args[1])
	}
	input, err := io.ReadAll(stdin)
	if err != nil {
		return nil, err
	}
	// Scripts have process groups of their own, which the host's signal misses.
	// The process ends with this call, so the signals are never released.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	if args[0] == "async" {
		return nil, serveAsync(ctx, input)
	}
	for _, a := range adapters {
		if d := a.Dialect(); d.Host == args[0] {
			return a.Serve(ctx, &Runner{dialect: d, Names: Names{dialect: d}}, args[2:], input)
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
}

// A Runner runs handlers for one event of one host.
type Runner struct {
	Started string // the folder in which the session started
	State   State
	Names   Names

	dialect *hookdata.Dialect
}

// Begin tells the runner which session it serves.
func (r *Runner) Begin(session, started string) { r.Started, r.State = started, stateOf(session) }

// fire runs the jobs that select the input, all at once, as Claude Code does.
// The results are in the order of the jobs.
func (r *Runner) fire(ctx context.Context, jobs []Job, in *hook.Input) []hook.Result {
	results := make([]hook.Result, len(jobs))
	var group sync.WaitGroup
	for i, j := range jobs {
		if len(jobs) == 1 {
			results[i] = r.serve(ctx, j, *in)
		} else {
			group.Go(func() { results[i] = r.serve(ctx, j, *in) })
		}
	}
	group.Wait()
	return results
}

func (r *Runner) serve(ctx context.Context, j Job, in hook.Input) hook.Result {
	if r.dialect.FoldsHyphens {
		in.ToolName = respell(in.ToolName, j.Matcher+" "+j.If)
	}
	selected, err := r.selects(j, &in)
	if err != nil {
		return j.failed(err)
	} else if !selected {
		return hook.Result{}
	}
	if in.Event == hook.Stop || in.Event == hook.SubagentStop {
		r.State.addTranscript(&in)
	}
	in.TranscriptPath = cmp.Or(in.TranscriptPath, os.DevNull)
	t := r.prepare(j, &in)
	if j.Async {
		if err := t.detach(); err != nil {
			return hook.Result{Message: j.failed(err).Message}
		}
		return hook.Result{}
	}
	out, err := t.run(ctx)
	if err != nil {
		return j.failed(err)
	}
	result, err := out.Result(in.Event)
	if err != nil {
		return j.failed(err)
	}
	if result.Decision > hook.Allow && strings.TrimSpace(result.Reason) == "" {
		// A host may let a call through if its refusal has no reason.
		result.Reason = fmt.Sprintf("A %s hook of the plugin %s objected, and gave no reason: %s", j.Event, j.Plugin.Plugin, j)
	}
	return result
}

func (r *Runner) selects(j Job, in *hook.Input) (bool, error) {
	if j.Event != in.Event {
		return false, nil
	}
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

// failed returns the result of a handler that gave no answer.
func (j Job) failed(err error) hook.Result {
	text := fmt.Sprintf("A %s hook of the plugin %s failed: %v", j.Event, j.Plugin.Plugin, err)
	if j.OnFailure == "block" && hook.Blockable(j.Event) {
		return hook.Result{Decision: hook.Deny, Reason: text + "\nThe plugin blocks this step when that hook fails.", Message: text}
	}
	return hook.Result{Message: text}
}

// HandOver turns an "ask" into the refusal of a host that cannot prompt.
func HandOver(reason string) string {
	return reason + "\nThis step needs the user's approval, which cannot be asked for here, so it was not done. " +
		"Do not retry it or work around it: tell the user why it was stopped, and leave it to them."
}
