package install

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/excess"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// An ownItem is an agent, command, skill or server that no record owns.
type ownItem struct {
	kind  model.Kind
	names []string // what the host calls it, then the file name that it takes up
	file  string   // where it is declared

	// Force can replace it by moving path, which is from the root, or by
	// deleting key from config. Neither is set for one that lies elsewhere.
	path   string
	config *config
	key    []string
}

func (o ownItem) replaceable() bool {
	return o.kind != model.KindServer && (o.path != "" || o.config != nil)
}

// scan finds the user's own items, once.
func (d *Destination) scan() error {
	if d.scanned {
		return nil
	}
	s := scanner{Destination: d, owned: map[string]bool{}}
	for _, name := range d.Shared {
		s.owned[name] = true
	}
	for _, r := range d.records {
		for _, f := range r.Files {
			s.owned[f.Path] = true
		}
		for _, e := range r.Entries {
			s.owned[e.String()] = true
		}
	}
	for _, kind := range d.Host.Layout.Configs {
		if err := s.configs(kind); err != nil {
			return err
		}
	}
	for _, at := range d.Host.Layout.Components {
		dir := d.abs(at.Path)
		s.walk(at, dir, "", d.Project == "" || !ondisk.IsLink(dir))
	}
	base := cmp.Or(d.Project, d.Env.Home)
	for _, root := range d.Host.Layout.OtherSkills {
		// People link these to the host's own folder, which is scanned above.
		if dir := filepath.Join(base, root); base != "" && ondisk.Exists(dir) && !filename.Same(dir, d.abs("skills")) {
			s.walk(emit.Folder{Kind: model.KindSkill}, dir, "", false)
		}
	}
	d.own, d.scanned = s.items, true
	return nil
}

type scanner struct {
	*Destination
	owned map[string]bool // files and entries that are in a record
	seen  []string        // the folders that links have led to
	items []ownItem
}

func (s *scanner) configs(kind emit.Config) error {
	if !slices.ContainsFunc(kind.Tables, func(t emit.Table) bool { return t.Declares != "" }) {
		return nil
	}
	dirs := []string{s.Root}
	if s.Project != "" && s.Project != s.Root && kind.InProject {
		dirs = append(dirs, s.Project)
	}
	ours, err := s.config(kind.Name)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		configs, err := s.configsIn(dir, kind.Name)
		if err != nil {
			return err
		}
		for _, c := range configs {
			for _, table := range kind.Tables {
				for _, name := range c.Keys([]string{table.Name}) {
					s.declared(c, table.Declares, []string{table.Name, name}, c == ours)
				}
			}
		}
	}
	return nil
}

func (s *scanner) declared(c *config, kind model.Kind, key []string, mayBeOwned bool) {
	if kind != "" && (!mayBeOwned || !s.owned[tableID(c.kind.Name, key)]) {
		s.items = append(s.items, ownItem{kind: kind, names: key[1:], file: c.path, config: c, key: key})
	}
}

const skillFile = "SKILL.md"

// maxDepth is far below any component, and ends a loop of links.
const maxDepth = 16

// walk finds the components in dir, which is at rel in their folder. If ours
// is set, they may be moved. What cannot be read, the host cannot load either.
func (s *scanner) walk(at emit.Folder, dir, rel string, ours bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, file := path.Join(rel, entry.Name()), filepath.Join(dir, entry.Name())
		fromRoot := at.Path + "/" + name
		linked := entry.Type()&os.ModeSymlink != 0
		switch {
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || s.owned[fromRoot]:
		case at.Kind != model.KindSkill && path.Ext(name) == at.Ext && !entry.IsDir():
			stem := strings.TrimSuffix(name, at.Ext)
			s.add(at.Kind, file, stem, fromRoot, ours)
		case !entry.IsDir() && !linked || strings.Count(name, "/") >= maxDepth:
		case at.Kind == model.KindSkill && s.owned[fromRoot+"/"+skillFile]:
		case at.Path == "" && s.isSource(file):
		default:
			if skill := filepath.Join(file, skillFile); at.Kind == model.KindSkill && ondisk.Exists(skill) {
				s.add(at.Kind, skill, name, fromRoot, ours)
			}
			if !linked || s.firstVisit(file) {
				s.walk(at, file, name, ours && !linked)
			}
		}
	}
}

func (s *scanner) firstVisit(link string) bool {
	target := filename.Real(link)
	if slices.Contains(s.seen, target) {
		return false
	}
	s.seen = append(s.seen, target)
	return true
}

// isSource reports whether name is, holds or is part of a folder being converted.
// A link at name itself is not followed, and its folder may be a link in the source.
func (d *Destination) isSource(name string) bool {
	dir, base := filepath.Dir(name), filepath.Base(name)
	return d.overlapsSource(filepath.Join(filename.Real(dir), base)) ||
		ondisk.IsLink(dir) && d.overlapsSource(filepath.Join(filename.Real(filepath.Dir(dir)), filepath.Base(dir), base))
}

func (d *Destination) overlapsSource(name string) bool {
	return slices.ContainsFunc(d.sources(), func(source string) bool {
		rel, inside := within(source, name)
		_, holds := within(name, source)
		// A project that is itself the source does not have its hosts' roots as parts.
		return holds || inside && !strings.HasPrefix(rel, ".")
	})
}

func (s *scanner) add(kind model.Kind, file, stem, fromRoot string, ours bool) {
	implied := stem
	if kind == model.KindSkill {
		implied = path.Base(stem)
	}
	item := ownItem{kind: kind, names: []string{cmp.Or(declaredName(file), implied)}, file: file}
	if ours {
		item.path = fromRoot
		if stem != item.names[0] && !strings.Contains(stem, "/") {
			item.names = append(item.names, stem)
		}
	}
	s.items = append(s.items, item)
}

// declaredName returns the name that a component's file gives it, if any.
func declaredName(file string) string {
	data, _ := readFile(file, maxParsed)
	if filepath.Ext(file) == ".toml" {
		var agent struct{ Name string }
		if excess.TOML(string(data)) == "" {
			_ = toml.Unmarshal(bom.Trim(data), &agent) // a host drops one that does not parse
		}
		return agent.Name
	}
	h, _ := header.Read(file, string(data))
	name, _ := h.Fields.Get("name")
	return header.Text(name.Value)
}
