// Package slice holds what the standard package slices lacks.
package slice

import (
	"slices"
	"strings"
)

// AppendNew appends an item unless the list has it.
func AppendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Changed returns changed copies of a list's items.
func Changed[T any](list []*T, change func(*T)) []*T {
	list = slices.Clone(list)
	for i, item := range list {
		list[i] = new(*item)
		change(list[i])
	}
	return list
}

// Distinct deletes each item that an earlier one equals.
func Distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}

// Among reports whether a word is in a list that has spaces between its words.
// Splitting the list would cost a marketplace's report a millisecond.
func Among(word, list string) bool {
	for at := 0; word != "" && at < len(list); at++ {
		n := strings.Index(list[at:], word)
		if n < 0 {
			break
		}
		at += n
		if end := at + len(word); (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}
