//go:build unix

package adapters

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/runtimes"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A companion is a packed plugin's hooks in Codex's cache, for a user with a space in their home.
type companion struct {
	*testing.T
	home  testenv.Home
	root  string
	path  string // PATH
	shell []string
}

func installed(t *testing.T, packed string) *companion {
	home := testenv.Home{Dir: filepath.Join(testenv.TempDir(t), "Ann's home")}
	for _, name := range []string{"kit", "kit-hooks"} {
		if err := os.CopyFS(home.Path("cache", "kit", name, "local"), os.DirFS(filepath.Join(packed, name))); err != nil {
			t.Fatal(err)
		}
	}
	return &companion{t, home, home.Path("cache", "kit", "kit-hooks", "local"), "/usr/bin:/bin", []string{"sh", "-c"}}
}

// call runs every line for an event as Codex does, and returns what they printed and whether one refused.
func (c *companion) call(event string, input loose.Object) (printed string, refused bool) {
	var manifest loose.Object
	if err := json.Unmarshal([]byte(testenv.ReadFile(c, c.root, ".codex-plugin", "plugin.json")), &manifest); err != nil {
		c.Fatal(err)
	}
	input["hook_event_name"], input["session_id"] = event, "s"
	for _, group := range loose.List(manifest, "hooks.hooks."+event) {
		if matcher := loose.Text(group, "matcher"); matcher != "" && matcher != input["tool_name"] {
			continue
		}
		line := loose.Text(loose.List(group, "hooks")[0], map[bool]string{true: "command", false: "commandWindows"}[c.shell[0] == "sh"])
		line = strings.NewReplacer("${PLUGIN_ROOT}", c.root, "${CLAUDE_PLUGIN_ROOT}", c.root).Replace(line)
		cmd := exec.Command(c.shell[0], append(c.shell[1:], line)...)
		cmd.Dir, cmd.Env, cmd.Stdin = c.TempDir(), c.home.Env("PATH="+c.path, "PLUGIN_ROOT="+c.root, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"), strings.NewReader(loose.Encode(input))
		out, _ := cmd.CombinedOutput() // the status is judged below
		printed, refused = printed+string(out), refused || cmd.ProcessState.ExitCode() == 2 || strings.Contains(string(out), `"deny"`)
	}
	return printed, refused
}

func (c *companion) expect(input loose.Object, reason string) {
	c.Helper()
	if printed, refused := c.call("PreToolUse", input); refused != (reason != "") || !strings.Contains(printed, reason) {
		c.Errorf("%v: refused is %v, want the reason %q in: %s", input, refused, reason, printed)
	}
}

func writing(file string) loose.Object {
	return loose.Object{"tool_name": "apply_patch", "tool_input": loose.Object{"command": "*** Begin Patch\n*** Add File: " + file + "\n+x\n*** End Patch"}}
}

// by makes a call a subagent's, whose rollout starts with the line given.
func (c *companion) by(line string, input loose.Object) loose.Object {
	input["agent_id"], input["agent_type"] = "a", "default"
	input["transcript_path"] = filepath.Join(testenv.WriteFiles(c, testenv.TempDir(c), map[string]string{"rollout": line + "\n"}), "rollout")
	return input
}

func task(name string) string { return `{"payload": {"agent_path": "/root/` + name + `"}}` }

func (c *companion) holds() {
	c.Helper()
	c.expect(writing("notes"), "")
	c.expect(writing("secret"), "Not that file.")
	c.expect(c.by(task("kit_reader_12"), writing("notes")), "kit_reader may not use Write")
	c.expect(c.by(task("kit_readers_1"), writing("notes")), "")
	c.expect(c.by(`{"another": "format"}`, writing("notes")), "its role is not known")
	if printed, _ := c.call("SubagentStart", c.by(task("kit_reader_1"), loose.Object{})); !strings.Contains(printed, "You only read.") {
		c.Errorf("the role is not in %s", printed)
	}
}

// The frozen package has no runtime, as on a platform that it does not cover.
func TestAPackageWithoutItsRuntime(t *testing.T) {
	t.Parallel()
	c := installed(t, "testdata/v2-packed/codex")
	c.expect(writing("notes"), "could not be checked")
	c.expect(use("Bash", "command", "ls"), "")
	c.expect(c.by(task("kit_reader_1"), use("Bash", "command", "ls")), "could not be checked")
	c.path = filepath.Dir(testenv.Binary(t)) + ":" + c.path
	c.holds()
}

func TestAPackageRunsItsOwnRuntime(t *testing.T) {
	t.Parallel()
	out := testenv.TempDir(t)
	pack := exec.Command(testenv.Binary(t), "pack", testenv.Copy(t, "testdata/v2-packed/plugin"), "--to", "codex", "-o", out, "--runtime", runtimes.Folder(t))
	pack.Env = testenv.NewHome(t).Env()
	if printed, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	c := installed(t, filepath.Join(out, "ceconv", "codex"))
	c.holds()
	c.shell = []string{testenv.Program(t, "pwsh"), "-NoProfile", "-NonInteractive", "-Command"}
	c.expect(writing("secret"), "Not that file.")
}
