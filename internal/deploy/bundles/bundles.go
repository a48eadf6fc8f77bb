// Package bundles reads and trims what a target has emitted.
package bundles

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
)

// Home returns the folder of the skill or plugin that holds a path, or else ".".
func Home(name string) string {
	top, rest, _ := strings.Cut(name, "/")
	if own, _, ok := strings.Cut(rest, "/"); ok {
		return name[:len(top)+1+len(own)]
	}
	return "."
}

// Drop removes files from a bundle, and returns the items that go with them.
func Drop(b *emit.Bundle, unwanted func(path string) bool) (dropped []emit.Item) {
	b.Files = slices.DeleteFunc(b.Files, func(f emit.File) bool { return unwanted(f.Path) })
	b.Items = slices.DeleteFunc(b.Items, func(item emit.Item) bool {
		if unwanted(item.Path) {
			dropped = append(dropped, item)
		}
		return unwanted(item.Path)
	})
	return dropped
}
