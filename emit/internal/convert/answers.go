package convert

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// An Answer is one that a hook may give, known by how a script would spell it.
type Answer func() *regexp.Regexp

func spelt(pattern string) Answer {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const halts = `continue\W{1,5}(false|False)`

// The answers that some host cannot honour in full.
var (
	// AsksOrAllows is any decision on a call but a literal "deny", or "continue": false.
	AsksOrAllows = spelt(`permissionDecision\\?["']?\]?\s*[:=]\s*(\\?["'][^d]|[^\s"'\\])|["'](ask|allow|approve|defer)\\?["']|` + halts)

	Blocks = spelt(`decision|[eE]xit\W{1,3}2|[eE]xit\W*\$|return 2|` + halts)
)

// MayGive reports whether a handler may give an answer. It is false only if all the
// code that the handler runs is there to read, and none of it spells that answer.
func (j *Job) MayGive(h Hook, answer Answer) bool {
	const maxCode = 1 << 20 // bytes read for one handler
	command := h.String()
	line, err := shell.Parse(command, shell.Env{})
	if h.Command == "" || err != nil || h.OnFailure != "" || answer().MatchString(command) {
		return true
	}
	runsOwn := false
	for c := range line.All() {
		script, _ := c.Script()
		own := strings.Contains(script.Text, hook.EnvPluginRoot)
		if runsOwn = runsOwn || own; !own && len(c.Words) > 0 && !slice.Among(c.Name(), "echo printf exit true false touch mkdir grep [ test") {
			return true
		}
	}
	size := int64(0)
	for _, f := range j.Plugin.Files { // a script may import any other
		if !runsOwn || slice.Among(path.Ext(f.Path), ".md .txt .png .jpg .svg .gif .html .css") {
			continue
		}
		if size += f.Size; size > maxCode {
			return true
		}
		if text, err := fs.ReadFile(j.Plugin.FS, f.Source); err != nil || strings.ContainsRune(string(text), 0) || answer().Match(text) {
			return true
		}
	}
	return false
}
