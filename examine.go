package ceconv

import (
	"cmp"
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
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/needs"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/hooklog"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// An exam is all that can be learnt of some installed plugins without a client.
type exam struct {
	c        *Converter
	patients []*patient
	visits   []*visit
	findings []finding
	runs     map[string][]hooklog.Run // by the real path of a plugin's folder; nil until needed
}

type patient struct {
	Installed
	record   *install.Record
	resident emit.Resident
}

type visit struct {
	emit.Visit
	host    *emit.Host
	trusted bool
}

type finding struct {
	emit.Problem
	host   *emit.Host
	looked bool // it is from the host's own Look
}

func (c *Converter) examine(ctx context.Context, places []Place, names []string) (*exam, error) {
	e, p := &exam{c: c}, &Plan{c: c, options: PlanOptions{ReadOnly: true}}
	defer p.Close()
	err := p.eachPlace(ctx, places, names, nil, func(place Place, dest *install.Destination, records []*install.Record) error {
		statuses, err := dest.Status()
		site, faults := emit.Site{Root: place.Root, Project: place.Project}, map[int][2]string{}
		for _, s := range statuses {
			if slices.Contains(records, s.Record) {
				p := newPatient(place, s)
				e.patients, site.Plugins = append(e.patients, p), append(site.Plugins, p.resident)
				e.checkRuntime(ctx, p, dest, faults)
				e.checkRecord(p, s)
				e.checkNeeds(p)
				e.checkLog(p)
			}
		}
		v := e.visit(place)
		v.Sites = append(v.Sites, site)
		return err
	})
	for _, v := range e.visits {
		if look := v.host.Health.Look; look != nil {
			var problems []emit.Problem
			v.trusted, problems = look(v.Visit)
			for _, p := range problems {
				e.findings = append(e.findings, finding{p, v.host, true})
			}
		}
	}
	return e, err
}

func newPatient(place Place, s install.Status) *patient {
	r := s.Record
	rec, _ := place.recipe(r) // a damaged record has no ref
	p := &patient{record: r, resident: emit.Resident{Name: r.Plugin, Items: r.Items}, Installed: Installed{
		Place: place, Name: r.Plugin, Version: r.Version, Source: r.Source, Ref: rec.From.Ref, Commit: r.Commit,
		Items: r.Items, Effects: slices.Clone(r.Effects), Diagnostics: s.Diagnostics,
		Edited: s.Edited, Missing: s.Missing, Interrupted: s.Interrupted,
	}}
	for i, e := range r.Effects {
		p.Effects[i].Detail = secret.MaskValue("", e.Detail) // the first release recorded secrets
		p.resident.Hooks = p.resident.Hooks || e.Kind == "hook"
	}
	for _, f := range r.Files {
		p.resident.Files = append(p.resident.Files, f.Path)
		p.resident.Hooks = p.resident.Hooks || f.Path == layout.Plugin(r.Plugin)+"/"+hookdata.DataFile
	}
	return p
}

// visit returns the one for a place's host. A session is taken to start in the
// current folder, unless the place is in another project.
func (e *exam) visit(place Place) *visit {
	if i := slices.IndexFunc(e.visits, func(v *visit) bool { return v.host.Name == place.Host.Name }); i >= 0 {
		return e.visits[i]
	}
	env := e.c.env
	user, _ := e.c.inUserConfig(place.Host) // with no home there is none
	v := &visit{host: place.Host, Visit: emit.Visit{Env: env.Vars, Home: env.Home, Dir: env.Dir, UserRoot: user.Root}}
	if place.Project != "" && !isWithin(env.Dir, place.Project) {
		v.Dir = place.Project
	}
	if name := place.Host.Health.Program; name != "" {
		v.Program = env.Program(name)
	}
	e.visits = append(e.visits, v)
	return v
}

func isWithin(path, dir string) bool {
	rel, err := filepath.Rel(filename.Real(dir), filename.Real(path))
	return err == nil && filepath.IsLocal(rel)
}

func (e *exam) add(p *patient, stopsHooks bool, d model.Diagnostic) {
	d.Severity = cmp.Or(d.Severity, model.Error)
	e.findings = append(e.findings, finding{host: p.Host, Problem: emit.Problem{Diagnostic: d, Root: p.Root, Plugins: []string{p.Name}, Hooks: stopsHooks}})
}

func (e *exam) problemsOf(p *patient) (found []finding) {
	for _, f := range e.findings {
		if f.Root == p.Root && slices.Contains(f.Plugins, p.Name) {
			found = append(found, f)
		}
	}
	return found
}

// update returns the command that converts a plugin again, from the current folder.
func (e *exam) update(p *patient) string {
	words := []string{"ceconv", "update", p.Name}
	if p.Project != "" {
		words = append(words, "-o", Place{Project: e.c.env.Dir}.relative(p.Project))
	} else if !e.c.isUserRoot(p.Host, p.Root) {
		words = append(words, "--to", p.Host.Name, "-o", p.Root)
	}
	return shell.Join(words...)
}

func (e *exam) checkRecord(p *patient, s install.Status) {
	at, again := model.Pos{File: p.Root}, "Run: "+e.update(p)
	if s.HooksProblem != "" {
		fix := again
		if len(s.Missing) == 0 {
			fix = "Mend the file by hand."
		}
		e.add(p, true, model.Diagnostic{Rule: "hooks-broken", Pos: at, What: s.HooksProblem, Why: "Without it the hooks do not run.", Fix: fix})
	} else if len(s.Missing) > 0 {
		e.add(p, false, model.Diagnostic{Rule: "file-missing", Pos: at, What: "part of the plugin is missing: " + sample(s.Missing),
			Why: "It was deleted after the install, or was never committed.", Fix: again})
	}
	if len(s.Edited) > 0 {
		e.add(p, false, model.Diagnostic{Rule: "file-edited", Severity: model.Note, Pos: at, What: "part of the plugin was edited: " + sample(s.Edited),
			Why: "An update keeps such an edit.", Fix: "To undo the edits, run: " + e.update(p) + " --force"})
	}
	if s.Interrupted {
		e.add(p, false, model.Diagnostic{Rule: "install-interrupted", Pos: at, What: "the last run that changed the plugin was cut short",
			Why: "Some of its files may be old or missing.", Fix: again})
	}
	for _, d := range s.Unread {
		e.add(p, true, d)
	}
	for _, d := range s.Diagnostics {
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
func (e *exam) checkRuntime(ctx context.Context, p *patient, dest *install.Destination, faults map[int][2]string) {
	if !p.record.NeedsRuntime {
		return
	}
	data, file := struct{ Version int }{1}, filepath.Join(p.Root, layout.Plugin(p.Name), hookdata.DataFile)
	if text, err := os.ReadFile(file); err == nil && json.Unmarshal(text, &data) != nil {
		e.add(p, true, model.Diagnostic{Rule: "hooks-broken", Pos: model.Pos{File: file}, What: "the file that describes the hooks is damaged",
			Why: "The hooks cannot run without it, and a guard refuses every call.", Fix: "Run: " + e.update(p) + " --force"})
	}
	fault, known := faults[data.Version]
	if !known {
		fault[0], fault[1] = dest.RuntimeFault(ctx, e.c.config.Runtime, data.Version)
		faults[data.Version] = fault
	}
	if fix := "Put this ceconv on PATH. A run of ceconv update (in a project, with -o .) also puts a copy where hooks find it."; fault[0] != "" {
		if data.Version > hookdata.Version {
			fix = "Install a newer ceconv, and have it on PATH."
		}
		e.add(p, true, model.Diagnostic{Rule: fault[0], What: "hooks run through ceconv, and " + fault[1],
			Why: "Until that is mended, a guard refuses the calls that it would have checked, and other hooks are skipped.", Fix: fix})
	}
}

// folder returns the plugin's own in its root, and what ${CLAUDE_PLUGIN_ROOT} stands for.
func (p *patient) folder() (own, files string) {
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

func (e *exam) checkNeeds(p *patient) {
	m := needs.Machine{Env: e.c.env, Project: p.Project, Update: e.update(p)}
	if _, m.Files = p.folder(); p.record.NeedsRuntime {
		m.Supplied = []string{"ceconv"}
	}
	for _, v := range p.record.Private {
		m.Supplied = append(m.Supplied, v.Variable)
	}
	list := p.record.Needs
	if p.record.Schema == 1 {
		list = needs.OfEffects(p.Effects)
	}
	for _, n := range list {
		if d, met := m.Check(n); !met {
			e.add(p, n.Hook != "", d)
		}
	}
}

func (e *exam) checkLog(p *patient) {
	if !p.resident.Hooks {
		return
	}
	if e.runs == nil {
		e.runs = map[string][]hooklog.Run{}
		resolved := map[string]string{}
		for _, run := range e.c.hookRuns() {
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
func (p *patient) hasDropped(run hooklog.Run) bool {
	info, err := os.Stat(p.recordPos(p.Name).File)
	return err == nil && info.ModTime().After(run.Time) && !slices.ContainsFunc(p.record.Effects, func(e emit.Effect) bool {
		return e.Name == run.Event && hooklog.Label(e.Detail) == run.Hook
	})
}

func (c *Converter) hookRuns() []hooklog.Run {
	dir, err := layout.In(c.env).State()
	if err != nil {
		return nil
	}
	return hooklog.Read(dir)
}
