package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// mark is in every planted secret.
const mark = "Mk7Qz"

type object = map[string]any

// A planter makes secrets of several shapes.
type planter struct{ *rand.Rand }

// word returns a secret that only its place gives away.
func (p planter) word() string {
	return mark + []string{"", "x", p.random()[5:], "-a_b.c"}[p.IntN(4)]
}

func (p planter) random() string {
	const letters = "bcdfghjkmnpqrstvwzBCDFGHJKMNPQRSTVWZ0289"
	text := mark
	for range 16 + p.IntN(12) {
		text += string(letters[p.IntN(len(letters))])
	}
	return text
}

func (p planter) token() string {
	return []string{"ghs_", "ghp_", "sk-ant-", "xoxb-", "glpat-"}[p.IntN(5)] + p.random()
}

func (p planter) url() string {
	return fmt.Sprintf("http://me:%s@127.0.0.1:9/s/%s/%s?api_key=%s&a=b", p.word(), p.random(), p.token(), p.word())
}

func (p planter) command() string {
	return fmt.Sprintf(`API_TOKEN=%s curl -u me:%s -H "Authorization: Bearer %s" -H 'X-Api-Key: %s' --password %s "${KEY_SECRET:-%s}" '%s' %s`,
		p.word(), p.word(), p.word(), p.word(), p.word(), p.word(), p.url(), p.token())
}

func (p planter) servers() object {
	return object{
		"local": object{
			"command": "server", "args": []string{"--token", p.word(), "--secret=" + p.word(), p.token(), p.random(), p.url(), "--header", "Authorization: Bearer " + p.word()},
			"env": object{"DB_PASSWORD": p.word(), "OTHER": p.token(), "DATABASE_URL": p.url(), "API_KEY": "${API_KEY:-" + p.word() + "}"},
		},
		"remote": object{
			"type": "http", "url": p.url(), "headers": object{"Authorization": "Bearer " + p.word(), "X-Team": p.token()},
			"oauth": object{"clientId": "me", "clientSecret": p.word()}, "headersHelper": "echo " + p.token(),
		},
		"broken": object{"type": p.token()},
	}
}

func (p planter) hooks() object {
	return object{"PreToolUse": []any{object{"hooks": []any{
		object{"type": "command", "command": p.command(), "statusMessage": p.token()},
		object{"type": "command", "command": "check", "args": []string{"--api-key", p.word(), p.token()}},
		object{"type": "http", "url": p.url(), "headers": object{"Authorization": "Bearer " + p.word()}},
	}}}}
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// setup returns a .claude folder under dir, with its servers in the named file.
func (p planter) setup(dir, servers string) map[string]string {
	return map[string]string{
		dir + servers:                       encode(object{"mcpServers": p.servers()}),
		dir + ".claude/settings.json":       encode(object{"hooks": p.hooks(), "env": object{"API_TOKEN": p.word()}}),
		dir + ".claude/agents/a.md":         "---\ndescription: Uses " + p.token() + "\n---\nHelp.\n",
		dir + ".claude/commands/c.md":       "---\nallowed-tools: Bash(curl " + p.token() + ")\n---\n!`curl " + p.token() + "`\n",
		dir + ".claude/skills/s/SKILL.md":   "---\ndescription: S\n---\nRun run.sh, and read guide.md.\n",
		dir + ".claude/skills/s/run.sh":     "API_KEY=" + p.random() + "\n",
		dir + ".claude/skills/s/guide.md":   "Use /c with " + p.token() + ".\n",
		dir + ".claude/skills/s/.env":       p.word(),
		dir + ".claude/skills/s/owner-only": p.word(),
		dir + ".claude/skills/t/SKILL.md":   "---\nhooks: " + encode(object{"Stop": []any{object{"hooks": []any{object{"type": "command", "command": "x " + p.token()}}}}}) + "\n---\nT.\n",
		dir + ".claude/skills/t/deploy.pem": "-----BEGIN PRIVATE" + " KEY-----\n" + p.random(),
	}
}

func (p planter) plugin() map[string]string {
	const uses = "${user_config.key}"
	return map[string]string{
		"kit/.claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"key": {"sensitive": true}, "plain": {}}}`,
		"kit/.mcp.json": encode(object{"mcpServers": object{
			"a": object{"command": "a", "args": []string{uses, "${user_config.plain}", p.token()}, "env": object{"A": uses, "API_KEY": p.random() + "7", "DB": "postgres://me:" + p.random() + "7@db/app"}},
			"b": object{"type": "http", "url": "http://127.0.0.1:9/" + uses, "headers": object{"B": "b " + uses}},
		}}),
		"kit/hooks/hooks.json":      encode(object{"hooks": object{"Stop": []any{object{"hooks": []any{object{"type": "command", "command": "x " + uses + " " + p.token()}}}}}}),
		"kit/commands/k.md":         uses + " ${user_config.plain}\n",
		"kit/commands/deploy.md":    "Log in with " + p.token() + "7 first.\n",
		"kit/commands/status.md":    "---\nallowed-tools: Bash(echo:*)\n---\n!`echo " + p.token() + "7`\n",
		"kit/agents/loader.md":      "---\ndescription: L\nskills: login\n---\nHelp.\n",
		"kit/skills/login/SKILL.md": "Log in with " + p.token() + "7 first.\n",
		"kit/commands/scan.md":      "Look for tokens such as ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8.\n",
		"kit/scripts/notify.sh":     "curl -H 'Authorization: token " + p.token() + "7' \"$1\"\n",
		"kit/agents/keyed.md":       "---\ndescription: Uses " + p.token() + "7\n---\nRead ${CLAUDE_PLUGIN_ROOT}/docs/setup.md.\n",
		"kit/docs/setup.md":         "```json\n{\"token\": \"" + p.token() + "7\"}\n```\n",
		"kit/output-styles/s.md":    "---\nforce-for-plugin: true\n---\nSign with " + p.token() + "7.\n",
		"kit/.gitignore":            "notes.txt\n",
		"kit/notes.txt":             p.word(),
		"kit/.env":                  p.word(),
		"kit/scripts/owner-only":    p.word(),
		"kit/scripts/.env.local":    p.word(),
		"app/.codex/config.toml":    "# For all to read.\n",
		"home/.codex/config.toml":   "# For all to read.\n",
	}
}

func TestNoSecretIsShownCommittedOrLeftOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs modes")
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			checkSecrets(t, planter{rand.New(rand.NewPCG(seed, 0))})
		})
	}
}

