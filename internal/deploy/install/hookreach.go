package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/model"
)

// VoidedReviews names the installed plugins whose hooks change, and says how the
// user reviews them. Until then the host skips them. how is empty if there are none.
func (p *Plan) VoidedReviews() (plugins []string, how string) {
	for _, plugin := range p.Plugins {
		if plugin.Previous == nil || plugin.Removed {
			continue
		}
		old := plugin.Previous.Entries
		for _, e := range p.next[plugin.Name].Entries {
			review := p.dest.configKind(e.File).Review
			hadHooks := slices.ContainsFunc(old, func(o OwnedEntry) bool { return o.File == e.File })
			if review != "" && hadHooks && !slices.ContainsFunc(old, func(o OwnedEntry) bool { return o.Hash == e.Hash }) {
				plugins, how = append(plugins, plugin.Name), review
				break
			}
		}
	}
	return plugins, how
}

// UnreadHooks returns an error for each plugin whose hooks the host will not load
// from this place. They do not block the plan, since its files can be committed.
func (p *Plan) UnreadHooks() (errs []model.Diagnostic) {
	for _, plugin := range p.Plugins {
		errs = append(errs, p.dest.unreadError(p.next[plugin.Name])...)
	}
	return errs
}

func (d *Destination) unreadError(r *Record) []model.Diagnostic {
	why := d.unreadHooks(r)
	if why == "" {
		return nil
	}
	return []model.Diagnostic{{
		Rule: "linked-worktree", Severity: model.Error, Pos: model.Pos{File: d.Root}, Subject: r.Plugin,
		What: fmt.Sprintf("the hooks of %s will not run in this linked worktree, so no guard or limit on an agent holds", r.Plugin),
		Why:  strings.ToUpper(why[:1]) + why[1:] + ".",
		Fix: "Commit the converted files and check them out in the main checkout, or run the same command there. " +
			"Or use ceconv install, which works in every checkout.",
	}}
}

// unreadHooks says why the host does not see a record's hooks, if the project is
// in a linked worktree and the main checkout lacks them.
func (d *Destination) unreadHooks(r *Record) string {
	if r == nil || d.Project == "" {
		return ""
	}
	for _, e := range r.Entries {
		if !d.configKind(e.File).InMainCheckout {
			continue
		}
		project := filename.Real(d.Project)
		main := worktree.InMain(project)
		if main == "" {
			return ""
		}
		path := filepath.Join(main, d.Host.Layout.Project, e.File)
		var file struct{ Hooks map[string][]any }
		text, _ := os.ReadFile(path)
		_ = json.Unmarshal(bom.Trim(text), &file) // a file that is missing or damaged holds no hooks
		if !slices.ContainsFunc(file.Hooks[e.Key[len(e.Key)-1]], func(group any) bool { return slices.Contains(hookCommands(group), e.Command) }) {
			return fmt.Sprintf("this is a linked git worktree, where %s reads hooks only from the main checkout, and %s lacks them", d.Host.Title, path)
		}
	}
	return ""
}
