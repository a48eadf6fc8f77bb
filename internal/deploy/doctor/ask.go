package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/deploy/told"
	"github.com/ceconv/ceconv/model"
)

// Ask starts each host's client, and holds what that loads against the records. It
// returns the version of each client that answered. asking may be nil.
func (e *Exam) Ask(ctx context.Context, limit time.Duration, asking func(*emit.Host)) (map[string]string, error) {
	answers := make([]answer, len(e.visits))
	var group sync.WaitGroup
	for i, v := range e.visits {
		if a := &answers[i]; e.admit(v, a) {
			if asking != nil {
				asking(v.host)
			}
			group.Go(func() { a.ask(ctx, v.host, limit) })
		}
	}
	if group.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	clients, asked := map[string]string{}, map[string]bool{}
	for i, v := range e.visits {
		if a := answers[i]; a.err != nil {
			e.note(v, "client-unreachable", v.host.Title+" could not be asked what it loads: "+a.err.Error(),
				"Everything else was checked.", "See whether "+v.host.Health.Program+" starts in this folder, and run ceconv doctor again.")
		} else if a.answered {
			clients[v.host.Name] = a.Version
			for _, s := range a.visit.Sites {
				asked[s.Root] = true
			}
			e.compare(v, a.Loaded, asked)
		}
	}
	for _, p := range e.Patients {
		p.Asked = asked[p.Root]
	}
	return clients, nil
}

type answer struct {
	emit.Loaded
	visit    emit.Visit
	answered bool
	err      error
}

func (a *answer) ask(ctx context.Context, host *emit.Host, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if a.Loaded, a.err = host.Health.Ask(ctx, a.visit); a.err != nil && ctx.Err() != nil {
		a.err = fmt.Errorf("it gave no answer within %v", limit)
	}
	a.answered = a.err == nil
}

func (e *Exam) note(v *visit, rule, what, why, fix string) {
	e.findings = append(e.findings, finding{host: v.host, Problem: emit.Problem{
		Diagnostic: model.Diagnostic{Rule: rule, Severity: model.Note, What: what, Why: why, Fix: fix},
	}})
}

// admit decides whether a host's client is started, where, and for which sites.
func (e *Exam) admit(v *visit, a *answer) bool {
	health, title := v.host.Health, v.host.Title
	if health.Ask == nil {
		return false
	}
	if v.Program == "" {
		why := "The files, programs and variables were checked."
		if _, err := os.Stat(v.UserRoot); err != nil { // a teammate uses this host, and the user does not
			e.findings = slices.DeleteFunc(e.findings, func(f finding) bool { return f.looked && f.host == v.host })
			why += " Its own settings were not, since you do not seem to use it."
		}
		e.note(v, "client-unreachable", title+" could not be asked what it loads, because "+health.Program+" is not on PATH",
			why, "If you use "+title+", put it on PATH and run ceconv doctor again.")
		return false
	}
	a.visit = v.Visit
	inProject := func(s emit.Site) bool { return s.Project != "" }
	i := slices.IndexFunc(v.Sites, inProject)
	if i >= 0 && (v.trusted || !slices.ContainsFunc(v.Sites, func(s emit.Site) bool { return inProject(s) && !e.installedInto(s.Project) })) {
		return true
	}
	if i >= 0 {
		e.note(v, "client-not-started", title+" was not asked what it loads from this project",
			"Starting it would run the project's code, and you have neither installed into the project nor told "+title+" to trust it.",
			"If you trust the project, run ceconv update -o . in it, and then ceconv doctor again.")
		if project := v.Sites[i].Project; project != v.Home && ondisk.ReallyWithin(project, v.Program) {
			return false
		}
	}
	// The home folder has no project's code for the client to load.
	a.visit.Dir, a.visit.Sites = v.Home, slices.DeleteFunc(slices.Clone(v.Sites), inProject)
	return len(a.visit.Sites) > 0 && v.Home != ""
}

// installedInto goes by this user's own notes: a project's records may be a stranger's.
func (e *Exam) installedInto(project string) bool {
	return slices.ContainsFunc(e.hosts, func(h emit.Host) bool {
		return told.Read(e.env, filepath.Join(project, h.Layout.Project)).Found
	})
}

// compare holds a client's account against the records in the roots that it was asked about.
func (e *Exam) compare(v *visit, loaded emit.Loaded, asked map[string]bool) {
	e.findings = slices.DeleteFunc(e.findings, func(f finding) bool { return f.looked && f.host == v.host && asked[f.Root] })
	for _, p := range loaded.Problems {
		e.findings = append(e.findings, finding{Problem: p, host: v.host})
	}
	title, pin := v.host.Title, strings.TrimSpace(v.host.Health.Tested)
	if tested := pin[strings.LastIndexByte(pin, '@')+1:]; loaded.Version != "" && tested != "" && loaded.Version != tested {
		e.note(v, "client-untested", fmt.Sprintf("you have %s %s, and this ceconv was tested with %s", title, loaded.Version, tested),
			"Another release may load the same files and still act differently.", "If something fails, install the newest ceconv, or try "+pin+".")
	}
	has := map[model.Ref]bool{}
	for kind, names := range loaded.Names {
		for _, name := range names {
			has[model.Ref{Kind: kind, Name: name}] = true
		}
	}
	for _, p := range e.Patients {
		if p.Host != v.host || !asked[p.Root] || slices.ContainsFunc(e.problemsOf(p), func(f finding) bool { return f.Parts }) {
			continue
		}
		var lacking []string
		why := title + " gave no reason. A new release may read these files differently."
		for _, item := range p.Record.Items {
			_, tells := loaded.Names[item.Kind]
			gone := slices.ContainsFunc(p.Missing, func(name string) bool {
				return name == item.Path || item.Kind == model.KindServer && strings.HasSuffix(name, "/"+item.Name)
			})
			if gone || has[model.Ref{Kind: item.Kind, Name: item.Name}] {
				continue
			}
			file := filepath.Join(p.Root, item.Path)
			i := slices.IndexFunc(loaded.Complaints, func(text string) bool {
				return item.Kind != model.KindServer && (strings.Contains(text, file) || strings.Contains(text, filename.Real(file)))
			})
			if i >= 0 {
				why = fmt.Sprintf("%s says: %.400s", title, strings.Join(strings.Fields(loaded.Complaints[i]), " "))
			}
			if tells || i >= 0 {
				lacking = append(lacking, fmt.Sprintf("the %s %q", item.Kind, item.Name))
			}
		}
		if len(lacking) > 0 {
			e.add(p, false, model.Diagnostic{
				Rule: "not-loaded", Pos: model.Pos{File: p.Root}, What: title + " did not load " + sample(lacking), Why: why,
				Fix: "If a file was edited, run: " + e.update(p) + " --force. Otherwise install the newest ceconv, and run that without --force.",
			})
		}
	}
}
