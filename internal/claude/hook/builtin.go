package hook

import (
	"cmp"
	"fmt"
	"slices"
)

// A Builtin is a hook that is part of the binary: "ceconv hook NAME".
type Builtin struct {
	Name    string
	Events  []string
	Matcher string // for its tool events, as a hooks file would say it
	Doc     string // one line

	// Run judges one event. It neither prints nor exits.
	Run func(Call) Result

	// OnCrash is what becomes of a tool call if Run panics. On any other event,
	// and with Pass, the user is told and the session goes on.
	OnCrash Decision
}

// A Call is what a [Builtin] is given.
type Call struct {
	*Input
	Argv   []string // the words after the hook's name
	Getenv func(string) string
}

// ProjectDir returns the folder in which the session started.
func (c Call) ProjectDir() string { return cmp.Or(c.Getenv(EnvProjectDir), c.Cwd) }

// Host returns the name of the host, such as "claude" or "opencode".
func (c Call) Host() string { return cmp.Or(c.Getenv(EnvHost), "claude") }

// Answer runs the hook on the JSON of one event, and returns what to print.
// An event that the hook is not for gets no answer, and input that names none is
// taken for the hook's first. Input that cannot be read is asked about where the
// hook guards a call, and otherwise reported to the user.
func (b Builtin) Answer(input []byte, argv []string, getenv func(string) string) []byte {
	in, err := ParseInput(input)
	if err != nil {
		problem := b.Name + " could not read its input (" + err.Error() + "), so it checked nothing. " +
			"It expects one JSON object of Claude Code's hook protocol on standard input."
		if b.Events[0] == PreToolUse {
			return Result{Decision: Ask, Reason: problem}.JSON(PreToolUse)
		}
		return Result{Message: problem}.JSON(b.Events[0])
	}
	in.Event = cmp.Or(in.Event, b.Events[0])
	if !slices.Contains(b.Events, in.Event) {
		return nil
	}
	return b.Judge(Call{in, argv, getenv}).JSON(in.Event)
}

// Judge is Run, with a panic turned into an answer. Left alone it would end the
// process with status 2, which a host reads as "block", whatever the hook is for.
func (b Builtin) Judge(call Call) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			problem := fmt.Sprintf("%s crashed (%v), so it did not finish its work. This is a fault in ceconv: please report it.", b.Name, cause)
			result = Result{Message: problem}
			if call.Event == PreToolUse && b.OnCrash != Pass {
				result.Decision, result.Reason = b.OnCrash, problem+" The call was not checked. Try a simpler form of it, or ask the user to run it."
			}
		}
	}()
	return b.Run(call)
}
