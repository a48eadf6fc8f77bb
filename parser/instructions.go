package parser

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

const (
	maxHops         = 4 // as in Claude Code
	maxInstructions = 2000
)

var (
	importMissing = fault{"import-missing", model.Warning,
		"Claude Code skips an import that it cannot read, and so does ceconv. The rest of the text arrives.",
		"Correct the path, which starts at the importing file's folder. If it is not meant as an import, put it in backticks."}
	importLoop = fault{"import-loop", model.Note,
		"Each file arrives once, so nothing is lost.",
		"Remove one of the imports."}
	importDeep = fault{"import-depth", model.Warning,
		"Claude Code follows imports four files deep, and so does ceconv.",
		"Import the file from one that is nearer to CLAUDE.md."}
)

// A memo is a file of instructions, and how it was reached.
type memo struct {
	name     string // in the source or, if outside, in the Machine's FS
	outside  bool
	personal bool

	folder     string
	unapproved string
	chain      []memo // the files that import it, with their real names
}

// An instructionReader gathers the instructions of one .claude folder.
type instructionReader struct {
	*reader
	machine *source
	seen    map[[2]string]bool // by real path and folder
}

// readInstructions follows Claude Code's order: the folders above a project come
// first, then each folder's own files, its rules and its local file.
func (r *reader) readInstructions() {
	m := instructionReader{r, &source{fsys: r.opts.Machine.FS, root: string(filepath.Separator)}, map[[2]string]bool{}}
	if r.scope == UserScope {
		m.add(memo{name: join(r.home, "CLAUDE.md")})
		m.addRules(memo{name: join(r.home, "rules")}, 0)
		return
	}
	project := path.Dir(r.home)
	m.addAbove(project)
	own := []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}
	if !slices.ContainsFunc(own, func(name string) bool { return r.exists(join(project, name)) }) {
		m.add(memo{name: join(project, "AGENTS.md")})
	}
	m.addFolder(memo{name: project})
	visited := 0
	m.addBelow(project, project, &visited)
}

func (m instructionReader) addFolder(dir memo) {
	in := func(name string) memo { f := dir; f.name = join(dir.name, name); return f }
	m.add(in("CLAUDE.md"))
	m.add(in(".claude/CLAUDE.md"))
	m.addRules(in(".claude/rules"), 0)
	dir.personal = true
	m.add(in("CLAUDE.local.md"))
}

// addAbove reads the folders that hold the project, from the top down.
func (m instructionReader) addAbove(project string) {
	name, ok := m.onMachine(project)
	if !ok || name == "." {
		return
	}
	var dirs []string
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	for _, dir := range slices.Backward(dirs) {
		if above := (memo{name: dir, outside: true, personal: true}); dir != m.opts.Machine.Home && join(dir, dotClaude) != m.opts.Machine.User {
			m.addFolder(above)
		} else { // its .claude folder is the user's own set-up
			above.name = join(dir, "CLAUDE.md")
			m.add(above)
		}
	}
}

func (m instructionReader) addBelow(project, dir string, visited *int) {
	entries, _ := fs.ReadDir(m.fsys, dir) // Claude Code could not read it either
	if dir != project && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == dotClaude || strings.HasPrefix(e.Name(), "CLAUDE.") }) {
		folder, _ := within(project, dir)
		m.addFolder(memo{name: dir, folder: folder})
		for _, parts := range []string{"agents", "commands", "skills"} { // a host has one list for the whole project
			if name := path.Join(dir, dotClaude, parts); m.exists(name) {
				m.leaveBehind("file", path.Join(folder, dotClaude, parts), model.Pos{File: name})
			}
		}
	}
	if dir != project && m.ignored(dir) { // it may be a repository of its own, but also a build of any size
		return
	}
	for _, e := range entries {
		name := join(dir, e.Name())
		if !e.IsDir() || slices.Contains([]string{".git", dotClaude, "node_modules"}, e.Name()) || slices.Contains(m.skip, e.Name()) {
			continue
		}
		if *visited++; *visited == maxFiles {
			d := overLimit.at(model.Pos{File: name}, "the project has more than 50,000 folders, so no CLAUDE.md is looked for from here on")
			d.Severity, d.Fix = model.Warning, "Have git ignore the folders that hold generated files."
			m.findings.add(d)
		}
		if *visited < maxFiles {
			m.addBelow(project, name, visited)
		}
	}
}

