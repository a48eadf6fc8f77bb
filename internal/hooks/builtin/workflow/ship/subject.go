package ship

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// A Subject is what a prompt or a branch is about, as far as its words tell.
type Subject int

// The subjects.
const (
	Unclear  Subject = iota
	Feature          // the planned work
	Errand           // a small job beside it
	GoAhead          // whatever was last proposed
	FollowUp         // no new work: a question, thanks, or an order to commit
)

// SubjectOf reads a prompt. Names are what the feature is called.
func SubjectOf(prompt string, names ...string) Subject {
	all := words(prompt)
	text := " " + strings.Join(all, " ") + " "
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool {
			phrase = " " + strings.ToLower(phrase) + " "
			return strings.Contains(text, phrase) || strings.Contains(text, strings.ReplaceAll(phrase, "-", " "))
		})
	}
	switch {
	case says(names...), says("plan", "planned", "plan's", "feature", "feat", "phase", "implement", "build it", "do it", "fix it"), strings.Contains(text, "plans/"):
		return Feature
	case len(all) == 0 || isInvocation(all[0]):
		return Unclear
	case slices.ContainsFunc(all, isChore):
		return Errand
	case says("go", "proceed", "continue", "start", "begin", "build"):
		return GoAhead
	case isQuestion(all[0]), says("commit", "thanks", "thank"):
		return FollowUp
	}
	return Unclear
}

// SubjectOfBranch reads a branch's name, in which any word of the feature's slug names that.
func SubjectOfBranch(branch, slug string) Subject {
	apart := strings.NewReplacer("/", " ", "-", " ", "_", " ")
	return SubjectOf(apart.Replace(branch), strings.Fields(apart.Replace(slug))...)
}

func isChore(word string) bool {
	return slice.Among(word, "fix hotfix bugfix chore typo typos spelling correct comment bump update upgrade rename remove delete revert reword format lint docs readme")
}
