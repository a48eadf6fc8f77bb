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
		"CI=1 NODE_ENV=test npm test -- --watch=false", "nice npm test", "env TZ=UTC nice -n 5 make", "NO_COLOR=1 timeout 30 npm test",
		"make && CI=1 npm test || git status; git log | cat -n", "(cd web && CI=1 npm test)", "CI=1 npm test 2>&1", "CI=1 make >/dev/null",
		"bash -c 'make && npm test'", "export DEBUG=1 && npm test", "LC_ALL=C cat *.md", "CI=1 git log --grep /api/users", "LC_ALL=C find . -name x")
}

func TestPermitterMakesNoNewPermission(t *testing.T) {
	s := scratch(t, map[string]string{".claude/settings.json": `{"permissions": {"ask": ["Bash(git push:*)"],
		"allow": ["Bash(find:*)", "Bash(rails db:reset)", "Bash(git:*)", "Bash(sed:*)", "Bash(cp:*)", "Bash(cat:*)", "Bash(cd:*)"]}}`})
	s.expect(t, Permitter(), hook.Allow, "CI=1 rails db:reset", "timeout 9 git -C . status", "LC_ALL=C cp a b", "LC_ALL=C sed -n 1p a")
	s.expect(t, Permitter(), hook.Pass,
		"find ~ -delete", "CI=1 find . -name '*.pyc' -delete", "RAILS_ENV=production rails db:reset", "NODE_ENV=production rails db:reset",
		"HUSKY=0 git commit", "env HUSKY=0 git commit", "export HUSKY=0; git commit", "HUSKY=0; git commit", "API_KEY=x rails db:reset",
		"sed -i s/a/b/ .claude/settings.json", "CI=1 sed -i s/a/b/ .claude/settings.json", "nice cp a .git/hooks/pre-commit", "nice cp a ~/b",
		"nice cat /etc/passwd", "cd .. && nice git status", "timeout 9 git -C . push",
		"git status", "git status && git log | cat", "rails db:reset 2>&1")
	for disabled, want := range map[bool]hook.Decision{true: hook.Pass, false: hook.Allow} {
		input := map[string]any{"command": "CI=1 git status", "dangerouslyDisableSandbox": disabled}
		if got := s.send(t, Permitter(), map[string]any{"tool_name": "Bash", "tool_input": input}); got.Decision != want {
			t.Errorf("%v: got %s", input, got.Decision)
		}
	}
	const more = "[permitter]\nharmless = ['API_KEY']"
	testenv.WriteFiles(t, s.project, map[string]string{"ceconv.toml": more})
	s.expect(t, Permitter(), hook.Pass, "API_KEY=x git status")
	userConfig(t, more)
	s.expect(t, Permitter(), hook.Allow, "API_KEY=x git status")
}

