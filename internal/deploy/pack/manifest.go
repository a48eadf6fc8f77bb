package pack

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// What the packages of all hosts share: package.json, and the notice in their folder.

func (k *packing) readManifest() error {
	text, err := k.Dest.Unowned(emit.PackageManifest)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return err
	}
	var tidy bytes.Buffer
	if err = json.Unmarshal(text, &k.release.Manifest); err == nil {
		err = json.Indent(&tidy, bytes.TrimSpace(text), "", "  ")
	}
	if err != nil {
		return model.Diagnostic{
			Rule: "bad-config", Pos: model.Pos{File: filepath.Join(k.Output, emit.PackageManifest)}, What: "the file is not plain JSON: " + err.Error(),
			Why: "The hosts read it as npm does, which allows no comment and no trailing comma.", Fix: "Correct the file, and run the command again.",
		}
	}
	k.manifest = append(tidy.Bytes(), '\n')
	return nil
}

// checkName refuses an author's name that npm would, if a host has entries in package.json.
// Capitals pass, because npm still installs such packages.
func (k *packing) checkName(entries []emit.Entry) error {
	value, given := k.release.Manifest["name"]
	if !given || len(entries) == 0 {
		return nil
	}
	const longest = 214
	if name, _ := value.(string); len(name) <= longest && regexp.MustCompile(`^(@[\w.~-]+/[\w.~-]+|[A-Za-z0-9~-][\w.~-]*)$`).MatchString(name) {
		return nil
	}
	return model.Diagnostic{
		Rule: "bad-config", Pos: model.Pos{File: filepath.Join(k.Output, emit.PackageManifest)},
		What: "the name " + string(jsontext.Line(value)) + " is not a valid npm name",
		Why:  "Hosts install the package under that name, as npm does.",
		Fix:  `Use a name such as "my-plugin" or "@me/my-plugin", or remove the key and pack will add one.`,
	}
}

// restoreManifest gives a bundle's copies of the output's own package.json only the
// author's keys, so that the second run copies what the first did.
func (k *packing) restoreManifest(p *source.Plugin, b *emit.Bundle) {
	for i, f := range b.Files {
		if f.FS != nil && path.Base(f.Source) == emit.PackageManifest && p.IsLocal() &&
			filename.Same(filepath.Dir(p.Tree.Locate(f.Source)), k.Output) {
			b.Files[i].Content = string(k.manifest)
		}
	}
}

// manifestEntries adds to a host's entries what any package needs and the author has not given.
func (k *packing) manifestEntries(dir string, own []emit.Entry) []emit.Entry {
	if len(own) == 0 {
		return nil
	}
	var common emit.Package
	authors := k.release.Manifest
	if authors["name"] == nil {
		common.Set(jsontext.Line(k.release.Name), "name")
	}
	if authors["version"] == nil {
		common.Set(jsontext.Line(semanticVersion(k.version)), "version")
	}
	if authors != nil && authors["exports"] == nil && slices.ContainsFunc(own, func(e emit.Entry) bool { return e.Key[0] == "exports" }) {
		for _, pair := range importPaths(os.DirFS(k.Output), authors) {
			if key := []string{"exports", pair[0]}; !slices.ContainsFunc(own, func(e emit.Entry) bool { return slices.Equal(e.Key, key) }) {
				common.Set(jsontext.Line(pair[1]), key...)
			}
		}
	}
	entries := slices.Concat(common.Entries, own)
	if authors == nil || authors["files"] != nil { // a new list would take the author's own files out of their package
		entries = append(entries, emit.Entry{File: emit.PackageManifest, Key: []string{"files"}, Value: jsontext.Line(dir), Append: true})
	}
	return entries
}

// semanticVersion returns a version if npm accepts it, and else "0.0.0".
func semanticVersion(version string) string {
	// Unlike the standard, it takes leading zeros, as in 2025.01.15.
	if v := "v" + strings.ReplaceAll(version, "0", "1"); semver.Canonical(v)+semver.Build(v) != v {
		return "0.0.0"
	}
	return version
}

// UnknownURL stands in the install lines of a repository that has no public address.
const UnknownURL = "https://HOST/OWNER/REPOSITORY.git"

// installURL returns a repository's address in a form that users can fetch without a key.
func installURL(remote source.Remote) string {
	if remote.URL == "" || remote.Dir != "" && remote.Dir != "." || !source.IsURL(remote.URL) {
		return UnknownURL
	}
	if scheme, _, ok := strings.Cut(remote.URL, "://"); ok && !strings.Contains(scheme, "ssh") {
		return remote.URL
	}
	// The port and the first label serve only SSH. A name that is no domain is an alias in the author's SSH config.
	const host = `git@(?:ssh\.|altssh\.)?((?:[\w-]+\.)+[A-Za-z]+)`
	parts := regexp.MustCompile(`^(?:[a-z+]+://` + host + `(?::\d+)?/|` + host + `:/?)(.+)$`).FindStringSubmatch(remote.URL)
	if parts == nil {
		return UnknownURL
	}
	return "https://" + parts[1] + parts[2] + "/" + parts[3]
}

const packageNotice = "# Generated packages\n\n`ceconv pack` wrote this folder from the Claude Code plugin's own files. Commit all of it.\n" +
	"Do not edit it: change the plugin, and run `ceconv pack` again.\n"
