package router

import (
	"strings"
	"sync"
	"unicode"
)

// stems returns the words of text, in lower case and without their endings.
func stems(text string) []string {
	var all []string
	for word := range words(text) {
		all = append(all, stem(word))
	}
	return all
}

// terms is stems without the words that say nothing of a subject.
func terms(text string) []string {
	var all []string
	for word := range words(text) {
		if len(word) > 1 && !filler()[word] {
			all = append(all, stem(word))
		}
	}
	return all
}

func words(text string) func(func(string) bool) {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// stem cuts English endings. The result need not be a word: it only has to be
// the same for "migrate", "migrating" and "migrations".
func stem(word string) string {
	const shortest = 3
	if strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && len(word) > 2 {
		word = word[:len(word)-1]
	}
	// From the outside in, so that "documentation" passes through "document".
	for _, ending := range []string{"ing", "ed", "ly", "ion", "er", "or", "ity", "itie", "ie", "e", "at", "ment", "y", "i"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest {
			word = rest
		}
	}
	if n := len(word); n > shortest && word[n-1] == word[n-2] {
		return word[:n-1] // "planning"
	}
	return word
}

var filler = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		about after again against all also am an and any anyone anything are as at be because been before being between both but by
		can could did didn do does doesn doing don done each else even every few for from get gets give go going good got great had
		has have having he help her here him his how if in into is isn it its just keep know let like ll look looks made make many may
		me might more most much must my need needs never new no not now of off ok okay on once one only or other our out over own
		please re really right same say says see she should so some something sometimes somewhere still such sure take takes tell than
		thank thanks that the their them then there these they thing things think this those through to too try two under until up us
		use used uses using ve very want wants was way we well were what whatever when where whether which while who why will with
		without would yes you your`) {
		set[word] = true
	}
	return set
})
