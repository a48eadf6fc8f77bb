package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ceconv/ceconv/internal/base/usergit"
	"github.com/ceconv/ceconv/model"
)

// A checkout is one commit of a repository, in a temporary folder.
type checkout struct {
	dir, commit string
	address     string // with its credentials
	submodule   bool   // its address is a stranger's word, and not the user's

	gaps  map[string]*gap
	links []string
}

// fetch checks out a branch, tag or commit; an empty ref is the default branch.
func (o *Opener) fetch(ctx context.Context, address, ref string) (*checkout, error) {
	return o.checkOut(ctx, Origin{URL: address, Ref: ref}, address, ref)
}

// checkOut gets an origin's commit from address: its own, or that of a clone.
// Each is fetched once, however many plugins come from it.
func (o *Opener) checkOut(ctx context.Context, from Origin, address, ref string) (*checkout, error) {
	key := Origin{URL: Redact(from.URL), Ref: from.Ref}
	if c, ok := o.checkouts[key]; ok {
		return c, nil
	}
	if err := checkFetchable(from.URL, from.Ref); err != nil {
		return nil, err
	}
	if address == from.URL {
		o.announce(key.String())
	} else {
		o.announce(key.String() + " (from Claude Code's copy)")
	}
	dir, err := o.temporaryFolder()
	if err != nil {
		return nil, err
	}
	c := &checkout{dir: dir, address: from.URL}
	if err := o.clone(ctx, c, address, ref); err != nil {
		return nil, fetchFailed(address, ref, err)
	}
	if o.checkouts == nil {
		o.checkouts = map[Origin]*checkout{}
	}
	o.checkouts[key] = c
	return c, nil
}

func (o *Opener) announce(repository string) {
	if o.Fetching != nil {
		o.Fetching(repository)
	}
}

// checkFetchable refuses what git would take for more than an address and a name.
func checkFetchable(address, ref string) error {
	d := model.Diagnostic{Rule: "source-address", Severity: model.Error}
	transport, _, _ := strings.Cut(address, "/")
	switch {
	case strings.HasPrefix(address, "-") || strings.Contains(address, "://-") ||
		strings.Contains(transport, "::") && !strings.Contains(transport, "["):
		d.What = fmt.Sprintf("%q is not the address of a repository", Redact(address))
		d.Why = "Git would take it for an option or for a program to run."
		d.Fix = "Use an https://, ssh:// or file:// URL, or owner/repo."
	case strings.HasPrefix(ref, "-") || strings.HasPrefix(ref, "+") || strings.ContainsAny(ref, " \t\n:*?[\\^~"):
		d.What = fmt.Sprintf("%q is not a branch, a tag or a commit", ref)
		d.Why = "Git would take it for an option or a pattern."
		d.Fix = "Give the plain name, or the commit's hash."
	default:
		return nil
	}
	return d
}

func (o *Opener) clone(ctx context.Context, c *checkout, address, ref string) error {
	if _, err := o.git(ctx, c.dir, "init", "--quiet", "--template="); err != nil {
		return err
	}
	fetch := func(args ...string) error {
		e := o.Env
		if c.submodule { // git then refuses the transports that it refuses for submodules, such as a folder
			e.Vars = append(slices.Clip(e.Vars), "GIT_PROTOCOL_FROM_USER=0")
		}
		// The address is not kept as a remote or in FETCH_HEAD, so no token reaches the disk.
		_, err := (&Opener{Env: e, Interactive: o.Interactive, Progress: o.Progress}).git(ctx, c.dir,
			append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"}, args...)...)
		return err
	}
	want := "refs/ceconv/wanted"
	refspec := cmp.Or(ref, "HEAD") + ":" + want
	err := fetch("--depth=1", "--", address, refspec)
	if err != nil && strings.Contains(err.Error(), "shallow") { // a plain web server cannot cut history
		err = fetch("--", address, refspec)
	}
	if err != nil && isHash(ref) {
		// A short hash cannot be asked for, and some servers refuse a full one.
		want = ref
		err = fetch("--", address, "refs/heads/*:refs/ceconv/heads/*", "refs/tags/*:refs/ceconv/tags/*")
	}
	if err != nil {
		return err
	}
	if c.commit, err = o.git(ctx, c.dir, "rev-parse", "--verify", "--quiet", want+"^{commit}"); err != nil {
		return errors.New("it has no such commit")
	}
	// Large files come later, and only those that a plugin needs.
	_, err = o.git(ctx, c.dir, "-c", "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.required=false",
		"checkout", "--quiet", "--detach", c.commit, "--")
	if err != nil {
		return err
	}
	return o.survey(ctx, c)
}

// gitConfig returns the settings of one file whose keys match a pattern.
func (o *Opener) gitConfig(ctx context.Context, dir, file, pattern string) map[string]string {
	out, _ := o.git(ctx, dir, "config", "-z", file, "--get-regexp", pattern) // it fails if there are none
	settings := map[string]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, value, ok := strings.Cut(entry, "\n"); ok {
			settings[key] = value
		}
	}
	return settings
}

func isHash(ref string) bool {
	return len(ref) >= 7 && strings.Trim(strings.ToLower(ref), "0123456789abcdef") == ""
}

// git runs the user's git in dir. Its error is what git said.
func (o *Opener) git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := usergit.Command(ctx, o.Env, dir, args...)
	if !o.Interactive {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	}
	// Asked to end, git ends its helpers, which would otherwise write on in a deleted folder.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Second // ssh can outlive git and hold its pipes
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if args[0] == "fetch" && o.Interactive && o.Progress != nil {
		cmd.Args, cmd.Stderr = slices.Insert(cmd.Args, len(cmd.Args)-len(args)+1, "--progress"), &progress{tell: o.Progress, rest: &stderr}
	}
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		first, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n\n")
		err = errors.New(strings.Join(strings.Fields(strings.ReplaceAll(first, "fatal: ", "")), " "))
	}
	return strings.TrimSpace(string(out)), err
}

func fetchFailed(address, ref string, err error) error {
	d := model.Diagnostic{
		Rule: "source-fetch", Severity: model.Error,
		What: fmt.Sprintf("cannot fetch %s: %s", Origin{URL: Redact(address), Ref: ref}, scrub(err.Error(), address)),
		Why:  "The plugin's files come from that repository.",
		Fix:  "Check the address, the branch or commit, and that git can reach the repository with your credentials.",
	}
	if errors.Is(err, exec.ErrNotFound) {
		d.Fix = "Install git, or download the plugin and give its folder."
	}
	return d
}
