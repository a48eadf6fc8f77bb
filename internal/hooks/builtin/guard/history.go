package guard

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
)

// A history is what the project's last commit holds. Outside git it is empty.
type history struct {
	committed map[string]bool
	edited    map[string]func() string // returns the committed text
}

func (r *request) history(ctx context.Context) (history, error) {
	h := history{map[string]bool{}, map[string]func() string{}}
	if repositoryOf(r.project) == "" {
		return h, nil
	}
	if some, err := (&looker{ctx: ctx}).resolves(r.project, "HEAD"); !some {
		return h, err
	}
	out, err := safegit.Run(ctx, r.project, "ls-tree", "-r", "-z", "--name-only", "HEAD")
	if err != nil {
		return h, err
	}
	for _, file := range safegit.Names(out) {
		h.committed[file] = true
	}
	out, err = safegit.Run(ctx, r.project, "diff-index", "-z", "--name-only", "--relative", "HEAD", "--")
	for _, file := range safegit.Names(out) {
		h.edited[file] = sync.OnceValue(func() string {
			text, _ := safegit.Run(ctx, r.project, "cat-file", "blob", "HEAD:./"+file) // without it, every line is new
			return text
		})
	}
	return h, err
}

func (h history) unchanged(file string) bool { return h.committed[file] && h.edited[file] == nil }

// predates reports whether a line of file is committed while callee is not. The
// project worked without callee then, so the line means something else.
func (h history) predates(file, line, callee string) bool {
	return h.committed[file] && !h.committed[callee] && (h.unchanged(file) || slices.Contains(lines(h.edited[file]()), strings.TrimSpace(line)))
}
