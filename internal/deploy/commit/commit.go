// Package commit adds to a bundle the rules that make it survive a commit and a clone.
package commit

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/deploy/bundles"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/model"
)

const (
	attributesFile = ".gitattributes"

	// asWritten stops git from changing line ends, which breaks a script, and from
	// taking a copy for a file of the plugin's Git LFS.
	asWritten = "# Written by ceconv: git must keep these files byte for byte.\n* -text -filter -ident -working-tree-encoding\n"
)

// A commit makes git take a bundle's files as they are, and leave its personal ones.
type commit struct {
	*emit.Bundle
	place install.Place
	root  string // the host's root, from the top of the repository

	rules map[string]string   // the bundle's own ignore files, by folder
	added map[string][]string // lines to add to git's files, by path
}

// Prepare adds to a bundle what git must be told. above holds the rules of the
// project, as [gitignore.Above] gives them for the root.
func Prepare(p install.Place, plugin string, b *emit.Bundle, personal map[string]bool, above map[string]string, root string) {
	if len(b.Files)+len(b.Entries) == 0 {
		return
	}
	c := commit{Bundle: b, place: p, root: root, rules: map[string]string{}, added: map[string][]string{}}
	for _, f := range b.Files {
		if path.Base(f.Path) == gitignore.File {
			c.rules[path.Dir(f.Path)] = f.Text()
		}
	}
	if p.Project != "" {
		c.keepBytes()
	}
	// Git reads the last line that matches, so these go in after any that reveal.
	var hide [][2]string
	for _, name := range slices.Sorted(maps.Keys(personal)) {
		file, line := c.ruleFor(name)
		hide, c.added[file] = append(hide, [2]string{file, line}), nil
	}
	if p.Project != "" {
		c.reveal(layout.Record(plugin), personal, above)
	}
	for _, rule := range hide {
		c.added[rule[0]] = append(c.added[rule[0]], rule[1])
	}
	c.keepSkillsListed(personal)
	c.write()
}

// keepSkillsListed covers each skill that git or a search is told to pass over. A host's
// search for skills may obey git's rules, but then it reads .ignore and .fdignore, in that order.
func (c *commit) keepSkillsListed(personal map[string]bool) {
	rules, last := maps.Clone(c.rules), map[string]string{}
	for _, name := range []string{".ignore", ".fdignore"} {
		for _, f := range c.Files {
			if path.Base(f.Path) == name {
				dir := path.Dir(f.Path)
				rules[dir], last[dir] = rules[dir]+"\n"+f.Text(), name
			}
		}
	}
	if len(personal)+len(rules) == 0 {
		return
	}
	own := gitignore.New(func(dir string) string { return rules[dir] })
	for _, item := range c.Items {
		if dir := path.Dir(item.Path); item.Kind == model.KindSkill && (personal[item.Path] || own.Ignores(item.Path, false)) {
			c.added[path.Join(dir, cmp.Or(last[dir], ".ignore"))] = []string{"!" + gitignore.Pattern(path.Base(item.Path))}
		}
	}
}

// keepBytes covers each folder that holds more than documents.
func (c *commit) keepBytes() {
	for _, f := range c.Files {
		switch base := path.Base(f.Path); {
		case base == attributesFile:
			c.added[f.Path] = []string{asWritten}
		case f.Executable || !slices.Contains([]string{".md", ".txt", ".json", ".toml", ".yaml", ".yml", gitignore.File}, path.Ext(base)) && base != strings.ToUpper(base):
			if home := bundles.Home(f.Path); home != "." {
				c.added[home+"/"+attributesFile] = []string{asWritten}
			}
		}
	}
}

// ruleFor returns the ignore file that has the last word on a path, and the path's rule there.
func (c *commit) ruleFor(name string) (file, line string) {
	dir, home := path.Dir(name), bundles.Home(name)
	for ; dir != home && dir != "."; dir = path.Dir(dir) {
		if _, ok := c.rules[dir]; ok {
			break
		}
	}
	return path.Join(dir, gitignore.File), gitignore.Pattern(strings.TrimPrefix(name, dir+"/"))
}

// reveal undoes the rules that would hide a file by accident: the plugin's, the
// project's and the host's. A rule that names the host's root is meant.
func (c *commit) reveal(record string, personal map[string]bool, above map[string]string) {
	rules := maps.Clone(above)
	rules[c.root] = strings.Join(c.place.Host.Layout.Ignores, "\n")
	for dir, text := range c.rules {
		rules[c.root+"/"+dir] = text
	}
	tree, settled := gitignore.New(func(dir string) string { return rules[dir] }), map[string]bool{}
	if tree.Ignores(c.root, true) {
		return
	}
	// show returns false for a path that needs no line: it is meant to be hidden, or is shown whole.
	var show func(name string, isDir bool) bool
	show = func(name string, isDir bool) bool {
		if open, ok := settled[name]; ok || name == "." {
			return open || !ok
		}
		open := show(path.Dir(name), true)
		if rule := tree.Rule(c.root+"/"+name, isDir); open && rule != "" {
			if open = !strings.Contains(rule, c.place.Host.Layout.Project); open {
				file, line := c.ruleFor(name)
				if c.added[file] = append(c.added[file], "!"+line); isDir && path.Base(name) == "node_modules" {
					c.added[file], open = append(c.added[file], "!"+line+"/**"), false
				}
			}
		}
		if isDir || strings.HasSuffix(name, gitignore.File) {
			settled[name] = open
		}
		return open
	}
	show(record, false)
	for _, f := range c.Files {
		if !personal[f.Path] && tree.Ignores(c.root+"/"+f.Path, false) {
			show(f.Path, false)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.added)) {
		show(name, false)
	}
	if _, ok := c.added[gitignore.File]; ok {
		show(gitignore.File, false)
	}
}

func (c *commit) write() {
	if lines, ok := c.added[gitignore.File]; ok {
		// The host writes its own lines only where there is no such file.
		for _, line := range slices.Concat(c.place.Host.Layout.Ignores, lines) {
			c.Entries = append(c.Entries, emit.Entry{File: gitignore.File, Value: jsontext.Line(line), Append: true})
		}
		delete(c.added, gitignore.File)
	}
	for _, name := range slices.Sorted(maps.Keys(c.added)) {
		text := strings.TrimSuffix(strings.Join(c.added[name], "\n"), "\n") + "\n"
		if path.Base(name) == gitignore.File {
			text = "# Written by ceconv: commit what the plugin needs, and nothing private.\n" + text
		}
		i, found := slices.BinarySearchFunc(c.Files, name, func(f emit.File, name string) int { return strings.Compare(f.Path, name) })
		if found {
			c.Files[i].Content = c.Files[i].Text() + "\n" + text
		} else {
			c.Files = slices.Insert(c.Files, i, emit.File{Path: name, Content: text})
		}
	}
}
