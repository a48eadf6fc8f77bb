package convert

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/model"
)

// nestedEnding goes after a SKILL.md that a host must not take for a skill. No
// real path has the NUL, which keeps the stand-in apart from a real SKILL.md.txt.
const nestedEnding = "\x00.txt"

// portable gives each of a plugin's paths a form that every disk accepts, and
// that none takes for another's.
type portable struct {
	placed map[string]string
	taken  map[string]int // by folded path: how many wanted it
}

func newPortable(files []model.File) *portable {
	p := &portable{placed: make(map[string]string, 2*len(files)), taken: make(map[string]int, 2*len(files))}
	p.placed["."] = "."
	for _, f := range files {
		p.place(f.Path)
	}
	for _, f := range files {
		if isSkillFile(f.Path) {
			p.place(f.Path + nestedEnding)
		}
	}
	return p
}

func isSkillFile(name string) bool { return strings.EqualFold(path.Base(name), "SKILL.md") }

// of returns the form of a path that the plugin has.
func (p *portable) of(name string) string { return cmp.Or(p.placed[name], name) }

func (p *portable) place(name string) string {
	if out, ok := p.placed[name]; ok {
		return out
	}
	dir, base := p.place(path.Dir(name)), filename.Valid(strings.ReplaceAll(path.Base(name), "\x00", ""))
	out, ext := path.Join(dir, base), path.Ext(base)
	for wanted := filename.Fold(out); p.taken[filename.Fold(out)] > 0; {
		p.taken[wanted]++
		out = path.Join(dir, strings.TrimSuffix(base, ext)+"-"+strconv.Itoa(p.taken[wanted])+ext)
	}
	p.placed[name], p.taken[filename.Fold(out)] = out, 1
	return out
}
