// Package doctor finds out whether installed plugins will work.
package doctor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/hooklog"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// An Exam is what has been learnt of some installed plugins.
type Exam struct {
	Patients []*Patient

	env      env.Env
	hosts    []emit.Host
	runtime  string
	visits   []*visit
	findings []finding
	runs     map[string][]hooklog.Run // by the real path of a plugin's folder; nil until needed
}

// A Patient is one plugin in one place.
type Patient struct {
	install.Place
	install.Status

	Name     string
	Effects  []emit.Effect // the record's, without secrets
	LastHook time.Time     // when one of its hooks last ran, if the log goes back so far
	Asked    bool          // the client said what it loads from this place

	resident emit.Resident
}

// A Symptom is a finding, with all that it concerns.
type Symptom struct {
	model.Diagnostic
	Hosts   []*emit.Host
	Plugins []string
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

// New starts an exam. runtime is the path of the ceconv program that asks, or "".
func New(e env.Env, hosts []emit.Host, runtime string) *Exam {
	return &Exam{env: e, hosts: hosts, runtime: runtime}
}

// Add examines some of the plugins in a place.
func (e *Exam) Add(ctx context.Context, place install.Place, dest *install.Destination, records []*install.Record) error {
	statuses, err := dest.Status()
	site, faults := emit.Site{Root: place.Root, Project: place.Project}, map[int][2]string{}
	for _, s := range statuses {
		if slices.Contains(records, s.Record) {
			p := newPatient(place, s)
			e.Patients, site.Plugins = append(e.Patients, p), append(site.Plugins, p.resident)
			e.checkRuntime(ctx, p, dest, faults)
			e.checkNeeds(p)
			e.checkRecord(p)
			e.checkLog(p)
		}
	}
	v := e.visit(place)
	v.Sites = append(v.Sites, site)
	return err
}

// Look has each host read its own settings. Call it once, after the last [Exam.Add].
func (e *Exam) Look() {
	for _, v := range e.visits {
		if look := v.host.Health.Look; look != nil {
			var problems []emit.Problem
			v.trusted, problems = look(v.Visit)
			for _, p := range problems {
				e.findings = append(e.findings, finding{p, v.host, true})
			}
		}
	}
}

// WhyNoHooks says what keeps a plugin's hooks from running, or "" if nothing is known to.
func (e *Exam) WhyNoHooks(p *Patient) string {
	for _, f := range e.problemsOf(p) {
		if p.resident.Hooks && f.Hooks && f.Severity == model.Error {
			return f.What
		}
	}
	return ""
}

// Errors counts the errors that concern a plugin.
func (e *Exam) Errors(p *Patient) int {
	return len(joined(slices.DeleteFunc(e.problemsOf(p), func(f finding) bool { return f.Severity != model.Error })))
}

func newPatient(place install.Place, s install.Status) *Patient {
	r := s.Record
	p := &Patient{Place: place, Status: s, Name: r.Plugin, Effects: slices.Clone(r.Effects), resident: emit.Resident{Name: r.Plugin, Items: r.Items}}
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
func (e *Exam) visit(place install.Place) *visit {
	if i := slices.IndexFunc(e.visits, func(v *visit) bool { return v.host.Name == place.Host.Name }); i >= 0 {
		return e.visits[i]
	}
	env := e.env
	user, _ := install.UserPlace(e.env, place.Host) // with no home there is none
	v := &visit{host: place.Host, Visit: emit.Visit{Env: env.Vars, Home: env.Home, Dir: env.Dir, UserRoot: user.Root}}
	if place.Project != "" && !ondisk.ReallyWithin(place.Project, env.Dir) {
		v.Dir = place.Project
	}
	if name := place.Host.Health.Program; name != "" {
		v.Program = env.Program(name)
	}
	e.visits = append(e.visits, v)
	return v
}

func (e *Exam) add(p *Patient, stopsHooks bool, d model.Diagnostic) {
	d.Severity = cmp.Or(d.Severity, model.Error)
	e.findings = append(e.findings, finding{host: p.Host, Problem: emit.Problem{Diagnostic: d, Root: p.Root, Plugins: []string{p.Name}, Hooks: stopsHooks}})
}

func (e *Exam) problemsOf(p *Patient) (found []finding) {
	for _, f := range e.findings {
		if f.Root == p.Root && slices.Contains(f.Plugins, p.Name) {
			found = append(found, f)
		}
	}
	return found
}

// update returns the command that converts a plugin again, from the current folder.
func (e *Exam) update(p *Patient) string {
	words := []string{"ceconv", "update", p.Name}
	if p.Project != "" {
		words = append(words, "-o", install.Place{Project: e.env.Dir}.Resolved().Relative(p.Project))
	} else if !install.IsUserRoot(e.env, p.Host, p.Root) {
		words = append(words, "--to", p.Host.Name, "-o", p.Root)
	}
	return shell.Join(words...)
}

// Symptoms returns all that was found, the errors first.
func (e *Exam) Symptoms() []Symptom { return joined(e.findings) }

// joined makes one finding of those that say the same, the errors first.
func joined(all []finding) []Symptom {
	var list []Symptom
	index := map[model.Diagnostic]int{}
	for _, f := range all {
		f.What, f.Why = secret.Mask(f.What), secret.Mask(f.Why)
		i, ok := index[f.Diagnostic]
		if !ok {
			i, index[f.Diagnostic], list = len(list), len(list), append(list, Symptom{Diagnostic: f.Diagnostic})
		}
		list[i].Hosts = slice.AppendNew(list[i].Hosts, f.host)
		for _, name := range f.Plugins {
			list[i].Plugins = slice.AppendNew(list[i].Plugins, name)
		}
	}
	rank := map[model.Severity]int{model.Warning: 1, model.Note: 2}
	slices.SortStableFunc(list, func(a, b Symptom) int { return rank[a.Severity] - rank[b.Severity] })
	return list
}
