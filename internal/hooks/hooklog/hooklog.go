// Package hooklog keeps a short record of the last runs of hooks, which only the
// user can read. It holds nothing of a hook's input or of what it says to the model.
package hooklog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

// Version is the version of a line of the log. A reader skips newer lines.
const Version = 1

// Failed is the [Run.Answer] of a hook that crashed, ran out of time or could not start.
const Failed = "failed"

const (
	// Failures are also kept apart, so that a long session does not push them out.
	runsFile, failuresFile = "hook-runs.jsonl", "hook-failures.jsonl"

	// A file of this many bytes takes the place of the one before it.
	fullFile = 256 << 10
	older    = ".old"
)

// A Run is one run of one hook, and one line of the log.
type Run struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"` // when it started
	Host    string    `json:"host"`
	Session string    `json:"session"`

	Plugin string `json:"plugin,omitempty"`
	Folder string `json:"folder,omitempty"` // the plugin's, in the host's root

	Event string `json:"event"`
	Tool  string `json:"tool,omitempty"`
	Hook  string `json:"hook"` // its command, as [Label] gives it

	// Answer is a decision ("pass", "allow", "ask", "defer" or "deny"), "stop",
	// "rewrite", "context", "message", or [Failed].
	Answer       string `json:"answer"`
	Milliseconds int64  `json:"milliseconds"`
	Failure      string `json:"failure,omitempty"`

	// Input is what to take out of a failure. It reaches a detached process, but never the log.
	Input *hook.Input `json:"input,omitempty"`
}

// Label returns a hook's command as the log has it, on one line.
func Label(command string) string {
	return fmt.Sprintf("%.160s", strings.Join(strings.Fields(secret.MaskValue("", command)), " "))
}

// Start returns a run that starts now.
func Start(host, command string, in *hook.Input) Run {
	return Run{Version: Version, Time: time.Now(), Host: host, Session: in.SessionID, Event: in.Event, Tool: in.ToolName, Hook: command, Input: in}
}

// End adds the run to the log in the folder dir. vars is the hook's environment,
// whose secrets are taken out of a failure. A log that cannot be written must
// not fail a hook, so there is no error.
func (r Run) End(dir string, result hook.Result, failure error, vars func() []string) {
	if dir == "" || r.Version == 0 {
		return
	}
	r.Milliseconds, r.Answer = time.Since(r.Time).Milliseconds(), answer(result)
	r.Time, r.Hook = r.Time.UTC(), Label(r.Hook)
	if failure != nil {
		r.Answer, r.Failure = Failed, r.withoutInput(excerpt(failure.Error(), vars()))
	}
	r.Input = nil
	line := append(jsontext.Line(r), '\n')
	add(filepath.Join(dir, runsFile), line)
	if failure != nil {
		add(filepath.Join(dir, failuresFile), line)
	}
}

func answer(r hook.Result) string {
	switch {
	case r.Halt:
		return "stop"
	case r.Decision <= hook.Allow && (r.UpdatedInput != nil || r.UpdatedOutput != nil || r.UpdatedMCPOutput != nil):
		return "rewrite"
	case r.Decision == hook.Pass && r.Context != "":
		return "context"
	case r.Decision == hook.Pass && r.Message != "":
		return "message"
	}
	return r.Decision.String()
}

// excerpt returns a failure's first lines and its last, where a traceback has the cause.
func excerpt(text string, vars []string) string {
	const first, shortestSecret = 4, 4
	var values []string
	for _, entry := range vars {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) >= shortestSecret && (secret.IsName(name) && name != "PWD" || strings.HasPrefix(name, "CLAUDE_PLUGIN_OPTION_")) {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	for _, value := range values {
		text = strings.ReplaceAll(text, value, secret.Hidden)
	}
	lines := strings.FieldsFunc(secret.Mask(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) > first+2 {
		lines = append(lines[:first], "...", lines[len(lines)-1])
	}
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%.240s", secret.MaskValue("", line))
	}
	return strings.Join(lines, "\n")
}

// add appends in one write, so that the lines of hooks that run at once do not mix.
func add(path string, line []byte) {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(path, flags, 0o600)
	if err != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		f, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return
	}
	_, _ = f.Write(line)
	info, err := f.Stat()
	if f.Close(); err != nil || info.Size() < fullFile {
		return
	}
	if now, err := os.Stat(path); err == nil && os.SameFile(info, now) { // or else another run has moved it
		_ = os.Rename(path, path+older)
	}
}

// Read returns the runs in the log in the folder dir, the oldest first. The oldest
// may be failures alone.
func Read(dir string) []Run {
	var runs []Run
	seen := map[string]bool{}
	for _, name := range []string{failuresFile + older, failuresFile, runsFile + older, runsFile} {
		text, _ := os.ReadFile(filepath.Join(dir, name)) // no hook has run yet
		for line := range bytes.Lines(text) {
			var r Run
			if !seen[string(line)] && json.Unmarshal(line, &r) == nil && r.Version == Version {
				seen[string(line)], runs = true, append(runs, r)
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Time.Compare(b.Time) })
	return runs
}

// Crashes returns, for each hook that failed in the most recent session in which
// it ran, the last of those failures. The runs are in the order of [Read].
func Crashes(runs []Run) []Run {
	type identity struct{ folder, event, hook string }
	latest, told := map[identity]string{}, map[identity]bool{}
	var crashes []Run
	for _, r := range slices.Backward(runs) {
		id := identity{cmp.Or(r.Folder, r.Plugin), r.Event, r.Hook}
		if _, ok := latest[id]; !ok {
			latest[id] = r.Session
		}
		if r.Answer == Failed && r.Session == latest[id] && !told[id] {
			told[id], crashes = true, append(crashes, r)
		}
	}
	slices.Reverse(crashes)
	return crashes
}
