package pipeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// Choices are the options that shape a plugin's output.
type Choices struct {
	Only     []model.Ref       `json:"only,omitempty"`
	Models   map[string]string `json:"models,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	Prefix   bool              `json:"prefix,omitempty"`

	Primary          bool   `json:"primary,omitempty"`
	InferTemperature bool   `json:"inferTemperature,omitempty"`
	Permissions      string `json:"permissions,omitempty"`
}

// addedTo returns the choices that keep what was installed with old, and add
// the components in c.Only.
func (c Choices) addedTo(old Choices) Choices {
	if len(old.Only) == 0 {
		c.Only = nil // it is installed whole
	} else {
		c.Only = sortRefs(slices.Concat(old.Only, c.Only))
	}
	c.Models, c.Settings = merge(old.Models, c.Models), merge(old.Settings, c.Settings)
	c.Prefix = c.Prefix || old.Prefix
	c.Primary = c.Primary || old.Primary
	c.InferTemperature = c.InferTemperature || old.InferTemperature
	c.Permissions = cmp.Or(c.Permissions, old.Permissions)
	return c
}

func merge(old, added map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	maps.Copy(all, added)
	return all
}

func sortRefs(refs []model.Ref) []model.Ref {
	slices.SortFunc(refs, func(a, b model.Ref) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(refs)
}

// A recipe is what an install record keeps so that the plugin can be converted
// again. It is part of the record's format.
type recipe struct {
	From source.Origin `json:"from"`
	Choices
}

// origin returns what to record of a job. In a project, a path starts from the
// project, so that the record holds in a clone.
func (p Place) origin(j job) (install.Origin, error) {
	from := j.plugin.Origin
	from.Path, from.URL = p.relative(from.Path), p.relative(from.URL)
	options, err := json.Marshal(recipe{from, j.choices})
	name := from.String()
	if from.URL != "" { // another branch or spelling is still the same source
		name = strings.TrimSuffix(strings.TrimRight(from.URL, "/"), ".git")
	}
	return install.Origin{
		Plugin: j.plugin.Name, Version: j.plugin.Version,
		Source: name, Commit: j.plugin.Commit, Options: options,
	}, err
}

func (p Place) relative(path string) string {
	if p.Project == "" || !filepath.IsAbs(path) {
		return path
	}
	rel, err := filepath.Rel(filename.Real(p.Project), path)
	if err != nil {
		return path // on another drive
	}
	return filepath.ToSlash(rel)
}

// Ref returns the branch, tag or commit that was asked for, if any.
func (p Place) Ref(r *install.Record) string {
	rec, _ := p.recipe(r) // a damaged record has none
	return rec.From.Ref
}

// recipe reads back what origin recorded.
func (p Place) recipe(r *install.Record) (recipe, error) {
	var rec recipe
	if err := json.Unmarshal(r.Options, &rec); err != nil || rec.From.Path+rec.From.URL == "" {
		return rec, model.Diagnostic{
			Rule: "record-source", Severity: model.Error, Pos: p.recordPos(r.Plugin), Subject: r.Plugin,
			What: fmt.Sprintf("the record of %q does not say where the plugin came from", r.Plugin),
			Why:  "An update converts the recorded source with the recorded options.",
			Fix:  "Convert or install the plugin again from its source.",
		}
	}
	for _, path := range []*string{&rec.From.Path, &rec.From.URL} {
		if *path != "" && !source.IsURL(*path) && !filepath.IsAbs(*path) {
			*path = filepath.Join(filename.Real(filepath.Dir(p.Root)), *path)
		}
	}
	return rec, nil
}
