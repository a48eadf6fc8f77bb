package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/model"
)

const (
	maxReportLines = 300 // of text, unless --all is given
	furtherPlaces  = 2   // that are named after a cause's first
)

// A section is the findings of one rule that share their advice. Each of its
// causes is the findings that say the same thing, in order of place.
type section struct{ causes [][]ceconv.Finding }

// groupBy keeps the order in which the keys first appear.
func groupBy[K comparable](findings []ceconv.Finding, key func(ceconv.Finding) K) [][]ceconv.Finding {
	var groups [][]ceconv.Finding
	index := map[K]int{}
	for _, f := range findings {
		k := key(f)
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], f)
	}
	return groups
}

// byWeight puts errors first, and then the larger group.
func byWeight(a, b []ceconv.Finding) int {
	order := []model.Severity{model.Error, model.Warning, model.Note}
	return cmp.Or(slices.Index(order, a[0].Severity)-slices.Index(order, b[0].Severity), len(b)-len(a))
}

func (v *validation) sections() []section {
	groups := groupBy(v.findings, func(f ceconv.Finding) [4]string { return [4]string{string(f.Severity), f.Rule, f.Why, f.Fix} })
	slices.SortStableFunc(groups, byWeight)
	sections := make([]section, len(groups))
	for i, group := range groups {
		sections[i].causes = groupBy(group, func(f ceconv.Finding) string {
			if v.all {
				return f.Pos.String() + f.What
			}
			return f.What
		})
		slices.SortStableFunc(sections[i].causes, byWeight)
	}
	return sections
}

// height returns how many lines the sections take at most with that many causes each.
func height(sections []section, causes int) int {
	lines := 0
	for _, s := range sections {
		lines += 4 // the count of the rest, the advice and a blank line
		for _, cause := range s.causes[:min(causes, len(s.causes))] {
			lines += 1 + min(len(cause), 2)
		}
	}
	return lines
}

// printFindings shows each cause once, and as many of each rule's causes as fit.
func (v *validation) printFindings() {
	sections := v.sections()
	rules := groupBy(v.findings, func(f ceconv.Finding) [2]string { return [2]string{string(f.Severity), f.Rule} })
	causes, whole := len(v.findings), true
	if !v.all {
		room := maxReportLines - len(rules) - 5 // the summary, and the lines around it
		for causes = min(causes, room); causes > 1 && height(sections, causes) > room; {
			causes--
		}
		for causes = max(causes, 1); len(sections) > 1 && height(sections, causes) > room; {
			sections, whole = sections[:len(sections)-1], false
		}
	}
	for _, s := range sections {
		whole = v.printSection(s, causes) && whole
	}
	if len(v.findings) > 1 {
		v.printRules(rules)
	}
	if !whole {
		v.stdout.printf("Not every finding is shown. Add --all to list them all, or --plugin NAME to check one plugin.\n")
	}
}

// printSection reports whether it has named every place.
func (v *validation) printSection(s section, causes int) (whole bool) {
	out, shown := v.stdout, min(causes, len(s.causes))
	whole = shown == len(s.causes)
	for _, cause := range s.causes[:shown] {
		f := cause[0]
		out.headline(f.Diagnostic)
		if f.Excerpt != "" {
			out.printf("  %s %s\n", dim(strconv.Itoa(f.Line)+" |"), clip(f.Excerpt, 160))
		}
		if len(cause) > 1 {
			out.printf("  %s also at %s\n", bold(count(len(cause), "place")+":"), placesOf(cause))
		}
		whole = whole && len(cause) <= 1+furtherPlaces
	}
	if rest := slices.Concat(s.causes[shown:]...); len(rest) > 0 {
		out.printf("  %s in %s\n", bold("And "+strconv.Itoa(len(rest))+" more of this kind"), count(filesOf(rest), "file"))
	}
	out.advice(s.causes[0][0].Diagnostic)
	out.printf("\n")
	return whole
}

// placesOf names the places after the first. One in the same file as the last is only its line.
func placesOf(cause []ceconv.Finding) string {
	var places []string
	for i := 1; i < min(len(cause), 1+furtherPlaces); i++ {
		place := cause[i].Pos.String()
		if cause[i].File == cause[i-1].File {
			place = "line " + strconv.Itoa(cause[i].Line)
		}
		places = append(places, place)
	}
	text := strings.Join(places, ", ")
	if rest := len(cause) - 1 - len(places); rest > 0 {
		text += " and " + strconv.Itoa(rest) + " more"
	}
	return text
}

func filesOf(findings []ceconv.Finding) int {
	return len(groupBy(findings, func(f ceconv.Finding) string { return f.File }))
}

func (v *validation) printRules(rules [][]ceconv.Finding) {
	slices.SortStableFunc(rules, byWeight)
	width := 0
	for _, rule := range rules {
		width = max(width, len(rule[0].Rule))
	}
	for _, rule := range rules {
		f := rule[0]
		v.stdout.printf("%s  %s in %s\n", f.Rule+strings.Repeat(" ", width-len(f.Rule)), count(len(rule), string(f.Severity)), count(filesOf(rule), "file"))
	}
	v.stdout.printf("\n")
}
