// Package unpack is the package format of the hosts that run JavaScript. The package
// holds each plugin's bundle as it would be in a user's config. When the host starts,
// unpack.mjs makes one such root of the chosen plugins, with the real paths filled in.
// So the glue that serves loose files serves a package too.
//
// The package does not run in place because a host's cache may have a colon in its
// path, which PATH cannot hold, and because npm leaves out files of certain names.
package unpack

import (
	_ "embed" // for the script
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

//go:embed unpack.mjs
var script string

// A plugin is what unpack.mjs knows of one. The script is packed with it, so it has no version.
type plugin struct {
	Name     string    `json:"name"`
	Dir      string    `json:"dir"`
	Files    []string  `json:"files"`
	Fill     []string  `json:"fill,omitempty"` // the files that name the root or a setting
	Runnable []string  `json:"runnable,omitempty"`
	Entries  []entry   `json:"entries,omitempty"`
	Settings []setting `json:"settings,omitempty"`
	Programs string    `json:"programs,omitempty"` // a folder for PATH that no hook puts there
	Guards   bool      `json:"guards,omitempty"`
	Runtime  bool      `json:"runtime,omitempty"`
	Calls    bool      `json:"callsCeconv,omitempty"`
}

type entry struct {
	File   string   `json:"file"`
	Key    []string `json:"key"`
	Value  string   `json:"value"` // JSON, as text, so that its escapes last
	Append bool     `json:"append,omitempty"`
}

type setting struct {
	Key       string `json:"key"`
	Variable  string `json:"variable"`
	Sensitive bool   `json:"sensitive,omitempty"`
	Required  bool   `json:"required,omitempty"`
}

// Assemble returns a package of the release's bundles, with unpack.mjs in its folder.
// The host adds a script that calls it, the entries that lead to that script, and the install lines.
func Assemble(r emit.Release) *emit.Package {
	pkg, index := &emit.Package{}, []plugin{}
	runtime, needed := emit.Runtime{Dir: r.Dir + "/" + hookdata.RuntimeDir}, false
	for _, p := range r.Plugins {
		b := p.Bundle
		listed := plugin{
			Name: p.Name, Dir: "plugins/" + filename.Stem(p.Name), Runtime: b.NeedsRuntime || p.CallsCeconv, Calls: p.CallsCeconv,
		}
		if !b.NeedsRuntime {
			listed.Programs = convert.ProgramDir(p)
		}
		needed, runtime.Whole = needed || listed.Runtime, runtime.Whole || p.CallsCeconv
		convert.EditHookData(p, func(d *hookdata.Data) {
			d.Packed, listed.Guards = &hookdata.Packed{}, slices.ContainsFunc(d.Handlers, hookdata.Handler.Guards)
		})
		for _, f := range append(slices.Clip(b.Files), convert.ItemRecord(p)) {
			listed.add(f, p.Variables)
			if f.Path = path.Join(r.Dir, listed.Dir, f.Path); isAtRisk(path.Base(f.Path)) {
				f.Path += storedEnding
			}
			pkg.Files = append(pkg.Files, f)
		}
		for _, e := range b.Entries {
			listed.Entries = append(listed.Entries, entry{e.File, e.Key, string(e.Value), e.Append})
		}
		for _, s := range p.Settings {
			listed.Settings = append(listed.Settings, settingOf(s, p.Variables[s.Key]))
		}
		index = append(index, listed)
	}
	if needed {
		pkg.Runtimes = []emit.Runtime{runtime}
	}
	text := jsontext.File(map[string]json.RawMessage{"name": jsontext.Line(r.Name), "plugins": jsontext.Line(index)})
	pkg.Files = append(pkg.Files, emit.File{Path: r.Dir + "/index.json", Content: string(text)}, emit.File{Path: r.Dir + "/unpack.mjs", Content: script})
	return pkg
}

func (p *plugin) add(f emit.File, variables map[string]string) {
	p.Files = append(p.Files, f.Path)
	fill := f.FS == nil && strings.Contains(f.Content, emit.PackageRoot)
	for _, variable := range variables {
		fill = fill || f.FS == nil && strings.Contains(f.Content, variable)
	}
	if fill {
		p.Fill = append(p.Fill, f.Path)
	}
	if f.Executable {
		p.Runnable = append(p.Runnable, f.Path)
	}
}

func settingOf(s model.Setting, variable string) setting {
	return setting{Key: s.Key, Variable: variable, Sensitive: s.Sensitive, Required: s.Required && s.Default == nil}
}

// storedEnding hides a file from npm and from git. unpack.mjs knows it too.
const storedEnding = ".packed"

// isAtRisk reports whether npm or git would leave out a file of that name, or obey it.
func isAtRisk(base string) bool {
	return slices.Contains([]string{".gitignore", ".gitattributes", ".npmignore", ".npmrc"}, base) || strings.HasSuffix(base, ".orig")
}
