package cli

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// manyPlugins is the most that get a line each. More would push the next steps
// off the screen, and are listed by verdict.
const manyPlugins = 20

// An outcome is what happened to one plugin, in all the places of a run.
type outcome struct {
	*ceconv.PluginChange // in the place where most of it arrived

	hosts       []string
	changed     bool
	diagnostics []model.Diagnostic
}

func outcomes(run *ceconv.Plan) []*outcome {
	var all []*outcome
	byName := map[string]*outcome{}
	for _, c := range run.Changes {
		for _, p := range c.Plugins {
			o := byName[p.Name]
			if o == nil {
				o = &outcome{PluginChange: p}
				byName[p.Name], all = o, append(all, o)
			} else if countHooks(p.Effects) > countHooks(o.Effects) || isEmpty(o.PluginChange) {
				o.PluginChange = p
			}
			o.hosts, o.changed, o.diagnostics = append(o.hosts, c.Host.Title), o.changed || p.Changed, append(o.diagnostics, p.Diagnostics...)
		}
	}
	return all
}

func isEmpty(p *ceconv.PluginChange) bool {
	return len(p.Items)+len(p.Effects)+p.Instructions+p.Rules == 0
}

// verdicts answers the first question: did it work?
func (s *summary) verdicts(run *ceconv.Plan, plugins []*outcome, errs int) {
	s.paragraph()
	var places []string
	roots := map[string][]string{}
	whole := &ceconv.Change{Drift: run.Drift()}
	for _, c := range run.Changes {
		roots[c.Host.Title] = append(roots[c.Host.Title], displayPath(c.Root))
		whole.Files, whole.Plugins = append(whole.Files, c.Files...), append(whole.Plugins, c.Plugins...)
	}
	for _, title := range s.hosts {
		places = append(places, title+" ("+strings.Join(roots[title], ", ")+")")
	}
	what, in, held := count(len(plugins), "plugin"), joinAnd(places), heldPlugins(run)
	if len(held) > 0 {
		what = strconv.Itoa(len(plugins)) + " of " + count(len(plugins)+len(held), "plugin")
	}
	switch counts := s.fileCounts(whole); {
	case len(plugins) > 0 && plugins[0].Removed:
		s.printf("%s from %s: %s.\n", bold(s.tense("Removed ", "Would remove ")+what), in, counts)
	case counts == "up to date" && errs+len(run.Waiting) == 0:
		s.printf("%s in %s.\n", bold("Everything is up to date"), in)
	case !whole.Drift:
		s.printf("%s in %s.\n", bold("Nothing changed"), in)
	default:
		s.printf("%s for %s: %s.\n", bold(s.tense("Converted ", "Would convert ")+what), in, counts)
	}
	if errs > 0 && !s.checking {
		s.printf("%s\n", red("Not all of it worked: see the "+count(errs, "error")+" at the end."))
	}
	if len(plugins) > manyPlugins && !s.verbose {
		s.byVerdict(plugins)
	} else {
		for _, p := range plugins {
			line := s.verdict(p, true)
			if len(p.hosts) < len(s.hosts) {
				line += ", in " + joinAnd(p.hosts)
			}
			if has := inventory(p.Items, p.Effects, setupParts(p.Instructions, p.Rules)...); has != "" {
				line += " (" + has + ")"
			}
			s.printf("  %s: %s\n", bold(versioned(p.PluginChange)), line)
		}
	}
	for _, name := range held {
		s.printf("  %s: %s\n", bold(name), yellow("not converted, because you haven't accepted what is listed below"))
	}
	for _, c := range run.Changes {
		if c.Backup != "" && s.applied {
			s.printf("What was replaced is backed up in %s\n", displayPath(c.Backup))
		}
	}
}

func (s *summary) byVerdict(plugins []*outcome) {
	var order []string
	names := map[string][]string{}
	for _, p := range plugins {
		verdict := s.verdict(p, false)
		order, names[verdict] = append(order, verdict), append(names[verdict], p.Name)
	}
	for _, verdict := range slice.Distinct(order) {
		s.list("  "+verdict+" ("+strconv.Itoa(len(names[verdict]))+"): ", names[verdict], fewItems/2)
	}
}

func (s *summary) verdict(p *outcome, counted bool) string {
	done := s.tense("converted", "to be converted")
	differences := len(acrossHosts(grouped(where(p.diagnostics, func(d model.Diagnostic) bool {
		return s.audience(d, true) == different
	}))))
	switch {
	case p.Removed:
		return s.tense("removed", "to be removed")
	case len(p.Broken) > 0 || len(withSeverity(p.diagnostics, model.Error)) > 0:
		return done + " only in part"
	case isEmpty(p.PluginChange) && !p.changed:
		return "nothing to convert"
	case !p.changed:
		return "up to date"
	case slices.ContainsFunc(p.diagnostics, func(d model.Diagnostic) bool { return s.audience(d, true) == attention }):
		return done + ", but needs your attention"
	case differences > 0 && counted:
		return done + ", with " + count(differences, "difference")
	case differences > 0:
		return done + ", with differences"
	}
	return done
}

func versioned(p *ceconv.PluginChange) string {
	name := strings.TrimSpace(p.Name + " " + p.Version)
	if p.OldVersion != p.Version && p.OldVersion != "" && !p.Removed {
		name += " (was " + p.OldVersion + ")"
	}
	return name
}

// next answers the second question: what must I do now?
func (s *summary) next(run *ceconv.Plan) {
	var steps, tries []string
	here, _ := os.Getwd() // without one, every project is elsewhere
	for _, c := range run.Changes {
		if c.Project != "" && len(c.Next) > 0 && !ondisk.ReallyWithin(c.Project, here) {
			steps = slices.Insert(steps, 0, "Go to the project for these steps: cd "+shell.Quote(displayPath(c.Project)))
		}
		steps = append(steps, c.Next...)
		var mains []string
		for _, p := range c.Plugins {
			if p.Main != "" && p.Changed && p.OldVersion == "" && !s.updating && len(mains)*len(run.Changes) < 2 {
				mains = append(mains, p.Main)
			}
		}
		if len(mains) > 0 {
			tries = append(tries, strings.Join(mains, " or ")+" in "+c.Host.Title)
		}
	}
	if len(steps)+len(tries) == 0 {
		return
	}
	last := "In a terminal, run ceconv doctor to check."
	if len(tries) > 0 {
		last += " Then try " + strings.Join(tries, ", or ") + "."
	}
	s.paragraph()
	s.printf("%s\n", bold("Next:"))
	for i, step := range append(slice.Distinct(steps), last) {
		s.wrap("  "+strconv.Itoa(i+1)+". ", "     ", strings.Split(step, " "), " ")
	}
}

// joinAnd returns "a", "a and b" or "a, b and c".
func joinAnd(words []string) string {
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " and " + words[n]
	}
	return strings.Join(words, "")
}
