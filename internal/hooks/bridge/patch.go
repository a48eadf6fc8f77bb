package bridge

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// The lines that give a patch its shape.
const (
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
	moveTo     = "*** Move to:"
)

// A patch is the text of an apply_patch call, split at its files.
type patch struct {
	lines []string
	files []patchFile
}

// A patchFile is one file's section of a patch.
type patchFile struct {
	action       string // addFile, updateFile or deleteFile
	path, moveTo string
	header       int    // its first line
	hunks        []span // its runs of added, removed and kept lines
}

// A span is a range of a patch's lines.
type span struct{ from, to int }

// parsePatch finds every file that either host would touch. It is more lenient
// than they are and never fails: a patch that they refuse does no harm, but a
// file that they see and hooks do not would.
func parsePatch(text string) *patch {
	p := &patch{lines: strings.Split(text, "\n")}
	f := new(patchFile)
	for i, line := range p.lines {
		trimmed := trimLine(line)
		// Within an update, a line that starts with a space is the file's own text.
		kept := f.action == updateFile && strings.HasPrefix(line, " ")
		if action, path, ok := cutHeader(trimmed); ok && !kept {
			p.files = append(p.files, patchFile{action: action, path: path, header: i})
			f = &p.files[len(p.files)-1]
		} else if path, ok := strings.CutPrefix(trimmed, moveTo); ok && f.action == updateFile && f.hunks == nil {
			f.moveTo = trimLine(path)
		} else if f.action == addFile && strings.HasPrefix(line, "+") || f.action == updateFile && p.inHunk(i, f) {
			f.extend(i)
		}
	}
	return p
}

func trimLine(line string) string {
	return strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

func cutHeader(line string) (action, path string, ok bool) {
	for _, action := range []string{addFile, updateFile, deleteFile} {
		if path, ok := strings.CutPrefix(line, action); ok {
			return action, trimLine(path), true
		}
	}
	return "", "", false
}

// inHunk reports whether line i is text of the file. Codex takes an empty line
// within a hunk for an empty line of the file.
func (p *patch) inHunk(i int, f *patchFile) bool {
	if line := strings.TrimSuffix(p.lines[i], "\r"); line != "" {
		return strings.ContainsAny(line[:1], " +-")
	}
	return f.hunks != nil && f.hunks[len(f.hunks)-1].to == i
}

func (f *patchFile) extend(line int) {
	if n := len(f.hunks); n > 0 && f.hunks[n-1].to == line {
		f.hunks[n-1].to++
	} else {
		f.hunks = append(f.hunks, span{line, line + 1})
	}
}

// side returns the text of a file's hunks without the lines that start with omit.
func (p *patch) side(f patchFile, omit string) string {
	var lines []string
	for _, h := range f.hunks {
		for _, line := range p.lines[h.from:h.to] {
			if line = strings.TrimSuffix(line, "\r"); !strings.HasPrefix(line, omit) {
				lines = append(lines, line[min(1, len(line)):])
			}
		}
	}
	if f.action == addFile && lines != nil {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}

// An edit is a file's change in the terms of Claude Code's Write and Edit.
type edit struct{ path, before, after string }

func (p *patch) edit(f patchFile) edit { return edit{f.path, p.side(f, "+"), p.side(f, "-")} }

// rewrite returns the patch's text with some files' changes replaced. The keys
// are positions in p.files.
func (p *patch) rewrite(edits map[int]edit) (string, error) {
	lines := slices.Clone(p.lines)
	for i, f := range slices.Backward(p.files) {
		e, ok := edits[i]
		if !ok {
			continue
		}
		if e.path == "" || strings.ContainsAny(e.path, "\r\n") {
			return "", errors.New("it names no usable file")
		}
		lines[f.header] = f.action + " " + e.path
		if old := p.edit(f); e.before == old.before && e.after == old.after {
			continue
		}
		switch {
		case f.action == addFile && f.hunks == nil:
			lines = slices.Insert(lines, f.header+1, marked("+", strings.TrimSuffix(e.after, "\n"))...)
		case len(f.hunks) != 1:
			return "", errors.New("the patch does not change " + f.path + " in exactly one place; send one hunk at a time")
		case f.action == addFile:
			lines = slices.Replace(lines, f.hunks[0].from, f.hunks[0].to, marked("+", strings.TrimSuffix(e.after, "\n"))...)
		default:
			lines = slices.Replace(lines, f.hunks[0].from, f.hunks[0].to, append(marked("-", e.before), marked("+", e.after)...)...)
		}
	}
	return strings.Join(lines, "\n"), nil
}

func marked(mark, text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(mark+strings.ReplaceAll(text, "\n", "\n"+mark), "\n")
}
