// Package hookfiles finds the files of a plugin that its hooks may use, by reading
// their commands, then the scripts that those name, and so on. It runs nothing.
//
// A file that it misses would break a hook, and one too many only costs a review. So a file
// counts unless it is known to have another purpose. Skills, agents, commands and documents
// count only where a path leads to them, and manifests and other parts only by their names.
package hookfiles

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

const claudeManifest = ".claude-plugin/plugin.json"

type finder struct {
	names  []string // the plugin's files, sorted
	files  map[string]emit.File
	prose  map[string]bool // by each name at the top: whether only a path counts
	skills []string        // their folders

	version string // the plugin's

	taken  map[string]bool
	unread []string // texts to search
}

// Needed returns those of a bundle's files below root that the hooks may use, or the further commands.
func Needed(p emit.Packed, root string, commands ...string) []emit.File {
	f, builtIn := newFinder(p, root), false
	f.unread = commands
	for _, e := range p.Bundle.Effects {
		if e.Kind != "server" {
			f.unread, builtIn = append(f.unread, e.Detail), builtIn || strings.Contains(e.Detail, "ceconv hook ")
		}
	}
	f.take("bin") // it is on PATH
	var all strings.Builder
	for len(f.unread) > 0 {
		text := f.unread[0]
		f.unread = f.unread[1:]
		all.WriteString(text)
		f.search(text)
	}
	if len(f.taken) > 0 || strings.Contains(all.String(), hook.EnvPluginRoot) {
		f.takeUnnamed(p, all.String())
	}
	if builtIn {
		f.takeOutline(p)
	}
	var needed []emit.File
	for _, name := range f.names {
		file := f.files[name]
		if (name == "package.json" || name == claudeManifest) && f.taken[name] && !strings.Contains(all.String(), path.Base(name)) {
			file.Content = withoutVersion(file.Text())
		}
		if f.taken[name] || convert.IsLicence(name) {
			needed = append(needed, file)
		}
	}
	return needed
}

func newFinder(p emit.Packed, root string) *finder {
	f := &finder{files: map[string]emit.File{}, prose: map[string]bool{}, taken: map[string]bool{}, version: p.Version}
	for _, file := range p.Bundle.Files {
		if name, ok := strings.CutPrefix(file.Path, root); ok {
			top := topOf(name)
			f.names, f.files[name] = append(f.names, name), file
			f.prose[top] = top[0] == '.' || isDocument(top) || slices.Contains([]string{"docs", "doc", "test", "tests"}, top)
		}
	}
	slices.Sort(f.names)
	for _, a := range p.Agents {
		f.prose[topOf(a.Path)] = true
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		if f.prose[topOf(prompt.Path)] = true; prompt.Dir != "" && prompt.Dir != "." {
			f.skills = append(f.skills, prompt.Dir)
		}
	}
	return f
}

func topOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

