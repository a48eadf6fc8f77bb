package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/needs"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/hooklog"
	"github.com/ceconv/ceconv/model"
)

// checkRecord comes after checkNeeds, which says more about a missing script.
func (e *Exam) checkRecord(p *Patient) {
	missing := slices.DeleteFunc(slices.Clone(p.Missing), func(name string) bool {
		return slices.ContainsFunc(e.problemsOf(p), func(f finding) bool { return f.Rule == "script-missing" && f.File == filepath.Join(p.Root, name) })
	})
	at, again := model.Pos{File: p.Root}, "Run: "+e.update(p)
	if p.HooksProblem != "" {
		fix := again
		if len(p.Missing) == 0 {
			fix = "Mend the file by hand."
		}
		e.add(p, true, model.Diagnostic{Rule: "hooks-broken", Pos: at, What: p.HooksProblem, Why: "Without it the hooks do not run.", Fix: fix})
	} else if len(missing) > 0 {
		e.add(p, false, model.Diagnostic{Rule: "file-missing", Pos: at, What: "part of the plugin is missing: " + sample(missing),
			Why: "It was deleted after the install, or was never committed.", Fix: again})
	}
	if len(p.Edited) > 0 {
		e.add(p, false, model.Diagnostic{Rule: "file-edited", Severity: model.Note, Pos: at, What: "part of the plugin was edited: " + sample(p.Edited),
			Why: "An update keeps such an edit.", Fix: "To undo the edits, run: " + e.update(p) + " --force"})
	}
	if p.Interrupted {
		e.add(p, false, model.Diagnostic{Rule: "install-interrupted", Pos: at, What: "the last run that changed the plugin was cut short",
			Why: "Some of its files may be old or missing.", Fix: again})
	}
	for _, d := range p.Unread {
		e.add(p, true, d)
	}
	for _, d := range p.Diagnostics {
		if d.Rule == "value-missing" {
			d.Severity = model.Error
		}
		e.add(p, false, d)
	}
}

func sample(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// checkRuntime keeps what it finds in faults, by the format of the hooks.
func (e *Exam) checkRuntime(ctx context.Context, p *Patient, dest *install.Destination, faults map[int][2]string) {
	if !p.Record.NeedsRuntime {
		return
	}
	data, file := struct{ Version int }{1}, filepath.Join(p.Root, layout.Plugin(p.Name), hookdata.DataFile)
	if text, err := os.ReadFile(file); err == nil && json.Unmarshal(text, &data) != nil {
		e.add(p, true, model.Diagnostic{Rule: "hooks-broken", Pos: model.Pos{File: file}, What: "the file that describes the hooks is damaged",
			Why: "The hooks cannot run without it, and a guard refuses every call.", Fix: "Run: " + e.update(p) + " --force"})
	}
	fault, known := faults[data.Version]
	if !known {
		fault[0], fault[1] = dest.RuntimeFault(ctx, e.runtime, data.Version)
		faults[data.Version] = fault
	}
	d := model.Diagnostic{Rule: fault[0], What: "hooks run through ceconv, and " + fault[1],
		Why: "Until that is mended, a guard refuses the calls that it would have checked, and other hooks are skipped.",
		Fix: "Put this ceconv on PATH. A run of ceconv update (in a project, with -o .) also puts a copy where hooks find it."}
	switch {
	case d.Rule == "":
		return
	case d.Rule == "runtime-damaged":
		d.Why, d.Fix = "A guard that runs through that file may let every call pass.", "Delete the file, and run: "+e.update(p)
	case data.Version > hookdata.Version:
		d.Fix = "Install a newer ceconv, and have it on PATH."
	}
	e.add(p, true, d)
}

// folder returns the plugin's own in its root, and what ${CLAUDE_PLUGIN_ROOT} stands for.
func (p *Patient) folder() (own, files string) {
	if at := p.Host.Health.PluginRoot; at != nil {
		own = filepath.Join(p.Root, at(p.Name))
		return own, own
	}
	own = filepath.Join(p.Root, layout.Plugin(p.Name))
	if slices.ContainsFunc(p.resident.Files, func(f string) bool { return strings.HasPrefix(f, layout.Plugin(p.Name)+"/files/") }) {
		return own, filepath.Join(own, "files") // as the first release had it
	}
	return own, filepath.Join(p.Root, layout.Files(p.Name))
}

func (e *Exam) checkNeeds(p *Patient) {
	m := needs.Machine{Env: e.env, Project: p.Project, Update: e.update(p)}
	if _, m.Files = p.folder(); p.Record.NeedsRuntime {
		m.Supplied = []string{"ceconv"}
	}
	for _, v := range p.Record.Private {
		m.Supplied = append(m.Supplied, v.Variable)
	}
	list := p.Record.Needs
	if p.Record.Schema == 1 {
		list = needs.OfEffects(p.Effects)
	}
	for _, n := range list {
		if d, met := m.Check(n); !met {
			e.add(p, n.Hook != "", d)
		}
	}
}

func (e *Exam) checkLog(p *Patient) {
	if !p.resident.Hooks {
		return
	}
	if e.runs == nil {
		e.runs = map[string][]hooklog.Run{}
		resolved := map[string]string{}
		for _, run := range e.hookRuns() {
			if _, ok := resolved[run.Folder]; !ok && run.Folder != "" {
				resolved[run.Folder] = filename.Real(run.Folder)
			}
			e.runs[resolved[run.Folder]] = append(e.runs[resolved[run.Folder]], run)
		}
	}
	own, _ := p.folder()
	runs := e.runs[filename.Real(own)]
	if len(runs) == 0 {
		return
	}
	p.LastHook = runs[len(runs)-1].Time
	for _, crash := range hooklog.Crashes(runs) {
		if !p.hasDropped(crash) {
			lines := strings.Split(crash.Failure, "\n")
			e.add(p, true, model.Diagnostic{
				Rule: "hook-crashed", Subject: crash.Event,
				What: fmt.Sprintf("a %s hook failed in its most recent session: %s", crash.Event, crash.Hook),
				Why:  "The log says: " + strings.Join(slices.Compact([]string{lines[0], strings.TrimSpace(lines[len(lines)-1])}), " ... "),
				Fix:  "Run ceconv hook log --failed to read more, and remove the cause. This clears once the hook has run in a new session without failing.",
			})
		}
	}
}

// hasDropped reports whether an update since a run has taken its hook away.
func (p *Patient) hasDropped(run hooklog.Run) bool {
	info, err := os.Stat(p.RecordPos(p.Name).File)
	return err == nil && info.ModTime().After(run.Time) && !slices.ContainsFunc(p.Record.Effects, func(e emit.Effect) bool {
		return e.Name == run.Event && hooklog.Label(e.Detail) == run.Hook
	})
}

func (e *Exam) hookRuns() []hooklog.Run {
	dir, err := layout.In(e.env).State()
	if err != nil {
		return nil
	}
	return hooklog.Read(dir)
}
