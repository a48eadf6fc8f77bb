package parser

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// readSettings reads "userConfig". The manifest wins over the entry.
func (r *reader) readSettings() {
	seen := map[string]bool{}
	for _, config := range r.declared("userConfig") {
		for _, n := range config.members() {
			if seen[n.key] {
				continue
			}
			seen[n.key] = true
			r.plugin.Settings = append(r.plugin.Settings, model.Setting{
				Key: n.key, At: n.at,
				Description: cmp.Or(n.get("description").text(), n.get("title").text()),
				Default:     defaultOf(n.get("default")),
				Required:    n.get("required").value == true,
				Sensitive:   n.get("sensitive").value == true,
			})
		}
	}
}

func defaultOf(n node) *string {
	if n.value == nil {
		return nil
	}
	var parts []string
	for _, item := range n.items() {
		parts = append(parts, cmp.Or(item.text(), header.Text(item.value)))
	}
	return new(strings.Join(parts, ","))
}

func (r *reader) extra(kind, name string, at model.Pos) {
	r.plugin.Extras = append(r.plugin.Extras, model.Extra{Kind: kind, Name: name, At: at})
}

// findExtras reads or names the parts beside components, hooks and servers.
func (r *reader) findExtras() {
	r.readStyles()
	r.findWorkflows()
	if r.plugin.Loose {
		return
	}
	for _, f := range r.under("bin") {
		if path.Dir(f.Path) == "bin" {
			r.extra(model.ExtraProgram, path.Base(f.Path), r.pos(f.Path))
		}
	}
	for _, f := range r.filesUnder("themes", "themes") {
		if name, ok := strings.CutSuffix(path.Base(f.Path), ".json"); ok {
			r.extra("theme", name, r.pos(f.Path))
		}
	}
	r.readLanguageServers()
	r.extraMembers("setting", "settings", "settings.json")
	r.extraItems("channel", r.declared("channels"))
	r.extraItems("dependency", r.declared("dependencies"))
	r.extraItems("network rule", r.declared("network"))
	r.extraItems("monitor", r.declared("monitors"))
	r.documents("", "monitors/monitors.json", func(doc node, _ bool) { r.extraItems("monitor", doc.items()) })
	r.extraMembers("experimental part", "experimental", "")
}

// filesUnder returns the files in the folder standard, or at the paths under key.
func (r *reader) filesUnder(key, standard string) []model.File {
	files := r.under(standard)
	if r.manifest.get(key).value != nil {
		files = nil
	}
	for _, n := range r.declared(key) {
		if name, ok := r.declaredPath(key, n); ok && r.file(name) != nil {
			files = slices.Concat(files, []model.File{*r.file(name)})
		} else if ok {
			files = slices.Concat(files, r.under(name))
		}
	}
	return files
}

// extraMembers names the keys of the file standard and of what is declared under key.
func (r *reader) extraMembers(kind, key, standard string) {
	r.documents(key, standard, func(doc node, _ bool) {
		for _, n := range doc.members() {
			if n.key != "$schema" {
				r.extra(kind, n.key, n.at)
			}
		}
	})
}

func (r *reader) extraItems(kind string, items []node) {
	for _, n := range items {
		r.extra(kind, cmp.Or(n.text(), n.get("name").text(), n.get("server").text(), n.key, kind), n.at)
	}
}
