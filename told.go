package ceconv

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/internal/base/atomicfile"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// told holds the digests of the findings that this user's last run in one root had,
// by plugin. Those of the sources are under "". It lies outside the root, so that
// it is there only if this user installed there. Losing it does no harm.
type told map[string][]string

func (c *Converter) toldFile(place Place) string {
	home, err := layout.In(c.env).State()
	if err != nil {
		return ""
	}
	return filepath.Join(home, "told", digest(filename.Real(place.Root))+".json")
}

func (c *Converter) told(place Place) (t told, ok bool) {
	text, _ := os.ReadFile(c.toldFile(place))
	if json.Unmarshal(text, &t) != nil || t == nil {
		return told{}, false
	}
	return t, true
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// gist leaves out the line, which moves with every edit, and the folder of a clone.
func gist(d model.Diagnostic) string {
	return digest(d.Rule + "\x00" + filepath.Base(d.File) + "\x00" + cmp.Or(d.Subject, d.What))
}

func gists(old []string, all []model.Diagnostic) []string {
	for _, d := range all {
		old = append(old, gist(d))
	}
	return slices.Compact(slices.Sorted(slices.Values(old)))
}

func (p *Plan) remember(c *Change) {
	t, _ := p.c.told(c.Place)
	before, installs := jsontext.Line(t), false
	for _, plugin := range c.Plugins {
		if delete(t, plugin.Name); !plugin.Removed {
			t[plugin.Name], installs = gists(nil, plugin.Diagnostics), true
		}
	}
	if installs {
		t[""] = gists(t[""], p.Diagnostics)
	}
	switch file, after := p.c.toldFile(c.Place), jsontext.Line(t); {
	case file == "":
	case len(t) <= 1:
		_ = os.Remove(file)
	case !bytes.Equal(before, after) && os.MkdirAll(filepath.Dir(file), 0o700) == nil:
		_ = atomicfile.Write(atomicfile.Disk{}, file, bytes.NewReader(after), atomicfile.Options{Mode: 0o600})
	}
}

// Repeats returns the warnings and notes about plugins and their sources that this
// user's last run in the same place had too. Call it before [Plan.Apply].
func (p *Plan) Repeats() map[model.Diagnostic]bool {
	repeats := map[model.Diagnostic]bool{}
	mark := func(all []model.Diagnostic, known []string) {
		for _, d := range all {
			if _, found := slices.BinarySearch(known, gist(d)); found && !isError(d) {
				repeats[d] = true
			}
		}
	}
	for _, c := range p.Changes {
		t, _ := p.c.told(c.Place)
		mark(p.Diagnostics, t[""])
		for _, plugin := range c.Plugins {
			if mark(plugin.Diagnostics, t[plugin.Name]); !plugin.Changed { // a teammate, or an earlier release, was told
				mark(plugin.Diagnostics, gists(nil, plugin.Diagnostics))
			}
		}
		if !p.Drift() {
			mark(p.Diagnostics, gists(nil, p.Diagnostics))
		}
	}
	return repeats
}
