package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
)

// A caller is a line that refers to a file which is about to be deleted.
type caller struct {
	file   string
	line   int
	text   string
	callee string
}

func (c caller) String() string {
	const longest = 100
	text := strings.TrimSpace(c.text)
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return fmt.Sprintf("%s:%d: %s", c.file, c.line, strings.ToValidUTF8(text, ""))
}

// callersOf returns one line from each file that would lose something it refers
// to. Code comes before documents.
func (r *request) callersOf(ctx context.Context, removals []removal) ([]caller, error) {
	files, err := r.projectFiles(ctx)
	if err != nil {
		return nil, err
	}
	var doomed, kept, searched []string
	for _, file := range files {
		taken := slices.ContainsFunc(removals, func(m removal) bool { return m.takes(file) })
		if !taken || !slices.ContainsFunc(removals, func(m removal) bool { return !m.loose && m.takes(file) }) {
			searched = append(searched, file)
		}
		if !taken {
			kept = append(kept, file)
		} else if _, err := os.Lstat(path.Join(r.project, file)); err == nil {
			doomed = append(doomed, file)
		}
	}
	if len(doomed) == 0 {
		return nil, nil
	}
	h, err := r.history(ctx)
	if err != nil {
		return nil, err
	}
	refs := newReferences(doomed, kept)
	refs.predates = h.predates
	if !slices.ContainsFunc(doomed, func(file string) bool { return h.committed[file] }) {
		searched = slices.DeleteFunc(searched, h.unchanged)
	}
	return r.search(ctx, searched, refs)
}

// search reads the files, several at a time.
func (r *request) search(ctx context.Context, files []string, refs *references) ([]caller, error) {
	workers := runtime.GOMAXPROCS(0)
	found := make([][]caller, workers)
	err := parallel.NewPool().Each(workers, func(worker int) error {
		var buffer bytes.Buffer
		for i := worker; i < len(files) && ctx.Err() == nil; i += workers {
			text, err := r.callerText(files[i], &buffer)
			if err != nil {
				return err
			}
			if c, ok := refs.firstIn(files[i], text); ok {
				found[worker] = append(found[worker], c)
			}
		}
		return ctx.Err()
	})
	return slices.SortedFunc(slices.Values(slices.Concat(found...)), codeFirst), err
}

func codeFirst(a, b caller) int {
	rank := func(c caller) int {
		if isDoc(c.file) {
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a.file, b.file))
}

// callerText returns the text in which a file may call another: none if it is
// binary or only a record of names, and its target if it is a link. The text
// lasts until the buffer is used again.
func (r *request) callerText(file string, buffer *bytes.Buffer) ([]byte, error) {
	base := strings.ToLower(path.Base(file))
	if strings.HasPrefix(base, "changelog") && (isDoc(base) || base == "changelog") ||
		strings.HasPrefix(base, ".") && strings.HasSuffix(base, "ignore") || path.Ext(base) == ".log" {
		return nil, nil
	}
	name := path.Join(r.project, file)
	info, err := os.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(name)
		return []byte("./" + filepath.ToSlash(target)), err
	case !info.Mode().IsRegular() || info.Size() > maxFile:
		return nil, nil
	}
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // which spares four system calls
	if err != nil {
		return nil, err
	}
	defer f.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(io.LimitReader(f, info.Size()))
	if data := buffer.Bytes(); bytes.IndexByte(data[:min(len(data), 8000)], 0) < 0 {
		return data, err
	}
	return nil, err
}

// projectFiles lists the files that are not ignored, from the project's root.
func (r *request) projectFiles(ctx context.Context) ([]string, error) {
	if repositoryOf(r.project) != "" {
		out, err := safegit.Run(ctx, r.project, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		if err != nil || out != "" { // nothing means that an outer repository ignores the whole project
			return slices.DeleteFunc(slices.Compact(safegit.Names(out)), r.ignored), err
		}
	}
	var files []string
	err := fs.WalkDir(os.DirFS(r.project), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case r.ignored(name) && entry.IsDir():
			return fs.SkipDir
		case !r.ignored(name) && !entry.IsDir():
			files = append(files, name)
		}
		return ctx.Err()
	})
	return files, err
}

// repositoryOf returns the top folder of the repository around dir, or "".
func repositoryOf(dir string) string { return filepath.ToSlash(worktree.Top(dir)) }
