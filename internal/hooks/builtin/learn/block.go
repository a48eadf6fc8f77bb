package learn

import (
	"errors"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

const (
	begin   = "<!-- ceconv:lessons -->"
	end     = "<!-- /ceconv:lessons -->"
	heading = "## Lessons"

	// The block is part of every prompt, so it stays small.
	maxLessons = 30
	maxRunes   = 300
)

// withLessons returns text with the newest lessons in its block. It changes
// nothing outside the block.
func withLessons(text string, lessons []string) (string, error) {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	before, rest, found := strings.Cut(text, begin)
	block, after, closed := strings.Cut(rest, end)
	if found != closed || strings.Count(text, begin) > 1 || strings.Count(text, end) != strings.Count(text, begin) {
		return "", errors.New("the lessons must stand between one " + begin + " and one " + end + "; mend the markers")
	}

	var entries []string
	for line := range strings.Lines(block) {
		if line = strings.TrimSpace(line); line != heading {
			entries = state.AddLessons(entries, strings.TrimPrefix(line, "- "))
		}
	}
	var newest []string
	for _, lesson := range lessons[max(0, len(lessons)-maxLessons):] {
		// A lesson that the user has moved into their own text is learnt.
		if !hasLine(before+after, lesson) {
			newest = state.AddLessons(newest, inert(lesson))
		}
	}
	had := len(entries)
	if entries = state.AddLessons(entries, newest...); len(entries) == had {
		return text, nil
	}
	// Only entries that are not among the newest make room: one of those would
	// come back at the end of the next session.
	excess := len(entries) - maxLessons
	entries = slices.DeleteFunc(entries, func(entry string) bool {
		if excess <= 0 || state.HasLesson(newest, entry) {
			return false
		}
		excess--
		return true
	})

	if !found {
		for after = newline; before != "" && !strings.HasSuffix(before, newline+newline); {
			before += newline
		}
	}
	list := "- " + strings.Join(entries, newline+"- ")
	return before + strings.Join([]string{begin, heading, "", list, end}, newline) + after, nil
}

func hasLine(text, lesson string) bool {
	for line := range strings.Lines(text) {
		if state.HasLesson([]string{strings.Trim(line, "-* \t\r\n")}, lesson) {
			return true
		}
	}
	return false
}

// inert returns a lesson that is short, cannot end the block, and imports no
// file, as a bare "@path" would in Claude Code.
func inert(lesson string) string {
	if runes := []rune(lesson); len(runes) > maxRunes {
		lesson = string(runes[:maxRunes-1]) + "…"
	}
	words := strings.Fields(strings.ReplaceAll(lesson, "<!--", "&lt;!--"))
	ticks := 0
	for i, word := range words {
		if strings.HasPrefix(word, "@") && ticks%2 == 0 {
			words[i] = "`" + word + "`"
		}
		ticks += strings.Count(word, "`")
	}
	return strings.Join(words, " ")
}
