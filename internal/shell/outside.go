package shell

import (
	"slices"
	"strings"
)

// ReachesOutside reports whether a word of the line may be a path that is not
// below the folder in which it starts.
func (l Line) ReachesOutside() bool {
	isOutside := func(w Word) bool {
		path := w.Text[strings.IndexByte(w.Text, '=')+1:]
		if len(path) > 2 && path[0] == '-' && path[1] != '-' { // as in -f/etc/passwd
			path = path[2:]
		}
		return w.Gaps || strings.HasPrefix(w.Text, "/") || strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~") ||
			slices.Contains(strings.Split(path, "/"), "..")
	}
	for c := range l.All() {
		leaves := c.Name() == "cd" && (len(c.Args()) == 0 || c.Args()[0].Text == "-")
		if leaves || slices.ContainsFunc(c.Args(), isOutside) ||
			slices.ContainsFunc(c.Redirects, func(r Redirect) bool { return r.Target.Text != "/dev/null" && isOutside(r.Target) }) {
			return true
		}
	}
	return false
}
