package claude

import (
	"context"
	_ "embed" // for the pin
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/checkup"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/worktree"
)

//go:embed driver/npm-package
var tested string

func health() emit.Health {
	return emit.Health{Program: "claude", Tested: tested, PluginRoot: folderOf, Look: look, Ask: ask}
}

func look(v emit.Visit) (trusted bool, problems []emit.Problem) {
	var state struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	file, _ := env.Env{Vars: v.Env, Home: v.Home, Dir: v.Dir}.Folder("CLAUDE_CONFIG_DIR", "", ".claude.json")
	text, _ := os.ReadFile(file)
	_ = json.Unmarshal(text, &state) // without it, nothing is trusted
	trusted = true
	for _, s := range v.Sites {
		top := worktree.Top(s.Project)
		if s.Project != "" && !slices.ContainsFunc([]string{s.Project, top, worktree.Main(top)}, func(dir string) bool {
			return dir != "" && state.Projects[filepath.ToSlash(filename.Real(dir))].HasTrustDialogAccepted
		}) {
			trusted, problems = false, append(problems, untrusted(s)...)
		}
		problems = append(problems, outOfReach(s, v.Dir)...)
	}
	return trusted, problems
}

// ask learns which plugins load. Their parts are Claude Code's own business.
func ask(ctx context.Context, v emit.Visit) (loaded emit.Loaded, err error) {
	var plugins []struct {
		InstallPath string
		Errors      []any
		NoteDetails []struct{ Type string }
	}
	list, err := v.Command(ctx, "plugin", "list", "--json").Output()
	if err == nil {
		err = json.Unmarshal(list, &plugins)
	}
	if err != nil {
		return loaded, err
	}
	version, _ := v.Command(ctx, "--version").Output()
	loaded.Version, _, _ = strings.Cut(string(version), " ")
	found, suppressed := map[string]bool{}, false
	for _, p := range plugins {
		found[filename.Real(p.InstallPath)] = len(p.Errors) == 0
		suppressed = suppressed || slices.Contains(p.NoteDetails, struct{ Type string }{"project-scope-suppressed-untrusted"})
	}
	for _, s := range v.Sites {
		problems := outOfReach(s, v.Dir)
		if problems == nil && suppressed && s.Project != "" {
			problems = untrusted(s)
		} else if problems == nil {
			problems = s.Problem(checkup.Blocking(s, "not-loaded", "Claude Code did not load the copy, or found errors in it",
				"claude plugin list does not show it as sound.", "Run claude plugin list for the reason. "+checkup.Renew),
				func(r emit.Resident) bool { return !found[filename.Real(filepath.Join(s.Root, folderOf(r.Name)))] })
		}
		loaded.Problems = append(loaded.Problems, problems...)
	}
	return loaded, nil
}

func untrusted(s emit.Site) []emit.Problem {
	return s.Problem(checkup.Blocking(s, "project-untrusted", "Claude Code does not trust this project",
		"Until you trust it, Claude Code skips the plugins in the project.", "Start claude in the project, and trust the project when it asks."), nil)
}

func outOfReach(s emit.Site, dir string) []emit.Problem {
	if s.Project == "" || filename.Same(s.Project, dir) {
		return nil
	}
	return s.Problem(checkup.Blocking(s, "folder-unloaded", "Claude Code loads no plugin from this folder when it starts in "+dir,
		"It takes a project's plugins only from the folder in which it starts.", "Start Claude Code in "+s.Project+"."), nil)
}
