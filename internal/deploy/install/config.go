package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/deploy/configedit"
)

// A ConfigChange is what happens to one of the user's config files.
type ConfigChange struct {
	Path   string `json:"path"` // from the root, with slashes
	Action Action `json:"action"`

	before, after []byte
}

// Diff returns the change as a unified diff.
func (c ConfigChange) Diff() string {
	return udiff.Unified("a/"+c.Path, "b/"+c.Path, string(c.before), string(c.after))
}

// A config is one of the user's config files, parsed once for a run.
type config struct {
	configedit.Document
	kind   emit.Config
	path   string // the full name; it may be a link
	exists bool
	before []byte

	// What a plan does to it.
	editors map[string]bool // the plugins whose entries change
	backup  bool
	action  Action
	after   []byte
}

// config returns the root's file for the entries that name it.
func (d *Destination) config(name string) (*config, error) {
	candidates, err := d.configsIn(d.Root, name)
	if err != nil {
		return nil, err
	}
	// Of two spellings, stay with the one that has our entries.
	if len(candidates) > 1 && candidates[1].exists {
		if !candidates[0].exists || !d.usesConfig(candidates[0]) && d.usesConfig(candidates[1]) {
			return candidates[1], nil
		}
	}
	return candidates[0], nil
}

func (d *Destination) usesConfig(c *config) bool {
	for _, r := range d.records {
		if slices.ContainsFunc(r.Entries, func(e OwnedEntry) bool { return e.File == c.kind.Name && c.Has(e.Key) }) {
			return true
		}
	}
	return false
}

// configsIn returns each spelling of a config file in dir, there or not.
func (d *Destination) configsIn(dir, name string) ([]*config, error) {
	kind, paths := d.configKind(name), []string{filepath.Join(dir, name)}
	if kind.Alias != "" {
		paths = append(paths, filepath.Join(dir, kind.Alias))
	}
	var configs []*config
	for _, path := range paths {
		if d.configs[path] == nil {
			c, err := readConfig(path, kind)
			if err != nil {
				return nil, err
			}
			d.configs[path] = c
		}
		configs = append(configs, d.configs[path])
	}
	return configs, nil
}

func readConfig(path string, kind emit.Config) (*config, error) {
	data, err := readFile(path, maxParsed)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, readFailed(path, err)
	}
	c := &config{kind: kind, path: path, exists: err == nil, before: data}
	if c.Document, err = configedit.Parse(kind.Name, data); err != nil {
		return nil, badConfig(path, err)
	}
	return c, nil
}

// ignored returns why the host loads nothing from the file, if that is so.
func (c *config) ignored() string {
	doc, isJSON := c.Document.(*configedit.JSON)
	if !isJSON || len(c.kind.OnlyKeys) == 0 {
		return ""
	}
	if !doc.Strict() {
		return "it has a comment, a trailing comma or a byte order mark"
	}
	for _, key := range c.Keys(nil) {
		if !slices.Contains(c.kind.OnlyKeys, key) {
			return fmt.Sprintf("it has the key %q", key)
		}
	}
	return ""
}

// edit notes that a plugin changes c. A file is changed by one plan only, so
// the next one reads it afresh.
func (p *Plan) edit(c *config, plugin string) {
	if c.editors == nil {
		c.editors = map[string]bool{}
		p.edits = append(p.edits, c)
		if !c.exists && c.kind.Schema != "" {
			_ = c.Set([]string{"$schema"}, jsontext.Line(c.kind.Schema)) // an empty file has room for it
		}
	}
	c.editors[plugin] = true
}

// finishConfig settles what is written to an edited file.
func (p *Plan) finishConfig(c *config) (err error) {
	delete(p.dest.configs, c.path) // its document no longer says what is on disk
	linked := ondisk.IsLink(c.path)
	ours := p.made[c.kind.Name] && !linked && filepath.Dir(c.path) == p.dest.Root
	if c.after, err = c.Bytes(); err != nil {
		return badMerge(c.path, err)
	}
	// The next run could not read such a file, not even to uninstall.
	if len(c.after) > maxParsed {
		return outgrown(c.path, "is larger than the limit of 4 MiB")
	} else if over := configedit.Excess(c.kind.Name, c.after); over != "" {
		return outgrown(c.path, over)
	}
	switch {
	case c.exists && ours && isBare(c):
		c.action, c.after = Remove, nil
	case bytes.Equal(c.before, c.after):
		c.action = Unchanged
		return nil
	case c.exists:
		c.action = Update
	default:
		c.action = Create
	}
	if linked && !p.dest.mayFollow(c) {
		p.report(linkRefused(c.path))
	} else if target := filename.Real(c.path); isReadOnly(target) {
		p.report(readOnly(target))
	} else if isReadOnly(filepath.Dir(target)) { // the file is replaced by a new one
		p.report(readOnly(filepath.Dir(target)))
	}
	rel, _ := within(p.dest.Root, c.path)
	p.Configs = append(p.Configs, ConfigChange{Path: rel, Action: c.action, before: c.before, after: c.after})
	return nil
}

// isBare reports whether nothing of the user's is in an edited file.
func isBare(c *config) bool {
	if doc, ok := c.Document.(*configedit.JSON); ok && slices.Equal(doc.Keys(nil), []string{"$schema"}) {
		return doc.Strict()
	}
	return len(bytes.TrimSpace(c.after)) == 0
}

// mayFollow reports whether to write through a config file that is a link. In
// a project it may have come with a clone, so it must lead to a file of the
// same kind in the project.
func (d *Destination) mayFollow(c *config) bool {
	if !c.exists || d.Project == "" {
		return c.exists
	}
	target := filename.Real(c.path)
	kind := func(name string) string { return strings.TrimSuffix(filepath.Ext(name), "c") }
	return d.inProject(target) && kind(target) == kind(c.path)
}

func (p *Plan) newConfigMode() fs.FileMode {
	if p.request.Private {
		return 0o600
	}
	return 0o666
}

func (p *Plan) writeConfig(c *config) error {
	d, target := p.dest, filename.Real(c.path)
	// The host writes these files too, and takes no lock of ours.
	unchanged := func() error {
		now, err := readFile(target, maxParsed)
		if errors.Is(err, fs.ErrNotExist) && !c.exists || err == nil && bytes.Equal(now, c.before) {
			return nil
		}
		return errors.New("another program changed it during this run")
	}
	if c.action == Remove {
		if err := unchanged(); err != nil {
			return err
		}
		return d.attempt(func() error { return os.Remove(target) })
	}
	mode := p.newConfigMode()
	info, err := os.Stat(target)
	if err == nil {
		mode = info.Mode().Perm()
	}
	return d.replaceFile(target, bytes.NewReader(c.after), mode, func(f *os.File) error {
		if info != nil { // a new file has nothing of the user's for a power cut to lose
			keepOwner(f, info)
			if err := errors.Join(f.Chmod(mode), f.Sync()); err != nil {
				return err
			}
		}
		return unchanged()
	})
}
