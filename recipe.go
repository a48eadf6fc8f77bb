package ceconv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A recipe is what an install record keeps so that the plugin can be converted
// again. It is part of the record's format.
type recipe struct {
	From source.Origin `json:"from"`
	Choices

	// Missing lists the submodules and Git LFS files that did not arrive.
	Missing []string `json:"missing,omitempty"`
}

// origin returns what to record of a job. In a project, a path starts from the
// project, so that the record holds in a clone.
func (p Place) origin(j job, remote source.Remote) install.Origin {
	from := j.plugin.loaded.Origin
	from.Remote = remote
	from.Path, from.URL = install.Place(p).Relative(from.Path), install.Place(p).Relative(from.URL)
	name := from.String()
	if from.URL != "" { // another branch or spelling is still the same source
		name = strings.TrimSuffix(strings.TrimRight(from.URL, "/"), ".git")
	}
	return install.Origin{
		Plugin: j.plugin.Name, Version: j.plugin.Version,
		Source: name, Commit: j.plugin.Commit, Options: p.encode(recipe{From: from, Choices: j.choices, Missing: j.plugin.loaded.Missing}),
	}
}

// encode puts the host's own options after the other keys.
func (p Place) encode(r recipe) json.RawMessage {
	text, settings := bytes.TrimSuffix(jsontext.Line(r), []byte("}")), r.settingsFor(p.Host)
	for _, o := range p.Host.Options {
		if value, ok := settings[o.Name]; ok {
			text = fmt.Appendf(text, ",%s:%s", jsontext.Line(o.Key), jsontext.Line(stored(o, value)))
		}
	}
	return append(text, '}')
}

// stored returns an option's value as a record has it.
func stored(o emit.Option, value string) any {
	if o.Boolean || len(o.Values) == 0 {
		return value != valuesOf(o)[0]
	}
	return value
}

// recipe reads back what origin recorded.
func (p Place) recipe(r *install.Record) (recipe, error) {
	var rec recipe
	var keys map[string]any
	if err := cmp.Or(json.Unmarshal(r.Options, &rec), json.Unmarshal(r.Options, &keys)); err != nil || rec.From.Path+rec.From.URL == "" {
		return rec, model.Diagnostic{
			Rule: "record-source", Severity: model.Error, Pos: install.Place(p).RecordPos(r.Plugin), Subject: r.Plugin,
			What: fmt.Sprintf("the record of %q does not say where the plugin came from", r.Plugin),
			Why:  "An update converts the recorded source with the recorded options.",
			Fix:  "Convert or install the plugin again from its source.",
		}
	}
	rec.Options = emit.Settings{}
	for _, o := range p.Host.Options {
		for _, value := range valuesOf(o)[1:] {
			if keys[o.Key] == stored(o, value) {
				rec.Options[o.Name] = value
			}
		}
	}
	for _, path := range []*string{&rec.From.Path, &rec.From.URL} {
		if *path != "" && !source.IsURL(*path) && !filepath.IsAbs(*path) {
			*path = filepath.Join(filename.Real(filepath.Dir(p.Root)), *path)
		}
	}
	return rec, nil
}
