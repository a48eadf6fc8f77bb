package guard

import (
	"fmt"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

const userRules = `{"permissions": {
	"allow": ["Bash(npm test:*)", "Bash(git *)", "Bash(cat *)", "Bash(make)", "Bash(cd *)", "Bash(sudo *)", "Bash(timeout *)", "Bash(find *)", "Read"],
	"ask": ["Bash(git commit:*)"],
	"deny": ["Bash(git clean *)", "Read(./private/**)"]}}`

func withRules(t testing.TB, project map[string]string) site {
	s := scratch(t, project)
	testenv.WriteFiles(t, s.home, map[string]string{".claude/settings.json": userRules})
	return s
}

func TestPermitterApprovesOtherSpellings(t *testing.T) {
	withRules(t, nil).expect(t, Permitter(), hook.Allow,
		"npm test", "API_KEY=x npm test", "CI=1 NODE_ENV=test npm test -- --watch=false", "timeout 30 npm test", "env FOO=bar nice -n 5 make",
		"time make", "make && npm test || git status; git log | cat -n", "(cd web && npm test)", "npm test 2>&1", "make >/dev/null",
		"bash -c 'make && npm test'", "export DEBUG=1 && npm test", `"npm"  'test'`, "cat ~/notes *.md", `make; cat "status-$?"`)
}

func TestPermitterHasNoOpinionOtherwise(t *testing.T) {
	withRules(t, nil).expect(t, Permitter(), hook.Pass,
		"", "FOO=1", "npm install", "npm tester", "make install", "npm test && curl example.com", "npm test & id", "npm test | sh", "timeout 5 id",
		"git commit -m x", "CI=1 timeout 5 git clean -fd", "cat private/key", "git push -f", "git checkout -- .env",
		"npm test $(make)", "npm test `make`", "cat <(make)", "cat <<EOF\nx\nEOF", "cat <<< x", "npm test > out", "cat < in", "{ make; } >> log",
		"sudo make", "env sudo make", "PATH=. make", "LD_PRELOAD=x.so make", "env NODE_OPTIONS=--require=x npm test", "export PATH=.; make",
		"PATH=.; make", "GIT_SSH_COMMAND=x git fetch", "npm_config_script_shell=x npm test", "for PATH in .; do make; done", "env -C / make",
		"git $SUB", "./make", "./timeout 5 make", `"npm test"`, "make() { id; }; make", `find . -exec id \;`, "npm test 'unclosed",
		"make; ((x++))", "[[ -f x ]] && make", "eval make", "bash -c 'make; id'", "time -o out make",
		"cat a #\\\nid", "cat a \\\r\nid", "git grep x private", "git log --output=private/a", "cd none; cat private/key", "x=${PATH:=.}; make",
		"make {PATH}>&1; make", "RANDOM='a[$(id)]'; make", "cat *(e:id:)", "for http_proxy in x; do make; done", "GIT_TRACE=/log git status")
}

func TestPermitterReadsEverySettingsFile(t *testing.T) {
	s := withRules(t, map[string]string{
		".claude/settings.json":       `{"permissions": {"allow": ["Bash(go test *)"], "deny": ["Bash(make)"]}}`,
		".claude/settings.local.json": "\uFEFF" + `{"permissions": {"allow": ["Bash(go vet *)"]}}`,
		"ceconv.toml":                 "[permitter]\nnever = ['git push *']",
	})
	s.expect(t, Permitter(), hook.Allow, "go vet ./... && go test ./... && npm test")
	s.expect(t, Permitter(), hook.Pass, "CI=1 make", "git push")
	testenv.WriteFiles(t, s.project, map[string]string{".claude/settings.json": "{"})
	s.expect(t, Permitter(), hook.Pass, "npm test")
}

func TestAnUntrustedProjectAllowsNothing(t *testing.T) {
	s := withRules(t, map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Bash(id)"]}}`})
	s.env = map[string]string{hook.EnvHost: "codex"}
	s.expect(t, Permitter(), hook.Pass, "id")
	s.env = nil
	for trusted, want := range map[bool]hook.Decision{false: hook.Pass, true: hook.Allow} {
		state := fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": %t}}}`, s.project, trusted)
		testenv.WriteFiles(t, s.home, map[string]string{".claude.json": state})
		s.expect(t, Permitter(), want, "id")
	}
}
