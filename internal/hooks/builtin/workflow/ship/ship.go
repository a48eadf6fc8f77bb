// Package ship recognises an attempt to ship: a push, a merge or a pull
// request. For a name or a prompt it gives the action in a few words, or "".
package ship

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// maxOrder is the most words that an order is made of.
const maxOrder = 8

// InName looks at the name of a command or skill, with or without its
// plugin's: "ship", "flow:ship", "flow-ship", "commit-push-pr".
func InName(name string) string {
	parts := "-" + strings.NewReplacer(":", "-", "_", "-").Replace(strings.ToLower(strings.TrimLeft(name, "/$")))
	for _, ending := range []string{"-ship", "-ship-it", "-push", "-merge", "-push-pr", "-create-pr", "-open-pr", "-merge-pr", "-pr-create"} {
		if strings.HasSuffix(parts, ending) {
			return name
		}
	}
	return ""
}

// InPrompt looks at what the user typed. It takes only a plain order for one,
// because the shell command is checked anyway, and a prompt that is refused by
// mistake leaves the user no way to ask.
func InPrompt(prompt string) string {
	if first := words(prompt); len(first) > 0 && isInvocation(first[0]) {
		return InName(first[0]) // the rest is its arguments
	}
	for _, sentence := range sentences(ownWords(prompt)) {
		all := words(sentence)
		plain := len(all) > 0 && !isQuestion(all[0]) && !slices.ContainsFunc(all, isReservation)
		for i, word := range all {
			if isReview(word) && !slices.Contains(all[:i], "skip") {
				return "" // what follows is to come after it
			}
			if plain && (i == 0 || leadsOrder(all[i-1]) && !endsList(all, i) && !isReported(all[:i])) {
				if action := order(all[i:min(i+maxOrder, len(all))]); action != "" {
					return action
				}
			}
		}
	}
	return ""
}

// order returns the action that words start with.
func order(words []string) string {
	if isInvocation(words[0]) || strings.Contains(words[0], ":") {
		return InName(words[0])
	}
	if words[0] == "git" || words[0] == "gh" {
		return spelledOut(words[:min(3, len(words))])
	}
	rest := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
		return slice.Among(word, "a the my our it this that these everything all up now please to into new")
	})
	object := ""
	if len(rest) > 0 {
		object = rest[0]
	}
	switch {
	case slice.Among(words[0], "ship push merge") && (object == "" || slice.Among(object, "branch changes commits work feature pr origin main master remote github upstream")):
		return words[0]
	case slice.Among(words[0], "open create merge") && (object == "pr" && len(rest) == 1 || len(rest) == 2 && object+rest[1] == "pullrequest"):
		return words[0] + " a pull request"
	}
	return ""
}

func spelledOut(words []string) string {
	text := " " + strings.Join(words, " ") + " "
	for _, action := range []string{"git push", "git merge", "gh pr create", "gh pr new", "gh pr merge"} {
		if strings.Contains(text, " "+action+" ") {
			return action
		}
	}
	return ""
}

func isInvocation(word string) bool {
	return len(word) > 1 && strings.ContainsAny(word[:1], "/$") && !strings.Contains(word[1:], "/")
}

func leadsOrder(word string) bool {
	return slice.Among(word, "please pls just now and then ok okay so run use do let's lets you ahead with via")
}

// endsList tells "implement pop and push" from "commit and push".
func endsList(all []string, i int) bool {
	return i == len(all)-1 && all[i-1] == "and" && slice.Among(all[i], "push merge") && !slices.Contains(all, "commit")
}

// isReported tells "document that users run git push" from "commit that and push".
func isReported(lead []string) bool {
	return slice.Among(lead[len(lead)-1], "run use with via you") && slices.ContainsFunc(lead, func(word string) bool { return slice.Among(word, "that how whether") })
}

// ownWords returns a prompt without what it pastes or lists after a colon or a fence.
func ownWords(prompt string) string {
	for _, mark := range []string{":\n", ":\r\n", "```"} {
		prompt, _, _ = strings.Cut(prompt, mark)
	}
	return prompt
}

func isQuestion(word string) bool {
	return slice.Among(word, "why what what's how when where which who does did is explain")
}

func isReservation(word string) bool {
	return slice.Among(word, "not never no without before after once until if when avoid dont") || strings.HasSuffix(word, "n't")
}

func isReview(word string) bool {
	return word == "review" || strings.HasSuffix(word, ":review") || strings.Contains(word, "override") || word == "review-code"
}

func sentences(text string) []string {
	return strings.Split(strings.NewReplacer(". ", "\n", "! ", "\n", "? ", "\n", "; ", "\n", "&&", "\n", ", ", " and ").Replace(text), "\n")
}

func words(text string) []string {
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	var words []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(";&|", r) }) {
		if word = strings.Trim(word, "`\"'.,:!?()[]*"); word != "" {
			words = append(words, word)
		}
	}
	return words
}
