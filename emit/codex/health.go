package codex

import (
	"cmp"
	_ "embed" // for the pin
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/checkup"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/model"
)

//go:embed driver/npm-package
var tested string

func health() emit.Health { return emit.Health{Program: "codex", Tested: tested, Look: look, Ask: ask} }

// consents is what the user's own config.toml says that they have agreed to.
type consents struct {
	Projects map[string]struct {
		Level string `toml:"trust_level"`
	}
	Markers []string `toml:"project_root_markers"`
	Hooks   struct {
		State map[string]struct {
			Hash string `toml:"trusted_hash"`
		}
	}
}

// look cannot tell whether a review is of a hook as it now is: only Codex knows its hash.
func look(v emit.Visit) (trusted bool, problems []emit.Problem) {
	var user consents
	text, _ := os.ReadFile(filepath.Join(v.UserRoot, configFile))
	_ = toml.Unmarshal(bom.Trim(text), &user) // Codex does not start on a damaged file, and says why when asked
	trusted = true
	for _, s := range v.Sites {
		if s.Project != "" && !user.trusts(s.Project) {
			trusted, problems = false, append(problems, untrusted(s)...)
		}
		if s.Project != "" && worktree.Top(v.Dir) == "" && user.Markers == nil && !filename.Same(v.Dir, s.Project) {
			problems = append(problems, outOfReach(s, v.Dir)...)
		}
		problems = append(problems, user.unreviewed(s)...)
	}
	return trusted, problems
}

// trusts goes by the folder's own entry, or else by that of its repository.
func (c consents) trusts(project string) bool {
	top := worktree.Top(project)
	for _, dir := range []string{project, top, worktree.Main(top)} {
		if level := cmp.Or(c.Projects[dir].Level, c.Projects[filename.Real(dir)].Level); dir != "" && level != "" {
			return level == "trusted"
		}
	}
	return false
}

func (c consents) unreviewed(s emit.Site) []emit.Problem {
	file, reviewed := hooksPath(s), map[string]bool{}
	for key, state := range c.Hooks.State { // FILE:EVENT:GROUP:HANDLER
		if parts := strings.Split(key, ":"); len(parts) > 3 && state.Hash != "" {
			n := len(parts) - 3
			if filename.Real(strings.Join(parts[:n], ":")) == file {
				reviewed[strings.ReplaceAll(strings.Join(parts[n:], ":"), "_", "")] = true
			}
		}
	}
	lines := hookLines(file)
	return s.Problem(neverReviewed(s), func(r emit.Resident) bool {
		for position, command := range lines {
			if isHookOf(r, command) && !reviewed[position] {
				return true
			}
		}
		return false
	})
}

// hooksPath returns the real path of the file from which Codex takes a site's hooks.
func hooksPath(s emit.Site) string {
	root := s.Root
	if main := worktree.InMain(filename.Real(s.Project)); s.Project != "" && main != "" {
		root = filepath.Join(main, codex.Dir)
	}
	return filename.Real(filepath.Join(root, hooksFile))
}

// hookLines returns the commands in a file of hooks, by "event:group:handler".
func hookLines(file string) map[string]string {
	var content struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	text, _ := os.ReadFile(file)
	_ = json.Unmarshal(bom.Trim(text), &content) // the record's own check reports a damaged file
	lines := map[string]string{}
	for event, groups := range content.Hooks {
		for i, group := range groups {
			for k, handler := range group.Hooks {
				lines[fmt.Sprintf("%s:%d:%d", strings.ToLower(event), i, k)] = handler.Command
			}
		}
	}
	return lines
}

func isHookOf(r emit.Resident, command string) bool {
	return r.Hooks && strings.Contains(command, "/"+layout.Plugin(r.Name)+"/")
}

func untrusted(s emit.Site) []emit.Problem {
	return s.Problem(checkup.Blocking(s, "project-untrusted", "Codex does not trust this project",
		"Until you trust it, Codex loads the project's skills but none of its agents, hooks or servers.",
		`Start codex in the project, and trust the project when it asks. If you declined before, set trust_level = "trusted" `+
			"for it under [projects] in your own config.toml.",
	), func(r emit.Resident) bool {
		return r.Hooks || slices.ContainsFunc(r.Items, func(i emit.Item) bool { return i.Kind != model.KindSkill })
	})
}

func outOfReach(s emit.Site, dir string) []emit.Problem {
	return s.Problem(checkup.Blocking(s, "folder-unloaded", "Codex loads nothing from this folder when it starts in "+dir,
		"Codex looks in the folders above a session's only as far as the top of its git repository.",
		"Start Codex in "+s.Project+", or run git init there.",
	), nil)
}

const skipsHooks = "Codex skips such a hook without a word, so no guard or limit on an agent holds."

// openHooks starts the advice on hooks. The project need not be the current folder.
func openHooks(s emit.Site) string {
	if s.Project != "" {
		return "Start codex in the project, type /hooks"
	}
	return "Start codex, type /hooks"
}

func neverReviewed(s emit.Site) emit.Problem {
	return hookProblem(s, "hooks-unreviewed", "some hooks have never been reviewed in Codex", skipsHooks,
		openHooks(s)+", and trust each hook.")
}

func hookProblem(s emit.Site, rule, what, why, fix string) emit.Problem {
	return emit.Problem{Hooks: true, Diagnostic: model.Diagnostic{
		Rule: rule, Severity: model.Error, Pos: model.Pos{File: hooksPath(s)}, What: what, Why: why, Fix: fix,
	}}
}
