package parser

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/model"
)

// A workflow's script exports a literal named meta, whose name is that of its command.
var workflowName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^=]*=\s*\{(?:[^{}]|\{[^{}]*\})*?\bname["']?\s*:\s*["'` + "`" + `]([^"'\s` + "`" + `]+)`)
})

func (r *reader) findWorkflows() {
	for _, f := range r.filesUnder("workflows", "workflows") {
		name, ok := strings.CutSuffix(path.Base(f.Path), ".js")
		nested := strings.HasPrefix(path.Dir(f.Path), "workflows/") && len(r.declared("workflows")) == 0
		if !ok || nested {
			continue
		}
		at := r.pos(f.Path)
		text, _ := r.read(at.File, &f)                 // without it, the file's name will do
		text = strings.Join(strings.Fields(text), " ") // JavaScript takes any kind of space
		_, meta, _ := strings.Cut(text, "export const meta")
		if m := workflowName().FindStringSubmatch(meta[:min(len(meta), 16<<10)]); m != nil {
			name = strings.Clone(m[1])
		}
		r.plugin.Workflows = append(r.plugin.Workflows, model.Workflow{Name: name, At: at, Path: f.Path})
	}
}
