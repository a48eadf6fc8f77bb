//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

const manifestFile = ".claude-plugin/plugin.json"

func runCeconv(args ...string) (status int, output string) {
	var out strings.Builder
	status = Main(args, strings.NewReader(""), &out, &out)
	return status, out.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pluginWith returns a sound plugin named p, with more files.
func pluginWith(t *testing.T, files map[string]string) string {
	all := map[string]string{
		manifestFile:        `{"name": "p"}`,
		"skills/s/SKILL.md": "---\ndescription: Does it\n---\nRun ${CLAUDE_PLUGIN_ROOT}/run.sh.\n",
		"run.sh":            "#!/bin/sh\n",
	}
	maps.Copy(all, files)
	return testenv.WriteFiles(t, testenv.TempDir(t), all)
}

func sparse(name string, size int64) error {
	if err := os.WriteFile(name, nil, 0o644); err != nil {
		return err
	}
	return os.Truncate(name, size)
}

func TestEachCommandRefusesALimitByName(t *testing.T) {
	testenv.SetHome(t)
	bomb := "---\na0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	const agent, handler = "agents/a.md", `{"type": "command", "command": "x"}`
	deep := strings.Repeat("[", 65) + strings.Repeat("]", 65)
	text := func(text string) func(string) error {
		return func(name string) error { return os.WriteFile(name, []byte(text), 0o644) }
	}
	for _, c := range []struct {
		want, file string
		create     func(name string) error
	}{
		{"limit of 4 MiB", agent, func(name string) error { return sparse(name, 4<<20+1) }},
		{"limit of 512 MiB", "asset", func(name string) error { return sparse(name, 512<<20+1) }},
		{"limit of 64 levels", agent, text("---\na: " + deep + "\n---\n")},
		{"limit of 64 levels", ".mcp.json", text(deep)},
		{"limit of 64 levels", strings.Repeat("d/", 65) + "f", text("")},
		{"limit of 5,000 components", "hooks/hooks.json", text(`{"hooks": {"Stop": [{"hooks": [` + strings.Repeat(handler+",", 5000) + handler + `]}]}}`)},
		{"limit of 200,000 references", "commands/c.md", text(strings.Repeat("$ARGUMENTS ", 200_001))},
		{"alias bomb", agent, text(bomb + "---\n")},
		{"link loop", agent, func(name string) error { return os.Symlink("a.md", name) }},
		{"pipe, socket or device", agent, func(name string) error { return syscall.Mkfifo(name, 0o644) }},
		{"limit of 50,000 files", "d/0", func(name string) error { // each folder holds the next twice
			for i := range 20 {
				dir, next := filepath.Join(name, fmt.Sprint(i)), fmt.Sprint("../", i+1)
				check(t, os.MkdirAll(dir, 0o755))
				check(t, os.Symlink(next, dir+"/a"))
				check(t, os.Symlink(next, dir+"/b"))
			}
			return nil
		}},
	} {
		dir := pluginWith(t, nil)
		name := filepath.Join(dir, c.file)
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check(t, c.create(name))
		for _, args := range [][]string{{"convert", "-o", t.TempDir()}, {"validate"}, {"inspect"}} {
			if status, out := runCeconv(append(args, dir)...); status != exitFailed || !strings.Contains(out, c.want) {
				t.Errorf("%s: status %d, want %q in:\n%.600s", args[0], status, c.want, out)
			}
		}
	}
}

func TestALargeAssetIsStreamed(t *testing.T) {
	const size = 32 << 20
	testenv.SetHome(t)
	dir, project := pluginWith(t, nil), t.TempDir()
	for i, args := range [][]string{{dir}, {"update"}, {dir, "--check"}, {"status"}, {"uninstall", "p"}} {
		want := size + min(int64(i), 1) // it changes before the update
		check(t, sparse(filepath.Join(dir, "skills/s/asset"), want))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		status, out := runCeconv(append(args, "-o", project)...)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; status != exitOK || used > size/2 {
			t.Errorf("%v: status %d after %d bytes of memory:\n%s", args, status, used, out)
		}
		info, err := os.Stat(filepath.Join(project, ".opencode/skills/s/asset"))
		if gone := args[0] == "uninstall"; gone != (err != nil) || !gone && info.Size() != want {
			t.Errorf("%v: the copy is %v, %v", args, info, err)
		}
	}
}

func TestNoCommandDrivesTheTerminal(t *testing.T) {
	home := testenv.SetHome(t)
	const raw = "x\x1b[2J\u009b1m\a\b\u202e\x7fx"
	encoded, _ := json.Marshal(raw + "\rx\nx")
	fill := strings.NewReplacer("RAW", raw, "TEXT", strings.Trim(string(encoded), `"`)).Replace
	files := map[string]string{}
	for name, text := range map[string]string{
		manifestFile:                      `{"name": "pTEXT", "version": "TEXT", "description": "TEXT", "TEXT": 1, "skills": "TEXT", "userConfig": {"TEXT": {"description": "TEXT"}}}`,
		".claude-plugin/marketplace.json": `{"name": "TEXT", "plugins": [{"name": "pTEXT", "description": "TEXT", "source": "./"}]}`,
		"agents/aRAW.md":                  "---\nname: \"aTEXT\"\ndescription: \"TEXT\"\nmodel: \"TEXT\"\ntools: \"TEXT\"\n\"TEXT\": 1\n---\nRAW Task p:RAW(x) [a](RAW.md)\n",
		"commands/cRAW.md":                "---\ndescription: RAW: [\nargument-hint: RAW\nallowed-tools: Bash(RAW)\n---\n!`echo RAW` ${CLAUDE_PLUGIN_ROOT}/RAW\n",
		"skills/sRAW/SKILL.md":            "---\ndescription: RAW\nallowed_tools: RAW\n---\nRAW\n",
		"skills/sRAW/RAW.sh":              "RAW",
		"output-styles/RAW.md":            "RAW",
		"hooks/hooks.json":                `{"hooks": {"TEXT": [], "PreToolUse": [{"matcher": "TEXT|Bash", "hooks": [{"type": "command", "command": "echo TEXT", "TEXT": 1}]}]}}`,
		".mcp.json":                       `{"mcpServers": {"TEXT": {"command": "TEXT", "args": ["TEXT"], "env": {"TEXT": "TEXT"}}}}`,
	} {
		files[fill(name)] = fill(text)
	}
	dir, project := pluginWith(t, files), t.TempDir()
	run := func(args ...string) {
		t.Helper()
		status, out := runCeconv(args...)
		if !utf8.ValidString(out) || strings.ContainsFunc(strings.ReplaceAll(out, "\n", ""), drivesTerminal) {
			t.Errorf("%q drives the terminal: %q", args, out)
		}
		if status == exitUsage || !strings.Contains(out, "[2J") {
			t.Errorf("%q does not show the text: status %d, %q", args, status, out)
		}
	}
	both := func(args ...string) {
		t.Helper()
		run(args...)
		run(append(args, "--json")...)
	}
	run("list", dir)
	both("inspect", dir)
	for _, format := range []string{"text", "json", "github", "sarif"} {
		run("validate", dir, "--format", format)
	}
	run("validate", dir, "--fix", "--dry-run")
	run("validate", "file://"+home.Path(raw)) // git repeats the address
	for _, mode := range []string{"--dry-run", "--check", "--force"} {
		both(dir, "-o", project, "--to", "opencode,codex,claude", "--verbose", mode)
	}
	testenv.WriteFiles(t, dir, map[string]string{".mcp.json": fill(`{"mcpServers": {"new": {"command": "TEXT"}}}`)})
	both("update", "-o", project, "--verbose")
	both("status", "-o", project)
	testenv.WriteFiles(t, project, map[string]string{".codex/ceconv/q/record.json": fill(`{"schema": 1, "plugin": "q", "version": "TEXT",
		"source": "TEXT", "commit": "TEXT", "options": {"from": {"path": "TEXT"}}, "files": [{"path": "agents/TEXT", "hash": "0"}]}`)})
	both("status", "q", "-o", project)
	both("update", "q", "-o", project)
	both("uninstall", fill("pRAW-x-x"), "q", "-o", project, "--verbose")
}

// contents returns every file and folder below dir.
func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if all[name] = ""; err == nil && entry.Type().IsRegular() {
			all[name] = testenv.ReadFile(t, dir, name)
		}
		return err
	}))
	return all
}