func checkSecrets(t *testing.T, p planter) {
	dir, planted := testenv.TempDir(t), map[string]bool{}
	for _, files := range []map[string]string{p.setup("home/", ".claude.json"), p.setup("team/", ".mcp.json"), p.plugin()} {
		testenv.WriteFiles(t, dir, files)
		for name, text := range files {
			if planted[name] = strings.Contains(text, mark); strings.HasSuffix(name, "owner-only") {
				_ = os.Chmod(filepath.Join(dir, name), 0o600) // a failure shows as a leak
			}
		}
	}
	run := func(line string) string {
		words := strings.Fields(line)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + filepath.Join(dir, "home"), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}
		out, _ := cmd.CombinedOutput()
		for text := range strings.Lines(string(out)) {
			if strings.Contains(text, mark) {
				t.Errorf("%s prints: %s", line, text)
			}
		}
		return string(out)
	}
	// holders returns the new files that have a secret, and checks that they are closed.
	holders := func() (found []string) {
		_ = filepath.Walk(dir, func(path string, info fs.FileInfo, _ error) error {
			name, _ := filepath.Rel(dir, path)
			if info.Mode().IsRegular() && info.Size() < 1<<20 && !planted[name] && strings.Contains(testenv.ReadFile(t, path), mark) {
				if found = append(found, name); info.Mode()&0o077 != 0 {
					t.Errorf("others can read %s", name)
				}
			}
			return nil
		})
		return found
	}

	run("git -C app init -q")
	set := fmt.Sprintf(" --set key=%s --set plain=%s", p.word(), p.token())
	for _, line := range []string{
		"sync --to all", "./team/.claude --to opencode,codex,claude -o app", "./kit --to opencode,codex,claude -o app" + set, "install ./kit --to all" + set,
	} {
		run("ceconv " + line + " --dry-run --verbose")
		if out := run("ceconv " + line + " --yes --json"); !strings.Contains(out, `"applied": true`) {
			t.Fatalf("%s wrote nothing:\n%s", line, out)
		}
	}
	for _, line := range []string{
		"inspect ./team/.claude ./kit", "inspect ./team/.claude ./kit --json", "validate ./team/.claude ./kit", "validate ./team/.claude ./kit --json",
		"status --json", "status -o app", "update --verbose", "update -o app --force --json", "uninstall user kit --dry-run", "./kit --to " + p.token(),
	} {
		run("ceconv " + line)
	}
	run("git -C app add --all")
	if listed := run("git -C app ls-files"); len(holders()) == 0 || !strings.Contains(listed, ".codex/skills/s/SKILL.md") || !strings.Contains(listed, "commands/scan.md") {
		t.Error("nothing was stored, or a file with no secret is not committed")
	}
	run("git -C app grep --cached " + mark)

	run("ceconv uninstall user kit")
	run("ceconv uninstall project kit -o app")
	if left := holders(); len(left) > 0 {
		t.Errorf("uninstalling leaves %v", left)
	}
}