func (m instructionReader) addRules(dir memo, depth int) {
	dir, info, err := m.locate(dir)
	if err != nil || !info.IsDir() || depth > maxDepth || m.seen[m.key(dir)] {
		return
	}
	m.seen[m.key(dir)] = true
	entries, _ := fs.ReadDir(m.sourceOf(dir).fsys, dir.name)
	for _, e := range entries {
		child := dir
		if child.name = join(dir.name, e.Name()); isMarkdown(e.Name()) {
			m.add(child)
		} else {
			m.addRules(child, depth+1)
		}
	}
}

// add reads a file that Claude Code looks for by itself, if it is there.
func (m instructionReader) add(f memo) {
	if err := m.load(f); err != nil && !errors.Is(err, fs.ErrNotExist) {
		d := cannotRead(m.posOf(f).File, err)
		d.Severity = model.Warning
		m.findings.add(d)
	}
}

func (m instructionReader) load(f memo) error {
	f, info, err := m.locate(f)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder")
	case slices.ContainsFunc(f.chain, func(other memo) bool { return other.name == f.name && other.outside == f.outside }):
		return errLoop
	case m.seen[m.key(f)] || m.seen[m.key(memo{name: f.name, outside: f.outside})] || m.excluded(f):
		return nil
	case len(m.seen) >= maxInstructions:
		return errors.New("the set-up has more than the limit of 2,000 files of instructions")
	}
	m.seen[m.key(f)] = true
	at := m.posOf(f)
	content, err := m.sourceOf(f).read(at.File, &model.File{Source: f.name, Size: info.Size()})
	if d, ok := errors.AsType[model.Diagnostic](err); ok {
		return errors.New(d.What)
	} else if strings.Contains(content, "\x00") {
		return errors.New("it is not UTF-8 text")
	}
	if !utf8.ValidString(content) {
		m.findings.add(notText.at(at, "the file has bytes that are not UTF-8"))
	}
	content = strings.ReplaceAll(strings.ToValidUTF8(bom.Trim(content), "\ufffd"), "\r\n", "\n")
	h, err := header.Read(at.File, withLineFeeds(content, at, m.findings.add))
	if err != nil {
		return errors.New("its frontmatter " + err.Error())
	}
	text, imports, says := readImports(h.Body)
	if setup := m.setupFor(f.personal); says {
		paths, _ := h.Fields.Get("paths")
		setup.Instructions = append(setup.Instructions, model.Instruction{
			At: at, File: m.shown(f), Text: strings.TrimSpace(text), Folder: f.folder, Paths: patterns(paths.Value), Unapproved: f.unapproved,
			Mode: info.Mode().Perm(),
		})
	}
	for _, span := range imports {
		at.Line = h.BodyLine + strings.Count(h.Body[:span.start], "\n")
		m.follow(f, span.path, at)
	}
	return nil
}

// follow reads an import. Claude Code gives it to the model at once, even if the
// importing rule waits for its paths.
func (m instructionReader) follow(from memo, written string, at model.Pos) {
	f := from
	f.chain = append(slices.Clip(from.chain), from)
	home := cmp.Or(m.opts.Machine.Home, path.Dir(m.home))
	switch rest, inHome := strings.CutPrefix(written, "~/"); {
	case inHome:
		f.name, f.outside = path.Join(home, rest), m.scope != UserScope
	case path.IsAbs(written) || filepath.IsAbs(written):
		f.name, f.outside = path.Clean("./"+filepath.ToSlash(written[len(filepath.VolumeName(written)):])), m.scope != UserScope
	default:
		f.name = path.Join(path.Dir(from.name), written)
	}
	if f.outside && !from.outside {
		f = m.leave(f, "@"+written)
	}
	var err error
	if len(f.chain) <= maxHops {
		err = m.load(f)
	} else if f, _, err = m.locate(f); err == nil && !m.seen[m.key(f)] {
		m.findings.add(importDeep.at(at, "@%s is not imported: it is a fifth import in a row", written))
	}
	switch {
	case err == nil:
	case errors.Is(err, errLoop):
		m.findings.add(importLoop.at(at, "@%s leads back to a file that imports this one", written))
	case !errors.Is(err, fs.ErrNotExist):
		m.findings.add(importMissing.at(at, "@%s is not imported: %v", written, err))
	case isMarkdown(written) || strings.ContainsAny(written[:1], "./~"): // and no package's or person's name
		m.findings.add(importMissing.at(at, "@%s is not imported: there is no such file", written))
	}
}

