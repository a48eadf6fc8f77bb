package ceconv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/atomicfile"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/model"
)

const baselineVersion = 1

// A Baseline is the findings that a repository has accepted for now, so that its
// CI fails only on new ones. It holds no line numbers, so edits elsewhere in a
// file do not disturb it.
type Baseline struct {
	dir    string // where its paths start
	counts map[baselineKey]int
}

type baselineKey struct {
	File string `json:"file"`
	Rule string `json:"rule"`
	What string `json:"what"`
}

type baselineFile struct {
	Version  int             `json:"version"`
	Findings []baselineEntry `json:"findings"`
}

type baselineEntry struct {
	baselineKey
	Count int `json:"count"`
}

func (c *Converter) newBaseline(file string) *Baseline {
	return &Baseline{dir: filename.Real(filepath.Dir(c.env.Abs(file))), counts: map[baselineKey]int{}}
}

// ReadBaseline reads a file that [Converter.WriteBaseline] wrote.
func (c *Converter) ReadBaseline(file string) (*Baseline, error) {
	stored, err := readBaseline(c.env.Abs(file))
	if err != nil {
		return nil, baselineFault(file, "the baseline cannot be read: "+err.Error(),
			"Correct the path, or make the file with ceconv validate --baseline FILE --update-baseline.")
	}
	b := c.newBaseline(file)
	for _, e := range stored.Findings {
		b.counts[e.baselineKey] += e.Count
	}
	return b, nil
}

func readBaseline(file string) (stored baselineFile, err error) {
	data, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return stored, fs.ErrNotExist
	case err != nil:
	case json.Unmarshal(bom.Trim(data), &stored) != nil || stored.Version < 1 || stored.Findings == nil:
		err = errors.New("the file is not a baseline, or is damaged")
	case stored.Version > baselineVersion:
		err = fmt.Errorf("it has version %d, which needs a newer ceconv", stored.Version)
	}
	return stored, err
}

// WriteBaseline makes a file that accepts exactly these findings. Its paths start
// at its own folder, so it can be committed. It replaces no file but a baseline.
func (c *Converter) WriteBaseline(file string, findings []Finding) error {
	name := filename.Real(c.env.Abs(file))
	if _, err := readBaseline(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return baselineFault(file, "the file is left as it is: "+err.Error(), "Give another name, or delete the file first.")
	}
	_, counts := c.newBaseline(file).keysOf(findings)
	stored := baselineFile{Version: baselineVersion, Findings: []baselineEntry{}}
	for key, n := range counts {
		stored.Findings = append(stored.Findings, baselineEntry{key, n})
	}
	slices.SortFunc(stored.Findings, func(a, b baselineEntry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.What, b.What))
	})
	if err := atomicfile.Write(atomicfile.Disk{}, name, bytes.NewReader(jsontext.File(stored)), atomicfile.Options{Mode: 0o666}); err != nil {
		return baselineFault(file, "the baseline cannot be written: "+err.Error(), "Give a file in a folder that exists and is writable.")
	}
	return nil
}

func baselineFault(file, what, fix string) error {
	return model.Diagnostic{
		Rule: "baseline-unusable", Severity: model.Error, Pos: model.Pos{File: file}, What: what,
		Why: "Without its baseline, a run cannot tell new findings from known ones.", Fix: fix,
	}
}

// Filter returns the findings that are new, and how many of the baseline's did not
// occur. If a file has more of one finding than it had, they are all returned,
// since any of them may be the new one.
func (b *Baseline) Filter(findings []Finding) (fresh []Finding, gone int) {
	keys, counts := b.keysOf(findings)
	for i, key := range keys {
		if counts[key] > b.counts[key] {
			fresh = append(fresh, findings[i])
		}
	}
	for key, n := range b.counts {
		gone += max(0, n-counts[key])
	}
	return fresh, gone
}

// keysOf returns what stays the same about each finding while its file is edited, and how often each key occurs.
func (b *Baseline) keysOf(findings []Finding) ([]baselineKey, map[baselineKey]int) {
	figures := regexp.MustCompile(`; .*| on line \d+| \d+ characters`) // a hint depends on the rest of the plugin
	keys, counts, files := make([]baselineKey, len(findings)), map[baselineKey]int{}, map[string]string{}
	for i, f := range findings {
		if _, known := files[f.File]; !known {
			files[f.File] = b.relative(f.File)
		}
		keys[i] = baselineKey{files[f.File], f.Rule, strings.ToValidUTF8(figures.ReplaceAllString(f.What, ""), "\ufffd")}
		counts[keys[i]]++
	}
	return keys, counts
}

func (b *Baseline) relative(file string) string {
	if !filepath.IsAbs(file) { // it lies under a URL
		return file
	}
	if rel, err := filepath.Rel(b.dir, filepath.Join(filename.Real(filepath.Dir(file)), filepath.Base(file))); err == nil {
		file = rel
	}
	return filepath.ToSlash(file)
}
