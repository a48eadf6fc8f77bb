package pi

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/internal/glue"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hookdata"
)

var (
	//go:embed extension/loader.js
	loader string
	//go:embed extension/*.mjs
	modules embed.FS
)

// data tells the extension what a plugin has. Users commit it, so it has a version.
type data struct {
	Version int  `json:"version"`
	Project bool `json:"project,omitempty"` // it is installed in a project, not in the user's config
	Hooks   bool `json:"hooks,omitempty"`   // it has data for the hook runtime too

	Agents   []agent  `json:"agents,omitempty"`
	Commands []prompt `json:"commands,omitempty"`
	Skills   []prompt `json:"skills,omitempty"`
	Servers  []server `json:"servers,omitempty"`

	// Private lists the servers' variables that come from the user's own store.
	Private []string `json:"private,omitempty"`

	// Limits holds the agents' tools as the plugin gives them, for an update to compare with.
	Limits []hookdata.Limit `json:"limits,omitempty"`
}

func (d *data) add(other data) {
	d.Agents = append(d.Agents, other.Agents...)
	d.Commands = append(d.Commands, other.Commands...)
	d.Skills = append(d.Skills, other.Skills...)
	d.Limits = append(d.Limits, other.Limits...)
}

func dataPath(plugin string) string { return layout.Plugin(plugin) + "/extension.json" }

func loaderPath(plugin string) string { return "extensions/ceconv-" + filename.Stem(plugin) + ".js" }

func (j *job) extension() {
	j.data.Version, j.data.Project = 1, j.Options.UserRoot == ""
	j.Write(dataPath(j.Plugin.Name), string(jsontext.File(j.data)))
	entry, files := code()
	j.Write(loaderPath(j.Plugin.Name), entry)
	for _, f := range files {
		j.Write(f.Path, f.Content)
	}
}

// code returns the loader, and the modules that it loads. All plugins share those. Their
// folder is named after their text, so that each plugin keeps the code that it was converted with.
var code = sync.OnceValues(func() (string, []emit.File) {
	all, text := []emit.File{{Path: glue.Name, Content: glue.Shared}}, xxhash.New()
	files, err := modules.ReadDir("extension")
	convert.Must(err)
	for _, f := range files {
		source, err := modules.ReadFile("extension/" + f.Name())
		convert.Must(err)
		all = append(all, emit.File{Path: f.Name(), Content: glue.Beside(string(source))})
	}
	for _, f := range all {
		_, _ = text.WriteString(f.Content) // it cannot fail
	}
	folder := fmt.Sprintf("ceconv-code-%08x", uint32(text.Sum64()))
	for i, f := range all {
		all[i].Path = "extensions/" + folder + "/" + f.Path
	}
	return strings.Replace(loader, "ceconv-code-HASH", folder, 1), all
})
