package convert

import (
	"slices"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/model"
)

// joinSame makes one hook of those that differ only in matchers that overlap.
// Claude Code runs such a handler once for an event, however many select it.
func (j *Job) joinSame(hooks []*model.Hook) []*model.Hook {
	apartFromMatcher := func(h *model.Hook) []string {
		handler := j.handler(h)
		handler.Matcher = ""
		return handler.Words()
	}
	valid := func(h *model.Hook) bool {
		_, err := hook.ParseMatcher(h.Matcher)
		return err == nil
	}
	var joined []*model.Hook
	for _, h := range hooks {
		_, matches := (&hook.Input{Event: h.Event}).Subject()
		joined = slices.DeleteFunc(joined, func(earlier *model.Hook) bool {
			if h.Command+h.URL == "" || earlier.Event != h.Event || earlier.Command != h.Command || !valid(earlier) || !valid(h) {
				return false
			}
			matcher, overlap := hook.Union(earlier.Matcher, h.Matcher)
			if !overlap && matches || !slices.Equal(apartFromMatcher(earlier), apartFromMatcher(h)) {
				return false
			}
			h = new(*earlier)
			h.Matcher = matcher
			return true
		})
		joined = append(joined, h)
	}
	return joined
}
