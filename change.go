package ceconv

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/bundles"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/planner"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/told"
	"github.com/ceconv/ceconv/model"
)

// A Change is a plan's part for one place. Nothing in it holds a secret of the
// user's, so all of it may be shown or logged.
type Change struct {
	Place

	Plugins []*PluginChange

	// Files lists what changes, and what would change had the user not edited it.
	// The user's config files come last. Install records are not among them.
	Files []FileChange

	// Runtime is the user's copy of the hook runtime, if that changes.
	Runtime *FileChange

	// Backup is the folder that gets what [PlanOptions.Force] replaces, or "".
	Backup string

	// Drift is set if the place differs from what is wanted.
	Drift bool

	// Notice is what the user must know before all else, or "": that the change
	// switches hooks off until they are reviewed again.
	Notice string

	// Next lists what the user must do after the change, in sentences.
	Next []string

	Diagnostics []model.Diagnostic

	plan *install.Plan
}

// A PluginChange is what happens to one plugin in one place.
type PluginChange struct {
	Name, Version, Commit string

	// OldVersion is the version that is installed, if there is one.
	OldVersion string

	Changed bool // a file, an entry or its record is written or removed
	Removed bool

	Items []emit.Item

	// Main is what the user types to start its main command, or "" if it has none.
	Main string

	// Broken lists the files of its source that could not be read whole.
	Broken []string

	// Instructions and Rules count a set-up's files of instructions, and its deny and ask rules.
	Instructions, Rules int

	// SetupDir is the set-up's .claude folder, or "" if this is an ordinary plugin.
	SetupDir string

	// ServersOff names the servers that stay for the team, but that this user has switched off.
	ServersOff []string

	// Effects are what it can run or is allowed, and NewEffects those of them that
	// the installed version lacks.
	Effects, NewEffects []emit.Effect

	// Diagnostics say what the conversion lost or changed.
	Diagnostics []model.Diagnostic
}

// An Action is what a plan does to a file.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Remove Action = "remove"
	Keep   Action = "keep" // it is not as wanted, but the user edited it
)

// A FileChange is what happens to one file.
type FileChange struct {
	Path   string // absolute
	Action Action

	diff func() string
}

// Diff returns the change to one of the user's config files as a unified diff,
// and "" for any other file. A text that is already in the file shows as ***.
func (f FileChange) Diff() string {
	if f.diff == nil {
		return ""
	}
	return f.diff()
}

func (c *Converter) newChange(step *planner.Step) *Change {
	place, plan := Place(step.Place), step.Plan
	change := &Change{Place: place, Backup: plan.Backup, Drift: plan.Drift(), Diagnostics: plan.Diagnostics, plan: plan}
	change.Diagnostics = append(change.Diagnostics, plan.UnreadHooks()...)
	if plugins, how := plan.VoidedReviews(); how != "" {
		change.Notice = fmt.Sprintf("This changes hooks of %s, so %s keeps them off until you review them again %s. Until then they guard nothing.",
			strings.Join(plugins, ", "), place.Host.Title, how)
	}
	change.addPlugins(step, told.Read(c.env, place.Root).Found)
	if len(step.Converted) > 0 && change.Drift && place.Project == "" && !install.IsUserRoot(c.env, place.Host, place.Root) {
		change.Next = slices.Insert(change.Next, 0,
			"Start "+place.Host.Title+" with "+place.Host.Layout.Variable+"="+place.Root+", because it does not look there by itself.")
	}
	change.Files = fileChanges(place.Root, plan)
	if r := plan.Runtime; r != nil && r.Action != install.Unchanged {
		change.Runtime = &FileChange{Path: r.Path, Action: Action(r.Action)}
	}
	return change
}

func fileChanges(root string, plan *install.Plan) (files []FileChange) {
	add := func(path string, action install.Action, diff func() string) {
		if action != install.Unchanged {
			files = append(files, FileChange{filepath.Join(root, path), Action(action), diff})
		}
	}
	for _, f := range plan.Files {
		add(f.Path, f.Action, nil)
	}
	for _, f := range plan.Configs {
		add(f.Path, f.Action, func() string { return secrets.MaskDiff(f.Diff()) })
	}
	return files
}

// addPlugins is told whether this user has installed into the place before.
func (c *Change) addPlugins(step *planner.Step, again bool) {
	planned := map[string]install.PluginPlan{}
	for _, p := range c.plan.Plugins {
		if planned[p.Name] = p; p.Removed {
			c.Plugins = append(c.Plugins, &PluginChange{Name: p.Name, OldVersion: p.Previous.Version, Changed: true, Removed: true})
		}
	}
	settled := false
	for _, p := range step.Converted {
		plan, b := planned[p.Name], p.Bundle
		plugin := &PluginChange{
			Name: p.Name, Version: p.Version, Commit: p.Commit, Changed: plan.Changed, Main: bundles.MainCommand(p.Plugin.Plugin, b.Items), Broken: planner.BrokenFiles(p.Plugin),
			Items: b.Items, Effects: b.Effects, NewEffects: plan.NewEffects, Diagnostics: b.Diagnostics, ServersOff: step.ServersOff[p.Name],
		}
		if s := p.Setup; s != nil && b.NeedsRuntime {
			plugin.Instructions, plugin.Rules = len(s.Instructions), len(s.Deny)+len(s.Ask)
		}
		if p.Setup != nil {
			plugin.SetupDir = p.Tree.Locate(p.Dir)
		}
		if plan.Previous != nil {
			plugin.OldVersion = plan.Previous.Version
		}
		c.Plugins = append(c.Plugins, plugin)
		for _, step := range b.Next {
			file, lasts := b.Lasting[step]
			due := slices.ContainsFunc(c.plan.Configs, func(f install.ConfigChange) bool { return f.Path == file })
			if again && plan.Previous != nil && lasts && !due {
				settled = settled || plan.Changed
			} else if plan.Changed {
				c.Next = slice.AppendNew(c.Next, step)
			}
		}
	}
	if settled && c.Next == nil {
		c.Next = []string{"Restart " + c.Host.Title + " to load the changes."}
	}
}