// locate gives f its real name, and finds out whose it is.
func (m instructionReader) locate(f memo) (memo, fs.FileInfo, error) {
	if f.outside && m.machine.fsys == nil {
		return f, nil, errors.New("it is outside the project")
	}
	name, info, err := m.sourceOf(f).resolve(".", f.name)
	if errors.Is(err, errOutside) && !f.outside && m.scope != UserScope {
		how, _ := m.onMachine(f.name)
		f = m.leave(memo{name: how, outside: true, folder: f.folder, chain: f.chain, personal: f.personal}, f.name)
		return m.locate(f)
	} else if err != nil {
		return f, nil, err
	}
	if slices.Contains(strings.Split(name, "/"), ".git") || slices.Contains([]string{".credentials.json", ".claude.json"}, path.Base(name)) {
		return f, nil, errors.New("it holds private data")
	}
	f.name = name
	if root, ok := m.onMachine("."); ok && f.outside {
		if inside, ok := within(root, name); ok { // an absolute path to a file of the project
			f.name, f.outside = inside, false
			if len(f.chain) > 0 {
				f.personal, f.unapproved = f.chain[len(f.chain)-1].personal, f.chain[len(f.chain)-1].unapproved
			}
		}
	}
	f.personal = f.personal || !f.outside && m.ignored(f.name)
	return f, info, nil
}

// leave marks a file that a project reaches outside itself.
func (m instructionReader) leave(f memo, how string) memo {
	if f.personal = true; m.settings.project.get("hasClaudeMdExternalIncludesApproved").value != true {
		f.unapproved = cmp.Or(f.unapproved, how)
	}
	return f
}

// excluded applies the setting claudeMdExcludes, whose patterns match absolute paths.
func (m instructionReader) excluded(f memo) bool {
	return slices.ContainsFunc(m.settings.all("claudeMdExcludes"), func(n node) bool {
		return matchesStars(strings.ReplaceAll(n.text(), "/**/", "/*"), m.absolute(f))
	})
}

func (m instructionReader) sourceOf(f memo) *source {
	if f.outside {
		return m.machine
	}
	return m.source
}

func (m instructionReader) key(f memo) [2]string { return [2]string{m.absolute(f), f.folder} }

func (m instructionReader) absolute(f memo) string {
	root := m.root
	if f.outside {
		root = filepath.VolumeName(root) + "/"
	}
	return path.Join(filepath.ToSlash(root), f.name)
}

// onMachine returns a name of the source as the Machine's FS has it.
func (m instructionReader) onMachine(name string) (string, bool) {
	abs := m.absolute(memo{name: name})
	return path.Clean("./" + abs[len(filepath.VolumeName(abs)):]), m.machine.fsys != nil && filepath.IsAbs(m.root)
}

func (m instructionReader) posOf(f memo) model.Pos {
	if f.outside {
		return model.Pos{File: m.absolute(f)}
	}
	return model.Pos{File: f.name}
}

func (m instructionReader) shown(f memo) string {
	if name, ok := within(path.Dir(m.home), f.name); ok && !f.outside && m.scope != UserScope {
		return name
	}
	return m.absolute(f)
}

// patterns reads a rule's paths: a list, or text with commas outside braces.
func patterns(value any) []string {
	var list []string
	for _, n := range nodeOf("", value, model.Pos{}).items() {
		depth := 0
		for pattern := range strings.FieldsFuncSeq(header.Text(n.value), func(r rune) bool {
			depth += map[rune]int{'{': 1, '}': -1}[r]
			return r == ',' && depth == 0
		}) {
			if pattern = strings.TrimSpace(pattern); pattern == "**" {
				return nil
			} else if pattern != "" {
				list = append(list, pattern)
			}
		}
	}
	return list
}
