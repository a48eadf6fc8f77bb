package planner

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

// originOf returns what to record of a job in a resolved place. In a project, a path starts from the
// project, so that the record holds in a clone.
func originOf(place install.Place, j job, remote source.Remote) install.Origin {
	from := j.plugin.Origin
	from.Remote = remote
	from.Path, from.URL = place.Relative(from.Path), place.Relative(from.URL)
	name := from.String()
	if from.URL != "" { // another branch or spelling is still the same source
		name = strings.TrimSuffix(strings.TrimRight(from.URL, "/"), ".git")
	}
	return install.Origin{
		Plugin: j.plugin.Name, Version: j.plugin.Version,
		Source: name, Commit: j.plugin.Commit, Options: encode(place, recipe{From: from, Choices: j.choices, Missing: j.plugin.Missing}),
	}
}

// encode puts the host's own options after the other keys.
func encode(place install.Place, r recipe) json.RawMessage {
	text, settings := bytes.TrimSuffix(jsontext.Line(r), []byte("}")), r.settingsFor(place.Host)
	for _, o := range place.Host.Options {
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

// recipeOf reads back what originOf recorded.
func recipeOf(place install.Place, r *install.Record) (recipe, error) {
	var rec recipe
	var keys map[string]any
	if err := cmp.Or(json.Unmarshal(r.Options, &rec), json.Unmarshal(r.Options, &keys)); err != nil || rec.From.Path+rec.From.URL == "" {
		return rec, model.Diagnostic{
			Rule: "record-source", Severity: model.Error, Pos: place.RecordPos(r.Plugin), Subject: r.Plugin,
			What: fmt.Sprintf("the record of %q does not say where the plugin came from", r.Plugin),
			Why:  "An update converts the recorded source with the recorded options.",
			Fix:  "Convert or install the plugin again from its source.",
		}
	}
	rec.Options = emit.Settings{}
	for _, o := range place.Host.Options {
		for _, value := range valuesOf(o)[1:] {
			if keys[o.Key] == stored(o, value) {
				rec.Options[o.Name] = value
			}
		}
	}
	for _, path := range []*string{&rec.From.Path, &rec.From.URL} {
		if *path != "" && !source.IsURL(*path) && !filepath.IsAbs(*path) {
			*path = filepath.Join(filename.Real(filepath.Dir(place.Root)), *path)
		}
	}
	return rec, nil
}

// RefOf returns the branch, tag or commit that a record's plugin was fetched at, or "".
func RefOf(place install.Place, r *install.Record) string {
	rec, _ := recipeOf(place, r) // a damaged record has none
	return rec.From.Ref
}
