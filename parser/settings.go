package parser

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/model"
)

// A Machine says where Claude Code keeps the settings that apply to every project.
// Instructions from outside a project are read from its FS too.
type Machine struct {
	FS fs.FS

	// User is the user's own .claude folder in FS, and Managed is the file of
	// an administrator's settings. Either may be empty, or name nothing.
	User, Managed string

	// Home is the user's home folder in FS, from which "@~/file" is imported.
	Home string
}

var badSettings = fault{"json-invalid", model.Error,
	"Nothing in it can be read, so a rule that is written there stops nothing.",
	`Write {"permissions": {"deny": ["..."]}}.`}

// A layerKind says whose settings a file holds. A later kind overrides an earlier one.
type layerKind int

const (
	userLayer layerKind = iota
	projectLayer
	localLayer
	managedLayer
)

// A layer is one of Claude Code's settings files.
type layer struct {
	kind layerKind
	node
}

// settings holds what Claude Code reads beside the components of a .claude
// folder. These files hold private values too, so they are not among a plugin's Files.
type settings struct {
	layers []layer // those that apply, in order of their kinds

	own      node // the folder's settings.json
	personal node // the folder's settings.local.json

	// These two are from .claude.json, and their places have no line.
	userServers node
	project     node // its entry for this project
}

// loadSettings reads every layer that applies to the .claude folder dir. The
// places of values from outside the source are names in the Machine's FS.
func (l *loader) loadSettings(dir string) *settings {
	s := &settings{
		own:      l.optionalJSON(join(dir, "settings.json"), &l.findings),
		personal: l.optionalJSON(join(dir, "settings.local.json"), &l.findings),
	}
	for _, file := range []node{s.own, s.personal} {
		for _, n := range []node{file, file.get("permissions")} {
			if _, isObject := n.value.(map[string]any); n.value != nil && !isObject {
				l.add(badSettings.at(n.at, "%s is not an object", cmp.Or(n.key, "the file's value")))
			}
		}
	}
	if l.shared {
		if l.keptFromGit(join(dir, "settings.json")) {
			return &settings{}
		}
		return &settings{own: s.own, layers: []layer{{projectLayer, s.own}}}
	}
	machine, outside := &source{fsys: l.opts.Machine.FS, root: string(filepath.Separator)}, findings{}
	switch user := l.opts.Machine.User; {
	case l.opts.Scope == UserScope:
		s.layers = []layer{{userLayer, s.own}}
		s.userServers, _ = l.readState(dir, "", &l.findings)
	case user != "":
		s.layers = []layer{{userLayer, machine.optionalJSON(join(user, "settings.json"), &outside)}}
		s.userServers, s.project = machine.readState(user, filepath.Join(l.root, path.Dir(dir)), &outside)
		fallthrough
	default:
		s.layers = append(s.layers, layer{projectLayer, s.own}, layer{localLayer, s.personal})
	}
	if name := l.opts.Machine.Managed; name != "" {
		s.layers = append(s.layers, layer{managedLayer, machine.optionalJSON(name, &outside)})
	}
	for _, d := range outside.diagnostics {
		if d.Severity == model.Error {
			l.add(settingsUnread.at(model.Pos{File: dir}, "Claude Code's settings in /%v", d))
		}
	}
	return s
}

// last returns the value at a path of keys in the last layer that has one.
func (s *settings) last(keys ...string) node {
	for _, l := range slices.Backward(s.layers) {
		n := l.node
		for _, key := range keys {
			n = n.get(key)
		}
		if n.value != nil {
			return n
		}
	}
	return node{}
}

// all returns the items of a list, which add up over the layers.
func (s *settings) all(keys ...string) []node {
	var items []node
	for _, l := range s.layers {
		n := l.node
		for _, key := range keys {
			n = n.get(key)
		}
		items = append(items, n.items()...)
	}
	return items
}

func (s *source) optionalJSON(name string, out *findings) (doc node) {
	if !s.exists(name) {
		return doc
	}
	file, err := s.open(name)
	if err == nil {
		doc, err = s.readJSON(name, file, out)
	}
	out.addError(err)
	return doc
}

// readState takes the user's servers, and the entry of the project at an absolute
// path, from the .claude.json that belongs to the user's folder. The file holds the
// state of every project, and outgrows the limit on parsed files in ordinary use.
func (s *source) readState(dir, project string, out *findings) (servers, entry node) {
	name := join(dir, ".claude.json") // where CLAUDE_CONFIG_DIR puts it
	if !s.exists(name) {
		if name = join(path.Dir(dir), ".claude.json"); !s.exists(name) {
			return servers, entry
		}
	}
	file, err := s.open(name)
	if err != nil {
		out.addError(err)
		return servers, entry
	}
	data, err := fs.ReadFile(s.fsys, file.Source)
	if err != nil {
		out.add(cannotRead(name, err))
		return servers, entry
	}
	var state struct {
		MCPServers any                        `json:"mcpServers"`
		Projects   map[string]json.RawMessage `json:"projects"`
	}
	at := model.Pos{File: name}
	err = json.Unmarshal(bom.Trim(data), &state)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
		out.add(badJSON.at(at, "the file is not valid JSON: %v", err))
	}
	var value any
	if raw := state.Projects[s.projectKey(project)]; raw != nil {
		_ = json.Unmarshal(raw, &value) // it is part of a valid document
	}
	return nodeOf("", state.MCPServers, at), nodeOf("", value, at)
}

// projectKey returns the name under which .claude.json knows a project: the real
// path of its git repository, or else of its own folder.
func (s *source) projectKey(project string) string {
	if !filepath.IsAbs(project) {
		return ""
	}
	volume := filepath.VolumeName(project)
	folder, _, err := s.resolve(".", filepath.ToSlash(project[len(volume)+1:]))
	if err != nil {
		return ""
	}
	for dir := folder; dir != "."; dir = path.Dir(dir) {
		if s.exists(dir + "/.git") {
			return volume + "/" + dir
		}
	}
	return volume + "/" + folder
}
