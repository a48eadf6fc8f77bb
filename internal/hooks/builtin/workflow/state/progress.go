package state

import "strings"

// The items of the progress list.
const (
	itemPlan     = "Plan created"
	itemBranch   = "Branch created"
	itemWork     = "Implementation"
	itemTests    = "Tests passing"
	itemReview   = "Review complete"
	itemCompound = "Compound documented"
)

// An Item is one line of the progress list.
type Item struct {
	Text string `json:"text"`
	Done bool   `json:"done"`
	box  int    // where the mark between its brackets is in the body
}

func newProgress(planFile string) string {
	items := []string{itemPlan + ": " + planFile, itemBranch, itemWork, itemTests, itemReview, itemCompound}
	return "\n## Progress\n- [ ] " + strings.Join(items, "\n- [ ] ") + "\n"
}

// Progress returns the checklist under the "Progress" heading.
func (s *State) Progress() []Item {
	items := []Item{}
	inList, offset := false, 0
	for line := range strings.Lines(s.body) {
		if strings.HasPrefix(line, "#") {
			inList = strings.EqualFold(strings.Trim(line, "# \t\n"), "Progress")
		}
		rest := strings.TrimLeft(line, "-*+ \t")
		if inList && rest != line && len(rest) > 3 && rest[0] == '[' && rest[2] == ']' {
			items = append(items, Item{Text: OneLine(rest[3:]), Done: rest[1] != ' ', box: offset + len(line) - len(rest) + 1})
		}
		offset += len(line)
	}
	return items
}

// MarkTests ticks or clears the item that says that the tests pass.
func (s *State) MarkTests(passing bool) { s.mark(itemTests, passing) }

func (s *State) mark(label string, done bool) {
	sign := " "
	if done {
		sign = "x"
	}
	for _, item := range s.Progress() {
		if name, _, _ := strings.Cut(item.Text, ":"); name == label && item.Done != done {
			s.body = s.body[:item.box] + sign + s.body[item.box+1:]
		}
	}
}

// markPhases ticks what the phase implies. It clears nothing, because a user
// may have ticked ahead.
func (s *State) markPhases() {
	for label, phase := range map[string]Phase{
		itemPlan: PlanComplete, itemBranch: Work, itemWork: WorkComplete, itemReview: ReviewComplete, itemCompound: CompoundComplete,
	} {
		if !s.Phase.Before(phase) && (label != itemBranch || s.Branch != "") {
			s.mark(label, true)
		}
	}
}
