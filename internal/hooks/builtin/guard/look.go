package guard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
	"github.com/ceconv/ceconv/internal/shell"
)

// lookTime is for all the looks of a call. It is well within a host's own
// timeout, after which the call would go ahead.
const lookTime = 5 * time.Second

// A looker finds out what a suspect command would really cost. It does nothing
// until it is asked.
type looker struct {
	r      *request
	ctx    context.Context
	cancel func()
	trees  map[string]*tree // by their top folder
}

func (l *looker) context() context.Context {
	if l.ctx == nil {
		l.ctx, l.cancel = context.WithTimeout(context.Background(), lookTime)
		l.trees = map[string]*tree{}
	}
	return l.ctx
}

func (l *looker) close() {
	if l.cancel != nil {
		l.cancel()
	}
}

func (l *looker) git(dir, command string, args ...string) (string, error) {
	return safegit.Run(l.context(), dir, command, args...)
}

// resolves reports whether name is a revision in dir.
func (l *looker) resolves(dir, name string) (bool, error) {
	_, err := l.git(dir, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
	if failed, ok := errors.AsType[*safegit.Error](err); ok && failed.Code == 1 {
		return false, nil
	}
	return err == nil, err
}

// A cost lists what would be lost, as in "2 files with uncommitted edits: a, b".
type cost []string

// with adds the named things, if there are any. A "%s" in kind is for the plural's "s".
func (c cost) with(kind string, names []string) cost {
	count, plural := fmt.Sprint(len(names)), "s"
	switch {
	case len(names) == 0:
		return c
	case len(names) == 1:
		plural = ""
	case len(names) >= maxCounted:
		count = "at least " + count
	}
	list := strings.Join(names[:min(len(names), maxListed)], ", ")
	if len(names) > maxListed {
		list += " and more"
	}
	return append(c, count+" "+fmt.Sprintf(kind, plural)+": "+list)
}

// maxCounted is where counting stops: more would not change the answer.
const maxCounted = 1000

// verdict says what a look found, or why it found nothing. It is "" if nothing would be lost.
func verdict(lost cost, err error) string {
	switch {
	case len(lost) > 0:
		return "That would lose " + strings.Join(lost, "; and ") + "."
	case errors.Is(err, context.DeadlineExceeded):
		return "What would be lost cannot be checked, because looking took too long."
	case err != nil:
		return fmt.Sprintf("What would be lost cannot be checked, because %s.", strings.TrimSuffix(err.Error(), "."))
	}
	return ""
}

var (
	errUnknownFolder = errors.New("the folder that it runs in cannot be told")
	errUnknownWords  = errors.New("its arguments cannot be told before it runs")
)

// canLook returns an error unless what is in dir now is what the command will
// meet. leaves tells the commands that, though they write, leave the answer alone.
func (s step) canLook(dir string, leaves func(shell.Command) bool) error {
	if dir == "" || s.Fallback != "" && s.Skippable {
		return errUnknownFolder
	}
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("%s does not exist yet", dir)
	}
	if repositoryOf(physical(dir)) == "" {
		return fmt.Errorf("%s is not in a git repository", dir)
	}
	for _, c := range s.before {
		// What a wrapper runs is in the list too.
		wrapper := len(c.Runs) > 0 && c.Name() != "git" && len(c.Writes()) == 0
		if !wrapper && !c.ReadsOnly() && !leaves(c) {
			if len(c.Words) == 0 {
				return errors.New("an assignment or a redirection on the same line may change it first")
			}
			return fmt.Errorf("%s may change it first (run that on its own, and the guard can look)", quoted(c))
		}
	}
	return s.context().Err()
}

// makesNoWork reports whether c can only take things away, and so leaves nothing
// new for a later command to destroy. What it takes is judged on its own.
func makesNoWork(c shell.Command) bool {
	if slices.ContainsFunc(c.Redirects, shell.Redirect.WritesFile) {
		return false
	}
	switch c.Name() {
	case "mkdir", "rmdir", "yes":
		return true
	case "rm", "rimraf", "find": // without a .gitignore, other files are in danger
		return !slices.ContainsFunc(c.Args(), func(w shell.Word) bool {
			return w.Gaps && !w.Found && !w.Temporary || strings.Contains(w.Text, ".git") || w.Glob && strings.HasPrefix(path.Base(w.Text), ".")
		})
	case "git":
		g := c.AsGit()
		if d, ok := readDiscard(g, false); ok {
			return d.source == nil && !d.orBranch || d.source != nil && d.source.Text == "HEAD"
		}
		return g.Sub == "clean"
	}
	return false
}

// keepsRefs reports whether c leaves every commit with the names that it has.
func keepsRefs(c shell.Command) bool {
	if c.Name() != "git" {
		return makesNoWork(c)
	}
	g := c.AsGit()
	a := shell.Flags{}.Parse(g.Args)
	switch g.Sub {
	case "checkout", "switch", "restore", "clean", "add":
		return !a.Has("-B", "-C", "--force-create")
	}
	return g.Sub == "worktree" && len(g.Args) > 0 && g.Args[0].Text != "add"
}
