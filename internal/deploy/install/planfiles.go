package install

import (
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/ondisk"
)

func (p *Plan) planFiles() error {
	if err := p.growTree(); err != nil {
		return err
	}
	if err := p.dest.probe(p.tree); err != nil {
		return err
	}
	files := p.tree.sortedFiles()
	// Removals come first: they may clear the way for what is wanted.
	for _, f := range files {
		if len(f.wants) == 0 {
			p.planUnwanted(f)
		}
	}
	checked := map[string]bool{}
	for _, in := range p.request.Install {
		p.clearWay(in.Plugin, layout.Plugin(in.Plugin), checked)
	}
	for _, f := range files {
		if len(f.wants) > 0 {
			p.clearWay(f.wants[0].record.Plugin, path.Dir(f.path), checked)
			p.planWanted(f)
		}
	}
	return nil
}

// growTree gathers the paths that the request's plugins want or had, with every
// record's claim to them.
func (p *Plan) growTree() error {
	for _, in := range p.request.Install {
		p.tree.folder(layout.Plugin(in.Plugin))
		for _, bundled := range in.Bundle.Files {
			if !p.dest.mayOwnFile(bundled.Path) {
				return notOwnable(in.Plugin, bundled.Path)
			}
			f := p.tree.file(bundled.Path)
			f.wants = append(f.wants, &want{File: bundled, record: p.next[in.Plugin]})
		}
	}
	for _, plugin := range p.Plugins {
		if plugin.Previous != nil {
			p.tree.folder(layout.Plugin(plugin.Name))
			for _, owned := range plugin.Previous.Files {
				p.tree.file(owned.Path)
			}
		}
	}
	for _, r := range p.dest.Records() {
		for _, owned := range r.Files {
			if f := p.tree.files[owned.Path]; f != nil {
				f.claims = append(f.claims, claim{owned, r.Plugin})
			}
		}
	}
	return nil
}

// planUnwanted decides on a file that was recorded and is wanted no more.
func (p *Plan) planUnwanted(f *file) {
	if slices.ContainsFunc(f.claims, func(c claim) bool { return p.keeps(c.plugin) || c.Found }) {
		return
	}
	plugin := f.claims[0].plugin
	switch {
	case f.disk.mode.IsDir() && p.made[f.path]: // a killed update made it a folder
	case !f.disk.exists || p.isEvicted(f.path):
		f.action = Remove // its folders may be left
	case f.unedited():
		f.action = Remove
		p.Files = append(p.Files, FileChange{Plugin: plugin, Path: f.path, Action: Remove})
	case p.dest.Force:
		f.action = Remove
		p.evict(plugin, f.path)
	default:
		p.Files = append(p.Files, FileChange{Plugin: plugin, Path: f.path, Action: Keep})
		p.report(editLeft(p.dest.abs(f.path), f.path))
	}
}

func (f *file) unedited() bool {
	return slices.ContainsFunc(f.claims, func(c claim) bool { return !c.Found && f.disk.holds(c.Hash) })
}

// planWanted decides on a file of a bundle, and puts it in the record.
func (p *Plan) planWanted(f *file) {
	w := f.wants[0]
	plugin := w.record.Plugin
	if other := p.rival(f); other != "" {
		p.report(contested(p.dest.abs(f.path), f.path, plugin, other))
		return
	}
	owned := OwnedFile{Path: f.path, Hash: w.hash, Executable: w.Executable}
	change := FileChange{Plugin: plugin, Path: f.path}
	f.mode = 0o666
	if w.Executable {
		f.mode = 0o777
	}
	switch {
	case p.isEvicted(f.path):
		f.action, change.Backup = Create, f.disk.exists
	case !f.disk.exists || f.disk.mode.IsDir() && p.empties(f.path):
		f.action = Create
	case f.disk.holds(w.hash):
		f.action, owned.Found = Unchanged, p.wasFound(f)
		if (f.wrongRunBit() || f.tooOpen()) && !owned.Found {
			f.action = Update
		}
	case f.unedited():
		f.action = Update
	case p.dest.Force:
		f.action, change.Backup = Create, true
		p.evicted[f.path] = true
	case len(f.claims) > 0:
		f.action, owned = Keep, f.claims[0].OwnedFile
		p.report(editKept(p.dest.abs(f.path), f.path))
	default:
		p.report(foreign(p.dest.abs(f.path), f.path, plugin))
		return
	}
	if change.Action = f.action; change.Backup {
		change.Action = Update
	}
	p.Files = append(p.Files, change)
	for _, w := range f.wants {
		w.record.Files = append(w.record.Files, owned)
	}
}

