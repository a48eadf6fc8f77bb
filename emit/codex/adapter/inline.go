package adapter

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/internal/shell"
)

// InlineTimeout is how long a prompt may wait for its inline commands.
const InlineTimeout = 30 * time.Second

// inline supplies the output of the inline commands of the skills that a prompt
// starts. Hooks run outside the sandbox, so it runs only what the model could run
// there with nobody asked. On any doubt it leaves a command to the model.
func (r session) inline(ctx context.Context, p *bridge.Plugin, in *hook.Input) hook.Result {
	invoked := r.Invoked(p, in.Prompt)
	if len(invoked) == 0 || in.AgentID != "" || !readsFreely(in.TranscriptPath) {
		return hook.Result{}
	}
	ctx, cancel := context.WithTimeout(ctx, InlineTimeout-2*time.Second)
	defer cancel()
	roots := r.roots()
	rules := readRules(append(roots, systemRoot), false)
	allows := func(c shell.Command) bool { return rules.allows(c) && !r.leavesByLink(c) }
	return hook.Result{Context: r.Supply(ctx, p, invoked, roots, allows)}
}

// leavesByLink reports whether a word of a command may lead out of the session's
// folder through a link, perhaps to a place that the sandbox hides, such as /proc.
func (r session) leavesByLink(c shell.Command) bool {
	words := slices.Clone(c.Args())
	for _, redirect := range c.Redirects {
		words = append(words, redirect.Target)
	}
	return c.Dir == "" || slices.ContainsFunc(words, func(w shell.Word) bool {
		name := strings.ReplaceAll(w.Text[strings.IndexByte(w.Text, '=')+1:], "${"+hook.EnvProjectDir+"}", ".")
		matches, _ := fs.Glob(os.DirFS(c.Dir), path.Clean(name)) // a word that is no pattern has none
		return slices.ContainsFunc(append(matches, name), func(name string) bool {
			target, err := filepath.EvalSymlinks(filepath.Join(c.Dir, name))
			return err == nil && !ondisk.Within(r.Started, target)
		})
	})
}

// A turnContext holds the permissions of one turn, as its rollout has them.
type turnContext struct {
	Approval any `json:"approval_policy"`
	Profile  struct {
		Type  string
		Files struct {
			Type    string
			Entries []struct {
				Path   struct{ Value struct{ Kind string } } // only a special place has a value
				Access string
			}
		} `json:"file_system"`
	} `json:"permission_profile"`
}

// readsFreely reports whether, in this turn, the model may read every file unasked.
func readsFreely(rollout string) bool {
	f, err := os.Open(rollout)
	if err != nil {
		return false
	}
	defer f.Close()
	var last []byte
	for lines := bufio.NewReader(f); err == nil; {
		var line []byte
		if line, err = lines.ReadBytes('\n'); bytes.Contains(line[:min(len(line), 200)], []byte(`"type":"turn_context"`)) {
			last = line
		}
	}
	var record struct{ Payload turnContext }
	if json.Unmarshal(last, &record) != nil || record.Payload.Approval == "untrusted" {
		return false
	}
	profile := record.Payload.Profile
	all := profile.Type == "disabled" || profile.Files.Type == "unrestricted"
	for _, e := range profile.Files.Entries {
		if e.Access != "read" && e.Access != "write" {
			return false
		}
		all = all || e.Path.Value.Kind == "root"
	}
	return all
}
