package bundles

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// MainCommand returns what the user is most likely to type first: the command that
// is named after the plugin, or else the one that its other texts refer to most.
// One that only tends the plugin, such as cancel or help, is never chosen.
func MainCommand(p *model.Plugin, items []emit.Item) string {
	words := func(name string) []string {
		return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_:. ", r) })
	}
	mentions := map[model.Ref]int{}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		var seen []model.Ref
		for _, span := range prompt.Body.Spans {
			if span.Target.Name != "" && span.Target != prompt.Ref() && !slices.Contains(seen, span.Target) {
				seen = append(seen, span.Target)
				mentions[span.Target]++
			}
		}
	}
	chores, own := words("cancel stop abort help list status config configure setup uninstall reset clean delete remove"), words(p.Name)
	best, bestScore := "", 0
	for _, item := range items {
		name, score := words(item.Source.Name), 1+mentions[item.Source]
		switch {
		case item.Invoke == "" || len(name) == 0:
			continue
		case slices.Equal(name, own):
			return item.Invoke
		case slices.Contains(chores, name[0]) || slices.Contains(chores, name[len(name)-1]):
			continue
		case slices.ContainsFunc(name, func(word string) bool { return slices.Contains(own, word) }):
			score++
		}
		if item.Source.Kind == model.KindCommand {
			score += len(items) // before any skill
		}
		if score > bestScore || score == bestScore && len(item.Invoke) < len(best) {
			best, bestScore = item.Invoke, score
		}
	}
	return best
}
