package pack

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/internal/deploy/source"
)

func TestInstallURL(t *testing.T) {
	for remote, want := range map[string]string{
		"https://example.com:8443/ann/kit":           "https://example.com:8443/ann/kit",
		"git@example.com:ann/kit.git":                "https://example.com/ann/kit.git",
		"git@example.com:2222/kit.git":               "https://example.com/2222/kit.git",
		"ssh://git@example.com/ann/kit.git":          "https://example.com/ann/kit.git",
		"ssh://git@git.example.com:2222/ann/kit.git": "https://git.example.com/ann/kit.git",
		"ssh://git@ssh.github.com:443/ann/kit.git":   "https://github.com/ann/kit.git",
		"git@github-work:ann/kit.git":                UnknownURL,
		"git@github.com-work:ann/kit.git":            UnknownURL,
		"ann@example.com:repos/kit.git":              UnknownURL,
	} {
		if got := installURL(source.Remote{URL: remote}); got != want {
			t.Errorf("%s gives %s, want %s", remote, got, want)
		}
	}
}

func TestImportPaths(t *testing.T) {
	dir := fstest.MapFS{".gitignore": {Data: []byte("dist\n")}}
	for _, name := range []string{"index.js", "a.js", "lib/index.js", "lib/u.js", "dist/b.js", "node_modules/c/index.js", "ceconv/d.js"} {
		dir[name] = &fstest.MapFile{}
	}
	for main, want := range map[string]string{"": "index.js", "a": "a.js", "./lib/": "lib/index.js", "out/x": "out/x.js", "out": "out/index.js", "x.cjs": "x.cjs"} {
		want = "[[. ./" + want + "] [./* ./*] [./a ./a.js] [./lib ./lib/index.js] [./lib/index ./lib/index.js] [./lib/u ./lib/u.js]]"
		if got := fmt.Sprint(importPaths(dir, map[string]any{"main": main})); got != want {
			t.Errorf("main %q gives %s, want %s", main, got, want)
		}
	}
	if got := importPaths(dir, map[string]any{"type": "module"}); len(got) != 2 {
		t.Errorf("an import names a module's file in full, but got %s", got)
	}
}
