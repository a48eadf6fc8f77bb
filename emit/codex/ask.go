package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/checkup"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/model"
)

// An account is what Codex's app server says of one folder. Its answers have no
// key in common, so each fills in its own part.
type account struct {
	UserAgent string
	Config    struct {
		Servers map[string]json.RawMessage `json:"mcp_servers"`
	}
	Layers []struct {
		Name           struct{ DotCodexFolder string }
		DisabledReason string
	}

	skills, hooks listing
	warnings      []string
}

type listing struct {
	Skills   []struct{ Name, Path string }
	Hooks    []listedHook
	Errors   []struct{ Path, Message string }
	Warnings []string
}

type listedHook struct {
	Command, SourcePath, TrustStatus string
	Enabled                          bool
}

// ask opens no thread, so no hook runs and no server starts.
func ask(ctx context.Context, v emit.Visit) (emit.Loaded, error) {
	a, err := interview(ctx, v)
	if why, ok := err.(checkup.Refusal); ok { //nolint:errorlint // it is never wrapped
		return checkup.Refused(v, "Codex", string(why)), nil
	} else if err != nil {
		return emit.Loaded{}, err
	}
	_, version, _ := strings.Cut(a.UserAgent, "/")
	version, _, _ = strings.Cut(version, " ")
	loaded := emit.Loaded{Version: version, Complaints: a.warnings, Names: map[model.Kind][]string{
		model.KindServer: slices.Collect(maps.Keys(a.Config.Servers)), model.KindSkill: a.skillNames(v),
	}}
	for _, e := range a.skills.Errors {
		loaded.Complaints = append(loaded.Complaints, e.Path+": "+e.Message)
	}
	hasAgents := false
	for _, s := range v.Sites {
		loaded.Problems = append(loaded.Problems, a.problems(v, s)...)
		for _, r := range s.Plugins {
			hasAgents = hasAgents || slices.ContainsFunc(r.Items, func(i emit.Item) bool { return i.Kind == model.KindAgent })
		}
	}
	if hasAgents {
		if names := agents(ctx, v, loaded.Names[model.KindServer]); names != nil {
			loaded.Names[model.KindAgent] = names
		}
	}
	return loaded, nil
}

func interview(ctx context.Context, v emit.Visit) (*account, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := v.Command(ctx, "app-server")
	cmd.Stderr = &stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	a, messages := &account{}, json.NewDecoder(out)
	call := func(method string, params map[string]any, into any) error {
		fmt.Fprintf(in, "%s\n", jsontext.Line(map[string]any{"id": method, "method": method, "params": params}))
		return a.await(messages, method, into)
	}
	var skills, hooks struct{ Data [1]listing }
	err := call("initialize", map[string]any{"clientInfo": map[string]any{"name": "ceconv", "version": "1"}}, a)
	if here := map[string]any{"cwds": []string{v.Dir}}; err == nil {
		fmt.Fprintln(in, `{"method":"initialized"}`)
		err = cmp.Or(call("config/read", map[string]any{"cwd": v.Dir, "includeLayers": true}, a), call("skills/list", here, &skills), call("hooks/list", here, &hooks))
	}
	a.skills, a.hooks = skills.Data[0], hooks.Data[0]
	stop()
	_ = cmd.Wait()                                                   // it was killed
	if _, refused := err.(checkup.Refusal); err != nil && !refused { //nolint:errorlint // it is never wrapped
		err = checkup.Silent(stderr.String(), err)
	}
	return a, err
}

func (a *account) await(messages *json.Decoder, id string, into any) error {
	for {
		var m struct {
			ID, Method any
			Result     json.RawMessage
			Error      *struct{ Message string }
			Params     struct{ Summary, Details any }
		}
		switch err := messages.Decode(&m); {
		case err != nil:
			return err
		case m.Method == "configWarning":
			a.warnings = append(a.warnings, fmt.Sprint(m.Params.Summary, cmp.Or(m.Params.Details, "")))
		case m.ID != id:
		case m.Error == nil:
			return json.Unmarshal(m.Result, into)
		case strings.Contains(m.Error.Message, configFile) || strings.Contains(m.Error.Message, "invalid configuration"):
			return checkup.Refusal(m.Error.Message)
		default:
			return fmt.Errorf("%s failed: %s", id, m.Error.Message)
		}
	}
}

