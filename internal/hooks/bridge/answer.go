package bridge

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// answer reads what a handler said, and does to it what Claude Code does before
// the model sees it.
func (r *Runner) answer(j Job, out hook.Output) (hook.Result, error) {
	result, err := out.Result(j.Event)
	if j.Async && out.Exit == 2 {
		text := fmt.Sprintf("A %s hook ran in the background and exited with status 2. It said: %s", j.Event, strings.TrimSpace(string(out.Stderr)))
		if j.Rewake {
			return hook.Result{Decision: hook.Deny, Reason: r.shorten(text)}, nil
		}
		return hook.Result{Context: r.shorten(text)}, nil
	}
	if err != nil {
		return hook.Result{}, err
	}
	if j.Async { // it decides nothing, and all that it says is for the model
		result = hook.Result{Context: Lines(result.Message, result.Context)}
		return r.localize(j, result), nil
	}
	result = r.localize(j, result)
	if isStop(j.Event) && result.Context != "" { // the model goes on, in order to read it
		result.Decision, result.Reason = hook.Deny, Lines(result.Reason, j.Event+" hook additional context: "+result.Context)
		result.Context = ""
	}
	if result.Decision > hook.Allow && strings.TrimSpace(result.Reason) == "" {
		// A host may let a call through if its refusal has no reason.
		result.Reason = fmt.Sprintf("A %s hook of the plugin %s objected, and gave no reason: %s", j.Event, j.Plugin.Plugin, j)
	}
	return result, nil
}

// shorten puts context that is too long for Claude Code to pass whole into a
// file, and returns its start and the file's path.
func (r *Runner) shorten(text string) string {
	const whole, preview = 10_000, 2000 // characters
	if utf8.RuneCountInString(text) <= whole {
		return text
	}
	path := r.State.Path("context", text) + ".txt"
	if !r.State.Write(path, []byte(text)) {
		return text
	}
	return fmt.Sprintf("A hook's output is too long to show whole. All of it is in %s. It starts:\n%.*s\n...", path, preview, text)
}

// failed returns the result of a handler that gave no answer.
func (j Job) failed(err error) hook.Result {
	j.entry.fail(err)
	text := fmt.Sprintf("A %s hook of the plugin %s failed: %v", j.Event, j.Plugin.Plugin, err)
	if j.OnFailure == "block" && hook.Blockable(j.Event) {
		return hook.Result{Decision: hook.Deny, Reason: text + "\nThe plugin blocks this step when that hook fails.", Message: text}
	}
	return hook.Result{Message: text}
}

// Unable returns the result of a handler that could not run through no fault of
// its own. A guard then refuses the call.
func (j Job) Unable(err error) hook.Result {
	j.entry.fail(err)
	text := fmt.Sprintf("A %s hook of the plugin %s could not run: %v.", j.Event, j.Plugin.Plugin, err)
	if !j.Guards() && j.OnFailure != "block" || os.Getenv(hookdata.EnvUnguarded) != "" {
		return hook.Result{Message: text}
	}
	return hook.Result{Decision: hook.Deny, Reason: text + " This step could not be checked, so it is refused. " +
		"To work without such hooks, the user can set " + hookdata.EnvUnguarded + "=1 before starting the session."}
}

// HandOver turns an "ask" into the refusal of a host that cannot prompt.
func HandOver(reason string) string {
	return reason + "\nThis step needs the user's approval, which cannot be asked for here, so it was not done. " +
		"Do not retry it or work around it: tell the user why it was stopped, and leave it to them."
}

// HaltText tells the user or the model why a turn ends.
func HaltText(r hook.Result) string {
	return strings.TrimSpace("A hook ended the turn. " + r.HaltReason)
}

// Lines joins two texts, either of which may be empty.
func Lines(first, second string) string {
	if first == "" || second == "" {
		return cmp.Or(first, second)
	}
	return first + "\n" + second
}
