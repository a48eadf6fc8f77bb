package adapter

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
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
	return hook.Result{Context: r.Supply(ctx, p, invoked, roots, readRules(append(roots, systemRoot), false).allows)}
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
