package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

// Codex runs each hook in a process of its own, and only those that the user
// has reviewed. What Claude Code settles among all hooks is settled here,
// through the session's state.

// settling is how long the hooks that Codex starts together get to enrol.
const settling = 300 * time.Millisecond

// An enrolment says that Codex runs a PreToolUse hook in this session.
type enrolment struct {
	Dir   string
	Words []string
}

// enrol notes that Codex runs this hook, which shows that the user has reviewed
// it. It returns the time by which its peers will have done the same.
func (r session) enrol(p *bridge.Plugin, words []string, in *hook.Input) time.Time {
	if in.Event != hook.PreToolUse || r.Background {
		return time.Time{}
	}
	path := r.State.Path("guard", append([]string{p.Dir, in.ToolName, in.AgentType}, words...)...)
	if _, err := os.Stat(path); err == nil || !r.State.Write(path, jsontext.Line(enrolment{p.Dir, words})) {
		return time.Time{}
	}
	return time.Now().Add(settling)
}

// recheckEnrolled shows a rewritten call to the enrolled hooks, which Codex does not.
func (r session) recheckEnrolled(ctx context.Context, v bridge.Verdict, in hook.Input, agent string) hook.Result {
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
func (r session) claim(j bridge.Job, input []byte) bool {
	p, dir := j.Plugin, r.twin(j.Plugin)
	if r.State == "" || dir == "" {
		return true
	}
	if twin, err := r.Load(dir); err != nil || !r.StandsIn(j, twin) {
		return true
	}
	r.State.Make()
	mark := r.State.Path("claim", append([]string{p.Plugin, string(input)}, j.Words()...)...)
	if os.Symlink(p.Dir, mark) == nil {
		return true
	}
	owner, err := os.Readlink(mark)
	return err != nil || owner == p.Dir || os.Remove(mark) != nil
}

// roots returns the folders from which Codex may read config for this session.
func (r session) roots() []string {
	home, _ := os.UserHomeDir()
	roots := []string{cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))}
	for dir := r.Started; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		roots = append(roots, filepath.Join(dir, ".codex"))
		if main := worktree.Main(dir); main != "" {
			roots = append(roots, filepath.Join(main, ".codex"))
		}
	}
	return roots
}

// twin returns the plugin's folder in another root that Codex reads, or "".
func (r session) twin(p *bridge.Plugin) string {
	own, _ := os.Stat(p.Dir)
	for _, root := range r.roots() {
		dir := filepath.Join(root, layout.Plugin(p.Plugin))
		if info, err := os.Stat(dir); err == nil && !os.SameFile(info, own) {
			return dir
		}
	}
	return ""
}
