package source

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/a/b.git":                      "https://example.com/a/b.git",
		"https://SECRET@example.com/a":                     "https://example.com/a",
		"https://me:SECRET@example.com:8443/a":             "https://example.com:8443/a",
		"https://SECRET-token-0001:x@example.com/a":        "https://example.com/a",
		"https://me:SECRET@more@example.com/a":             "https://example.com/a",
		"https://me:SECRET/more@example.com/a":             "https://example.com/a",
		"https://example.com/a@b.git?private_token=SECRET": "https://example.com/a@b.git",
		"ssh://git:SECRET@example.com/a":                   "ssh://git@example.com/a",
		"git@example.com:a/b.git":                          "git@example.com:a/b.git",
		"file:///srv/a@b":                                  "file:///srv/a@b",
	} {
		if got := Redact(address); got != want {
			t.Errorf("Redact(%q) = %q, want %q", address, got, want)
		}
		if got := scrub("unable to access '"+address+"/'", address); strings.Contains(got, "SECRET") {
			t.Errorf("git's message about %q is %q", address, got)
		}
	}
}

func TestResolveAddresses(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]Origin{
		"acme/kit":                    {URL: "https://github.com/acme/kit.git"},
		"acme/kit.git#v1":             {URL: "https://github.com/acme/kit.git", Ref: "v1"},
		"acme/kit@release/2":          {URL: "https://github.com/acme/kit.git", Ref: "release/2"},
		"git@example.com:a/b.git":     {URL: "git@example.com:a/b.git"},
		"https://t@example.com/a#dev": {URL: "https://t@example.com/a", Ref: "dev"},
		"one@acme/kit":                {URL: "https://github.com/acme/kit.git", Name: "one"},
		"one@git@example.com:a/b.git": {URL: "git@example.com:a/b.git", Name: "one"},
		"one@https://example.com/a":   {URL: "https://example.com/a", Name: "one"},

		"https://github.com/a/b/tree/main/plugins/c/": {URL: "https://github.com/a/b", Ref: "main", Dir: "plugins/c"},
	} {
		got, names, err := (&Opener{Env: env.Process()}).resolve(t.Context(), Request{Source: text})
		if got.Name = strings.Join(names, ","); err != nil || got != want {
			t.Errorf("%s: got %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestOptionsAreNotFetched(t *testing.T) {
	for _, c := range [][2]string{
		{"--upload-pack=x", ""}, {"ext::sh -c x://", ""}, {"ssh://-oProxyCommand=x/a", ""},
		{"https://example.com/a", "--depth=2"}, {"https://example.com/a", "main:refs/heads/x"},
	} {
		if d, _ := errors.AsType[model.Diagnostic](checkFetchable(c[0], c[1])); d.Rule != "source-address" {
			t.Errorf("%q was not refused", c)
		}
	}
	if err := checkFetchable("ssh://git@[::1]/a", "feature/x"); err != nil {
		t.Error(err)
	}
}

func TestFetchesWhatCannotBeShallow(t *testing.T) {
	testenv.Program(t, "git")
	testenv.SetHome(t)
	repo := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"commands/old.md": "Old."})
	o := &Opener{Env: env.Process()}
	defer o.Close()
	git := func(args ...string) string {
		out, err := o.git(t.Context(), repo, args...)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "Old")
	old := git("rev-parse", "HEAD")
	git("mv", "commands/old.md", "commands/new.md")
	git("commit", "-qm", "New")

	loaded, err := o.Open(t.Context(), Request{Source: repo, Ref: old[:8]})
	if err != nil {
		t.Fatal(err)
	}
	if p := loaded.Plugins[0]; p.Commit != old || p.Commands[0].Name != "old" {
		t.Errorf("got %s at %s, want old at %s", p.Commands[0].Name, p.Commit, old)
	}

	git("update-server-info")
	files := http.FileServer(http.Dir(filepath.Join(repo, ".git")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "SECRET" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	var shown string
	o.Fetching = func(repository string) { shown = repository }
	loaded, err = o.Open(t.Context(), Request{Source: strings.Replace(server.URL, "//", "//me:SECRET@", 1)})
	if err != nil {
		t.Fatal(err)
	}
	if p := loaded.Plugins[0]; p.Origin.URL != server.URL || shown != server.URL || p.Commands[0].Name != "new" {
		t.Errorf("got %s from %s, shown as %s; want new from %s", p.Commands[0].Name, p.Origin.URL, shown, server.URL)
	}
}

func TestARelativeSubmoduleStaysOnItsServer(t *testing.T) {
	for _, c := range [][3]string{
		{"https://t@example.com/a/b.git", "../c.git", "https://t@example.com/a/c.git"},
		{"https://t@example.com/a/b", "../../../other.example/c", "https://t@example.com/other.example/c"},
		{"git@example.com:a/b.git", "../c", "git@example.com:a/c"},
		{"https://t@example.com/a", "https://other.example/c", "https://other.example/c"},
	} {
		if got := resolveAddress(c[0], c[1]); got != c[2] {
			t.Errorf("%s from %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestTheCloneOfAKilledRunIsRemoved(t *testing.T) {
	e := env.Env{Vars: []string{"TMPDIR=" + t.TempDir()}}
	folder := func(o *Opener) string {
		t.Cleanup(o.Close)
		dir, err := o.temporaryFolder()
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	killed := &Opener{Env: e}
	left, inUse := folder(killed), folder(&Opener{Env: e})
	killed.lock.Close() // as the system does when a process ends
	folder(&Opener{Env: e})
	if exists(left) || !exists(inUse) {
		t.Errorf("the abandoned folder exists: %t; the one in use exists: %t", exists(left), exists(inUse))
	}
}