func isDocument(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// below returns the file of that name, or the files in that folder.
func (f *finder) below(name string) []string {
	if _, ok := f.files[name]; ok {
		return []string{name}
	}
	from, _ := slices.BinarySearch(f.names, name+"/")
	to, _ := slices.BinarySearch(f.names, name+"0") // the byte after the slash
	return f.names[from:to]
}

func (f *finder) take(name string) {
	for _, name := range f.below(name) {
		if f.taken[name] {
			continue
		}
		f.taken[name] = true
		// A manifest or a lock file names much that no hook uses, and a package names nothing of the plugin's.
		isLock := path.Ext(name) == ".lock" || path.Base(name) == "package-lock.json"
		if !isDocument(name) && !strings.Contains(name, "node_modules/") && !isLock && name != claudeManifest {
			f.unread = append(f.unread, f.files[name].Text())
		}
		f.takeImplied(path.Ext(name))
	}
}

// takeImplied takes what a language's tools read unasked, given an ending or a program.
func (f *finder) takeImplied(word string) {
	var names []string
	switch word {
	case ".js", ".mjs", ".cjs", ".ts", ".mts", "node", "npm", "npx", "bun", "deno":
		names = []string{"package.json", "package-lock.json", "index.js", "node_modules", "tsconfig.json", "deno.json"}
	case ".py", "python", "python3", "uv":
		names = []string{"__init__.py", "pyproject.toml", "uv.lock", ".python-version"}
	case ".go", "go":
		names = []string{"go.mod", "go.sum", "vendor"}
	case ".rb", "bundle":
		names = []string{"Gemfile", "Gemfile.lock"}
	case "cargo":
		names = []string{"Cargo.toml", "Cargo.lock", "src"}
	case "make":
		names = []string{"Makefile"}
	}
	for _, name := range names {
		f.take(name)
	}
}

func (f *finder) search(text string) {
	if words := strings.Fields(text[:min(len(text), 100)]); len(words) > 0 {
		f.takeImplied(words[0])
	}
	for top, prose := range f.prose {
		stem := strings.TrimSuffix(top, path.Ext(top)) // an import leaves the ending out
		if strings.HasPrefix(top, "package") {
			stem = top
		}
		if !prose && strings.Contains(text, stem) {
			f.take(top)
		} else if prose {
			f.follow(text, top)
		}
	}
	for _, dir := range f.skills { // a script in one skill may reach into the next
		if strings.Contains(text, "../"+path.Base(dir)) {
			f.take(dir)
		}
	}
}

// follow takes what each path in a text leads to, if it starts with a name at the plugin's top.
func (f *finder) follow(text, top string) {
	for from := 0; ; {
		at := strings.Index(text[from:], top)
		if at < 0 {
			return
		}
		before := text[len(strings.TrimRightFunc(text[:from+at], inPath)) : from+at]
		quoted := from+at > 0 && strings.ContainsRune("\"'`", rune(text[from+at-1]))
		from += at + len(top)
		rest := strings.TrimRight(text[from:len(text)-len(strings.TrimLeftFunc(text[from:], inPath))], ".")
		if mayBeRoot(before) && (rest == "" && (quoted || before != "" || isDocument(top)) || strings.HasPrefix(rest, "/")) {
			f.takePath(top, strings.Split(rest, "/")[1:])
		}
	}
}

func inPath(r rune) bool { return convert.IsWord(r) || r > 0x7f || strings.ContainsRune("./${}*~@", r) }

// mayBeRoot reports whether the start of a path may be the plugin's folder. One that
// ends in a plain name, or starts at the home or the project, is another folder.
func mayBeRoot(start string) bool {
	first, last := strings.Trim(topOf(start), "${}"), path.Base(start)
	return start == "" || strings.HasSuffix(start, "/") && first != "HOME" && first != "CLAUDE_PROJECT_DIR" &&
		(last == "/" || last == "." || last == ".." || strings.ContainsAny(last, "$}"))
}

func (f *finder) takePath(name string, rest []string) {
	for _, element := range rest {
		if len(f.below(name+"/"+element)) > 0 {
			name += "/" + element
			continue
		}
		// Unless the script chooses among all that is there, it is a path in the project, such as docs/plans.
		chooses := element == "" || strings.ContainsAny(element, "$*{") || strings.HasSuffix(element, "-")
		if !chooses && !slices.Contains(f.skills, name) {
			return
		}
		break
	}
	if _, isFile := f.files[name]; isFile && !isDocument(name) && name != claudeManifest && strings.Contains(name, "/") {
		f.take(path.Dir(name)) // a script needs those beside it
	}
	f.take(name)
	for _, dir := range f.skills {
		if strings.HasPrefix(name, dir+"/") {
			f.take(dir)
		}
	}
}

// takeUnnamed takes what a script may find by listing a folder. These files are not searched,
// since an author's own tools name every skill.
func (f *finder) takeUnnamed(p emit.Packed, scripts string) {
	parts := otherParts(p)
	for _, name := range f.names {
		top := topOf(name)
		other := f.prose[top] || parts[top]
		if name == top { // a file at the top
			other = (isDocument(name) || parts[top]) && !strings.Contains(scripts, "*"+path.Ext(name)) || f.isManifest(name)
		}
		f.taken[name] = f.taken[name] || !other
	}
}

// otherParts returns the names at the plugin's top that belong to its servers and its lesser parts.
func otherParts(p emit.Packed) map[string]bool {
	parts := map[string]bool{}
	for _, e := range p.Extras {
		parts[topOf(strings.TrimPrefix(e.At.File, p.Dir+"/"))] = true
	}
	for _, s := range p.MCPServers {
		for _, word := range append([]string{s.Command}, s.Args...) {
			if name, ok := strings.CutPrefix(word, "${"+hook.EnvPluginRoot+"}/"); ok {
				parts[topOf(name)] = true
			}
		}
	}
	return parts
}

// isManifest reports whether a file at the top describes the plugin to a host, to git or to a package manager.
func (f *finder) isManifest(name string) bool {
	var keys struct{ Name, Version string }
	return strings.HasPrefix(name, ".git") || path.Ext(name) == ".lock" || slice.Among(name, ".mcp.json .lsp.json package.json package-lock.json pyproject.toml Cargo.toml") ||
		path.Ext(name) == ".json" && json.Unmarshal(bom.Trim([]byte(f.files[name].Text())), &keys) == nil && keys.Name != "" && keys.Version == f.version && f.version != ""
}

// takeOutline takes what ceconv's own hooks read of a plugin: its agents, and the
// headers of its commands and skills.
func (f *finder) takeOutline(p emit.Packed) {
	for _, a := range p.Agents {
		f.taken[a.Path], f.taken[claudeManifest] = true, true
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		file, ok := f.files[prompt.Path]
		if ok && !f.taken[prompt.Path] && prompt.Description != "" {
			text := file.Text()
			h, _ := header.Read(prompt.Path, text) // the parser has read it
			file.Content = strings.TrimSuffix(text, h.Body) + "The text is in the main plugin.\n"
			f.files[prompt.Path] = file
		}
		f.taken[prompt.Path], f.taken[claudeManifest] = true, true
	}
}

// withoutVersion returns a manifest without the line that every release changes.
func withoutVersion(text string) string {
	var keys map[string]json.RawMessage
	if json.Unmarshal(bom.Trim([]byte(text)), &keys) != nil {
		return text
	}
	delete(keys, "version")
	return string(jsontext.File(keys))
}
