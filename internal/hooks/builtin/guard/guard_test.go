package guard

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// The commands in these tests are text for a guard to judge. None is ever run.

// A site is where a call is made.
type site struct {
	project, home string
	env           map[string]string
}

// imaginary returns the site of the cases in testdata, which need not exist.
func imaginary(t testing.TB) site {
	testenv.SetHome(t)
	return site{project: "/home/dev/app", home: "/home/dev"}
}

// scratch returns a project that holds files.
func scratch(t testing.TB, files map[string]string) site {
	return site{home: testenv.SetHome(t).Dir, project: testenv.WriteFiles(t, testenv.TempDir(t), files)}
}

func (s site) getenv(name string) string {
	switch name {
	case "HOME":
		return s.home
	case hook.EnvProjectDir:
		return s.project
	}
	return s.env[name]
}

// send gives a hook an event and reads its answer as a host would.
func (s site) send(t testing.TB, b hook.Builtin, event map[string]any) hook.Result {
	t.Helper()
	event["hook_event_name"], event["cwd"], event["a_future_field"] = b.Events[0], s.project, []int{1}
	out := b.Answer(jsontext.Line(event), nil, s.getenv)
	result, err := hook.Output{Stdout: out}.Result(b.Events[0])
	if err != nil {
		t.Fatal(err)
	}
	if result.Decision == hook.Pass && result.Message == "" && len(out) > 0 {
		t.Errorf("passing printed %s", out)
	}
	return result
}

func (s site) bash(t testing.TB, b hook.Builtin, command string) hook.Result {
	t.Helper()
	return s.send(t, b, map[string]any{"tool_name": "Bash", "tool_input": map[string]string{"command": command}})
}

func (s site) edit(t testing.TB, b hook.Builtin, file string) hook.Result {
	t.Helper()
	return s.send(t, b, map[string]any{"tool_name": "Edit", "tool_input": map[string]string{"file_path": file}})
}

// expect checks that each command gets the decision.
func (s site) expect(t *testing.T, b hook.Builtin, want hook.Decision, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if got := s.bash(t, b, command); got.Decision != want {
			t.Errorf("%s on %q: got %s, want %s\n%s", b.Name, command, got.Decision, want, got.Reason)
		}
	}
}

func userConfig(t testing.TB, text string) {
	testenv.WriteFiles(t, filepath.Dir(config.UserFile()), map[string]string{config.Name: text})
}

func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

type guardCase struct {
	ID, Hook, Tool, Want, Why string
	Input                     map[string]string
}

