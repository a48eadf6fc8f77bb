package adapter

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

// Codex runs each hook in a process of its own, and only those that the user
// has reviewed. What Claude Code settles among all hooks is settled here,
// through the session's state.

const (
	maxContinues = 8 // times that Claude Code lets a stop be blocked in a row

	// settling is how long the hooks that Codex starts together get to enrol.
	settling = 300 * time.Millisecond
)

// An enrolment says that Codex runs a PreToolUse hook in this session.
type enrolment struct {
	Dir   string
	Words []string
}

// enrol notes that Codex runs this hook, which shows that the user has reviewed
// it. It returns the time by which its peers will have done the same.
func (r session) enrol(p *bridge.Plugin, words []string, in *hook.Input) time.Time {
	if in.Event != hook.PreToolUse {
		return time.Time{}
	}
	path := r.State.Path("guard", append([]string{p.Dir, in.ToolName, in.AgentType}, words...)...)
	if _, err := os.Stat(path); err == nil || !r.State.Write(path, jsontext.Line(enrolment{p.Dir, words})) {
		return time.Time{}
	}
	return time.Now().Add(settling)
}

// recheckCodex shows a rewritten call to the enrolled hooks, which Codex does not.
func (r session) recheckCodex(ctx context.Context, v bridge.Verdict, in hook.Input, agent string) hook.Result {
	rewritten := in
	rewritten.ToolInput, rewritten.AgentType = v.UpdatedInput, agent
	var jobs []bridge.Job
	seen := map[string]bool{}
	notes, _ := os.ReadDir(string(r.State))
	for _, note := range notes {
		if !strings.HasPrefix(note.Name(), "guard-") {
			continue
		}
		var e enrolment
		text, _ := os.ReadFile(filepath.Join(string(r.State), note.Name()))
		if seen[string(text)] || json.Unmarshal(text, &e) != nil || len(e.Words) == 0 {
			continue
		}
		seen[string(text)] = true
		if p, err := r.Load(e.Dir); err != nil {
			continue // it was uninstalled meanwhile
		} else if e.Words[0] == hookdata.LimitsWord {
			v.Result = hook.Combine(v.Result, r.Enforce(p, rewritten))
		} else if h, err := hookdata.ParseWords(e.Words); err == nil {
			jobs = append(jobs, bridge.Job{Handler: h, Plugin: p})
		}
	}
	return r.Recheck(ctx, v, jobs, in)
}

// claim reports whether this process is the one to run a handler that the plugin
// has in both the project and the user's config. Neither copy can simply yield,
// since Codex may be skipping the other. So the first to arrive leaves a mark
// and runs, and the second takes the mark away.
func (r session) claim(p *bridge.Plugin, words []string, input []byte) bool {
	if r.State == "" || !r.hasTwin(p) {
		return true
	}
	r.State.Make()
	mark := r.State.Path("claim", append([]string{p.Plugin, string(input)}, words...)...)
	if os.Symlink(p.Dir, mark) == nil {
		return true
	}
	owner, err := os.Readlink(mark)
	return err != nil || owner == p.Dir || os.Remove(mark) != nil
}

// hasTwin reports whether the plugin is in another root that Codex reads.
func (r session) hasTwin(p *bridge.Plugin) bool {
	has := func(root string) bool {
		dir := filepath.Join(root, layout.Plugin(p.Plugin))
		_, err := os.Stat(filepath.Join(dir, hookdata.DataFile))
		return err == nil && dir != p.Dir
	}
	if home := os.Getenv("CODEX_HOME"); home != "" && has(home) {
		return true
	}
	if home, err := os.UserHomeDir(); err == nil && has(filepath.Join(home, ".codex")) {
		return true
	}
	for dir := r.Started; !has(filepath.Join(dir, ".codex")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

// mayContinue counts the stops that a handler has blocked in a row, since Codex
// sets no limit. Where it cannot count, it allows one.
func (r session) mayContinue(j bridge.Job, in *hook.Input) bool {
	path := r.State.Path("stops", append([]string{j.Plugin.Plugin, in.AgentID}, j.Words()...)...)
	var tally []byte
	if in.StopHookActive {
		tally, _ = os.ReadFile(path)
	}
	return len(tally) < maxContinues && (r.State.Write(path, append(tally, '.')) || !in.StopHookActive)
}
