package differential

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/e2e"
)

// patience is how long a turn may show no change before it counts as over. Only
// a turn that is about to fail waits that long.
const patience = 30 * time.Second

// A Run is a scenario being played in one client. Its first turn starts the
// client, so set the project's fields before that.
type Run struct {
	*e2e.Project
	T *testing.T

	// Terminal makes the first turn start the client's terminal interface.
	Terminal bool

	scenario  Scenario
	host      emit.Host
	reference *Run // Claude Code's run; nil in that run itself
	installed string
	session   *e2e.Session
	facts     facts
	turns     map[string]facts
	earlier   string // what the model had been sent in this conversation before this turn
	patience  time.Duration
}

// Session returns the running client, for what no turn does.
func (r *Run) Session() *e2e.Session {
	switch {
	case r.session != nil:
	case r.Terminal:
		r.session = r.StartTerminal()
	default:
		r.session = r.Start()
	}
	return r.session
}

// Prompt plays a turn that begins a new conversation.
func (r *Run) Prompt(turn, text string, steps ...e2e.Step) e2e.Result {
	r.earlier = ""
	return r.turn(turn, func() e2e.Result { return r.Session().Prompt(text, steps...) })
}

// Command plays a turn that begins a new conversation with a command or skill.
func (r *Run) Command(turn, name, args string, steps ...e2e.Step) e2e.Result {
	r.earlier = ""
	return r.turn(turn, func() e2e.Result { return r.Session().Command(name, args, steps...) })
}

// Continue plays another turn of the last conversation.
func (r *Run) Continue(turn, text string, steps ...e2e.Step) e2e.Result {
	return r.turn(turn, func() e2e.Result { return r.Session().Continue(text, steps...) })
}

// Compact compacts the last conversation.
func (r *Run) Compact(turn string) e2e.Result {
	defer func() { r.earlier = "" }()
	return r.turn(turn, func() e2e.Result { return r.Session().Compact() })
}

// Turn plays several actions as one turn, where clients differ only in which of
// them a hook goes with. It gives the facts of the last action's requests.
func (r *Run) Turn(turn string, act func(*e2e.Session) e2e.Result) e2e.Result {
	r.earlier = ""
	return r.turn(turn, func() e2e.Result { return act(r.Session()) })
}

// Stop ends the client in good order. A later turn starts it again.
func (r *Run) Stop(turn string) e2e.Result {
	s := r.Session()
	r.session = nil
	return r.turn(turn, s.Stop)
}

// Once plays a turn in the client's non-interactive mode, with no session running.
func (r *Run) Once(turn, text string, steps ...e2e.Step) e2e.Result {
	r.earlier = ""
	return r.turn(turn, func() e2e.Result { return r.Run(text, steps...) })
}

// Note adds a fact of the scenario's own. Its name does not start with a turn's.
func (r *Run) Note(name string, value any) { r.facts[name] = r.neutral(fmt.Sprint(value)) }

// turn notes what came of an action. A client may still be at work when it says
// that the turn is over: hooks run in the background, and a plugin may prompt an
// idle session. So the turn lasts until it has all that is expected of it.
func (r *Run) turn(name string, act func() e2e.Result) e2e.Result {
	r.T.Helper()
	if r.turns[name] != nil {
		r.T.Fatalf("two turns are called %q", name)
	}
	before, witnessed := r.files(), len(r.Read(r.witnessLog()))
	result := act()
	var got facts
	for changed := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if r.session != nil {
			result = r.session.Latest()
		}
		now := facts{}
		for fact, value := range r.observe(result, before, witnessed) {
			now[name+"/"+fact] = r.neutral(value)
		}
		if !maps.Equal(now, got) {
			got, changed = now, time.Now()
			continue // the client may have more to do that has only just begun
		}
		if r.complete(name, got) {
			break
		}
		if time.Since(changed) > r.patience {
			r.patience = time.Second
			r.T.Logf("in the turn %q, the screen ends:\n%s\nand the last request ends:\n%s", name, ending(result.Printed), ending(result.Last().Text))
			break
		}
	}
	for _, request := range result.Requests {
		if !request.Child && len(request.Tools) > 0 {
			r.earlier = request.Text
		}
	}
	r.turns[name] = got
	maps.Copy(r.facts, got)
	return result
}

func ending(text string) string { return text[max(0, len(text)-500):] }

func (r *Run) complete(turn string, got facts) bool {
	if r.reference == nil {
		return len(r.unmet(got, turn+"/")) == 0
	}
	faults, _ := r.compare(got, r.reference.turns[turn])
	return len(faults) == 0
}

func (r *Run) observe(result e2e.Result, before facts, witnessed int) facts {
	got := r.witnessed(r.Read(r.witnessLog())[witnessed:])
	got["steps"] = played(result)
	after := r.files()
	for _, name := range after.differences(before) {
		text, exists := after[name]
		if !exists {
			text = "(removed)"
		}
		got["file/"+name] = cmp.Or(text, "(empty)")
	}
	for _, request := range result.Requests {
		reader := "model/"
		if request.Child {
			reader = "agent/"
		}
		for _, mark := range marks(request.Text) {
			if request.Child || strings.Count(request.Text, mark) > strings.Count(r.earlier, mark) {
				got[reader+mark] = "yes"
			}
		}
	}
	for _, mark := range marks(result.Printed + "\n" + strings.Join(result.Asked, "\n")) {
		if strings.HasPrefix(mark, "SHOWN") {
			got["user/"+mark] = "yes"
		}
	}
	return got
}

// played counts the steps that were played, with each subagent's in brackets.
func played(result e2e.Result) string {
	steps := slices.DeleteFunc(slices.Clone(result.Steps), func(s e2e.StepResult) bool { return !s.Played })
	text := fmt.Sprint(len(steps))
	for _, step := range steps {
		if len(step.Child.Steps) > 0 {
			text += " (" + played(step.Child) + ")"
		}
	}
	return text
}

// files returns the project's files, without git's and without the folder that
// ceconv converts into.
func (r *Run) files() facts {
	files := facts{}
	// A hook may remove a file during the walk; the next look will be right.
	_ = fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && (entry.Name() == ".git" || r.reference != nil && entry.Name() == r.host.Layout.Project):
			return fs.SkipDir
		case err == nil && !entry.IsDir():
			files[name] = r.Read(name)
		}
		return nil
	})
	return files
}

// neutral replaces the paths that differ from run to run.
func (r *Run) neutral(text string) string {
	return strings.ReplaceAll(text, filepath.Dir(r.Home.Dir), "")
}