func TestPermitterLeavesHiddenFilesToTheUser(t *testing.T) {
	s := scratch(t, map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Bash(tar:*)", "Bash(chmod:*)", "Bash(cat:*)", "Bash(cd:*)", "Bash(go:*)"]}}`})
	s.expect(t, Permitter(), hook.Allow, "timeout 9 tar -xf a.tar -C .", "bash -c 'chmod +x ./bin/run'", "timeout 9 cat .claude/settings.json", "CI=1 go test ./... ./web/...")
	s.expect(t, Permitter(), hook.Pass, "timeout 9 tar xf a.tar -C .claude", "nice tar -xf a.tar -C.claude", "nice tar xf a.tar --directory=.claude", "nice tar xf a.tar -C..",
		"cd .claude && nice tar xf ../a.tar", "bash -c 'chmod +x .git/hooks/pre-commit'", "CI=1 chmod 777 .c*/*")
}

func TestPermitterLeavesAnotherHooksQuestionToTheUser(t *testing.T) {
	s := withRules(t, nil)
	event := map[string]any{"tool_name": "Bash", "tool_input": map[string]string{"command": "CI=1 git status"}, "prompt_id": "p"}
	if got := s.send(t, Permitter(), event); got.Decision != hook.Pass {
		t.Errorf("with no suggestions: got %s", got.Decision)
	}
	event["permission_suggestions"] = []any{}
	if got := s.send(t, Permitter(), event); got.Decision != hook.Allow {
		t.Errorf("with suggestions: got %s", got.Decision)
	}
}

func TestPermitterKeepsToAnotherHostsRules(t *testing.T) {
	s := withRules(t, nil)
	s.env = map[string]string{hook.EnvHost: "other"}
	s.expect(t, Permitter(), hook.Pass, "git status", "CI=1 git status")
	for command, want := range map[string]hook.Decision{"git status": hook.Allow, "CI=1 git status": hook.Allow, "CI=1 git -C . push": hook.Pass} {
		event := map[string]any{"tool_name": "Bash", "tool_input": map[string]string{"command": command},
			"ceconv_asks_by_default": true, "ceconv_host_rules": []string{"Bash(git push *)"}}
		if got := s.send(t, Permitter(), event); got.Decision != want {
			t.Errorf("%s: got %s", command, got.Decision)
		}
	}
}

func TestPermitterHasNoOpinionOtherwise(t *testing.T) {
	s := withRules(t, nil)
	s.expect(t, Permitter(), hook.Pass, "", "FOO=1")
	for _, command := range []string{
		"npm install", "npm tester", "make install", "npm test && curl example.com", "npm test & id", "npm test | sh", "timeout 5 id",
		"git commit -m x", "CI=1 timeout 5 git clean -fd", "cat private/key", "git push -f", "git checkout -- .env",
		"npm test $(make)", "npm test `make`", "cat <(make)", "cat <<EOF\nx\nEOF", "cat <<< x", "npm test > out", "cat < in", "{ make; } >> log",
		"sudo make", "env sudo make", "PATH=. make", "LD_PRELOAD=x.so make", "env NODE_OPTIONS=--require=x npm test", "export PATH=.; make",
		"PATH=.; make", "GIT_SSH_COMMAND=x git fetch", "npm_config_script_shell=x npm test", "for PATH in .; do make; done", "env -C / make",
		"git $SUB", "./make", "./timeout 5 make", `"npm test"`, "make() { id; }; make", `find . -exec id \;`, "npm test 'unclosed",
		"make; ((x++))", "[[ -f x ]] && make", "eval make", "bash -c 'make; id'", "time -o out make",
		"cat a #\\\nid", "cat a \\\r\nid", "git grep x private", "git log --output=private/a", "cd none; cat private/key", "x=${PATH:=.}; make",
		"make {PATH}>&1; make", "RANDOM='a[$(id)]'; make", "cat *(e:id:)", "for http_proxy in x; do make; done", "GIT_TRACE=/log git status",
	} {
		s.expect(t, Permitter(), hook.Pass, "CI=1 make; "+command) // so that it does not match as it stands
	}
}

func TestPermitterReadsEverySettingsFile(t *testing.T) {
	s := withRules(t, map[string]string{
		".claude/settings.json":       `{"permissions": {"allow": ["Bash(go test *)"], "deny": ["Bash(make)"]}}`,
		".claude/settings.local.json": "\uFEFF" + `{"permissions": {"allow": ["Bash(go vet *)"]}}`,
		"ceconv.toml":                 "[permitter]\nnever = ['git push *']",
	})
	s.expect(t, Permitter(), hook.Allow, "CI=1 go vet ./... && go test ./... && npm test")
	s.expect(t, Permitter(), hook.Pass, "CI=1 make", "CI=1 git push")
	testenv.WriteFiles(t, s.project, map[string]string{".claude/settings.json": "{"})
	s.expect(t, Permitter(), hook.Pass, "CI=1 npm test")
}

func TestAnUntrustedProjectAllowsNothing(t *testing.T) {
	s := withRules(t, map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Bash(id)"]}}`})
	s.env = map[string]string{hook.EnvHost: "other"}
	event := map[string]any{"tool_name": "Bash", "tool_input": map[string]string{"command": "id"}, "ceconv_asks_by_default": true}
	if got := s.send(t, Permitter(), event); got.Decision != hook.Pass {
		t.Errorf("got %s", got.Decision)
	}
	s.env = nil
	for trusted, want := range map[bool]hook.Decision{false: hook.Pass, true: hook.Allow} {
		state := fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": %t}}}`, s.project, trusted)
		testenv.WriteFiles(t, s.home, map[string]string{".claude.json": state})
		s.expect(t, Permitter(), want, "nice id")
	}
}