func readCases(t testing.TB) []guardCase {
	var cases []guardCase
	for line := range strings.Lines(testenv.ReadFile(t, "testdata", "cases.jsonl")) {
		var c guardCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestCases(t *testing.T) {
	s, cases := imaginary(t), readCases(t)
	if len(cases) != 169 {
		t.Fatalf("read %d cases", len(cases))
	}
	hooks := map[string]hook.Builtin{"bash-guard": BashGuard(), "secret-guard": SecretGuard()}
	for _, c := range cases {
		got := s.send(t, hooks[c.Hook], map[string]any{"tool_name": c.Tool, "tool_input": c.Input})
		if got.Decision.String() != c.Want {
			t.Errorf("%s (%s): got %s, want %s\n%s", c.ID, c.Why, got.Decision, c.Want, got.Reason)
		}
	}
}

// A spelling is one line of a file in testdata: a verdict, then a command in
// which ⏎ is a line end.
type spelled struct{ want, command string }

func readSpellings(t testing.TB, name string) []spelled {
	var all []spelled
	for line := range strings.Lines(testenv.ReadFile(t, "testdata", name)) {
		if want, command, _ := strings.Cut(strings.TrimSpace(line), " "); want != "" && want != "#" {
			all = append(all, spelled{want, strings.ReplaceAll(strings.TrimSpace(command), "⏎", "\n")})
		}
	}
	return all
}

func TestSpellings(t *testing.T) {
	s := imaginary(t)
	for _, b := range []hook.Builtin{BashGuard(), SecretGuard()} {
		for _, c := range readSpellings(t, b.Name+".txt") {
			if got := s.bash(t, b, c.command); got.Decision.String() != c.want {
				t.Errorf("%s on %q: got %s, want %s\n%s", b.Name, c.command, got.Decision, c.want, got.Reason)
			}
		}
	}
}

func TestWhatCannotBeReadIsAskedAbout(t *testing.T) {
	s := imaginary(t)
	for _, b := range []hook.Builtin{BashGuard(), SecretGuard(), DeletionGuard()} {
		s.expect(t, b, hook.Ask, `echo "unclosed`, "if true; then", `bash -c 'echo "x'`, strings.Repeat("$(", 500)+strings.Repeat(")", 500))
		for _, input := range []string{"", "not json", "null", "[]", "{}", `{"tool_name":"Bash"}`, `{"tool_name":"Bash","tool_input":{"description":""}}`,
			`{"tool_name":"Bash","tool_input":{"command":["rm"]}}`, `{"tool_name":"Bash","tool_input":"ls"}`} {
			got, _ := hook.Output{Stdout: b.Answer([]byte(input), nil, s.getenv)}.Result(hook.PreToolUse)
			if got.Decision != hook.Ask {
				t.Errorf("%s on %q: got %s", b.Name, input, got.Decision)
			}
		}
	}
}

func TestOtherToolsPass(t *testing.T) {
	s := imaginary(t)
	for _, b := range []hook.Builtin{BashGuard(), SecretGuard(), DeletionGuard()} {
		for _, tool := range []string{"Read", "mcp__db__query"} {
			input := map[string]any{"file_path": ".env", "command": 7}
			if got := s.send(t, b, map[string]any{"tool_name": tool, "tool_input": input}); got.Decision != hook.Pass {
				t.Errorf("%s on %s: %s", b.Name, tool, got.Reason)
			}
		}
	}
}

func TestProjectInTheTemporaryFolderIsStillProtected(t *testing.T) {
	testenv.SetHome(t)
	s := site{project: "/tmp/job/app", home: "/tmp/job/home"}
	s.expect(t, BashGuard(), hook.Deny, "rm -rf /tmp/job", "rm -rf /tmp", "rm -rf /tmp/*", "rm -rf /tmp/j*", "rm -rf ../app", "rm -rf ~")
	s.expect(t, BashGuard(), hook.Ask, "rm -rf src", "rm -rf /tmp/*/app/src", "rm -rf ~/.cache", "rm -rf *")
	s.expect(t, BashGuard(), hook.Pass, "rm -rf tmp", "rm -rf /tmp/other", "rm -rf /tmp/build-*", "rm -rf ../scratch")
}

func TestRemovalThroughALinkIsJudgedWhereItLands(t *testing.T) {
	s := scratch(t, map[string]string{"src/a.go": ""})
	for link, target := range map[string]string{"tmp": s.home, ".cache": "src"} {
		if err := os.Symlink(target, filepath.Join(s.project, link)); err != nil {
			t.Skip(err)
		}
	}
	s.expect(t, BashGuard(), hook.Deny, "rm -rf tmp/", "rm -rf tmp/*")
	s.expect(t, BashGuard(), hook.Ask, "rm -rf .cache/*")
	s.expect(t, BashGuard(), hook.Pass, "rm -rf tmp .cache")
}

func TestSecretFiles(t *testing.T) {
	s := imaginary(t)
	for want, files := range map[hook.Decision]string{
		hook.Ask: ".envrc .env.test .env.development.local prod.env .env.example.bak example.com.key api.example.pem .git-credentials " +
			"config/credentials.yml.enc gcp-credentials.txt client_secret_1.json app.secrets.YAML src/../.env .env.local.php " +
			"/home/dev/.ssh/id_ed25519 /home/dev/.ssh/work deploy/id_rsa /home/dev/.npmrc /home/dev/.kube/config /home/dev/.docker/config.json " +
			"/home/dev/.netrc /home/dev/.composer/auth.json /home/dev/.local/share/tool/auth.json /home/dev/.config/gh/hosts.yml release.keystore infra/terraform.tfstate .github/secrets.json " +
			"/home/dev/.config/sops/age/keys.txt /home/dev/.cache/huggingface/token /home/dev/.azure/accessTokens.json /home/dev/.azure/msal_token_cache.bin " +
			"/home/dev/.terraformrc /home/dev/.aws/sso/cache/a.json clientSecretId.json secretary-secrets.json",
		hook.Pass: ".env.template .env.dist .env.local.example .env-sample example.env secrets.example.yml credentials.json.tmpl env.d.ts " +
			"credentials.go test_credentials.py docs/credentials.rst secret-santa/package.json .env/lib/site.cfg monkey id.key.pub a.keys ceconv.toml " +
			".github/workflows/secret-scan.yml .secretlintrc.json /home/dev/.ssh/id_ed25519.pub /home/dev/.ssh/known_hosts .npmrc src/config /tmp/x/.env " +
			"src/secretary.json docs/credentials.png .github/ISSUE_TEMPLATE/leaked-secret.yml src/tokens.json /home/dev/site/tokens.json /home/dev/.cache/m/tokenizer.json",
	} {
		for file := range strings.FieldsSeq(files) {
			if got := s.edit(t, SecretGuard(), file); got.Decision != want {
				t.Errorf("%s: got %s, want %s", file, got.Decision, want)
			}
		}
	}
}

func TestSecretsAreFoundOnDisk(t *testing.T) {
	s := scratch(t, map[string]string{"config/secrets.yml": "", "config/app.yml": "", "backup/x": "", ".env": "", ".npmrc": "//x/:_authToken=abc", "web/.npmrc": "//x/:_authToken=${TOKEN}",
		"add.patch": "--- /dev/null\n+++ b/.env.local\n@@ -0,0 +1 @@\n+A=1\n"})
	if err := os.Symlink(".env", filepath.Join(s.project, "settings")); err != nil {
		t.Skip(err)
	}
	s.expect(t, SecretGuard(), hook.Ask, "sed -i s/a/b/ config/*.yml", "cp .env backup", "echo A=1 > settings", "echo a > .npmrc", "git apply add.patch", "patch -p1 < add.patch")
	s.expect(t, SecretGuard(), hook.Pass, "sed -i s/a/b/ config/a*.yml", "cp .env copy", "echo a > web/.npmrc", "sed -i s/a/b/ backup/*", "git apply --check add.patch")
}

func TestEditingTheUsersConfigIsAskedAbout(t *testing.T) {
	s := scratch(t, nil)
	userConfig(t, "[secret-guard]\nexempt = ['*']\n")
	mentions(t, s.edit(t, SecretGuard(), config.UserFile()).Reason, "loosened")
	s.expect(t, SecretGuard(), hook.Ask, "echo x >> "+config.UserFile(), "cp ceconv.toml ~/.config/ceconv/", "rm -r ~/.config/ceconv",
		`tee "$XDG_CONFIG_HOME/ceconv/ceconv.toml"`, "mv ~/.config/ceconv/ceconv.toml old")
	s.expect(t, SecretGuard(), hook.Pass, "cat ~/.config/ceconv/ceconv.toml", "echo x >> ceconv.toml")
}

const loosening = "[bash-guard]\ndisposable = ['dist']\n[secret-guard]\nexempt = ['.env.test']\n"

func TestOnlyTheUserLoosens(t *testing.T) {
	s := scratch(t, map[string]string{config.Name: loosening})
	s.expect(t, BashGuard(), hook.Ask, "rm -rf dist")
	mentions(t, s.edit(t, SecretGuard(), ".env.test").Message, "secret-guard.exempt is ignored", "ceconv.toml:4")
	userConfig(t, loosening)
	s.expect(t, BashGuard(), hook.Pass, "rm -rf dist")
	s.expect(t, SecretGuard(), hook.Pass, "touch .env.test")
}

func TestAProjectTightens(t *testing.T) {
	s := scratch(t, map[string]string{config.Name: `
[bash-guard]
ask = ["git clean *"]
deny = ["Bash(terraform destroy:*)"]
protected = ["data", "tmp/uploads"]
[secret-guard]
patterns = ["token", "vault/"]
no-exemptions = true
`})
	s.expect(t, BashGuard(), hook.Ask, "git -C web clean -n", "rm -rf tmp/uploads/a")
	s.expect(t, BashGuard(), hook.Deny, "sudo terraform destroy", "rm -rf data", "rm -rf tmp", "rm -rf data/*", "rm -rf *")
	s.expect(t, BashGuard(), hook.Pass, "echo terraform destroy", "rm -rf tmp/cache")
	s.expect(t, SecretGuard(), hook.Ask, "touch .env.example", "touch keys/token", "touch vault/a/b", "touch credentials.go")
}

func TestABrokenConfigLeavesTheGuardsOn(t *testing.T) {
	for _, text := range []string{"[bash-guard", "version = 99", "[bash-guard]\nenabled = false", "[bash-guard]\ndisposable = 1", "\x00\xff"} {
		s := scratch(t, map[string]string{config.Name: text})
		userConfig(t, text)
		s.expect(t, BashGuard(), hook.Deny, "rm -rf /")
		s.expect(t, SecretGuard(), hook.Ask, "touch .env")
		got := s.bash(t, BashGuard(), "git status")
		if got.Decision != hook.Pass || !strings.Contains(got.Message, "ceconv.toml:") {
			t.Errorf("%q: got %+v, want no decision and a message", text, got)
		}
	}
}
