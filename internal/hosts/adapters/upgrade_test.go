//go:build unix

package adapters

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// frozen returns a copy of a project as a release left it, with today's runtime.
// The project holds the plugin's source too.
func frozen(t *testing.T, sample string) *installation {
	in := &installation{TB: t, home: testenv.NewHome(t), dir: testenv.Copy(t, filepath.Join("testdata", sample))}
	in.env = []string{"PATH=" + filepath.Dir(testenv.Binary(t)) + ":" + os.Getenv("PATH")}
	testenv.WriteFiles(t, in.dir, map[string]string{"sub/file": ""})
	return in
}

func (in *installation) expect(got string, parts ...string) {
	in.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			in.Errorf("want %q in %q", part, got)
		}
	}
}

// guardLine returns the first PreToolUse line for Codex.
func (in *installation) guardLine() string {
	var file struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	in.must(json.Unmarshal([]byte(testenv.ReadFile(in, in.dir, ".codex/hooks.json")), &file))
	return file.Hooks["PreToolUse"][0].Hooks[0].Command
}

const stopMe = `{"session_id":"s","hook_event_name":"PreToolUse","cwd":%q,"tool_name":%q,"tool_input":{"command":"stop-me"},"plugins":[%q]}`

// refuses checks that the sample's guard runs from that folder, in both hosts.
func (in *installation) refuses(version, root string) {
	in.Helper()
	event := func(tool string) string { return fmt.Sprintf(stopMe, in.dir, tool, in.dir+"/.opencode/ceconv/kit") }
	in.expect(in.run(event("Bash"), "sh", "-c", in.guardLine()), `"deny"`, "refused by", "/.codex/ceconv/kit/"+root+"/hooks/guard.sh")
	in.expect(in.run(event("bash"), testenv.Binary(in), "hook", "run", "opencode", version), `"deny"`, "/.opencode/ceconv/kit/"+root+"/hooks/guard.sh")
}

func TestWhatTheFirstReleaseInstalledRunsAndUpdates(t *testing.T) {
	t.Parallel()
	in := frozen(t, "v1-project")
	in.refuses("1", "files")

	update := func() string { return in.run("", testenv.Binary(t), "update", "-o", in.dir, "--yes") }
	first, _, _ := strings.Cut(update(), "\n\n")
	in.expect(strings.Join(strings.Fields(first), " "), "0 This changes hooks of kit", "off until you review them", "/hooks")
	in.refuses("2", "root/kit")
	for _, old := range []string{".codex/ceconv/kit/hook.sh", ".codex/ceconv/kit/files", ".opencode/ceconv/kit/files"} {
		if _, err := os.Stat(filepath.Join(in.dir, old)); err == nil {
			t.Errorf("%s is still there", old)
		}
	}
	// A changed script changes no line, so the review stands.
	testenv.WriteFiles(t, in.dir, map[string]string{"plugin/hooks/guard.sh": "#!/bin/sh\n"})
	if out := update(); !strings.Contains(out, "updated") || strings.Contains(out, "This changes hooks") {
		t.Errorf("got %s", out)
	}
}

func TestVersion2StillRuns(t *testing.T) {
	t.Parallel()
	frozen(t, "v2-project").refuses("2", "root/kit")
}

func TestGitSeesAPluginsFilesAndNotItsLitter(t *testing.T) {
	t.Parallel()
	git, in := testenv.Program(t, "git"), frozen(t, "v1-project")
	in.run("", git, "init", in.dir)
	in.expect(in.run("", testenv.Binary(t), "update", "-o", in.dir), "0 ")
	testenv.WriteFiles(t, in.dir, map[string]string{
		".opencode/.gitignore":                       "package.json\n.gitignore\n", // as OpenCode writes it
		".opencode/ceconv/kit/root/kit/hooks/litter": "",
		".codex/ceconv/kit/root/kit/litter/a":        "",
	})
	seen := in.run("", git, "-C", in.dir, "status", "--porcelain", "--untracked-files=all")
	for _, root := range []string{".opencode", ".codex"} {
		for _, file := range []string{".gitignore", "package.json", "kit/hooks/guard.sh", "kit/.claude-plugin/plugin.json"} {
			in.expect(seen, root+"/ceconv/kit/root/"+file)
		}
	}
	if strings.Contains(seen, "litter") {
		t.Errorf("git sees %s", seen)
	}
}

func TestALinkedWorktree(t *testing.T) {
	t.Parallel()
	git, main := testenv.Program(t, "git"), frozen(t, "v2-project")
	linked := &installation{TB: t, home: main.home, env: main.env, dir: filepath.Join(testenv.TempDir(t), "my tree")}
	for _, args := range [][]string{{"init"}, {"add", "sub", "plugin"}, {"commit", "-m", "start"}, {"worktree", "add", "--detach", linked.dir}} {
		if out := main.run("", append([]string{git, "-C", main.dir, "-c", "user.name=a", "-c", "user.email=a@example.invalid"}, args...)...); out[0] != '0' {
			t.Fatal(out)
		}
	}
	// Codex runs the main checkout's line, whose files are not in the worktree.
	linked.expect(linked.run(fmt.Sprintf(stopMe, linked.dir, "Bash", ""), "sh", "-c", main.guardLine()), `"deny"`, "refused by "+main.dir)

	convert := func(in *installation) string {
		return in.run("", testenv.Binary(t), "convert", "--to", "codex", "-o", in.dir, in.dir+"/plugin")
	}
	status := func() string { return linked.run("", testenv.Binary(t), "status", "-o", linked.dir) }
	main.must(os.RemoveAll(main.dir + "/.codex"))
	if out := convert(linked); out[0] != '1' || !strings.Contains(out, "linked git worktree") || linked.guardLine() == "" {
		t.Errorf("got %s", out)
	}
	linked.expect(status(), "not working", "worktree")
	convert(main)
	if out := convert(linked) + status(); out[0] != '0' || strings.Contains(out, "worktree") {
		t.Errorf("with the same hooks in the main checkout: %s", out)
	}
}
