// Package told remembers which findings a user has been told of. Its notes lie
// outside the root that they concern, so that they are there only if this user
// installed there. Losing them does no harm.
package told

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
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// Sources stands in place of a plugin's name for the findings about a run's sources.
const Sources = ""

// Notes hold the digests of the findings that this user's last run in one root had.
type Notes struct {
	// Found is set if this user has installed into the root.
	Found bool

	file   string
	before []byte
	gists  map[string][]string // by plugin
}

// Read returns the notes on a root.
func Read(e env.Env, root string) *Notes {
	n := &Notes{}
	if home, err := layout.In(e).State(); err == nil {
		n.file = filepath.Join(home, "told", digest(filename.Real(root))+".json")
	}
	text, _ := os.ReadFile(n.file)
	if n.Found = json.Unmarshal(text, &n.gists) == nil && n.gists != nil; !n.Found {
		n.gists = map[string][]string{}
	}
	n.before = jsontext.Line(n.gists)
	return n
}

// Has reports whether the user was told of a finding about a plugin.
func (n *Notes) Has(plugin string, d model.Diagnostic) bool {
	_, found := slices.BinarySearch(n.gists[plugin], gist(d))
	return found
}

// Add notes findings about a plugin.
func (n *Notes) Add(plugin string, findings []model.Diagnostic) {
	gists := n.gists[plugin]
	for _, d := range findings {
		gists = append(gists, gist(d))
	}
	n.gists[plugin] = slices.Compact(slices.Sorted(slices.Values(gists)))
}

// Forget drops all that is noted about a plugin.
func (n *Notes) Forget(plugin string) { delete(n.gists, plugin) }

// Save stores the notes, or deletes them once they name no plugin.
func (n *Notes) Save() {
	switch after := jsontext.Line(n.gists); {
	case n.file == "":
	case len(n.gists) <= 1:
		_ = os.Remove(n.file)
	case !bytes.Equal(n.before, after) && os.MkdirAll(filepath.Dir(n.file), 0o700) == nil:
		_ = atomicfile.Write(atomicfile.Disk{}, n.file, bytes.NewReader(after), atomicfile.Options{Mode: 0o600})
	}
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// gist leaves out the line, which moves with every edit, and the folder of a clone.
func gist(d model.Diagnostic) string {
	return digest(d.Rule + "\x00" + filepath.Base(d.File) + "\x00" + cmp.Or(d.Subject, d.What))
}
