package pi

import (
	_ "embed" // for the entry
	"encoding/json"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/unpack"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/shell"
)

//go:embed package.mjs
var packageLoader string

// packageEntry stands for the plugin that its file is named after. Each plugin has
// its own, because an extension is what Pi lets a user switch off.
const packageEntry = `// Written by ceconv, and the same for every plugin of a package.
import { load } from "../package.mjs"

export default (pi) => load(pi, import.meta.url)
`

// A packer makes a Pi package.
type packer struct{ Target }

// Assemble implements [emit.Packer].
func (packer) Assemble(r emit.Release) *emit.Package {
	pkg, entries := unpack.Assemble(r), r.Dir+"/extensions"
	pkg.Files = append(pkg.Files, emit.File{Path: r.Dir + "/package.mjs", Content: packageLoader})
	for _, p := range r.Plugins {
		pkg.Files = append(pkg.Files, emit.File{Path: entries + "/" + filename.Stem(p.Name) + ".js", Content: packageEntry})
	}
	pkg.Entries = append(pkg.Entries, emit.Entry{File: emit.PackageManifest, Key: []string{"pi", "extensions"}, Value: jsontext.Line("./" + entries), Append: true})
	// With no list of skills, Pi would take the plugin's own, unconverted, once a user has filtered the package.
	if authors, _ := r.Manifest["pi"].(map[string]any); authors == nil {
		pkg.Set(json.RawMessage("[]"), "pi", "skills")
	}

	source := r.URL
	if !strings.Contains(source, "://") {
		source = "git:" + source
	}
	pkg.Install = []string{shell.Join("pi", "install", source)}
	if len(r.Plugins) > 1 {
		pkg.Install = append(pkg.Install, "# That loads every plugin. To choose, run: pi config")
	}
	return pkg
}
