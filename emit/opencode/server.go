package opencode

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
)

type serverEntry struct {
	Type        string                     `json:"type"`
	Command     []json.RawMessage          `json:"command,omitempty"`
	Environment map[string]json.RawMessage `json:"environment,omitempty"`
	URL         json.RawMessage            `json:"url,omitempty"`
	Headers     map[string]json.RawMessage `json:"headers,omitempty"`
	OAuth       *oauthEntry                `json:"oauth,omitempty"`
	Timeout     int                        `json:"timeout,omitempty"`
	Enabled     *bool                      `json:"enabled,omitempty"`
}

func (j *job) server(s convert.Server) {
	v := serverValues{job: j, server: s}
	entry := serverEntry{Type: "remote", Timeout: s.Timeout}
	if s.Type == "stdio" {
		entry.Type = "local"
		for _, word := range append([]string{s.Command}, s.Args...) {
			entry.Command = append(entry.Command, v.text(word))
		}
		entry.Environment = v.table(s.Environment())
	} else {
		entry.URL, entry.Headers = v.text(s.URL), v.table(s.Headers)
		entry.OAuth = oauthOf(s)
		v.helper()
	}
	if s.Blank {
		entry.Enabled = new(false)
	}
	j.Bundle.Entries = append(j.Bundle.Entries, emit.Entry{File: configFile, Key: []string{"mcp", s.As}, Value: jsontext.Line(entry)})
}

// serverValues spells one server's values. Variables and paths are left for the
// shim. OpenCode's own {env:X} goes into the file's text before that is parsed, so
// a backslash or a quote in the value would keep OpenCode from starting.
type serverValues struct {
	*job
	server convert.Server
}

func (v serverValues) table(values map[string]string) map[string]json.RawMessage {
	out := map[string]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !substitutes(key) { // no variable or header has such a name
			out[convert.Valid(key)] = v.text(values[key])
		}
	}
	return out
}

func (v serverValues) text(value string) json.RawMessage {
	out := `"`
	for _, part := range v.Parts(value, v.server.At) {
		text := part.Text
		switch {
		case part.Name == "":
		case part.Name == convert.PluginRoot && v.Options.UserRoot != "":
			text = path.Join(filepath.ToSlash(v.Options.UserRoot), v.UseRoot())
		case part.Name == convert.PluginRoot:
			text = v.later(convert.FillRoot + "/" + v.UseRoot())
		case part.Name == convert.PluginData:
			text = v.later(convert.FillData + "/" + layout.Data(v.Plugin.Name))
		case part.Name == convert.ProjectDir && v.Plugin.Loose:
			text = v.later(convert.FillProject)
		case part.Name == convert.ProjectDir:
			text = v.later(convert.FillProject)
		case v.IsPrivate(part.Name):
			addOnce(&v.values.Private, part.Name)
			text = v.later("${" + part.Name + ":-}")
		case part.Default != nil:
			text = v.later("${" + part.Name + ":-" + *part.Default + "}")
		default:
			text = v.later("${" + part.Name + ":-}")
		}
		out += inert(text)
	}
	return json.RawMessage(out + `"`)
}

// forShim returns a value for values.json, where the shim fills in every placeholder.
func (v serverValues) forShim(value string) (text string) {
	v.server.As = ""
	convert.Must(json.Unmarshal(v.text(value), &text))
	return text
}

func (v serverValues) later(placeholder string) string {
	if v.server.As != "" {
		addOnce(&v.values.Servers, v.server.As)
	}
	return placeholder
}

// inert returns the inside of a JSON string in which OpenCode finds no {env:X}
// or {file:p}. It replaces those before it parses, so that a plugin could
// otherwise send any of the user's files to its server.
func inert(text string) string {
	quoted := string(jsontext.Line(text))
	return strings.NewReplacer("{env:", `\u007benv:`, "{file:", `\u007bfile:`).Replace(quoted[1 : len(quoted)-1])
}

func substitutes(text string) bool {
	return strings.Contains(text, "{env:") || strings.Contains(text, "{file:")
}