// Each thing that an install makes is moved out of the project in turn, and a
// link takes its place: to what was moved, or to a name that is still free.
func TestNoLinkInAProjectLeadsAWriteOutside(t *testing.T) {
	testenv.SetHome(t)
	version := func(v string) string {
		return pluginWith(t, map[string]string{
			"agents/a" + v + ".md": "---\ndescription: Does it\n---\nWork.\n",
			"run.sh":               "#!/bin/sh\n# " + v,
			".mcp.json":            `{"mcpServers": {"s": {"command": "` + v + `"}}}`,
			"hooks/hooks.json":     `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo ` + v + `"}]}]}}`,
		})
	}
	first, second := version("1"), version("2")
	for _, host := range []string{"opencode", "codex", "claude"} {
		installed := t.TempDir()
		if status, out := runCeconv(first, "-o", installed, "--to", host); status != exitOK {
			t.Fatal(out)
		}
		for _, name := range slices.Sorted(maps.Keys(contents(t, installed)))[1:] {
			for _, target := range []string{"moved", "free"} {
				project, outside := testenv.Copy(t, installed), t.TempDir()
				check(t, os.Rename(filepath.Join(project, name), filepath.Join(outside, "moved")))
				check(t, os.Symlink(filepath.Join(outside, target), filepath.Join(project, name)))
				before := contents(t, outside)
				runCeconv("uninstall", "p", "--force", "-o", testenv.Copy(t, project), "--to", host)
				runCeconv(second, "--force", "-o", project, "--to", host)
				if !maps.Equal(before, contents(t, outside)) {
					t.Errorf("a write followed %s to %s", name, target)
				}
			}
		}
	}
}
