package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/jsontext"
)

// A journal is written before a run changes the destination, and removed after.
// One that is still there tells the next run what may be ceconv's although no
// record says so.
type journal struct {
	Schema  int       `json:"schema"`
	Records []*Record `json:"records"`

	// Sizes are those of the files that are written under their own names.
	Sizes map[string]int64 `json:"sizes,omitempty"`
}

func (d *Destination) journalPath() string { return d.state + ".journal" }

// readJournal adds what a killed run may have written to the records in memory.
func (d *Destination) readJournal() error {
	data, err := os.ReadFile(d.journalPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return readFailed(d.journalPath(), err)
	}
	var j journal
	err = json.Unmarshal(data, &j)
	if j.Schema > schema {
		return tooNew(d.journalPath(), j.Schema)
	}
	// A journal is not synced, so a power cut can garble it. The records and
	// hashes then still protect the user's files.
	_, missing := os.Stat(d.Root)
	if err != nil || missing != nil || slices.ContainsFunc(j.Records, func(r *Record) bool { return d.check(r) != nil }) {
		return nil //nolint:nilerr // it is of no use, and the next one replaces it
	}
	d.interrupted = map[string]bool{}
	for _, r := range j.Records {
		d.interrupted[r.Plugin] = true
		d.records[r.Plugin] = merge(d.records[r.Plugin], r)
	}
	return d.claimTorn(j.Sizes)
}

// merge returns a record that claims all that either does. The effects are the
// old one's: it is those that the user is known to have agreed to.
func merge(old, pending *Record) *Record {
	if old == nil {
		return pending
	}
	r := *pending
	r.Effects = old.Effects
	r.Files, r.Entries, r.Found = slices.Clone(r.Files), slices.Clone(r.Entries), slices.Concat(r.Found, old.Found)
	files := map[OwnedFile]bool{}
	for _, f := range r.Files {
		files[f] = true
	}
	for _, f := range old.Files {
		if !files[f] {
			r.Files = append(r.Files, f)
		}
	}
	for _, e := range old.Entries {
		if !slices.ContainsFunc(r.Entries, func(other OwnedEntry) bool { return other.Hash == e.Hash && other.String() == e.String() }) {
			r.Entries = append(r.Entries, e)
		}
	}
	return &r
}

// claimTorn claims the files that a kill cut short. Each was written by one
// system call, which a kill ends only between pages.
func (d *Destination) claimTorn(sizes map[string]int64) error {
	const page = 4096
	t := newTree()
	for name := range sizes {
		if d.mayOwnFile(name) {
			t.file(name)
		}
	}
	if err := d.probe(t); err != nil {
		return err
	}
	for plugin := range d.interrupted {
		r := d.records[plugin]
		for _, owned := range r.Files {
			if f := t.files[owned.Path]; f != nil && f.disk.hash != "" && f.disk.size < sizes[f.path] && f.disk.size%page == 0 {
				r.Files = append(r.Files, OwnedFile{Path: f.path, Hash: f.disk.hash})
			}
		}
	}
	return nil
}

// sweep removes the temporary files of a killed run.
func (p *Plan) sweep() error {
	d := p.dest
	if len(d.interrupted) == 0 {
		return nil
	}
	var temps []string
	for name, dir := range p.tree.folders {
		if dir.onDisk {
			temps = append(temps, d.abs(path.Join(name, tempName)))
		}
	}
	temps = append(temps, tempBeside(d.abs(gitignore.File)))
	for _, c := range d.Host.Layout.Configs {
		temps = append(temps, tempBeside(d.abs(c.Name)), tempBeside(d.abs(cmp.Or(c.Alias, c.Name))))
	}
	return d.attempt(func() error {
		for _, temp := range temps {
			_ = os.Remove(temp) // most are not there
		}
		return nil
	})
}

func (p *Plan) beginJournal() error {
	j := journal{Sizes: map[string]int64{}}
	for _, plugin := range sortedKeys(p.dest.interrupted) {
		j.Records = append(j.Records, p.dest.records[plugin])
	}
	for _, plugin := range p.Plugins {
		if plugin.Removed {
			j.Records = append(j.Records, plugin.Previous)
		} else if plugin.Changed {
			j.Records = append(j.Records, p.next[plugin.Name])
		}
	}
	for name, f := range p.tree.files {
		if f.inPlace() {
			j.Sizes[name] = f.wants[0].size
		}
	}
	return p.dest.writeJournal(j)
}

// endJournal keeps only what this run did not repair.
func (p *Plan) endJournal() error {
	var j journal
	for _, plugin := range sortedKeys(p.dest.interrupted) {
		if p.stays(plugin) {
			j.Records = append(j.Records, p.dest.records[plugin])
		}
	}
	if len(j.Records) > 0 {
		return p.dest.writeJournal(j)
	}
	if err := p.dest.attempt(func() error { return os.Remove(p.dest.journalPath()) }); err != nil {
		return stateFailed(p.dest.journalPath(), err)
	}
	return nil
}

func (d *Destination) writeJournal(j journal) error {
	j.Schema = schema
	if err := d.replaceFile(d.journalPath(), bytes.NewReader(jsontext.Line(j)), 0o600, nil); err != nil {
		return stateFailed(d.journalPath(), err)
	}
	return nil
}
