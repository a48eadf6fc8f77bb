package driver

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// reviewing is Codex with the user's review of hooks in force.
type reviewing struct{ *conn }

func (d reviewing) Open() {
	d.thread = loose.Text(d.call("thread/start", object{"cwd": d.Project.Cwd()}), "thread.id")
}

// running is the client that the test started last.
var running reviewing

func TestMain(m *testing.M) {
	d := Driver()
	d.Start = func(r *e2e.Rig) e2e.Conn { running = reviewing{start(r).(*conn)}; return running }
	e2e.Main(m, []e2e.Driver{d})
}

// review records what /hooks would, and returns the statuses that the hooks had before.
func review(t *testing.T, p *e2e.Project, accept bool) string {
	var statuses []string
	config := p.Home.Path(".codex", "config.toml")
	text := p.Read(config)
	for _, hook := range loose.List(running.inProject("hooks/list"), "hooks") {
		handler, content, _ := strings.Cut(loose.Text(hook, "currentHash"), "/")
		text += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\ntrusted_content_hash = %q\n", loose.Text(hook, "key"), handler, content)
		statuses = append(statuses, loose.Text(hook, "trustStatus"))
	}
	if accept {
		if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return strings.Join(slices.Compact(statuses), ",")
}

func TestAReleaseKeepsTheReview(t *testing.T) {
	p := e2e.NewProject(t, "codex")
	release := func(version, word, reason string) map[string]string {
		return map[string]string{
			".claude-plugin/plugin.json":   `{"name": "kit", "version": "` + version + `"}`,
			"CHANGELOG.md":                 version + "\n",
			"skills/notes/SKILL.md":        "---\ndescription: Takes notes.\n---\nTake " + word + " notes.\n",
			"skills/" + word + "/SKILL.md": "---\ndescription: Is new in this release.\n---\nNew.\n",
			"agents/reader.md":             "---\ndescription: Reads.\ntools: Read\n---\nRead " + word + " texts.\n",
			"hooks/hooks.json":             `{"hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"}]}]}}`,
			// It also writes beside itself, which in Codex's cache would void the review.
			"hooks/guard.sh": "#!/bin/sh\ndate >\"$CLAUDE_PLUGIN_ROOT/log\"\nif grep -q 'file_path.*secret'; then echo " + reason + " >&2; exit 2; fi\n",
		}
	}
	repository := testenv.WriteFiles(t, testenv.TempDir(t), release("1.0.0", "short", "REFUSED"))
	p.InstallPackage(repository)
	const on, off = "are on. In its text", "are off until they run `codex plugin add kit-hooks@kit`"
	upgrade := func() {
		if out, status := p.Exec("codex", "plugin", "marketplace", "upgrade"); status != 0 {
			t.Fatal(out)
		}
	}
	session := func(status string, accept bool, steps ...e2e.Step) e2e.Result {
		t.Helper()
		s := p.Start()
		defer s.Stop()
		result := s.Command("notes", "", steps...)
		if got := review(t, p, accept); got != status {
			t.Fatalf("the hooks are %s, and not %s", got, status)
		}
		return result
	}

	// Before the review, the skill tells the model what is wrong, and nothing says otherwise.
	text := session("untrusted", true).Text()
	e2e.Contains(t, text, off, "Take short notes.")
	e2e.Lacks(t, text, on)
	e2e.Contains(t, session("trusted", false, e2e.Write("secret", "x\n")).Text(), on, "REFUSED")

	testenv.WriteFiles(t, repository, release("1.1.0", "long", "REFUSED"))
	p.Git("-C", repository, "add", "--all")
	e2e.Lacks(t, p.Publish(repository), "review-needed")
	upgrade()
	result := session("trusted", false, e2e.Write("secret", "x\n"), e2e.Delegate("reader", "Look.", e2e.Write("by-reader", "x\n")))
	e2e.Contains(t, result.Text(), "Take long notes.", "REFUSED", "Read long texts.", "may not use Write")
	if p.Exists("secret") || p.Exists("by-reader") {
		t.Error("a guard or a limit did not hold")
	}

	testenv.WriteFiles(t, repository, release("1.2.0", "long", "STOPPED"))
	e2e.Contains(t, p.Publish(repository), "review-needed", "guard.sh")
	upgrade()
	e2e.Lacks(t, session("modified", false).Text(), on)
}

func TestAPackageInAFolderTakesSettings(t *testing.T) {
	p := e2e.NewProject(t, "codex")
	shop := testenv.WriteFiles(t, testenv.TempDir(t), e2e.Shop())
	p.Publish(shop)
	if out, status := p.Exec("sh", "-ec", `codex plugin marketplace add "$0"; codex plugin add kit@shop; codex plugin add kit-hooks@shop`, shop); status != 0 {
		t.Fatal(out)
	}
	p.Env = append(p.Env, "CECONV_OPTION_KIT__TONE=loud", "CECONV_OPTION_KIT__API_KEY=hush")
	result := p.Run("$kit:greet", e2e.Decide(func(r e2e.Request) (e2e.Step, bool) {
		return e2e.Shell("echo the shell has " + loose.Captures(`Greet in a (\S+) way`, r.Text)[0]), true
	}))
	e2e.Contains(t, result.Text(), "the hook has loud and 4 letters", "echo it in your shell", "the shell has loud")
	e2e.Lacks(t, result.Text(), "other:wave")
}
