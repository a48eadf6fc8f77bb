// Package golden pins what each emitter makes of the sample plugins. After a
// change, run "go test ./golden -update" and read the diff.
//
// A tree holds the files that the emitter made, and bundle.txt with all else:
// items, copied files, config entries and diagnostics.
package golden

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/hosts"
	"github.com/ceconv/ceconv/parser"
)

func TestGolden(t *testing.T) {
	want := map[string]string{}
	for name, dir := range inputs(t) {
		source, err := parser.Load(os.DirFS(dir), parser.Options{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range source.Plugins {
			root := name
			if len(source.Plugins) > 1 {
				root += "/" + p.Name
			}
			for _, target := range targets(t) {
				addTree(want, root+"/"+target.Name(), target.Emit(p, emit.Options{}))
				if name == "toolbox" {
					addTree(want, root+"/"+target.Name()+"-user", target.Emit(p, userOptions))
				}
			}
		}
	}

	g := goldie.New(t, goldie.WithNameSuffix(""))
	for _, name := range slices.Sorted(maps.Keys(want)) {
		t.Run(name, func(t *testing.T) { g.Assert(t, name, []byte(want[name])) })
	}
	err := fs.WalkDir(os.DirFS("testdata"), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, ok := want[name]; err != nil || ok || entry.IsDir() {
			return err
		}
		// want is whole even when -run picks some, so only orphans are removed.
		if flag.Lookup("update").Value.String() == "true" {
			return os.Remove(filepath.Join("testdata", name))
		}
		t.Errorf("no emitter makes testdata/%s", name)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func targets(t *testing.T) []emit.Target {
	var all []emit.Target
	for _, host := range hosts.All() {
		target, err := host.New(nil)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, target)
	}
	return all
}

var userOptions = emit.Options{
	UserRoot: "/home/dev/host root",
	Models:   map[string]string{"haiku": "acme/small"},
	Settings: map[string]string{"team": "web", "token": "${TRACKER_TOKEN}"},
}

// inputs returns the folder of each sample, by name.
func inputs(t *testing.T) map[string]string {
	found := map[string]string{}
	for _, pattern := range []string{"../testdata/plugins/*", "../testdata/cases/*/plugin", "../plugins/compound-engineering"} {
		dirs, err := filepath.Glob(pattern)
		if err != nil || len(dirs) == 0 {
			t.Fatalf("no samples at %s: %v", pattern, err)
		}
		for _, dir := range dirs {
			found[path.Base(strings.TrimSuffix(filepath.ToSlash(dir), "/plugin"))] = dir
		}
	}
	return found
}

func addTree(tree map[string]string, root string, b *emit.Bundle) {
	var out strings.Builder
	for _, item := range b.Items {
		fmt.Fprintln(&out, strings.TrimSpace(fmt.Sprintf("item %s/%s from %s %s", item.Kind, item.Name, item.Source, item.Invoke)))
	}
	for _, f := range b.Files {
		switch {
		case f.FS != nil && f.Executable:
			fmt.Fprintf(&out, "copy %s from %s, executable\n", f.Path, f.Source)
		case f.FS != nil:
			fmt.Fprintf(&out, "copy %s from %s\n", f.Path, f.Source)
		case strings.HasPrefix(f.Content, "// Written by ceconv"): // the same for every plugin
			fmt.Fprintf(&out, "shim %s\n", codeHash.ReplaceAllString(f.Path, "-HASH/"))
		case strings.HasPrefix(path.Base(f.Path), ".git"): // in this tree, git would obey it
			fmt.Fprintf(&out, "file %s = %q\n", f.Path, f.Content)
		default:
			tree[root+"/"+f.Path] = f.Content
		}
	}
	for _, e := range b.Entries {
		fmt.Fprintf(&out, "entry %s %s = %s\n", e.File, strings.Join(e.Key, "."), e.Value)
	}
	for _, e := range b.Effects {
		fmt.Fprintf(&out, "effect %s %s: %s\n", e.Kind, e.Name, e.Detail)
	}
	for _, d := range b.Diagnostics {
		fmt.Fprintf(&out, "\n%s %s %s\n  %s\n  %s\n", d.Severity, d.Rule, d.Error(), d.Why, d.Fix)
	}
	for _, step := range b.Next {
		fmt.Fprintf(&out, "\nnext %s\n", step)
	}
	tree[root+"/bundle.txt"] = out.String()
}

// codeHash ends the name of a folder that changes with each edit of the glue in it.
var codeHash = regexp.MustCompile(`-[0-9a-f]{8}/`)
