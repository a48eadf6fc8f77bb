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

// Run serves one call from a host, and returns what to print. The arguments
// are the host's name, the format's version, and what that host's glue adds.
func Run(args []string, stdin io.Reader) ([]byte, error) {
	if len(args) < 2 {
		return nil, errUsage()
	}
	if version, err := strconv.Atoi(args[1]); err != nil {
		return nil, errUsage()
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
	switch {
	case args[0] == "opencode":
		return serveOpenCode(ctx, input)
	case args[0] == "codex" && len(args) > 3:
		return serveCodex(ctx, args[2], args[3:], input)
	case args[0] == "async":
		return nil, serveAsync(ctx, input)
	}
	return nil, errUsage()
}

func errUsage() error {
	return fmt.Errorf("only converted hooks call this, as: ceconv hook run opencode|codex %d [WORD...]", hookdata.Version)
}

// A job is a handler and the plugin that it belongs to.
type job struct {
	hookdata.Handler
	plugin *plugin
}

// A runner runs handlers for one event of one host.
type runner struct {
	host    string
	started string // the folder in which the session started
	state   state
	names   names
}

// fire runs the jobs that select the input, all at once, as Claude Code does.
// The results are in the order of the jobs.
func (r *runner) fire(ctx context.Context, jobs []job, in *hook.Input) []hook.Result {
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

func (r *runner) serve(ctx context.Context, j job, in hook.Input) hook.Result {
	if r.host == "codex" {
		in.ToolName = respell(in.ToolName, j.Matcher+" "+j.If)
	}
	selected, err := r.selects(j, &in)
	if err != nil {
		return j.failed(err)
	} else if !selected {
		return hook.Result{}
	}
	if in.Event == hook.Stop || in.Event == hook.SubagentStop {
		r.state.addTranscript(&in)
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
		// Codex lets a call through if its refusal has no reason.
		result.Reason = fmt.Sprintf("A %s hook of the plugin %s objected, and gave no reason: %s", j.Event, j.plugin.Plugin, j)
	}
	return result
}

func (r *runner) selects(j job, in *hook.Input) (bool, error) {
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
	return err == nil && hook.IsToolEvent(in.Event) && rule.Matches(permCall(in, r.project(j.plugin))), err
}

// failed returns the result of a handler that gave no answer.
func (j job) failed(err error) hook.Result {
	text := fmt.Sprintf("A %s hook of the plugin %s failed: %v", j.Event, j.plugin.Plugin, err)
	if j.OnFailure == "block" && hook.Blockable(j.Event) {
		return hook.Result{Decision: hook.Deny, Reason: text + "\nThe plugin blocks this step when that hook fails.", Message: text}
	}
	return hook.Result{Message: text}
}

// handOver turns an "ask" into the refusal of a host that cannot prompt.
func handOver(reason string) string {
	return reason + "\nThis step needs the user's approval, which cannot be asked for here, so it was not done. " +
		"Do not retry it or work around it: tell the user why it was stopped, and leave it to them."
}
