package ship

import "testing"

func check(t *testing.T, find func(string) string, ships bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := find(text); (got != "") != ships {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestCommands(t *testing.T) {
	check(t, InCommand, true,
		"git push", "git commit -m x && git push -u origin HEAD", "git -C . -c a=b push", "/usr/bin/git push", "A=1 timeout 9 git push",
		`bash -c "git push"`, "echo $(git push)", "git push -o -n", "git merge --no-ff feat", "git subtree push --prefix d o b",
		"gh pr create --fill", "gh -R o/r pr merge 3", "gh pr --repo o/r merge", "gh pr new", "git push; if (",
		"ceconv state gate -- git push",
	)
	check(t, InCommand, false,
		"", `git commit -m "then git push"`, "git stash push", "git merge-base a b", "git merge --abort", "git push --dry-run",
		"git push --help", "echo git push", "git log --grep merge", "gh pr view 3", "gh issue create", "cat <<E\ngit push\nE")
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
