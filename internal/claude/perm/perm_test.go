package perm

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Rule{
		"Read":                 {Tool: "Read"},
		" Bash(git add:*) ":    {Tool: "Bash", Pattern: "git add:*"},
		"Bash(*)":              {Tool: "Bash"},
		"Bash(echo $(date) *)": {Tool: "Bash", Pattern: "echo $(date) *"},
	} {
		if got, err := Parse(text); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "(x)", "Bash(x", "Bash(x) y", "git status", "Bash()"} {
		if rule, err := Parse(text); err == nil {
			t.Errorf("%q: got %+v", text, rule)
		}
	}
}

func TestCommands(t *testing.T) {
	for _, c := range []struct {
		rule, command    string
		matches, granted bool
	}{
		{"Bash", "anything > x", true, true},
		{"Read", "ls", false, false},
		{"Bash(git add:*)", "git add", true, true},
		{"Bash(git add *)", `git  "add" -A`, true, true},
		{"Bash(git add:*)", "git address", false, false},
		{"Bash(git add:*)", "echo git add", false, false},
		{"Bash(git add:*)", "'git add' x", true, false},
		{"Bash(ls*)", "lsof", true, true},
		{"Bash(git * main)", "git push origin main", true, true},
		{"Bash(make)", "make all", false, false},
		{"Bash(a:*, b:*)", "b", false, false},
		{"Bash(touch *)", "cd . && A=1 touch x", true, false},
		{"Bash(touch *)", "CI=1 timeout 5 touch x 2>/dev/null", true, true},
		{"Bash(rails db:reset)", "RAILS_ENV=production rails db:reset", true, false},
		{"Bash(git clean *)", "git -C web clean -fd", false, false},
		{"Bash(touch *)", "sudo /bin/touch x", true, false},
		{"Bash(touch *)", "touch $(id)", true, false},
		{"Bash(touch *)", "touch x > y", true, false},
		{"Bash(touch *)", "PATH=. touch x", true, false},
		{"Bash(touch *)", "touch 'x", true, false},
		{"Bash(timeout *)", "timeout 5 id", true, false},
		{"Bash(find *)", "find . -exec id {} +", true, false},
		{"Bash(npx *)", "npx jest", true, true},
		{"Bash(PYTHONPATH=src pytest *)", "PYTHONPATH=src pytest -q", true, true},
		{"Bash(PYTHONPATH=* pytest)", "PYTHONPATH=a PATH=. pytest", true, false},
		{"Bash(make && make test)", "make && make test", true, true},
		{"Bash(curl * | sh)", "curl x | sh", true, false},
		{"Bash(${CLAUDE_PLUGIN_ROOT}/x.sh:*)", `"${CLAUDE_PLUGIN_ROOT}/x.sh" $ARGUMENTS`, true, true},
		{`Bash("${CLAUDE_PLUGIN_ROOT}"/x.sh *)`, "$CLAUDE_PLUGIN_ROOT/x.sh", true, true},
		{"Bash(${CLAUDE_PLUGIN_ROOT}/x.sh:*)", "${OTHER}/x.sh", false, false},
		{"Bash(bash ${CLAUDE_PLUGIN_ROOT}/bin/*)", `bash "${CLAUDE_PLUGIN_ROOT}/bin/y.sh" a`, true, true},
	} {
		rules := ParseAll([]string{c.rule})
		if matches, granted := rules[0].Matches(Bash(c.command)), Granted(rules, Bash(c.command)); matches != c.matches || granted != c.granted {
			t.Errorf("%s on %q: matches %t, granted %t", c.rule, c.command, matches, granted)
		}
	}
}

func TestForbidsSeesPastOptions(t *testing.T) {
	for _, c := range []struct {
		pattern, command string
		want             bool
	}{
		{"git clean *", "git -C web clean -fd", true},
		{"git push:*", "timeout 9 git --no-pager -c a=b push", true},
		{"git push:*", "git -C push status", false},
		{"kubectl delete *", "kubectl -n prod --context=x delete pod a", true},
		{"kubectl delete *", "kubectl -n prod get delete", false},
		{"terraform destroy *", "terraform -chdir=infra destroy", true},
	} {
		if got := (Rule{Tool: "Bash", Pattern: c.pattern}).Forbids(Bash(c.command)); got != c.want {
			t.Errorf("%s on %q: got %t", c.pattern, c.command, got)
		}
	}
}

func TestEveryPartNeedsARule(t *testing.T) {
	rules := ParseAll([]string{"Bash(git log:*)", "Bash(head *)"})
	if !Granted(rules, Bash("git log | head -1")) || Granted(rules, Bash("git log | tail -1")) {
		t.Error("a pipe was judged by one side")
	}
}

func TestOtherTools(t *testing.T) {
	for _, c := range []struct {
		rule, tool, key, value string
		want                   bool
	}{
		{"Edit(*.ts)", "Edit", "file_path", "/p/src/a.ts", true},
		{"Edit(*.ts)", "Write", "file_path", "src/a.ts", true},
		{"Edit(*.ts)", "Read", "file_path", "/p/a.ts", false},
		{"Edit(*.ts)", "Edit", "file_path", "/other/a.ts", false},
		{"Write(src/**)", "Write", "file_path", "/p/src/a/b", true},
		{"Write(src/**)", "Write", "file_path", "/p/src/../b", false},
		{"Read(./.env)", "Read", "file_path", "/p/.env", true},
		{"Read(./.env)", "Read", "file_path", "/p/a/.env", false},
		{"Read(/docs/)", "Grep", "path", "/p/docs/a", true},
		{"Read(~/.ssh/*)", "Read", "file_path", "/h/.ssh/id", true},
		{"Read(//etc/**)", "Read", "file_path", "/etc/hosts", true},
		{"Task(p:reviewer)", "Agent", "subagent_type", "p:reviewer", true},
		{"Agent(Explore)", "Agent", "subagent_type", "Plan", false},
		{"Skill(review *)", "Skill", "skill", "review", true},
		{"WebFetch(domain:*.example.com)", "WebFetch", "url", "https://a.example.com/x", true},
		{"WebFetch(domain:example.com)", "WebFetch", "url", "https://example.com.test/", false},
		{"mcp__db", "mcp__db__query", "", "", true},
		{"mcp__db__*", "mcp__db__query", "", "", true},
		{"mcp__db", "mcp__dbx__query", "", "", false},
		{"mcp__db__read", "mcp__db__read_all", "", "", false},
	} {
		call := Call{Tool: c.tool, Input: map[string]any{c.key: c.value}, Dir: "/p", Project: "/p", Home: "/h"}
		if got := Granted(ParseAll([]string{c.rule}), call); got != c.want {
			t.Errorf("%s on %s %s: got %t", c.rule, c.tool, c.value, got)
		}
	}
}
