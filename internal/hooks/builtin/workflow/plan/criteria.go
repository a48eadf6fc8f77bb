package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/mdline"
)

// A Criterion is one of a plan's acceptance criteria.
type Criterion struct {
	ID        string   `json:"id"` // its own label, such as AC2, or else one from its place in the list
	Text      string   `json:"text"`
	CoveredBy []string `json:"covered_by"` // the phases and tasks that name it
}

// A section is a heading and the lines below it.
type section struct {
	title  string
	text   string // without its criteria
	isWork bool   // it is a phase or a task
}

// Criteria returns the items under each "Acceptance criteria" heading or label.
// One is covered by a phase or task of the plan that holds it or names it, by a
// gate whose command it quotes, and by a recorded task whose text names it.
func (p Plan) Criteria(tasks map[string]string) []Criterion {
	label := regexp.MustCompile(`^[*_\[(]*([A-Z]{1,3}-?\d+)\b[*_\]).:\s—–-]*`)
	work := regexp.MustCompile(`(?i)^\W*(?:[pt]\d|\d*\W*(?:phases?|tasks?|steps?|implementation|milestones?)\b)`)
	criteria := []Criterion{}
	sections := []*section{{}}
	listLevel, workLevel := 0, 0 // of the heading that each began under, while it lasts
	const inLabel = 7            // deeper than any heading
	for _, line := range mdline.Split(p.text) {
		current, item := sections[len(sections)-1], mdline.Unlist(line.Text)
		name, value, isField := mdline.Field(line.Text)
		if line.Level > 0 && line.Level <= listLevel || listLevel == inLabel && line.Text != "" && (item == line.Text || isGateLabel(name)) {
			listLevel = 0
		}
		if line.Level > 0 && line.Level <= workLevel {
			workLevel = 0
		}
		add := func(text string) {
			c := Criterion{ID: "AC" + strconv.Itoa(len(criteria)+1), Text: text, CoveredBy: []string{}}
			if match := label.FindStringSubmatch(text); match != nil {
				c.ID, c.Text = match[1], text[len(match[0]):]
			}
			if current.isWork {
				c.CoveredBy = append(c.CoveredBy, current.title)
			}
			criteria = append(criteria, c)
		}
		switch {
		case line.Level > 0 && listLevel > 0, line.Block != 0 && listLevel > 0:
		case line.Level > 0 && namesCriteria(line.Text):
			if listLevel = line.Level; workLevel == 0 {
				sections = append(sections, &section{title: line.Text})
			}
		case line.Level > 0:
			if workLevel == 0 && line.Level > 1 && (work.MatchString(line.Text) || p.hasGateUnder(line.Text)) {
				workLevel = line.Level
			}
			sections = append(sections, &section{title: line.Text, text: line.Text, isWork: workLevel > 0})
		case line.Block == 0 && (isField || item == line.Text) && namesCriteria(name) && len(strings.Fields(name)) <= 3:
			if listLevel = inLabel; value != "" {
				add(value)
			}
		case listLevel > 0 && (item != line.Text || label.MatchString(item)):
			add(item)
		default:
			current.text += "\n" + line.Text
		}
	}
	for i := range criteria {
		criteria[i].cover(sections, p.Gates, tasks)
	}
	return criteria
}

func namesCriteria(title string) bool {
	return strings.Contains(strings.ToLower(title), "acceptance criteria")
}

func (p Plan) hasGateUnder(heading string) bool {
	return slices.ContainsFunc(p.Gates, func(g Gate) bool { return g.Phase == heading })
}

func (c *Criterion) cover(sections []*section, gates []Gate, tasks map[string]string) {
	for _, s := range sections {
		if s.isWork && c.isNamedIn(s.text) {
			c.CoveredBy = append(c.CoveredBy, s.title)
		}
	}
	for _, g := range gates {
		if strings.Contains(c.Text, "`"+g.Command+"`") {
			c.CoveredBy = append(c.CoveredBy, g.Command)
		}
	}
	for id, text := range tasks {
		if c.isNamedIn(text) {
			c.CoveredBy = append(c.CoveredBy, id)
		}
	}
	slices.Sort(c.CoveredBy)
	c.CoveredBy = slices.Compact(c.CoveredBy)
}

func (c *Criterion) isNamedIn(text string) bool {
	id, own := wordsOf(strings.ReplaceAll(c.ID, "-", "")), wordsOf(c.Text)
	all := wordsOf(text)
	return strings.Contains(all, id) || strings.Contains(all, wordsOf(c.ID)) || strings.TrimSpace(own) != "" && strings.Contains(all, own)
}

// wordsOf returns a text's letters and digits, with a space around each word.
func wordsOf(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}
