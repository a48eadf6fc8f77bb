package opencode

import (
	"cmp"
	_ "embed" // for the entry
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/internal/unpack"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

//go:embed server.mjs
var packageEntry string

// A packer makes an npm package. OpenCode scans none of a package's folders, so its
// entry registers what a loose install would have in them.
type packer struct{ Target }

// A listed item is an agent or a command, as OpenCode's config has it but for its text.
type listed struct {
	Kind   model.Kind      `json:"kind"`
	Name   string          `json:"name"`
	Path   string          `json:"path"`
	Header json.RawMessage `json:"header"`
}

// Assemble implements [emit.Packer].
func (packer) Assemble(r emit.Release) *emit.Package {
	items := map[string][]listed{}
	for _, p := range r.Plugins {
		items[p.Name] = listItems(p.Bundle)
	}
	pkg, entry := unpack.Assemble(r), r.Dir+"/server.mjs"
	pkg.Files = append(pkg.Files, emit.File{Path: entry, Content: packageEntry}, emit.File{Path: r.Dir + "/items.json", Content: string(jsontext.File(items))})
	export(pkg, r.Manifest, "./"+entry)
	checkScripts(pkg, r.Manifest)

	name, _ := r.Manifest["name"].(string)
	spec := cmp.Or(name, r.Name) + "@git+" + r.URL
	pkg.Install = []string{shell.Join("opencode", "plugin", "-g", spec)}
	if len(r.Plugins) > 1 {
		choice := jsontext.Line([]any{spec, map[string]any{"plugins": []string{r.Plugins[0].Name}}})
		pkg.Install = append(pkg.Install, `# That loads every plugin. To choose, write its entry under "plugin" in opencode.json as:`, "# "+string(choice))
	}
	return pkg
}

func listItems(b *emit.Bundle) []listed {
	items := []listed{}
	for _, item := range b.Items {
		if item.Kind == model.KindAgent || item.Kind == model.KindCommand {
			items = append(items, listed{Kind: item.Kind, Name: item.Name, Path: item.Path})
		}
	}
	parallel.Each(len(items), func(i int) {
		at, _ := slices.BinarySearchFunc(b.Files, items[i].Path, func(f emit.File, name string) int { return strings.Compare(f.Path, name) })
		header, _, _ := strings.Cut(b.Files[at].Content, "\n---\n")
		var doc yaml.Node
		convert.Must(yaml.Unmarshal([]byte(header), &doc))
		items[i].Header = inOrder(doc.Content[0])
	})
	return items
}

// inOrder returns a header as JSON. A Go map would lose the order, by which the last rule wins.
func inOrder(n *yaml.Node) json.RawMessage {
	if n.Kind != yaml.MappingNode {
		var value any
		convert.Must(n.Decode(&value))
		return jsontext.Line(value)
	}
	var pairs []string
	for pair := range slices.Chunk(n.Content, 2) {
		pairs = append(pairs, string(jsontext.Line(pair[0].Value))+":"+string(inOrder(pair[1])))
	}
	return json.RawMessage("{" + strings.Join(pairs, ",") + "}")
}

// export makes the entry what OpenCode loads.
func export(pkg *emit.Package, authors map[string]any, entry string) {
	table, isTable := authors["exports"].(map[string]any)
	isPath := func(key string) bool { return strings.HasPrefix(key, ".") }
	if authors["exports"] != nil && (!isTable || len(table) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(table)), isPath)) {
		pkg.Diagnostics = append(pkg.Diagnostics, model.Diagnostic{
			Rule: "package-exports", Severity: model.Error, Pos: model.Pos{File: emit.PackageManifest},
			What: `OpenCode will not load the package, because ceconv cannot add "./server" to your "exports"`,
			Why:  `OpenCode loads the export "./server", and ceconv does not change a value of yours.`,
			Fix:  `Write your value as "exports": {".": VALUE}, which means the same, and pack again.`,
		})
		return
	}
	pkg.Set(jsontext.Line(entry), "exports", "./server")
}

// checkScripts warns of the keys that make npm build a package before it installs it from git.
func checkScripts(pkg *emit.Package, authors map[string]any) {
	scripts, _ := authors["scripts"].(map[string]any)
	building := slices.DeleteFunc([]string{"build", "preinstall", "install", "postinstall", "prepack", "prepare"}, func(name string) bool { return scripts[name] == nil })
	if authors["workspaces"] != nil {
		building = append(building, "workspaces")
	}
	if list := strings.Join(building, ", "); list != "" {
		pkg.Diagnostics = append(pkg.Diagnostics, model.Diagnostic{
			Rule: "package-scripts", Severity: model.Warning, Pos: model.Pos{File: emit.PackageManifest}, Subject: list,
			What: "OpenCode may fail to install the package from git, because package.json has " + list,
			Why:  "npm then builds the package on each user's machine. If that fails, OpenCode starts without the package, and so without its guards.",
			Fix:  "Give those scripts other names, or pack into a repository of its own with -o.",
		})
	}
}
