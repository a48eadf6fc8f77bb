package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/pipeline"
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

func (s *summary) run(run *pipeline.Run, diagnostics []model.Diagnostic, notFetched []string) {
	var effects []emit.Effect
	var next []string
	for _, c := range run.Changes {
		if s.applied || s.planned {
			s.change(c)
		}
		for _, p := range c.Converted {
			if c.PlanOf(p.Name).Changed {
				effects = append(effects, attributed(p.Bundle.Effects, p.Name, c)...)
			}
		}
		next = append(next, nextSteps(c)...)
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
func (s *summary) change(c *pipeline.Change) {
	s.paragraph()
	s.printf("%s, in %s: %s\n", bold(c.Host.Title), displayPath(c.Root), s.fileCounts(c))
	for _, p := range c.Plugins {
		if p.Removed {
			s.printf("  %s: %s\n", bold(p.Name), s.tense("removed", "to be removed"))
		}
	}
	var items []emit.Item
	var effects []emit.Effect
	var names []string
	for _, p := range c.Converted {
		items, effects, names = append(items, p.Bundle.Items...), append(effects, p.Bundle.Effects...), append(names, p.Name)
		if plan := c.PlanOf(p.Name); len(c.Converted) <= someItems || s.verbose {
			s.printf("  %s: %s\n", bold(versioned(p, plan)), cmp.Or(inventory(p.Bundle.Items, p.Bundle.Effects), "no components"))
		}
	}
	if len(c.Converted) > someItems && !s.verbose {
		s.printf("  %s: %s\n", bold(count(len(names), "plugin")), inventory(items, effects))
		s.list("  ", names, someItems)
	}
	s.renames(c)
	if examples := invocations(items); len(examples) > 0 && len(c.Converted) == 1 && s.applied && c.Drift() {
		s.printf("  Start one by name, such as %s\n", strings.Join(examples[:min(len(examples), 2)], " or "))
	}
	if r := c.Runtime; r != nil && r.Action != install.Unchanged && !s.checking {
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
func (s *summary) renames(c *pipeline.Change) {
	var renamed []string
	for _, d := range c.All() {
		if isRename(d) {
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

func versioned(p pipeline.Converted, plan install.PluginPlan) string {
	name := strings.TrimSpace(p.Name + " " + p.Version)
	if old := plan.Previous; old != nil && old.Version != p.Version && old.Version != "" {
		name += " (was " + old.Version + ")"
	}
	return name
}

func (s *summary) tense(done, planned string) string {
	if s.applied {
		return done
	}
	return planned
}

func (s *summary) fileCounts(c *pipeline.Change) string {
	counts := map[install.Action]int{}
	for _, f := range c.Files {
		counts[f.Action]++
	}
	for _, f := range c.Configs {
		counts[f.Action]++
	}
	var parts []string
	add := func(action install.Action, words string) {
		if n := counts[action]; n > 0 && parts == nil {
			parts = append(parts, count(n, "file")+" "+words)
		} else if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+words)
		}
	}
	add(install.Create, s.tense("created", "to create"))
	add(install.Update, s.tense("updated", "to update"))
	add(install.Remove, s.tense("removed", "to remove"))
	add(install.Keep, "kept as you edited it")
	switch {
	case parts != nil:
		return strings.Join(parts, ", ")
	case c.Drift():
		return s.tense("only the install record changed", "only the install record would change")
	case len(c.Plugins) == 0:
		return "nothing to write"
	}
	return "up to date"
}

// plan lists each file that changes, with the diffs of the user's config.
func (s *summary) plan(c *pipeline.Change) {
	for _, f := range changedFiles(c) {
		s.printf("    %-6s %s\n", f.Action, f.Path)
	}
	for _, config := range c.Configs {
		if config.Action != install.Unchanged && s.planned {
			s.printf("\n")
			s.lines("    ", c.MaskDiff(config.Diff()))
		}
	}
}

// inventory counts components as the plugin's author would: a command that
// becomes a skill too is one command.
func inventory(items []emit.Item, effects []emit.Effect) string {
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
	return strings.Join(parts, ", ")
}

// countHooks counts the plugin's own hooks.
func countHooks(effects []emit.Effect) int {
	return len(slices.DeleteFunc(slices.Clone(effects), func(e emit.Effect) bool {
		return !isHook(e) || e.Detail == hookdata.LimitsPurpose
	}))
}

func isHook(e emit.Effect) bool { return e.Kind == "hook" }

func nextSteps(c *pipeline.Change) []string {
	var steps []string
	for _, p := range c.Converted {
		if c.PlanOf(p.Name).Changed {
			steps = append(steps, p.Bundle.Next...)
		}
	}
	if len(steps) > 0 && c.Elsewhere() {
		steps = slices.Insert(steps, 0, "Start "+c.Host.Title+" with "+c.Host.Variable+"="+c.Root+": it does not look there by itself.")
	}
	return distinct(steps)
}

// attributed adds the plugin's name to its effects, if the change has others.
func attributed(effects []emit.Effect, plugin string, c *pipeline.Change) []emit.Effect {
	effects = slices.Clone(effects)
	for i := range effects {
		if len(c.Converted) > 1 && effects[i].Name != plugin {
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