// rival returns a plugin that needs other content in the file, if any.
func (p *Plan) rival(f *file) string {
	for _, w := range f.wants[1:] {
		if w.hash != f.wants[0].hash {
			return w.record.Plugin
		}
	}
	for _, c := range f.claims {
		if p.stays(c.plugin) && c.Hash != f.wants[0].hash {
			return c.plugin
		}
	}
	return ""
}

// wasFound reports whether a file that is as wanted is the user's own.
func (p *Plan) wasFound(f *file) bool {
	if p.dest.Force || strings.HasPrefix(f.path, layout.Own+"/") {
		return false
	}
	return !slices.ContainsFunc(f.claims, func(c claim) bool { return !c.Found })
}

// wrongRunBit reports whether the file lacks a run bit that is wanted, or has
// one that the plugin has dropped. Some disks show one on every file.
func (f *file) wrongRunBit() bool {
	if runtime.GOOS == "windows" {
		return false
	}
	if has := f.disk.mode&0o100 != 0; f.wants[0].Executable || !has {
		return f.wants[0].Executable != has
	}
	return slices.ContainsFunc(f.claims, func(c claim) bool { return c.Executable })
}

// tooOpen reports whether others have more access to the file than to its source.
func (f *file) tooOpen() bool { return runtime.GOOS != "windows" && f.disk.mode&f.wants[0].Umask != 0 }

// clearWay deals with anything that has the name of a folder on the way to dir.
func (p *Plan) clearWay(plugin, dir string, checked map[string]bool) {
	for ; !checked[dir]; dir = path.Dir(dir) {
		checked[dir] = true
		old := p.tree.files[dir]
		switch {
		case old != nil && len(old.wants) > 0:
			p.report(contested(p.dest.abs(dir), dir, plugin, old.wants[0].record.Plugin))
		case !p.tree.folders[dir].obstacle || p.isEvicted(dir) || old != nil && old.action == Remove:
		case !strings.Contains(dir, "/") && ondisk.IsLink(p.dest.abs(dir)):
			p.report(linkRefused(p.dest.abs(dir)))
		case p.dest.Force && p.ownerUnder(dir) == "":
			p.evict(plugin, dir)
		default:
			p.report(foreign(p.dest.abs(dir), dir, plugin))
		}
	}
}

// checkWritable stops a run that would fail half way at one of the root's own folders.
func (p *Plan) checkWritable() {
	top := p.tree.folders["."]
	top.survey()
	for _, dir := range append([]*folder{top}, top.subs...) {
		changes := dir.writes || dir.removes
		if dir == top {
			changes = slices.ContainsFunc(top.subs, func(sub *folder) bool { return !sub.onDisk && sub.writes })
		}
		if name := p.dest.abs(dir.path); changes && dir.onDisk && isReadOnly(name) {
			p.report(readOnly(name))
		}
	}
}

// empties reports whether the plan's removals take a whole folder away.
func (p *Plan) empties(dir string) bool {
	return nil == filepath.WalkDir(p.dest.abs(dir), func(name string, entry fs.DirEntry, err error) error {
		rel, _ := within(p.dest.Root, name)
		if f := p.tree.files[rel]; err == nil && (entry.IsDir() && p.made[rel] && p.tree.folders[rel] != nil || f != nil && f.action == Remove) {
			return nil
		}
		return fs.ErrExist
	})
}

// ownerUnder returns a plugin outside the request that owns name or a file
// below it, if any.
func (p *Plan) ownerUnder(name string) string {
	prefix := filename.Fold(name) + "/"
	for _, r := range p.dest.records {
		if p.stays(r.Plugin) && slices.ContainsFunc(r.Files, func(f OwnedFile) bool {
			return strings.HasPrefix(filename.Fold(f.Path)+"/", prefix)
		}) {
			return r.Plugin
		}
	}
	return ""
}

// evict plans to move a file, a link or a whole folder to the backup.
func (p *Plan) evict(plugin, name string) {
	if p.isEvicted(name) {
		return
	}
	p.evicted[name] = true
	p.Files = append(p.Files, FileChange{Plugin: plugin, Path: name, Action: Remove, Backup: true})
}

func (p *Plan) isEvicted(name string) bool {
	for ; len(p.evicted) > 0 && name != "."; name = path.Dir(name) {
		if p.evicted[name] {
			return true
		}
	}
	return false
}
