package parser

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

const errTooMany linkError = "the plugin has more than the limit of 50,000 files"

// A walker lists the files of one plugin.
type walker struct {
	*reader
	open  []string // the real names of the folders being listed
	count int
	size  int64

	packed map[string]bool // what ceconv pack wrote
}

// walk fills the plugin's Files from the folder whose real name is dir.
func (r *reader) walk(dir string) error {
	w := walker{reader: r}
	if err := w.folder(".", dir); err != nil {
		return err
	}
	slices.SortFunc(r.plugin.Files, func(a, b model.File) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

func (w *walker) folder(name, source string) error {
	if len(w.open) > maxDepth {
		return overLimit.at(w.pos(name), "folders are nested deeper than the limit of 64 levels")
	}
	items, err := w.list(source)
	if w.count += len(items); w.count > maxFiles || errors.Is(err, errTooMany) {
		return overLimit.at(w.pos("."), "%v", errTooMany)
	}
	if err != nil {
		w.add(cannotRead(w.pos(name).File, err))
	}
	w.hidePackage(name, source, items)
	w.open = append(w.open, source)
	defer func() { w.open = w.open[:len(w.open)-1] }()
	for _, it := range items {
		if child := join(name, it.name); !w.packed[child] && w.belongs(child, it.name) {
			if err := w.visit(child, it); err != nil {
				return err
			}
		}
	}
	return nil
}

// belongs reports whether a name is part of the plugin.
func (w *walker) belongs(name, base string) bool {
	if w.hides(name, base) {
		w.hidden = append(w.hidden, name)
	}
	switch {
	case base == ".git", w.inHidden(name) && !w.shows(name):
		return false
	case w.plugin.Loose && name == base:
		return isLooseFolder(name)
	}
	return len(w.others) == 0 || !slices.Contains(w.others, join(w.plugin.Dir, name))
}

// inHidden reports whether name is, or lies in, a hidden folder. The walk enters
// such a folder only if something in it is named.
func (w *walker) inHidden(name string) bool {
	if w.named == nil {
		return len(w.hidden) > 0 && w.hidden[len(w.hidden)-1] == name
	}
	for ; name != "."; name = path.Dir(name) {
		if w.hides(name, path.Base(name)) {
			return true
		}
	}
	return false
}

func (w *walker) visit(name string, it item) error {
	if it.link && it.err == nil {
		it.err = w.checkLink(it.source)
	}
	if it.err != nil {
		f := badLink
		if isComponentPath(name) {
			f = f.fatal()
		}
		if _, refused := errors.AsType[linkError](it.err); refused {
			w.add(f.at(w.pos(name), "%s is refused: %v", name, it.err))
		} else {
			w.add(cannotRead(w.pos(name).File, it.err))
		}
		return nil
	}
	if it.link {
		w.links = append(w.links, name)
	}
	if it.info == nil || it.info.IsDir() {
		return w.folder(name, it.source)
	}
	if w.size += it.info.Size(); w.size > maxPluginSize {
		return overLimit.at(w.pos(name), "this file takes the plugin past the limit of 512 MiB")
	}
	w.plugin.Files = append(w.plugin.Files, model.File{
		Path: name, Source: it.source, Size: it.info.Size(), Executable: it.info.Mode()&0o111 != 0, Mode: it.info.Mode().Perm(),
	})
	return nil
}

// checkLink refuses a link that stays in the source but must not be followed.
func (w *walker) checkLink(target string) error {
	for _, dir := range w.open {
		if _, inside := within(target, dir); inside || dir == target {
			return errLoop
		}
	}
	if slices.Contains(strings.Split(target, "/"), ".git") || w.scope != "" && w.isPrivate(target) {
		return errPrivate
	}
	return nil
}

// isComponentPath reports whether Claude Code looks for a component at name.
func isComponentPath(name string) bool {
	top, rest, _ := strings.Cut(name, "/")
	switch top {
	case "agents", "commands":
		return rest == "" || isMarkdown(rest)
	case "skills":
		return !strings.Contains(strings.TrimSuffix(rest, "/"+skillFile), "/") && (path.Ext(rest) == "" || path.Base(rest) == skillFile)
	}
	return name == manifestFile || name == hooksFile || name == serversFile || name == skillFile
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// within returns name as seen from the folder dir, if it lies below it.
func within(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	if len(name) > len(dir) && name[len(dir)] == '/' && name[:len(dir)] == dir {
		return name[len(dir)+1:], true
	}
	return "", false
}

// search returns the index of the first file whose path is not before name.
func (r *reader) search(name string) (int, bool) {
	return slices.BinarySearchFunc(r.plugin.Files, name, func(f model.File, name string) int {
		return strings.Compare(f.Path, name)
	})
}

// file returns the plugin's file at name, or nil.
func (r *reader) file(name string) *model.File {
	if i, ok := r.search(name); ok {
		return &r.plugin.Files[i]
	}
	return nil
}

// under returns the plugin's files at any depth below dir.
func (r *reader) under(dir string) []model.File {
	if dir == "." {
		return r.plugin.Files
	}
	from, _ := r.search(dir + "/")
	to, _ := r.search(dir + "0") // the byte after the slash
	return r.plugin.Files[from:to]
}
