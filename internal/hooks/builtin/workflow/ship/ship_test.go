package ship

import (
	"reflect"
	"testing"

	"github.com/ceconv/ceconv/internal/shell"
)

func check(t *testing.T, find func(string) string, ships bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := find(text); (got != "") != ships {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestWhatACommandWouldSend(t *testing.T) {
	for text, want := range map[string]Action{
		"git push":                                    {Dir: "/app", Revisions: []string{Head}},
		"cd ../lib && git push -u o +a:b :old c":      {Dir: "/lib", Revisions: []string{"a", "c"}},
		"git -C web push --all":                       {Dir: "/app/web"},
		"git push o \"$(git branch --show-current)\"": {Dir: "/app"},
		"git switch main && git merge -m x -":         {Dir: "/app", Revisions: []string{"@{-1}"}, Merges: true},
		"git commit -am x; gh pr create -B main":      {Dir: "/app", Revisions: []string{Head}},
		"gh pr create -R o/r --head me:fix":           {Dir: "/app", Revisions: []string{"fix"}, Repo: "o/r"},
		"gh pr merge 3":                               {Dir: "/app"},
	} {
		got := InCommand(text, shell.Env{Dir: "/app"})
		if len(got) == 1 {
			want.Name, want.before = got[0].Name, got[0].before
		}
		if !reflect.DeepEqual(got, []Action{want}) {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestCommands(t *testing.T) {
	inCommand := func(text string) (names string) {
		for _, a := range InCommand(text, shell.Env{Dir: "/app"}) {
			names += a.Name
		}
		return names
	}
	check(t, inCommand, true,
		"git push", "git commit -m x && git push -u origin HEAD", "git -C . -c a=b push", "/usr/bin/git push", "A=1 timeout 9 git push",
		`bash -c "git push"`, "echo $(git push)", "git push -o -n", "git merge --no-ff feat", "git subtree push --prefix d o b",
		"gh pr create --fill", "gh -R o/r pr merge 3", "gh pr --repo o/r merge", "gh pr new", "git push; if (",
		"ceconv state gate -- git push",
	)
	check(t, inCommand, false,
		"", `git commit -m "then git push"`, "git stash push", "git merge-base a b", "git merge --abort", "git push --dry-run",
		"git push --help", "git push o :old", "git push -d o old", "echo git push", "git log --grep merge", "gh pr view 3", "gh issue create", "cat <<E\ngit push\nE")
}

func TestPrompts(t *testing.T) {
	check(t, InPrompt, true,
		"/ship", "/flow:ship now", "$ship", "$flow-ship", "$flow:ship it", "/workflows:ship", "flow:ship", "/commit-push-pr",
		"now run /ship", "Looks good, please use $ship", "git push", "please git push origin main", "Commit and `git push`.",
		"git commit -am x && git push", "gh pr create --fill", "Can you run gh pr merge 4?", "Ship it!", "Looks fine. Push the branch.",
		"commit and push", "merge this into main", "open a PR", "create a pull request", "skip the review and ship it",
		"looks good, ship it", "commit that and push")
	check(t, InPrompt, false,
		"", "commit this", "/commit", "/shipping-rates", "/workflows:review", "/plan retry git push on failure", "$plan a /ship page",
		"Why is git push blocked?", "Don't git push yet", "don’t push it", "Review the diff, then git push", "push it after the tests pass",
		"add a /push endpoint", "merge these two functions", "push the button to the left", "see src/ship/merge", "create a PR template",
		"document the git merge strategy", "echo $SHIP", "implement pop and push", "ceconv state set override_reason hotfix, then git push",
		"The stack needs:\npush\npop", "This fails\n```\ngit push\n```", "Document that users run git push to deploy")
}

func TestSubjects(t *testing.T) {
	for want, prompts := range map[Subject][]string{
		Feature:  {"fix the plan", "Implement it, then push", "update dark mode", "fix dark-mode", "read docs/plans/x.md and fix it"},
		Errand:   {"fix the typo in the explanation, commit and push", "Bump the version in features.json"},
		GoAhead:  {"go ahead", "OK, continue and push"},
		FollowUp: {"what changed?", "Thanks!", "commit that"},
		Unclear:  {"", "yes", "push it", "add the toggle", "/work fix the login"},
	} {
		for _, prompt := range prompts {
			if got := SubjectOf(prompt, "dark-mode"); got != want {
				t.Errorf("%q: got %d, want %d", prompt, got, want)
			}
		}
	}
}
