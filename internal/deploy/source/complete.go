package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/model"
)

// A gap is a part of a commit that a fetch does not bring: a submodule, or a
// file in Git LFS.
type gap struct {
	commit string    // of a submodule; empty for a file
	inner  *checkout // the submodule, once it has arrived
	tried  bool
	err    error
}

// survey lists the checkout's gaps and links.
func (o *Opener) survey(ctx context.Context, c *checkout) error {
	out, err := o.git(ctx, c.dir, "ls-files", "-z", "--stage")
	c.gaps = map[string]*gap{}
	attributes := false
	for line := range strings.SplitSeq(out, "\x00") {
		info, name, _ := strings.Cut(line, "\t")
		switch fields := strings.Fields(info); {
		case len(fields) < 2:
		case fields[0] == "160000":
			c.gaps[name] = &gap{commit: fields[1]}
		case fields[0] == "120000":
			c.links = append(c.links, name)
		case path.Base(name) == ".gitattributes":
			attributes = true
		}
	}
	if err != nil || !attributes {
		return err
	}
	out, err = o.git(ctx, c.dir, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	for name := range strings.SplitSeq(out, "\x00") {
		if isPointer(filepath.Join(c.dir, name)) {
			c.gaps[name] = &gap{}
		}
	}
	return err
}

// isPointer reports whether a file holds the short text that stands for its
// content in Git LFS.
func isPointer(file string) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() >= 1024 {
		return false
	}
	data, _ := os.ReadFile(file) // the parser reports a file that cannot be read
	return bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/"))
}

// complete fills the gaps that the folders hold, lie in or link to, and no
// others. It returns those that stay open, with the reasons.
func (o *Opener) complete(ctx context.Context, c *checkout, folders ...string) map[string]error {
	if len(c.gaps) == 0 {
		return nil
	}
	folders = c.withLinked(folders)
	var needed, files []string
	for _, name := range slices.Sorted(maps.Keys(c.gaps)) {
		g := c.gaps[name]
		if len(below(name, folders)) == 0 {
			continue
		}
		needed = append(needed, name)
		switch {
		case g.tried:
		case g.commit != "":
			g.inner, g.err = o.fetchSubmodule(ctx, c, name, g.commit)
		default:
			files = append(files, name)
		}
		g.tried = true
	}
	o.fetchLarge(ctx, c, files)

	missing := map[string]error{}
	for _, name := range needed {
		if g := c.gaps[name]; g.err != nil {
			missing[name] = g.err
		} else if g.inner != nil {
			for inner, err := range o.complete(ctx, g.inner, below(name, folders)...) {
				missing[path.Join(name, inner)] = err
			}
		}
	}
	return missing
}

// below returns what the folders take of name, as paths from it.
func below(name string, folders []string) []string {
	var parts []string
	for _, folder := range folders {
		if folder = path.Clean(folder); folder == "." || folder == name || strings.HasPrefix(name, folder+"/") {
			return []string{"."}
		} else if rest, ok := strings.CutPrefix(folder, name+"/"); ok {
			parts = append(parts, rest)
		}
	}
	return parts
}

// withLinked adds what the links in the folders lead to.
func (c *checkout) withLinked(folders []string) []string {
	folders = slices.Clone(folders)
	for links, before := slices.Clone(c.links), -1; before != len(links); {
		before = len(links)
		links = slices.DeleteFunc(links, func(link string) bool {
			if len(below(link, folders)) == 0 {
				return false
			}
			target, _ := os.Readlink(filepath.Join(c.dir, link))
			if target = path.Join(path.Dir(link), filepath.ToSlash(target)); fs.ValidPath(target) {
				folders = append(folders, target)
			}
			return true
		})
	}
	return folders
}

