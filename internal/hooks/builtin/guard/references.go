package guard

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// A spelling is one way in which text can name a file.
type spelling struct {
	file   string
	path   string // the file's path, or that of the module which it is
	module bool   // path has no extension, and counts only in an import
}

func spellings(file string) []spelling {
	all := []spelling{{file: file, path: file}}
	extension := path.Ext(file)
	stem := strings.TrimSuffix(file, extension)
	if family(file) == "" || path.Base(file) == extension {
		return all
	}
	all = append(all, spelling{file, stem, true})
	if extension == ".ts" || extension == ".tsx" { // imported under the name of what it compiles to
		all = append(all, spelling{file, stem + ".js", true})
	}
	if slices.Contains([]string{"index", "__init__", "mod", "init"}, path.Base(stem)) && path.Dir(file) != "." {
		all = append(all, spelling{file, path.Dir(file), true})
	}
	return all
}

// family names the languages that import one another's files without an extension.
func family(file string) string {
	switch extension := path.Ext(file); extension {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte", ".astro":
		return ".js"
	case ".java", ".kt", ".scala":
		return ".java"
	case ".py", ".rb", ".rs", ".lua", ".scss":
		return extension
	}
	return ""
}

// references finds mentions of the doomed files in others.
type references struct {
	byWord map[string][]spelling // doomed, by one word that every mention has
	rivals map[string][]string   // the paths of kept files, by base name

	predates func(file, line, callee string) bool // see [history.predates]

	names   [][]byte    // the last element of each spelling
	lengths [256]uint64 // of the keys of byWord, by first byte: it spares most look-ups
}

func newReferences(doomed, kept []string) *references {
	refs := &references{byWord: map[string][]spelling{}, rivals: map[string][]string{}}
	for _, file := range doomed {
		for _, s := range spellings(file) {
			base := path.Base(s.path)
			words := strings.FieldsFunc(base, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
			if len(words) > 0 {
				refs.byWord[words[0]] = append(refs.byWord[words[0]], s)
				refs.rivals[base] = nil
				refs.names = append(refs.names, []byte(base))
				refs.lengths[words[0][0]] |= lengthBit(len(words[0]))
			}
		}
	}
	for _, file := range kept {
		for _, s := range spellings(file) {
			if others, wanted := refs.rivals[path.Base(s.path)]; wanted {
				refs.rivals[path.Base(s.path)] = append(others, s.path)
			}
		}
	}
	return refs
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c >= 0x80
}

// mayHold rules out most files far faster than reading their words would.
func (refs *references) mayHold(text []byte) bool {
	const few = 16
	return len(refs.names) > few || slices.ContainsFunc(refs.names, func(name []byte) bool { return bytes.Contains(text, name) })
}

// firstIn returns the first line of a file that refers to another, doomed one.
func (refs *references) firstIn(file string, text []byte) (caller, bool) {
	if !refs.mayHold(text) {
		return caller{}, false
	}
	number, opening, python := 0, "", family(file) == ".py"
	for line := range strings.Lines(string(text)) {
		number++
		for start, end := 0, 0; start < len(line); start = end + 1 {
			for end = start; end < len(line) && isWordByte(line[end]); {
				end++
			}
			if refs.lengths[line[start]]&lengthBit(end-start) == 0 {
				continue
			}
			for _, s := range refs.byWord[line[start:end]] {
				if written, ok := mention(file, opening+line, len(opening)+start, s); ok && s.file != file && refs.leadsTo(file, text, written, s) && !refs.predates(file, line, s.file) {
					return caller{file, number, line, s.file}, true
				}
			}
		}
		if python {
			opening = openImport(opening + line)
		}
	}
	return caller{}, false
}

// openImport returns the start of a Python import that goes on after line, as
// "from pkg import (", or else "".
func openImport(line string) string {
	code, _, _ := strings.Cut(line, "#")
	code = strings.TrimSpace(code)
	if !strings.HasPrefix(code, "from ") && !strings.HasPrefix(code, "import ") {
		return ""
	}
	from, names, imports := strings.Cut(" "+strings.Replace(code, "import(", "import (", 1), " import ")
	switch {
	case imports && strings.HasPrefix(names, "(") && !strings.Contains(names, ")"):
		return from + " import ("
	case imports && strings.HasSuffix(names, `\`):
		return from + " import "
	}
	return ""
}

func lengthBit(length int) uint64 { return 1 << min(length, 63) }

// mention returns the path that line spells, if the word at the given offset
// belongs to the name of s.
func mention(file, line string, at int, s spelling) (string, bool) {
	base := path.Base(s.path)
	start := at - strings.IndexFunc(base, func(r rune) bool { return r >= 0x80 || isWordByte(byte(r)) })
	if start < 0 || !strings.HasPrefix(line[start:], base) {
		return "", false
	}
	before, after := line[:start], line[start+len(base):]
	if after != "" && isWordByte(after[0]) || endsInRemoteURL(before) {
		return "", false
	}
	if s.module {
		return imported(file, before, base, after, s)
	}
	written := pathBefore(before) + base
	longer := len(after) > 1 && after[0] == '.' && isWordByte(after[1]) || strings.HasPrefix(after, "/") ||
		strings.HasPrefix(after, "(") // a method, as in data.json()
	// A name such as "build" is an ordinary word unless it has a folder before it.
	ordinary := written == base && !strings.ContainsAny(base, ".-_") && base == strings.ToLower(base)
	return written, path.Base(written) == base && !longer && !ordinary
}

// endsInRemoteURL reports whether text stops within the address of something on another machine.
func endsInRemoteURL(text string) bool {
	text = text[strings.LastIndexAny(text, " \t\"'`()<>,;|")+1:]
	_, rest, isURL := strings.Cut(text, "://")
	host, _, _ := strings.Cut(strings.Replace(rest, ":", "/", 1), "/")
	return isURL && strings.Contains(strings.Trim(host, "."), ".") && host != "127.0.0.1"
}

// pathBefore returns the folders at the end of text, without any variable that
// they start with.
func pathBefore(text string) string {
	start := len(text)
	for start > 0 && (isWordByte(text[start-1]) || text[start-1] == '/' || text[start-1] == '.') {
		start--
	}
	folders := text[start:]
	if slash := strings.IndexByte(folders, '/'); slash >= 0 && strings.HasSuffix(text[:start], "$") {
		return folders[slash:]
	}
	return folders
}

// imported returns the path of the module that a line imports, if it ends in base.
func imported(file, before, base, after string, s spelling) (string, bool) {
	language := family(s.file)
	opening := strings.TrimSpace(before)
	starts := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(opening+" ", word+" ") })
	}
	written := pathBefore(before) + base
	dotted := strings.ReplaceAll(written, ".", "/")
	switch {
	case language == ".py" && runsModule(strings.TrimSuffix(before+base, written)):
		return dotted, !strings.HasPrefix(after, ".") || len(after) == 1 || !isWordByte(after[1])
	case family(file) != language:
		return "", false
	case (language == ".py" || language == ".java") && (strings.ContainsAny(before, "#;/") || strings.HasSuffix(before, " as ")):
		return "", false
	case language == ".py" && starts("from") && strings.Contains(before, " import "): // from package import module
		return strings.TrimSuffix(pythonPath(strings.Fields(opening)[1]), "/") + "/" + base, true
	case language == ".py" && starts("from"):
		return pythonPath(written), opening == "from "+strings.TrimSuffix(written, base) || opening == "from"
	case language == ".py" || language == ".java":
		return dotted, starts("import")
	case language == ".rs":
		return base, starts("mod", "pub mod", "pub(crate) mod") && strings.HasPrefix(after, ";")
	case strings.IndexAny(after, "'\"`") != 0:
		return "", false
	case language == ".js": // a bare name is a package's
		return written, strings.Contains(written, "/")
	case language == ".lua":
		return dotted, strings.Contains(before, "require")
	}
	return written, strings.Contains(before, "require") || starts("@use", "@import", "@forward")
}

