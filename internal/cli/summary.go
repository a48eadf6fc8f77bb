package cli

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

// A summary tells people what a run did: whether it worked, what they must do now,
// and what will be different. Unless verbose, it keeps to about a screen.
type summary struct {
	*printer
	verbose  bool
	applied  bool // the run was written
	planned  bool // it was not meant to be
	checking bool // only drift is of interest
	strict   bool // every warning fails the run
	updating bool

	hosts   []string                  // the titles of the run's hosts
	setups  []string                  // the .claude folders among its sources
	repeats map[model.Diagnostic]bool // what an earlier run said too
	changed bool

	validate string // the command that validates the same sources, if they were typed

	started bool
	cut     bool // something was left out
}

// How much of a list is shown.
const (
	lineWidth  = 100
	fewItems   = 6
	someItems  = 12
	manyItems  = 40
	effectText = 2 * lineWidth
)

func (s *summary) paragraph() {
	if s.started {
		s.printf("\n")
	}
	s.started = true
}

func (s *summary) run(run *ceconv.Plan, diagnostics []model.Diagnostic, notFetched []string) {
	plugins, errs := outcomes(run), grouped(withSeverity(diagnostics, model.Error))
	for _, c := range run.Changes {
		s.hosts = slice.Distinct(append(s.hosts, c.Host.Title))
	}
	for _, p := range plugins {
		if p.SetupDir != "" {
			s.setups = append(s.setups, p.SetupDir)
		}
	}
	s.changed = run.Drift()
	counter := &lineCounter{Writer: s.w}
	s.printer = &printer{w: counter, terminal: s.terminal, colour: s.colour, progress: s.progress}
	if len(run.Changes) > 0 && (s.applied || s.planned) {
		s.verdicts(run, plugins, len(errs))
	} else if len(run.Changes) > 0 && run.Blocked() {
		s.paragraph()
		s.printf("%s\n", red("Nothing was written, because of the "+count(len(errs), "error")+" at the end."))
	}
	if s.applied {
		s.next(run)
	}
	s.waiting(run)
	var effects []emit.Effect
	if s.applied || s.planned && !s.checking {
		effects = effectsOf(run, s.updating && !s.verbose)
	}
	g := s.digest(diagnostics, plugins)
	if s.verbose {
		s.findings(diagnostics)
	} else {
		s.section("Needs your attention:", s.bullets(g, attention))
	}
	// One plugin fits in 25 lines and nine in 45, with two titles and the closing lines.
	const around = 6
	room, bullets, wanted := min(25+(len(plugins)-1)*5/2, 45)-counter.lines-around, s.differences(g), 0
	for _, b := range bullets {
		wanted += b.height()
	}
	listed := s.abridged(effects, room-min(wanted, room*2/3))
	if !s.verbose {
		s.section("Different from Claude Code:", s.fitted(bullets, room-len(listed)))
	}
	s.effects(s.tense("What this can run or allow:", "What this could run or allow:"), listed)
	s.notFetched(notFetched, "To convert one of these, add --plugin NAME.")
	s.behind(run)
	for _, c := range run.Changes {
		if len(c.Files) > 0 && (s.planned || s.applied && s.verbose) {
			s.paragraph()
			s.printf("%s\n", bold("Files for "+c.Host.Title+":"))
			s.plan(c)
		}
	}
	s.runtime(run)
	if !s.verbose {
		s.counted(g)
	}
	if s.planned && !s.checking && len(run.Changes) > 0 {
		s.paragraph()
		s.printf("Nothing was written.\n")
	}
}

type lineCounter struct {
	io.Writer
	lines int
}

func (c *lineCounter) Write(data []byte) (int, error) {
	c.lines += bytes.Count(data, []byte("\n"))
	return c.Writer.Write(data)
}

// runtime names the one file that a run writes outside its places.
func (s *summary) runtime(run *ceconv.Plan) {
	i := slices.IndexFunc(run.Changes, func(c *ceconv.Change) bool { return c.Runtime != nil })
	if i >= 0 && !s.checking && (s.planned || s.applied && s.verbose) {
		s.paragraph()
		s.printf("Hooks run through a copy of ceconv, which %s %s\n", s.tense("is now at", "would be put at"), displayPath(run.Changes[i].Runtime.Path))
	}
}

func (s *summary) tense(done, planned string) string {
	if s.applied {
		return done
	}
	return planned
}

func (s *summary) fileCounts(c *ceconv.Change) string {
	counts := map[ceconv.Action]int{}
	for _, f := range c.Files {
		counts[f.Action]++
	}
	var parts []string
	add := func(action ceconv.Action, words string) {
		if n := counts[action]; n > 0 && parts == nil {
			parts = append(parts, count(n, "file")+" "+words)
		} else if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+words)
		}
	}
	add(ceconv.Create, s.tense("created", "to create"))
	add(ceconv.Update, s.tense("updated", "to update"))
	add(ceconv.Remove, s.tense("removed", "to remove"))
	add(ceconv.Keep, "kept as edited")
	switch {
	case parts != nil:
		return strings.Join(parts, ", ")
	case c.Drift:
		return s.tense("only the install record changed", "only the install record would change")
	case !slices.ContainsFunc(c.Plugins, func(p *ceconv.PluginChange) bool { return !isEmpty(p) }):
		return "nothing to write"
	}
	return "up to date"
}

// plan lists each file that changes, with the diffs of the user's config.
func (s *summary) plan(c *ceconv.Change) {
	for _, f := range changedFiles(c) {
		s.printf("    %-6s %s\n", f.Action, f.Path)
	}
	for _, f := range c.Files {
		if diff := f.Diff(); diff != "" && s.planned {
			s.printf("\n")
			s.lines("    ", diff)
		}
	}
}

// inventory counts components as the plugin's author would: a command that
// becomes a skill too is one command.
func inventory(items []emit.Item, effects []emit.Effect, more ...string) string {
	type component struct {
		plugin string
		ref    model.Ref
	}
	seen, counts := map[component]bool{}, map[model.Kind]int{}
	for _, item := range items {
		if c := (component{item.Plugin, item.Source}); !seen[c] {
			seen[c] = true
			counts[c.ref.Kind]++
		}
	}
	var parts []string
	for _, kind := range kinds() {
		if counts[kind] > 0 {
			parts = append(parts, count(counts[kind], strings.Replace(string(kind), "server", "MCP server", 1)))
		}
	}
	if n := countHooks(effects); n > 0 {
		parts = append(parts, count(n, "hook"))
	}
	others := slices.DeleteFunc(slices.Clone(effects), func(e emit.Effect) bool { return strings.HasSuffix(e.Detail, "("+model.ExtraLanguageServer+")") })
	if n := len(effects) - len(others); n > 0 {
		parts = append(parts, count(n, model.ExtraLanguageServer))
	}
	return strings.Join(append(parts, more...), ", ")
}

func (s *summary) notFetched(names []string, advice string) {
	if len(names) > 0 {
		s.paragraph()
		s.printf("Not fetched: %s in other repositories. %s\n", count(len(names), "plugin"), advice)
		s.list("  ", names, someItems)
	}
}
