package router

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// What a word of the prompt is worth, by where a component has it.
const (
	inName        = 1.5
	inDescription = 1.0
	inBody        = 0.6 // at most, when the body keeps returning to it
)

const (
	minScore  = 1.0 // the router is silent below this
	minShared = 1.4 // words in common, where one in the body counts for a part
	runnerUp  = 0.5 // of the best score

	maxPrompt = 2000 // bytes; what follows is mostly pasted
	maxBody   = 6000 // bytes; a body says what it is about early
)

// A profile is the words of one component.
type profile struct {
	name, description []string
	body              map[string]int
}

func newProfile(c *candidate) profile {
	description, examples, _ := strings.Cut(c.Description, "<example")
	p := profile{name: terms(c.short), description: terms(description + " " + c.when), body: map[string]int{}}
	body := examples + " " + c.Body.Content
	for _, term := range terms(body[:min(len(body), maxBody)]) {
		p.body[term]++
	}
	return p
}

func (p profile) weight(term string) float64 {
	uses := float64(p.body[term])
	weight := inBody * uses / (uses + 2)
	if slices.Contains(p.name, term) {
		return weight + inName
	} else if slices.Contains(p.description, term) {
		return weight + inDescription
	}
	return weight
}

// rank returns the candidates that fit a prompt, best first.
func rank(all []*candidate, prompt string) []*candidate {
	query := terms(prompt[:min(len(prompt), maxPrompt)])
	slices.Sort(query)
	query = slices.Compact(query)
	profiles := make([]profile, len(all))
	for i, c := range all {
		profiles[i] = newProfile(c)
	}

	scores, shared := map[*candidate]float64{}, map[*candidate]float64{}
	for _, term := range query {
		spread := 0.0
		for _, p := range profiles {
			spread += min(1, p.weight(term))
		}
		// A word that few components use says more about those that do.
		rarity := math.Log(1+float64(len(all))/max(1, spread)) / math.Log(1+float64(len(all)))
		for i, p := range profiles {
			scores[all[i]] += rarity * p.weight(term)
			shared[all[i]] += min(1, p.weight(term))
		}
	}

	// One word in common is chance, unless it is half of what was said.
	enough := min(minShared, float64(len(query))/2)
	ranked := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return shared[c] < enough })
	slices.SortStableFunc(ranked, func(a, b *candidate) int { return cmp.Compare(scores[b], scores[a]) })
	if len(ranked) == 0 {
		return nil
	}
	floor := max(minScore, runnerUp*scores[ranked[0]])
	return slices.DeleteFunc(ranked, func(c *candidate) bool { return scores[c] < floor })
}
