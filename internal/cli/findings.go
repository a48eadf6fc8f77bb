package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

// grouped returns the diagnostics that have one cause together, in the order of
// their first appearance and without repeats.
func grouped(all []model.Diagnostic) [][]model.Diagnostic {
	var groups [][]model.Diagnostic
	index, seen := map[[3]string]int{}, map[model.Diagnostic]bool{}
	for _, d := range all {
		if seen[d] {
			continue
		}
		seen[d] = true
		cause := [3]string{d.Rule, d.Why, d.Fix}
		i, ok := index[cause]
		if !ok {
			i, index[cause], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	return groups
}

// acrossHosts keeps one of the groups that several hosts have alike, and names
// the other hosts in its advice.
func acrossHosts(groups [][]model.Diagnostic) [][]model.Diagnostic {
	var joined [][]model.Diagnostic
	for _, group := range groups {
		i := slices.IndexFunc(joined, func(earlier []model.Diagnostic) bool {
			return slices.EqualFunc(earlier, group, func(a, b model.Diagnostic) bool {
				return a.Host != "" && b.Host != "" && a.Host != b.Host && a.Rule == b.Rule && a.Pos == b.Pos && a.Subject == b.Subject
			})
		})
		if i < 0 {
			joined = append(joined, group)
		} else {
			joined[i][0].Why += " The same goes for " + group[0].Host + "."
		}
	}
	return joined
}

// findings prints every warning in full, and counts the minor notes.
func (s *summary) findings(all []model.Diagnostic) {
	shown, notes := withSeverity(all, model.Warning), []model.Diagnostic{}
	for _, d := range withSeverity(all, model.Note) {
		if s.verbose || slice.Among(d.Rule, notableRules) {
			shown = append(shown, d)
		} else {
			notes = append(notes, d)
		}
	}
	for _, group := range acrossHosts(grouped(shown)) {
		s.paragraph()
		s.group(group, 1)
	}
	s.counted(&digest{by: map[audience][]model.Diagnostic{minor: notes}})
}

func isRename(d model.Diagnostic) bool {
	return (strings.HasPrefix(d.Rule, "name-") || d.Rule == "alias") && strings.Contains(d.Subject, "→")
}

// errors spells out more of a group, since each needs mending.
func (s *summary) errors(all []model.Diagnostic) {
	for _, group := range grouped(all) {
		s.paragraph()
		s.group(group, someItems)
	}
	if s.cut {
		s.printf("%s\n", dim("Add --verbose to see every error."))
	}
}

// group prints the first diagnostics whole, names the subjects of the rest, and
// gives the advice once.
func (s *summary) group(group []model.Diagnostic, whole int) {
	if s.verbose || len(group) < whole {
		whole = len(group)
	}
	for _, d := range group[:whole] {
		s.headline(d)
	}
	if others := s.subjects(group, whole); len(others) > 0 {
		s.list("  Also: ", others, manyItems)
	}
	s.advice(group[0])
}

// subjects names the diagnostics of a group after the first skip, each name once.
func (s *summary) subjects(group []model.Diagnostic, skip int) []string {
	var names []string
	seen := map[string]bool{}
	for i, d := range group {
		name := d.Subject
		if name == "" {
			d.File = displayPath(d.File)
			name = cmp.Or(d.Pos.String(), d.What)
		}
		if i >= skip && seen[name] {
			s.cut = true
		} else if i >= skip {
			names = append(names, name)
		}
		seen[name] = true
	}
	return names
}

// limit returns how many of n items to show. It never hides just one or two.
func (s *summary) limit(n, most int) int {
	if s.verbose || n <= most+2 {
		return n
	}
	s.cut = true
	return most
}

// list prints items after a label, on as many lines as they need. A list of
// more than most is a sample anyway, and so a short one.
func (s *summary) list(label string, items []string, most int) {
	if shown := s.limit(len(items), most); shown < len(items) {
		shown = min(shown, fewItems)
		items = append(slices.Clip(items[:shown]), "and "+strconv.Itoa(len(items)-shown)+" more")
	}
	s.wrap(label, "    ", items, ", ")
}

// wrap joins words, and breaks lines only between them.
func (s *summary) wrap(first, indent string, words []string, separator string) {
	out, buffer := s.buffered() // a marketplace can fill thousands of lines
	defer buffer.Flush()
	for _, line := range fold(first, indent, words, separator) {
		out.printf("%s\n", line)
	}
}

func fold(first, indent string, words []string, separator string) (lines []string) {
	line := first + words[0]
	for _, word := range words[1:] {
		if utf8.RuneCountInString(line+separator+word) < lineWidth {
			line += separator + word
			continue
		}
		lines, line = append(lines, line+strings.TrimSpace(separator)), indent+word
	}
	return append(lines, line)
}

// clip returns text on one line of at most width characters.
func clip(text string, width int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > width {
		return string(runes[:width-3]) + "..."
	}
	return string(runes)
}
