package cli

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

// An audience says where a finding goes in a report.
type audience int

const (
	elsewhere audience = iota // an error, or a new name
	attention                 // the user may have to act
	different                 // it works otherwise than in Claude Code
	minor                     // only counted
	author                    // only counted: the user cannot mend it
	repeated                  // only counted: an earlier run said it
)

// The rules that do not go where their severity would put them.
const (
	authorRules = "user-only-reference unknown-reference unknown-tool variable field-unknown hook-never-runs nested-skill description-shortened " +
		"json-loose header-lost header-cut header-misplaced line-ends manifest-refused server-type"
	attentionRules = "setting-unset setting-secret secret-moved private-copy name-taken server-no-address server-variable needs-sh"
	notableRules   = "private-left-out literal-secret plugin-files option-unused setup-allow skill-descriptions"

	// choiceRules are differences that the user can undo, so that their fix is worth its room.
	choiceRules = "model agent-delegation agent-web-search project-permission skill-descriptions"
)

// isOwn reports whether a finding is in a file whose author is the user: Claude Code's
// settings, or a file in or beside a set-up's folder, apart from the plugins installed there.
func (s *summary) isOwn(d model.Diagnostic) bool {
	name := filepath.Base(d.File)
	under := func(dir string) bool { return strings.HasPrefix(d.File, dir+string(filepath.Separator)) }
	return name == "settings.json" || name == "settings.local.json" || slices.ContainsFunc(s.setups, func(dir string) bool {
		return under(dir) && !under(filepath.Join(dir, "plugins")) || filepath.Dir(d.File) == filepath.Dir(dir)
	})
}

// audience sorts a finding. One that is not about a plugin's conversion is about
// the source or the user's own files.
func (s *summary) audience(d model.Diagnostic, converting bool) audience {
	switch isNote := d.Severity == model.Note; {
	case d.Severity == model.Error || isRename(d) && isNote:
		return elsewhere
	case s.repeats[d]:
		return repeated
	case s.strict && !isNote, slice.Among(d.Rule, "options-dropped model-shared"):
		return attention
	case slice.Among(d.Rule, authorRules) && s.isOwn(d):
		if isNote {
			return minor
		}
		return attention
	case slice.Among(d.Rule, authorRules):
		return author
	case !isNote && (!converting || slice.Among(d.Rule, attentionRules)):
		return attention
	case !isNote || !converting || slice.Among(d.Rule, notableRules):
		return different
	}
	return minor
}

// A digest is the findings of a run, sorted for the person who ran it.
type digest struct {
	by      map[audience][]model.Diagnostic
	plugins map[model.Diagnostic][]string // those that each is about, if the run has several
	renamed []string
}

// digest sorts findings. Those that none of the plugins has are not about a conversion.
func (s *summary) digest(all []model.Diagnostic, plugins []*outcome) *digest {
	g := &digest{by: map[audience][]model.Diagnostic{}, plugins: map[model.Diagnostic][]string{}}
	for _, p := range plugins {
		for _, d := range p.diagnostics {
			g.plugins[d] = append(g.plugins[d], p.Name)
		}
	}
	for _, d := range all {
		to := s.audience(d, g.plugins[d] != nil)
		if g.by[to] = append(g.by[to], d); to == elsewhere && isRename(d) && !s.repeats[d] {
			if len(s.hosts) > 1 { // the hosts differ in what is typed before a name
				d.Subject = strings.NewReplacer("→ /", "→ ", "→ $", "→ ").Replace(d.Subject)
			}
			g.renamed = append(g.renamed, d.Subject)
		}
	}
	if g.renamed = slice.Distinct(g.renamed); len(plugins) < 2 {
		clear(g.plugins)
	}
	return g
}

// A bullet is one cause: what it is, and then what is said if there is room.
type bullet struct {
	what, why, fix, rule string
}

// advice returns the lines below the first.
func (b bullet) advice() []string {
	if words := strings.Fields(b.why + " " + b.fix); len(words) > 0 {
		return fold("    ", "    ", words, " ")
	}
	return nil
}

