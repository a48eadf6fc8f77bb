package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// A summary tells people what a run did. Long lists are cut, unless verbose.
type summary struct {
	*printer
	verbose  bool
	applied  bool // the run was written
	planned  bool // it was not meant to be
	checking bool // only drift is of interest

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
	var effects []emit.Effect
	var next []string
	for _, c := range run.Changes {
		if s.applied || s.planned {
			s.change(c)
		}
		for _, p := range c.Plugins {
			if p.Changed {
				effects = append(effects, attributed(p.Effects, p.Name, c)...)
			}
		}
		next = append(next, c.Next...)
	}
	effects, next = distinct(effects), distinct(next)
	s.notFetched(notFetched)
	s.findings(diagnostics)
	switch {
	case s.applied:
		s.effects("These can now run, or are allowed:", effects)
	case s.planned && !s.checking:
		s.effects("These could then run, or be allowed:", effects)
	}
	if s.applied && len(next) > 0 {
		s.paragraph()
		s.printf("%s\n", bold("Next:"))
		for _, step := range next {
			s.wrap("  - ", "    ", strings.Split(step, " "), " ")
		}
	}
	s.setup(run)
	if s.cut {
		s.paragraph()
		s.printf("%s\n", dim("Add --verbose to see all of each list, with files and lines."))
	}
	if !s.applied && !s.checking && len(run.Changes) > 0 && (s.planned || run.Blocked()) {
		s.paragraph()
		s.printf("Nothing was written.\n")
	}
}

// change says what arrived in one place, or left it.
func (s *summary) change(c *ceconv.Change) {
	s.paragraph()
	s.printf("%s, in %s: %s\n", bold(c.Host.Title), displayPath(c.Root), s.fileCounts(c))
	var items []emit.Item
	var effects []emit.Effect
	var names []string
	for _, p := range c.Plugins {
		items, effects, names = append(items, p.Items...), append(effects, p.Effects...), append(names, p.Name)
		if p.Removed {
			s.printf("  %s: %s\n", bold(p.Name), s.tense("removed", "to be removed"))
		} else if len(c.Plugins) <= someItems || s.verbose {
			s.printf("  %s: %s\n", bold(versioned(p)), cmp.Or(inventory(p.Items, p.Effects, setupParts(p)...), "no components"))
		}
	}
	if len(c.Plugins) > someItems && !s.verbose && !c.Plugins[0].Removed {
		s.printf("  %s: %s\n", bold(count(len(names), "plugin")), inventory(items, effects))
		s.list("  ", names, someItems)
	}
	s.renames(c)
	if examples := invocations(items); len(examples) > 0 && len(c.Plugins) == 1 && s.applied && c.Drift {
		s.printf("  Start one by name, such as %s\n", strings.Join(examples[:min(len(examples), 2)], " or "))
	}
	if r := c.Runtime; r != nil && !s.checking {
		s.printf("  Hooks run through a copy of ceconv, %s %s\n", s.tense("now at", "to be put at"), displayPath(r.Path))
	}
	if c.Backup != "" && s.applied {
		s.printf("  What was replaced is backed up in %s\n", displayPath(c.Backup))
	}
	if s.planned || s.verbose {
		s.plan(c)
	}
}

// renames gives every new name, however many there are.
func (s *summary) renames(c *ceconv.Change) {
	var renamed []string
	for _, p := range c.Plugins {
		for _, d := range where(p.Diagnostics, isRename) {
			renamed = append(renamed, d.Subject)
		}
	}
	if len(renamed) > 0 {
		s.wrap("  Renamed: ", "    ", distinct(renamed), ", ")
	}
}

// invocations returns what the user can type, commands before skills.
func invocations(items []emit.Item) []string {
	var commands, skills []string
	for _, item := range items {
		if item.Invoke != "" && item.Source.Kind == model.KindCommand {
			commands = append(commands, item.Invoke)
		} else if item.Invoke != "" {
			skills = append(skills, item.Invoke)
		}
	}
	return append(commands, skills...)
}

func versioned(p *ceconv.PluginChange) string {
	name := strings.TrimSpace(p.Name + " " + p.Version)
	if p.OldVersion != p.Version && p.OldVersion != "" {
		name += " (was " + p.OldVersion + ")"
	}
	return name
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
	add(ceconv.Keep, "kept as you edited it")
	switch {
	case parts != nil:
		return strings.Join(parts, ", ")
	case c.Drift:
		return s.tense("only the install record changed", "only the install record would change")
	case !slices.ContainsFunc(c.Plugins, func(p *ceconv.PluginChange) bool { return len(p.Items)+len(p.Effects)+len(setupParts(p)) > 0 }):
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
	return strings.Join(append(parts, more...), ", ")
}

// countHooks counts the plugin's own hooks.
func countHooks(effects []emit.Effect) int {
	return len(slices.DeleteFunc(slices.Clone(effects), func(e emit.Effect) bool {
		return !isHook(e) || e.Detail == hookdata.LimitsPurpose
	}))
}

func isHook(e emit.Effect) bool { return e.Kind == "hook" }

// attributed adds the plugin's name to its effects, if the change has others.
func attributed(effects []emit.Effect, plugin string, c *ceconv.Change) []emit.Effect {
	effects = slices.Clone(effects)
	for i := range effects {
		if len(c.Plugins) > 1 && effects[i].Name != plugin {
			effects[i].Name += " (" + plugin + ")"
		}
	}
	return effects
}

func (s *summary) effects(title string, effects []emit.Effect) {
	if len(effects) == 0 {
		return
	}
	s.paragraph()
	s.printf("%s\n", bold(title))
	shown := s.limit(len(effects), 2*someItems)
	for _, e := range effects[:shown] {
		detail := e.Detail
		if !s.verbose && len(detail) > effectText {
			detail, s.cut = clip(detail, effectText), true
		}
		s.printf("  %s %s: %s\n", e.Kind, e.Name, detail)
	}
	if shown < len(effects) {
		s.printf("  and %d more\n", len(effects)-shown)
	}
}

func (s *summary) notFetched(names []string) {
	if len(names) > 0 {
		s.paragraph()
		s.printf("Not fetched: %s in other repositories. Ask for one with --plugin NAME.\n", count(len(names), "plugin"))
		s.list("  ", names, manyItems)
	}
}
