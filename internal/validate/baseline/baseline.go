// Package baseline stores the findings that a repository has accepted for now.
package baseline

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
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/model"
)

const version = 1

// A Baseline counts the accepted findings, by what stays the same while a file is edited.
type Baseline struct {
	dir    string // where its paths start
	counts map[identity]int
}

type identity struct {
	File string `json:"file"`
	Rule string `json:"rule"`
	What string `json:"what"`
}

type format struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

type entry struct {
	identity
	Count int `json:"count"`
}

func empty(e env.Env, file string) *Baseline {
	return &Baseline{dir: filename.Real(filepath.Dir(e.Abs(file))), counts: map[identity]int{}}
}

// Read reads a file that [Write] wrote.
func Read(e env.Env, file string) (*Baseline, error) {
	stored, err := decode(e.Abs(file))
	if err != nil {
		return nil, fault(file, "the baseline cannot be read: "+err.Error(),
			"Correct the path, or make the file with ceconv validate --baseline FILE --update-baseline.")
	}
	b := empty(e, file)
	for _, f := range stored.Findings {
		b.counts[f.identity] += f.Count
	}
	return b, nil
}

func decode(file string) (stored format, err error) {
	data, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return stored, fs.ErrNotExist
	case err != nil:
	case json.Unmarshal(bom.Trim(data), &stored) != nil || stored.Version < 1 || stored.Findings == nil:
		err = errors.New("the file is not a baseline, or is damaged")
	case stored.Version > version:
		err = fmt.Errorf("it has version %d, which needs a newer ceconv", stored.Version)
	}
	return stored, err
}

// Write makes a file that accepts exactly these findings. Its paths start
// at its own folder, so it can be committed. It replaces no file but a baseline.
func Write(e env.Env, file string, findings []model.Diagnostic) error {
	name := filename.Real(e.Abs(file))
	if _, err := decode(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault(file, "the file is left as it is: "+err.Error(), "Give another name, or delete the file first.")
	}
	_, counts := empty(e, file).keysOf(findings)
	stored := format{Version: version, Findings: []entry{}}
	for key, n := range counts {
		stored.Findings = append(stored.Findings, entry{key, n})
	}
	slices.SortFunc(stored.Findings, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.What, b.What))
	})
	if err := atomicfile.Write(atomicfile.Disk{}, name, bytes.NewReader(jsontext.File(stored)), atomicfile.Options{Mode: 0o666}); err != nil {
		return fault(file, "the baseline cannot be written: "+err.Error(), "Give a file in a folder that exists and is writable.")
	}
	return nil
}

func fault(file, what, fix string) error {
	return model.Diagnostic{
		Rule: "baseline-unusable", Severity: model.Error, Pos: model.Pos{File: file}, What: what,
		Why: "Without its baseline, a run cannot tell new findings from known ones.", Fix: fix,
	}
}

// Compare returns the indexes of the findings that may be new, and how many of the
// baseline's did not occur.
func (b *Baseline) Compare(findings []model.Diagnostic) (fresh []int, gone int) {
	keys, counts := b.keysOf(findings)
	for i, key := range keys {
		if counts[key] > b.counts[key] {
			fresh = append(fresh, i)
		}
	}
	for key, n := range b.counts {
		gone += max(0, n-counts[key])
	}
	return fresh, gone
}

// keysOf returns what stays the same about each finding while its file is edited, and how often each key occurs.
func (b *Baseline) keysOf(findings []model.Diagnostic) ([]identity, map[identity]int) {
	figures := regexp.MustCompile(`; .*| on line \d+| \d+ characters`) // a hint depends on the rest of the plugin
	keys, counts, files := make([]identity, len(findings)), map[identity]int{}, map[string]string{}
	for i, f := range findings {
		if _, known := files[f.File]; !known {
			files[f.File] = b.relative(f.File)
		}
		keys[i] = identity{files[f.File], f.Rule, strings.ToValidUTF8(figures.ReplaceAllString(f.What, ""), "\ufffd")}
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