// skillNames knows our skills by their files, since Codex may put a prefix before a name.
func (a *account) skillNames(v emit.Visit) []string {
	files, names := map[string]bool{}, []string{}
	for _, skill := range a.skills.Skills {
		files[skill.Path] = true
	}
	for _, s := range v.Sites {
		for _, r := range s.Plugins {
			for _, item := range r.Items {
				if file := filepath.Join(s.Root, item.Path); item.Kind == model.KindSkill && (files[file] || files[filename.Real(file)]) {
					names = append(names, item.Name)
				}
			}
		}
	}
	return names
}

func (a *account) problems(v emit.Visit, s emit.Site) []emit.Problem {
	if s.Project != "" {
		found, disabled := false, false
		for _, layer := range a.Layers {
			if folder := layer.Name.DotCodexFolder; folder != "" && filename.Same(folder, s.Root) {
				found, disabled = true, layer.DisabledReason != ""
			}
		}
		if !found {
			return outOfReach(s, v.Dir)
		} else if disabled { // Codex then lists no hooks, but the user will have to review them next
			_, seen := look(emit.Visit{Dir: s.Project, UserRoot: v.UserRoot, Sites: []emit.Site{s}})
			return append(untrusted(s), slices.DeleteFunc(seen, func(p emit.Problem) bool { return p.Parts })...)
		}
	}
	file := hooksPath(s)
	listed := slices.DeleteFunc(slices.Clone(a.hooks.Hooks), func(h listedHook) bool { return filename.Real(h.SourcePath) != file })
	having := func(fault func(listedHook) bool) func(emit.Resident) bool {
		return func(r emit.Resident) bool {
			return slices.ContainsFunc(listed, func(h listedHook) bool { return isHookOf(r, h.Command) && fault(h) })
		}
	}
	written := slices.Collect(maps.Values(hookLines(file)))
	dropped := func(r emit.Resident) bool {
		return slices.ContainsFunc(written, func(command string) bool {
			return isHookOf(r, command) && !slices.ContainsFunc(listed, func(h listedHook) bool { return h.Command == command })
		})
	}
	said := slices.Clone(a.hooks.Warnings)
	for _, e := range a.hooks.Errors {
		said = append(said, e.Message)
	}
	return slices.Concat(
		s.Problem(neverReviewed(s), having(func(h listedHook) bool { return h.TrustStatus == "untrusted" })),
		s.Problem(hookProblem(s, "hooks-changed", "some hooks have changed since you reviewed them in Codex", skipsHooks,
			openHooks(s)+", and trust each hook again."), having(func(h listedHook) bool { return h.TrustStatus == "modified" })),
		s.Problem(hookProblem(s, "hooks-off", "some hooks are switched off in Codex", skipsHooks,
			openHooks(s)+", and switch them on."), having(func(h listedHook) bool { return !h.Enabled })),
		s.Problem(hookProblem(s, "not-loaded", "Codex did not load some of the hooks in this file", checkup.Because("Codex", strings.Join(said, " ")),
			"Check that no config.toml sets hooks = false under [features]. "+checkup.Renew), dropped),
	)
}

// agents reads the agents from the prompt that Codex would send, which is the only
// place where it lists them. It returns nil if they are not there, as with some models.
func agents(ctx context.Context, v emit.Visit, servers []string) (names []string) {
	off := make([]string, len(servers))
	for i, name := range servers {
		off[i] = fmt.Sprintf("%s={enabled=false}", jsontext.Line(name))
	}
	prompt, _ := v.Command(ctx, "debug", "prompt-input", "-c", "features.hooks=false", "-c", "mcp_servers={"+strings.Join(off, ",")+"}").Output()
	_, roles, _ := strings.Cut(string(prompt), "Available roles:")
	for _, m := range regexp.MustCompile(`\\n([\w:-]+): \{\\n`).FindAllStringSubmatch(roles, -1) {
		names = append(names, m[1])
	}
	return names
}