// fetchLarge replaces pointers by their files. One that stays a pointer is
// deleted, so that it is never installed in the file's place.
func (o *Opener) fetchLarge(ctx context.Context, c *checkout, names []string) {
	if len(names) == 0 {
		return
	}
	err := errors.New("Git LFS is not installed") //nolint:staticcheck // a name
	if _, absent := o.git(ctx, c.dir, "lfs", "version"); absent == nil {
		o.announce(Redact(c.address) + " (files in Git LFS)")
		// Git LFS takes patterns, so any character that could be special stands for any.
		literal := strings.NewReplacer(",", "?", "[", "?", "*", "?", `\`, "?", " ", "?")
		for batch := range slices.Chunk(names, 100) {
			patterns := make([]string, len(batch))
			for i, name := range batch {
				patterns[i] = "/" + literal.Replace(name)
			}
			_, err = o.git(ctx, c.dir, "-c", "remote.origin.url="+c.address,
				"-c", "filter.lfs.clean=git-lfs clean -- %f", "-c", "filter.lfs.smudge=git-lfs smudge -- %f", "-c", "filter.lfs.process=git-lfs filter-process",
				"lfs", "pull", "--include="+strings.Join(patterns, ","), "--exclude=", "origin")
		}
	}
	for _, name := range names {
		if file := filepath.Join(c.dir, name); isPointer(file) {
			c.gaps[name].err = errors.New("the server did not send it")
			if err != nil {
				c.gaps[name].err = errors.New(scrub(err.Error(), c.address))
			}
			os.Remove(file)
		}
	}
}

func (o *Opener) fetchSubmodule(ctx context.Context, parent *checkout, name, commit string) (*checkout, error) {
	settings := o.gitConfig(ctx, parent.dir, "--blob=HEAD:.gitmodules", `^submodule\.`)
	address := ""
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if section, ok := strings.CutSuffix(key, ".path"); ok && path.Clean(settings[key]) == name {
			if address = settings[section+".url"]; settings[section+".update"] == "none" {
				return nil, errors.New(".gitmodules says not to fetch it")
			}
		}
	}
	if address == "" {
		return nil, errors.New(".gitmodules gives no address for it")
	}
	c := &checkout{dir: filepath.Join(parent.dir, name), address: resolveAddress(parent.address, address), submodule: true}
	if held, err := os.ReadDir(c.dir); err != nil || len(held) > 0 || filename.Real(c.dir) != filepath.Join(filename.Real(parent.dir), name) {
		return nil, errors.New("another file of the repository is in its place")
	}
	if err := checkFetchable(c.address, commit); err != nil {
		return nil, err
	}
	o.announce(fmt.Sprintf("%s (the submodule %s)", Redact(c.address), name))
	if err := o.clone(ctx, c, c.address, commit); err != nil {
		os.RemoveAll(c.dir)
		return nil, fmt.Errorf("cannot fetch %s: %s", Redact(c.address), scrub(err.Error(), c.address))
	}
	return c, nil
}

// resolveAddress reads a submodule's address. A relative one stays on its
// parent's server, since it goes there with the parent's credentials.
func resolveAddress(parent, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	if scheme, rest, ok := strings.Cut(parent, "://"); ok {
		server, dir, _ := strings.Cut(rest, "/")
		dir, _, _ = strings.Cut(dir, "?")
		return scheme + "://" + server + path.Join("/", dir, address)
	} else if server, dir, _ := strings.Cut(parent, ":"); IsURL(parent) {
		return server + ":" + path.Join(dir, address)
	}
	return filepath.Join(parent, address)
}

// missingDiagnostics names each gap that stayed open.
func missingDiagnostics(c *checkout, missing map[string]error) []model.Diagnostic {
	var found []model.Diagnostic
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		found = append(found, model.Diagnostic{
			Rule: "source-incomplete", Severity: model.Warning, Pos: model.Pos{File: Redact(c.address) + "/" + name}, Subject: name,
			What: fmt.Sprintf("%s is missing: %v", name, missing[name]),
			Why:  "It is a submodule or a file in Git LFS, so it is fetched separately. Whatever needs it will not work.",
			Fix:  "Remove the cause, or make a full clone yourself and give ceconv its folder.",
		})
	}
	return found
}