func (s *summary) bullets(g *digest, to audience) []bullet {
	var bullets []bullet
	hosts := map[model.Diagnostic][]string{} // of those that say the same
	same := func(d model.Diagnostic) model.Diagnostic {
		return model.Diagnostic{Rule: d.Rule, Pos: d.Pos, Subject: d.Subject}
	}
	for _, d := range g.by[to] {
		if d.Host != "" {
			hosts[same(d)] = append(hosts[same(d)], d.Host)
		}
	}
	all := slices.Concat(withSeverity(g.by[to], model.Warning), withSeverity(g.by[to], model.Note))
	original := map[model.Diagnostic][]string{}
	for _, d := range all {
		original[same(d)] = append(original[same(d)], g.plugins[d]...)
	}
	for _, group := range acrossHosts(grouped(all)) {
		d := group[0]
		b := bullet{what: secret.Mask(d.What), why: d.Why, rule: " [" + d.Rule + "]"}
		if others := s.subjects(group, 1); len(others) > 0 && slices.ContainsFunc(group, func(o model.Diagnostic) bool { return o.What != d.What }) {
			b.what += " (the same for " + s.few(others, 2) + ")"
		}
		if in := slice.Distinct(hosts[same(d)]); len(in) > 0 && len(in) < len(s.hosts) && !strings.Contains(d.What, in[0]) {
			b.what = "in " + joinAnd(in) + ", " + b.what
		}
		var plugins []string
		for _, d := range group {
			plugins = append(plugins, original[same(d)]...)
		}
		switch file := displayPath(d.File); {
		case len(plugins) > 0 && d.Subject != "":
			b.what = s.few(slice.Distinct(plugins), 2) + ": " + b.what
		case to == attention && d.File != "" && !strings.Contains(d.What, file):
			b.what = model.Pos{File: file, Line: d.Line}.String() + ": " + b.what
		default:
			b.what = sentence(b.what)
		}
		if !strings.HasSuffix(b.what, "?") {
			b.what += "."
		}
		if to == attention || slice.Among(d.Rule, choiceRules) {
			b.fix = s.fixOf(d)
		}
		bullets = append(bullets, b)
	}
	return bullets
}

// fixOf puts the model that a finding is about, which ends its subject, into the advice.
func (s *summary) fixOf(d model.Diagnostic) string {
	if d.Rule != "model" || !strings.Contains(d.Fix, "ALIAS=MODEL") {
		return d.Fix
	}
	alias, _, _ := strings.Cut(strings.TrimSuffix(d.Subject[strings.LastIndex(d.Subject, "(")+1:], ")"), "[")
	if len(s.hosts) > 1 {
		alias = "HOST:" + alias
	}
	return strings.Replace(d.Fix, "ALIAS", alias, 1)
}

// sentence gives text a capital, unless it starts with a name.
func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if slice.Among(first, "the a an in agent command skill server setting plugin language workflow nothing your this") {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// few names the first of some things, and counts the rest.
func (s *summary) few(names []string, most int) string {
	if len(names) <= most {
		return joinAnd(names)
	}
	s.cut = true
	return strings.Join(names[:most-1], ", ") + " and " + strconv.Itoa(len(names)-most+1) + " more"
}

func (s *summary) section(title string, bullets []bullet) {
	if len(bullets) == 0 {
		return
	}
	s.paragraph()
	s.printf("%s\n", bold(title))
	for _, b := range bullets {
		s.printf("  - %s%s\n", b.what, dim(b.rule))
		s.lines("", strings.Join(b.advice(), "\n"))
	}
}

// differences answers the third question: what will be different?
func (s *summary) differences(g *digest) []bullet {
	all := s.bullets(g, different)
	if len(g.renamed) > 0 {
		all = append(all, bullet{what: "Renamed: " + s.few(g.renamed, fewItems) + "."})
	}
	return all
}

// fitted returns bullets for about room lines. Every cause is named. The reasons,
// and then the fixes, are given as far as they fit.
func (s *summary) fitted(full []bullet, room int) []bullet {
	shown := make([]bullet, len(full))
	for i, b := range full {
		shown[i] = bullet{what: b.what, rule: b.rule}
		room -= shown[i].height()
	}
	for _, withFix := range []bool{false, true} {
		for i, b := range full {
			if !withFix {
				b.fix = ""
			}
			if more := b.height() - shown[i].height(); more <= max(room, 0) {
				shown[i], room = b, room-more
			}
		}
	}
	s.cut = s.cut || !slices.Equal(shown, full)
	return shown
}

func (b bullet) height() int { return 1 + len(b.advice()) }

// counted ends a report with what it only counts.
func (s *summary) counted(g *digest) {
	size := func(to audience) int {
		places := map[model.Diagnostic]bool{} // whatever the host
		for _, d := range g.by[to] {
			places[model.Diagnostic{Rule: d.Rule, Pos: d.Pos, Subject: d.Subject}] = true
		}
		return len(places)
	}
	var lines, hidden []string
	if n := size(author); n > 0 {
		how := "For details, add --verbose."
		if s.validate != "" {
			how = "For details, run: " + s.validate
		}
		lines = append(lines, "Only the plugin's author can mend "+count(n, "more finding")+". "+how)
	}
	if n := size(minor); n > 0 {
		hidden = append(hidden, count(n, "minor difference"))
	}
	if n := size(repeated); n > 0 && s.changed {
		hidden = append(hidden, count(n, "unchanged finding"))
	}
	if len(hidden) > 0 {
		lines = append(lines, "Add --verbose to see everything, including "+joinAnd(hidden)+".")
	} else if s.cut {
		lines = append(lines, "Add --verbose to see everything.")
	}
	for _, line := range lines {
		s.printf("%s\n", dim(line))
	}
}