// runsModule reports whether text ends in the option that makes Python run a module.
func runsModule(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\"'`,[(", r) })
	return len(words) > 1 && words[len(words)-1] == "-m" && slices.ContainsFunc(words[max(0, len(words)-5):], func(word string) bool {
		word = strings.ToLower(word)
		return strings.Contains(word, "python") || slices.Contains([]string{"py", "run", "sys.executable"}, word)
	})
}

// pythonPath turns a module's name into a path: "..a.b" is "./../a/b".
func pythonPath(module string) string {
	rest := strings.TrimLeft(module, ".")
	name := strings.ReplaceAll(rest, ".", "/")
	if dots := len(module) - len(rest); dots > 0 {
		return "./" + strings.Repeat("../", dots-1) + name
	}
	return name
}

// leadsTo reports whether a path that is written in file means the spelling's
// file, and not another of the same name, here or elsewhere.
func (refs *references) leadsTo(file string, text []byte, written string, s spelling) bool {
	target := s.path
	rivals, imports := refs.rivals[path.Base(target)], s.module && family(file) == family(s.file)
	switch {
	case imports && strings.HasPrefix(written, ".") && family(file) != ".rb":
		return path.Join(path.Dir(file), written) == target
	case imports && family(file) == ".py" && !strings.Contains(written, "/") && !bytes.Contains(text, []byte("sys.path")):
		// "import json" is not pkg/json.py, unless Python searches that folder.
		if _, around := within(path.Dir(target), file); !around && !slices.Contains([]string{".", "src", "lib"}, path.Base(path.Dir(target))) {
			return false
		}
	}
	for _, from := range []string{path.Dir(file), "."} {
		if meant := path.Join(from, written); meant == target || slices.Contains(rivals, meant) {
			return meant == target
		}
	}
	// What it starts from is unknown, so the nearest file that ends that way is meant.
	tail := path.Join("/", written)
	fits := func(name string) bool {
		return strings.HasSuffix("/"+name, tail) || strings.Contains(name, "/") && strings.HasSuffix(tail, "/"+name)
	}
	return fits(target) && !slices.ContainsFunc(rivals, func(rival string) bool {
		return fits(rival) && sharedFolders(file, rival) > sharedFolders(file, target)
	})
}

func sharedFolders(a, b string) int {
	n := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			n++
		}
	}
	return n
}
