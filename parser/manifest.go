package parser

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/header"
)

// listed returns the value of key in the plugin's marketplace entry.
func (r *reader) listed(key string) node {
	if r.entry == nil {
		return node{}
	}
	return r.entry.node.get(key)
}

// declared returns the items under key in the manifest and in the entry. A
// path that is given again is left out.
func (r *reader) declared(key string) []node {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(r.manifest.get(key).items(), r.listed(key).items()), func(n node) bool {
		name := path.Clean(n.text())
		again := seen[name] && n.text() != ""
		seen[name] = n.text() != "" || seen[name]
		return again
	})
}

// ownName returns the plugin's name without loading it.
func (r *reader) ownName() string {
	name := r.pos(manifestFile).File
	var doc node
	if file, err := r.open(name); err == nil {
		doc, _ = r.readJSON(name, file, &findings{}) // loading reports any fault
	}
	return r.nameFrom(doc)
}

func (r *reader) nameFrom(manifest node) string {
	name := cmp.Or(strings.TrimSpace(manifest.get("name").text()), r.listed("name").text(), r.folder)
	return cmp.Or(strings.Join(strings.Fields(name), "-"), "plugin")
}

func (r *reader) readManifest() error {
	p := r.plugin
	if r.entry != nil {
		p.At, p.Entry = r.entry.At, &r.entry.Entry
	}
	if file := r.file(manifestFile); file != nil {
		doc, err := r.readJSON(r.pos(manifestFile).File, file, &r.findings)
		if err != nil {
			return err
		}
		if !doc.isObject() {
			return badJSON.at(doc.at, "the manifest is not a JSON object")
		}
		r.manifest, p.Manifest, p.At = doc, doc.fields(), doc.at
		r.checkManifest()
	}
	p.Name = r.nameFrom(r.manifest)
	p.Version = cmp.Or(header.Text(r.manifest.get("version").value), r.listed("version").text())
	p.Description = cmp.Or(r.manifest.get("description").text(), r.listed("description").text())
	return nil
}

// checkManifest reports what Claude Code refuses in a manifest, paths apart.
func (r *reader) checkManifest() {
	switch name := r.manifest.get("name"); {
	case strings.TrimSpace(name.text()) == "":
		r.add(refused(`Add a "name", such as "my-plugin".`).at(cmp.Or(name.at, r.manifest.at), "the manifest has no name"))
	case strings.Contains(name.text(), " "):
		r.add(refused("Join the words with hyphens.").at(name.at, "the plugin's name %q has a space", name.text()))
	}
	if r.listed("strict").value != false {
		return
	}
	for _, key := range []string{"commands", "agents", "skills", "hooks"} {
		if n := r.listed(key); n.value != nil {
			r.add(refused(`Remove "strict": false, or list the components in plugin.json alone.`).
				at(n.at, `the entry has "strict": false and lists %s, but the plugin has a manifest too`, key))
			return
		}
	}
}

// declaredPath checks a path that the manifest or the entry gives under key, and
// returns it from the plugin's folder if something is there.
func (r *reader) declaredPath(key string, n node) (string, bool) {
	written, ok := n.value.(string)
	if !ok || written == "" {
		r.add(refused("Give a path that starts with ./, or a list of them.").at(n.at, "a value under %q is not a path", key))
		return "", false
	}
	name := cleanPath(written)
	switch {
	case !fs.ValidPath(name):
		r.add(badPath.at(n.at, "the path %q under %q leaves the plugin", written, key))
		return "", false
	case r.file(name) == nil && len(r.under(name)) == 0:
		if !r.exists(r.pos(name).File) {
			r.add(badPath.at(n.at, "the path %q under %q does not exist", written, key))
		}
		return "", false
	case written != "." && !strings.HasPrefix(written, "./"):
		r.add(refused("Start the path with ./").at(n.at, "the path %q under %q does not start with ./", written, key))
	}
	return name, true
}

// cleanPath returns a path of a manifest as seen from the plugin's folder.
func cleanPath(written string) string {
	return path.Clean(strings.TrimPrefix(strings.ReplaceAll(written, `\`, "/"), "${CLAUDE_PLUGIN_ROOT}/"))
}

// documents returns the JSON under key: the default file, then each file or
// inline object that is declared. A file that is named twice is read once.
func (r *reader) documents(key, standard string, use func(doc node, inline bool)) {
	done := map[string]bool{}
	read := func(name string) {
		file := r.file(name)
		if file == nil || done[file.Source] || r.spent() {
			return
		}
		done[file.Source] = true
		if doc, err := r.readJSON(r.pos(name).File, file, &r.findings); err != nil {
			r.addError(err)
		} else {
			r.values.Add(countValues(doc.value))
			use(doc, false)
		}
	}
	read(standard)
	for _, n := range r.declared(key) {
		if n.isObject() {
			use(n, true)
		} else if isBundle(n.text()) {
			r.extra("MCP bundle", path.Base(n.text()), n.at)
		} else if name, ok := r.declaredPath(key, n); ok && r.file(name) == nil {
			r.add(refused("Name the JSON file.").at(n.at, "the path %q under %q is a folder", n.text(), key))
			read(join(name, path.Base(standard)))
		} else if ok {
			read(name)
		}
	}
}

func isBundle(name string) bool { return path.Ext(name) == ".mcpb" || path.Ext(name) == ".dxt" }
