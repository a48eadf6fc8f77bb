package workflow

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/model"
)

const ghTimeout = 10 * time.Second

// An Argument is what a command's argument was found to name.
type Argument struct {
	Kind  string `json:"kind"` // "plan", "pr", "branch", "latest", "current" or "issue"
	Value string `json:"value"`
	URL   string `json:"url,omitempty"`

	// Unverified is set for a well-formed number that gh could not look up.
	Unverified bool `json:"unverified,omitempty"`
}

// CheckReviewTarget reads a pull request's number or URL, a branch or a keyword.
func CheckReviewTarget(p project.Project, arg string) (Argument, error) {
	arg = strings.TrimSpace(arg)
	refuse := func(what string) error {
		return model.Diagnostic{
			Rule: "argument-review", Severity: model.Error, What: fmt.Sprintf("%q %s", arg, what),
			Why: "A review needs a pull request's number or URL, a branch, \"latest\" or \"current\".",
			Fix: "Pass a target such as 42 or feat/dark-mode. `gh pr list` and `git branch --all` show them.",
		}
	}
	if keyword := strings.ToLower(arg); keyword == "latest" || keyword == "current" {
		return Argument{Kind: keyword, Value: keyword}, nil
	}
	if target, ok := numbered("pr", "pull", arg); ok {
		if !lookUp(p, &target) {
			return Argument{}, refuse("names no pull request")
		}
		return target, nil
	}
	if arg != "" && p.HasRevision(arg) {
		return Argument{Kind: "branch", Value: arg}, nil
	}
	return Argument{}, refuse("is neither a pull request nor a branch")
}

// CheckIssue reads an issue's number or URL.
func CheckIssue(p project.Project, arg string) (Argument, error) {
	issue, ok := numbered("issue", "issues", strings.TrimSpace(arg))
	what := "is not an issue number"
	if ok {
		if lookUp(p, &issue) {
			return issue, nil
		}
		what = "names no issue"
	}
	return Argument{}, model.Diagnostic{
		Rule: "argument-issue", Severity: model.Error, What: fmt.Sprintf("%q %s", arg, what),
		Why: "The report is read from a GitHub issue.",
		Fix: "Pass a number such as 42. `gh issue list` shows the open ones.",
	}
}

// numbered reads "42", "#42" or a URL that ends in /OWNER/REPO/section/42.
func numbered(kind, section, arg string) (Argument, bool) {
	result, digits := Argument{Kind: kind}, strings.TrimPrefix(arg, "#")
	if link, err := url.Parse(arg); err == nil && link.Host != "" && slices.Contains([]string{"http", "https"}, link.Scheme) {
		if parts := strings.Split(link.Path, "/"); len(parts) > 4 && parts[3] == section {
			digits, result.URL = parts[4], link.Scheme+"://"+link.Host+strings.Join(parts[:5], "/")
		}
	}
	number, err := strconv.ParseUint(digits, 10, 31)
	result.Value = strconv.FormatUint(number, 10)
	return result, err == nil && number > 0
}

// lookUp asks gh, and reports false only if GitHub says that there is no such
// item. Being offline, signed out or without gh is no fault of the argument.
func lookUp(p project.Project, arg *Argument) bool {
	ctx, cancel := context.WithTimeout(context.Background(), ghTimeout)
	defer cancel()
	name := arg.Value
	if arg.URL != "" {
		name = arg.URL
	}
	// Asked for the number alone, gh answers without a request.
	cmd := safegit.Command(ctx, p.Root, "gh", arg.Kind, "view", name, "--json", "title")
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	arg.Unverified = err != nil
	return err == nil || !strings.Contains(string(out), "Could not resolve to")
}
